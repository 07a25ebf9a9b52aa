import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import teenpatti_env as tp
from teenpatti_env import Action

from .helpers import Eager, Prefers, eager_actions, random_rules


def make(opponents=None, **settings):
    return gymnasium.make("TeenPatti-v0", opponents=opponents or Eager(), **settings)


def play_episode(env, rng):
    """The learner's seat and its total reward."""
    seat, total, terminated = env.reset()[1]["seat"], 0.0, False
    while not terminated:
        action = eager_actions(env.unwrapped.action_masks()[None], rng)[0]
        _, reward, terminated, _, info = env.step(action)
        assert not info["illegal_action"]
        total += reward
    return seat, total


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("preset", ["standard", "heads_up", "match"])
def test_it_passes_gymnasiums_checker(preset):
    check_env(make(rules=preset).unwrapped, skip_render_check=True)


def test_the_learner_moves_one_seat_on_with_each_episode():
    env = make()
    first = env.reset(seed=0)[1]["seat"]
    assert [(env.reset()[1]["seat"] - first) % 4 for _ in range(5)] == [1, 2, 3, 0, 1]
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2, 3}


def test_no_reward_vanishes():
    rng, broke = np.random.default_rng(0), 0
    for seed in range(30):
        rules = random_rules(rng)
        env = make([Eager(), Prefers("pack")], rules=rules)
        env.reset(seed=seed)
        for _ in range(3):
            seat, total = play_episode(env, rng)
            winnings = env.unwrapped.view().winnings
            expected = winnings[seat] / rules.boot
            if rules.reward == "win":
                leading = winnings[seat] == max(winnings)
                expected = leading / winnings.count(max(winnings)) - 1 / rules.players
            assert total == pytest.approx(expected, abs=1e-4)
            broke += not env.unwrapped.game.over
    assert broke


def test_a_hand_won_before_the_learners_turn_is_one_step_long():
    env = make(Prefers("pack"))
    env.reset(seed=0, options={"seat": 3})
    assert env.unwrapped.action_masks().nonzero()[0].tolist() == [Action.CHAAL]
    assert env.step(Action.CHAAL)[1:3] == (3, True)


def test_in_a_match_a_hand_won_before_the_learners_turn_pays_at_the_next_step():
    env = make(Prefers("pack"), hands=3, players=2)
    env.reset(seed=0, options={"seat": 1})
    assert env.step(Action.LOOK)[1:3] == (1, False)


@pytest.mark.parametrize(
    ("settings", "before", "instead"),
    [
        ({}, [], Action.CHAAL),
        ({"blind_limit": 0}, [], Action.LOOK),
        ({}, [Action.LOOK, Action.CHAAL], Action.REFUSE),
    ],
)
def test_an_illegal_action_becomes_a_chaal_a_look_or_a_refusal(settings, before, instead):
    env = make(Prefers("look", "sideshow", "refuse", "chaal"), **settings)
    env.reset(seed=0, options={"seat": 0})
    for action in before:
        env.step(action)
    played = len(env.unwrapped.view().history)
    with pytest.warns(UserWarning, match="illegal action"):
        assert env.step(Action.SHOW)[4]["illegal_action"]
    assert env.unwrapped.view().history[played][:2] == (0, instead)
    with warnings.catch_warnings(action="error"):
        assert env.step(Action.SHOW)[4]["illegal_action"]


def test_an_illegal_action_can_raise_instead():
    env = make(on_illegal="raise")
    env.reset(seed=0, options={"seat": 0})
    with pytest.raises(tp.IllegalAction, match="SHOW"):
        env.step(Action.SHOW)
    assert env.unwrapped.view().history == ()


def test_opponents_stay_the_same_through_an_episode():
    env = make([Prefers("pack"), Prefers("chaal", "look")], hands=4, pot_limit=8)
    env.reset(seed=0)
    packers = set()
    for _ in range(10):
        learner, _ = play_episode(env, np.random.default_rng(0))
        moves = [move for hand in env.unwrapped.game.played() for move in hand.moves]
        for seat in {move.seat for move in moves} - {learner}:
            [packs] = {move.action == Action.PACK for move in moves if move.seat == seat}
            packers.add(packs)
    assert packers == {False, True}
