from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

import teenpatti_env as tp

from .helpers import eager_actions, play_at_random, random_rules, started
from .referee import DECK

SIDESHOW = "look chaal look chaal look sideshow accept"


def random_views(count):
    rng = np.random.default_rng(0)
    for seed in range(count):
        env = started(rules=random_rules(rng), seed=seed)
        play_at_random(env, rng, rng.integers(40))
        seat = int(rng.integers(env.game.rules.players))
        yield env.game, env.game.view(seat)


def dealt(tables):
    cards = np.sort(tables.columns.hand.cards[:, : tables.rules.players, :3])
    return [tuple(map(tuple, deal)) for deal in cards.tolist()]


def test_a_seat_cannot_tell_the_tables_from_its_own_under_any_rules():
    met = Counter()
    for game, view in random_views(300):
        tables = tp.Tables.from_view(view, 5, seed=1)
        for made, real in zip(tables.observe(view.seat), game.observe(view.seat), strict=True):
            assert (made == real).all()
        assert tables.last_hand(4, view.seat) == view.last_hand
        met.update(
            sideshow=any(move.loser is not None for move in view.history),
            all_in="all-in" in view.status,
            broke="sitting out" in view.status,
            later_hand=view.hand > 1,
            turn_up=view.turn_up is not None,
            ended=view.to_act is None,
        )
    assert min(met.values()) >= 5, met


def test_with_the_real_cards_a_table_ends_the_hand_as_the_real_one_does():
    rng = np.random.default_rng(1)
    for game, view in random_views(150):
        if game.over:
            continue
        *_, hand = game.played()
        tables = tp.Tables.from_view(view, 1, seed=1, autoreset=False).with_cards([hand.deal])
        while game.hands_ended < view.hand:
            assert np.array_equal(tables.state()[0], game.state())
            action = eager_actions(tables.observe()[1], rng)
            paid, rewards = tables.step(action).rewards[0], game.step(int(action[0]))
        if game.hands_ended == tables.columns.hands_played[0] == view.hand:
            assert paid == pytest.approx(rewards, abs=1e-4)


def test_rewound_tables_come_to_the_view_by_its_history():
    for game, view in random_views(100):
        tables = tp.Tables.from_view(view, 3, seed=1, autoreset=False, rewound=True)
        for move in view.history:
            tables.step([move.action] * 3)
        assert (tables.observe(view.seat)[0] == game.observe(view.seat)[0]).all()


def test_nothing_hidden_leaks_even_from_a_view_with_open_cards():
    made = []
    for hidden in ("2c 3c 4c | 5d 5h 9s", "Ts Th 2d | 7s 4h 2c"):
        env = started([f"As Kd Qh | {hidden}"] * 3, "look pack pack look", players=3, hands=3)
        for open_cards in (False, True):
            view = env.game.view(0, open_cards)
            made.append(tp.Tables.from_view(view, 20, seed=5).records.tobytes())
    assert len(set(made)) == 1


def test_hidden_cards_are_uniform_among_those_that_fit_a_sideshow_of_others():
    deal = "As Ah Ks | Qs Qh Jd | Kd Kh Kc"
    view = started([deal], SIDESHOW, players=3, ranks=4).game.view(0)
    rest = [card for card in range(36, 52) if DECK[card] not in view.cards]
    strength = {
        hand: tp.hand_strength([DECK[card] for card in hand]) for hand in combinations(rest, 3)
    }
    fitting = [
        (loser, winner)
        for loser in strength
        for winner in strength
        if strength[winner] > strength[loser] and not set(loser) & set(winner)
    ]
    drawn = Counter(deal[1:] for deal in dealt(tp.Tables.from_view(view, 100_000, seed=0)))
    assert drawn.keys() <= set(fitting)
    assert chisquare([drawn[pair] for pair in fitting]).pvalue > 0.001


def test_each_table_has_its_own_hands_to_come():
    view = started(players=2, hands=2).game.view(0)
    tables = tp.Tables.from_view(view, 20, seed=0)
    tables.step([tp.Action.PACK] * 20)
    assert len(set(dealt(tables))) == 20


def test_a_view_that_no_table_could_give_is_refused():
    game = started(moves="look chaal", players=2, hands=2).game
    view = game.view(0)
    with pytest.raises(ValueError, match="does not lead to"):
        tp.Tables.from_view(replace(view, history=()), 1)
    with pytest.raises(ValueError, match="move 2 of this view"):
        tp.Tables.from_view(replace(view, history=view.history[:1] * 2), 1)
    with pytest.raises(ValueError, match="from a View"):
        tp.Tables.from_view(game.observe(0)[0], 1)
    game.step(tp.Action.PACK)
    with pytest.raises(ValueError, match="hand 1 has ended"):
        tp.Tables.from_view(next(game.endings(0)), 1)
