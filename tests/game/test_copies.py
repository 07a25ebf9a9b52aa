import copy
import pickle

import gymnasium
import numpy as np
import pytest

import teenpatti_env as tp

from .helpers import (
    Eager,
    assert_same_turn,
    eager_actions,
    play_at_random,
    started,
    told_to_all,
)


def pickled(original):
    return pickle.loads(pickle.dumps(original))


pytestmark = pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])


def test_a_copy_of_the_aec_environment_goes_on_as_the_original(duplicate):
    env = started(["As Kd Qh | 2c 3c 4c | 9s"] * 3, players=2, hands=6, variant="joker")
    play_at_random(env, np.random.default_rng(0), 5)
    twin, before = duplicate(env), told_to_all(env)
    play_at_random(twin, np.random.default_rng(1))
    assert told_to_all(env) == before
    play_at_random(env, np.random.default_rng(1))
    assert told_to_all(env) == told_to_all(twin)
    env.reset()
    twin.reset()
    assert np.array_equal(env.state(), twin.state())


def test_a_copy_of_tables_goes_on_as_the_original(duplicate):
    tables, rng = tp.Tables(6, hands=2, chips=60, seed=0), np.random.default_rng(0)
    turn, games = tables.reset(), tables.follow(0)
    twin = duplicate(tables)
    for _ in range(50):
        actions = eager_actions(turn.action_mask, rng)
        turn = tables.step(actions)
        assert_same_turn(twin.step(actions), turn)
    assert tp.History.of(twin.follow(0)[-1]) == tp.History.of(games[-1])


def test_a_copy_of_the_gymnasium_environment_has_the_same_opponents_play(duplicate):
    env, rng = gymnasium.make("TeenPatti-v0", opponents=Eager(), hands=2), np.random.default_rng(0)
    env.reset(seed=0)
    twin = duplicate(env)
    for _ in range(40):
        action = eager_actions(env.unwrapped.action_masks()[None], rng)[0]
        stepped = env.step(action)
        np.testing.assert_equal(twin.step(action), stepped)
        assert twin.unwrapped.view() == env.unwrapped.view()
        if stepped[2]:
            np.testing.assert_equal(twin.reset(), env.reset())
