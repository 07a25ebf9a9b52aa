"""Hands worked out on paper, played by both the engine and the referee."""

import pytest

import teenpatti_env as tp
from teenpatti_env import Action

from .helpers import play, started
from .referee import Referee

HAND_ONE = "Qs Jh Td | Ks Kh 7c | Ah Ad 5c | 8c 4d 2h"
TURNS_OF_HAND_ONE = [
    (0, "chaal", 10),
    (1, "look chaal", 14),
    (2, "chaal", 16),
    (3, "look pack", 16),
    (0, "chaal", 18),
    (1, "chaal", 22),
    (2, "look chaal", 26),
    (0, "look chaal", 30),
    (1, "sideshow accept", 34),
    (2, "show", 38),
]
HAND_TWO = "9c 5d 2s | As Ad 4c | Qd 9s 3c | 6h 7h 8h"
BEFORE_THE_SHOW = "chaal look chaal look pack chaal look pack"
MATCH = ["As Ah Ad | Ks Kh Kd | 9c 5d 2s", "9c 5d 2s | As Ah Ad | Ks Kh Kd"]


def test_a_hand_with_a_sideshow_has_these_pots_and_rewards():
    env = started([HAND_ONE], boot=2)
    assert env.view("player_0").pot == 8
    for seat, moves, pot in TURNS_OF_HAND_ONE:
        assert env.agent_selection == f"player_{seat}"
        assert play(env, moves).view("player_0").pot == pot
    assert env.view("player_3").last_hand.net == (28, -14, -12, -2)
    assert list(env.rewards.values()) == [14, -7, -6, -1]
    assert all(env.terminations.values())


def test_a_blind_neighbour_cannot_be_asked_for_a_sideshow():
    env = started([HAND_ONE], "chaal look chaal chaal look pack chaal", boot=2)
    with pytest.raises(tp.IllegalAction, match=r"SIDESHOW.*blind"):
        env.step(Action.SIDESHOW)


def test_a_house_rule_lets_a_seen_player_show_a_blind_one():
    env = started([HAND_TWO], BEFORE_THE_SHOW, seen_can_show_blind=True)
    assert env.view("player_1").price(Action.SHOW) == 20
    outcome = play(env, "show").view("player_0").last_hand
    assert (outcome.pot, outcome.net) == (100, (-20, -50, -10, 80))


def test_by_default_a_seen_player_cannot_show_a_blind_one():
    with pytest.raises(tp.IllegalAction, match=r"SHOW.*blind"):
        started([HAND_TWO], BEFORE_THE_SHOW).step(Action.SHOW)


def test_all_in_players_win_only_their_layers():
    env = started(MATCH, "chaal pack pack", players=3, chips=30, hands=2)
    view = env.view("player_1")
    assert (view.chips, view.pot, view.to_act) == ((40, 10, 10), 30, 1)
    view = play(env, "look chaal chaal").view("player_0")
    assert (view.last_hand.won, view.chips) == ((0, 40, 10), (40, 40, 10))
    assert view.last_hand.ending == "forced show"


@pytest.mark.parametrize(
    ("settings", "deals", "moves", "gained"),
    [
        ({"boot": 2}, [HAND_ONE], " ".join(t[1] for t in TURNS_OF_HAND_ONE), [28, -14, -12, -2]),
        ({"seen_can_show_blind": True}, [HAND_TWO], BEFORE_THE_SHOW + " show", [-20, -50, -10, 80]),
        (
            {"players": 3, "chips": 30, "hands": 2},
            MATCH,
            "chaal pack pack look chaal chaal",
            [10, 10, -20],
        ),
    ],
)
def test_the_referee_gets_the_same_answers(settings, deals, moves, gained):
    dealt = [([hand.split() for hand in deal.split("|")], None) for deal in deals]
    referee = Referee(tp.Rules(**settings), dealt)
    for move in moves.split():
        referee.step(move)
    assert referee.over
    assert referee.gained == gained


@pytest.mark.parametrize(("raises", "stake"), [(0, 1), (1, 2), (2, 4), (3, 8)])
def test_a_seen_player_pays_twice_what_a_blind_one_does(raises, stake):
    env = started(moves="raise " * raises, boot=1)
    blind = env.view(env.agent_selection)
    seen = play(env, "look").view(env.agent_selection)
    assert (blind.price(Action.CHAAL), blind.price(Action.RAISE)) == (stake, 2 * stake)
    assert (seen.price(Action.CHAAL), seen.price(Action.RAISE)) == (2 * stake, 4 * stake)


@pytest.mark.parametrize(("pot_limit", "points"), [(16, 503), (32, 4042), (64, 32306)])
def test_the_two_player_tree_has_this_many_decision_points(pot_limit, points):
    tables = tp.Tables(1, players=2, pot_limit=pot_limit, seed=0, autoreset=False)
    masks, found = tables.reset().action_mask, 0
    while masks.any():
        found += masks.any(axis=1).sum()
        rows, actions = masks.nonzero()
        tables = tables.take(rows)
        masks = tables.step(actions).action_mask
    assert found == points
