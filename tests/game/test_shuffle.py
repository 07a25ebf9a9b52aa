import numpy as np
import pytest
from scipy.stats import chisquare

import teenpatti_env as tp

from .helpers import Prefers, cards_at, deals_of, eager_actions, started


def first_deals(count, choose, hands=6):
    tables = tp.Tables(count, seed=3, hands=2, chips=60)
    turn, games = tables.reset(), tables.follow(2)
    while len(deals := [deal for game in games for deal in deals_of(game)]) < hands:
        turn = tables.step(choose(turn))
    return deals[:hands]


def test_cards_depend_on_neither_the_actions_nor_the_batch_size():
    rng = np.random.default_rng(0)
    eager = first_deals(3, lambda turn: eager_actions(turn.action_mask, rng))
    packing = first_deals(40, lambda turn: Prefers().probabilities(*turn[1:3]).argmax(axis=1))
    assert eager == packing
    assert len(set(eager)) == len(eager)


def test_a_seed_fixes_the_cards_and_no_seed_carries_on():
    env = started(seed=1)
    first = deals_of(env)
    env.reset()
    assert deals_of(env) != first != deals_of(started(seed=2))
    env.reset(seed=1)
    assert deals_of(env) == first


def test_neighbouring_seeds_share_no_table():
    deals = set()
    for seed in range(3):
        tables = tp.Tables(200, seed=seed)
        tables.reset()
        deals |= {cards.tobytes() for cards in cards_at(tables)}
    assert len(deals) == 600


@pytest.mark.parametrize("settings", [{"players": 7}, {"variant": "best_of_four", "ranks": 5}])
def test_every_seat_gets_every_card_equally_often(settings):
    tables = tp.Tables(10_000, seed=0, **settings)
    tables.reset()
    cards, lowest = cards_at(tables), 52 - 4 * tables.rules.ranks
    assert cards.sum(axis=1).max() == 1
    assert not cards[:, :, :lowest].any()
    for counts in cards.sum(axis=0, dtype=np.int64):
        assert chisquare(counts[lowest:]).pvalue > 1e-3


def test_whole_deals_are_uniform_and_independent_of_the_one_before():
    tables = tp.Tables(20_000, seed=0, players=2, ranks=2)
    hands = []
    for _ in range(2):
        tables.reset()
        hands.append(cards_at(tables)[:, :, -8:] @ 2 ** np.arange(8))
    for pairs, kinds in [(hands[0], 56 * 10), (np.c_[hands[0][:, 0], hands[1][:, 0]], 56 * 56)]:
        counts = np.unique(pairs, axis=0, return_counts=True)[1]
        assert chisquare(np.pad(counts, (0, kinds - len(counts)))).pvalue > 1e-3


def test_fixed_deals_come_first_and_spare_ones_are_ignored():
    deal = "As Kd Qh | 2c 3c 4c"
    first, second = deals_of(started([deal], "pack", players=2, hands=2))
    assert first == deal != second
    assert deals_of(started([deal, second], "pack", players=2)) == [deal]
