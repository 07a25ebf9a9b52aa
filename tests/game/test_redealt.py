from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

import teenpatti_env as tp

from .helpers import cards_at, deals_of, play_at_random, random_rules, started, told
from .referee import ACTIONS, DECK, worth


def tables_after(deal, moves, count, **settings):
    tables = tp.Tables(1, **settings)
    tables.reset(deals=[deal])
    for move in moves.split():
        tables.step([ACTIONS.index(move)])
    return tables.take([0] * count)


def hands_at(tables):
    return [
        tuple(tuple(DECK[card] for card in hand.nonzero()[0]) for hand in cards)
        for cards in cards_at(tables)
    ]


def test_a_redealt_copy_is_a_legal_game_that_its_seat_cannot_tell_from_the_original():
    rng, changed, sideshows = np.random.default_rng(0), 0, 0
    for seed in range(250):
        env = started(rules=random_rules(rng), seed=seed)
        sideshows += tp.Action.ACCEPT in play_at_random(env, rng, rng.integers(40))
        agent, before = env.agents[rng.integers(len(env.agents))], deals_of(env)
        twin = env.redealt(agent, seed)
        assert told(twin, agent) == told(env, agent)
        assert deals_of(env) == before
        changed += deals_of(twin) != before
        play_at_random(twin, rng)
        replayed = tp.History.of(twin).replay()
        assert np.array_equal(replayed.state(), twin.state())
    assert changed > 150  # the others have no hidden card left
    assert sideshows > 15


def test_hands_to_come_are_dealt_afresh_too():
    deals = ["As Kd Qh | 2c 3c 4c"] * 2
    futures = set()
    for seed in range(3):
        twin = started(deals, players=2, hands=2).redealt("player_0", seed)
        twin.step(tp.Action.PACK)
        futures.add(deals_of(twin)[1])
    assert len(futures - set(deals)) == 3


def test_the_same_seed_redeals_alike_whatever_the_hidden_cards_were():
    deals = [f"As Kd Qh | {hidden}" for hidden in ("2c 3c 4c", "9s 9h 5d")]
    one, other = (started([deal], "look", players=2).redealt("player_0", 5) for deal in deals)
    assert deals_of(one) == deals_of(other)


@pytest.mark.parametrize(
    ("deal", "asker_wins"),
    [("As Ah Ad | Ks Kh Qd | Qs Qh Kd", False), ("Ks Kh Qd | As Ah Ad | Qs Qh Kd", True)],
)
def test_redeals_are_uniform_over_the_deals_that_fit_a_sideshow(deal, asker_wins):
    moves = "look chaal look sideshow accept look"
    tables = tables_after(deal, moves, 2500, players=3, ranks=3)
    found = Counter(hands[:2] for hands in hands_at(tables.redealt(2, seed=0)))
    deck, rules = [card for card in DECK[-12:] if card not in deal[-8:]], tables.rules
    fitting = [
        (asked, asker)
        for asked in combinations(deck, 3)
        for asker in combinations([card for card in deck if card not in asked], 3)
        if (worth(asker, rules) > worth(asked, rules)) == asker_wins
    ]
    assert set(found) <= set(fitting)
    assert chisquare([found[hands] for hands in fitting]).pvalue > 1e-3
    # Whole deals are too many to show a small bias, such as one for or against ties.
    ties = np.mean([worth(a, rules) == worth(b, rules) for a, b in fitting])
    tied = sum(n for (a, b), n in found.items() if worth(a, rules) == worth(b, rules))
    assert tied / len(tables) == pytest.approx(ties, abs=0.02)


@pytest.mark.parametrize(
    ("variant", "fourth"), [("classic", [""] * 7), ("best_of_four", [f"{r}c" for r in "2345678"])]
)
def test_redealing_finishes_when_almost_no_shuffle_fits_the_sideshows(variant, fourth):
    # Seat 0 loses to seat 1, who loses to seat 2, and so on: under one shuffle in 10**10 fits.
    hands = [f"{rank}s {rank}h {rank}d" for rank in "9TJQKA"] + ["2s 3h 5d"]
    deal = " | ".join(f"{hand} {card}" for hand, card in zip(hands, fourth, strict=True))
    moves = "look chaal" + " look sideshow accept" * 5
    tables = tables_after(deal, moves, 5, players=7, variant=variant)
    redealt = hands_at(tables.redealt(0, seed=0))
    for hands in redealt:
        worths = [worth(hand, tables.rules) for hand in hands[:6]]
        assert worths == sorted(set(worths))
    assert len(set(redealt)) == 5


@pytest.mark.parametrize("deck", [{"ranks": 6}, {"ranks": 7, "variant": "best_of_four"}], ids=str)
def test_a_deck_that_is_all_but_dealt_out_can_be_redealt_after_sideshows(deck):
    env = tp.env(players=7, pot_limit=1000, **deck)
    env.reset(seed=1)
    for action in [tp.Action.LOOK, tp.Action.CHAAL] * 7 + [
        tp.Action.SIDESHOW,
        tp.Action.ACCEPT,
    ] * 5:
        env.step(action)
    for agent in env.agents:
        assert env.redealt(agent, 0).information_state(agent) == env.information_state(agent)
