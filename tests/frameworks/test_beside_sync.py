"""`make_vec`'s own environment beside Gymnasium's `SyncVectorEnv` of single ones."""

import gc
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import teenpatti_env as tp

from ..game.helpers import Prefers, eager_actions

SEEDS = [5, 0, 9, 5]


def both(mode=AutoresetMode.NEXT_STEP, **settings):
    """The opponent draws no random numbers, so that the two can agree to the bit."""
    settings = {"opponents": Prefers("look", "show", "chaal"), "pot_limit": 16} | settings
    ours = gymnasium.make_vec("TeenPatti-v0", 4, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec("TeenPatti-v0", 4, "sync", {"autoreset_mode": mode}, **settings)
    return ours, theirs


def assert_same(ours, theirs):
    *arrays, info = theirs
    for mine, other in zip(ours[:-1], arrays, strict=True):
        np.testing.assert_array_equal(mine, other, strict=True)
    assert_same_info(ours[-1], info)


def assert_same_info(ours, theirs):
    for key in ours.keys() - theirs.keys():  # we keep these keys at steps that end nothing
        assert "final" in key and not ours["_final_obs"].any()
    for key, value in theirs.items():
        if key == "final_info":
            assert_same_info(ours[key], value)
        elif key == "final_obs":
            ended = theirs["_final_obs"]
            np.testing.assert_array_equal(ours[key][ended], np.stack(value[ended]))
        else:
            np.testing.assert_array_equal(ours[key], value, strict=True, err_msg=key)


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 2])
def test_a_list_of_seeds_plays_as_it_does_under_sync(mode, limit):
    ours, theirs = both(mode, max_episode_steps=limit, disable_env_checker=True)
    assert ours.autoreset_mode == theirs.autoreset_mode == ours.metadata["autoreset_mode"]
    assert_same(ours.reset(seed=SEEDS), result := theirs.reset(seed=SEEDS))
    assert ours.np_random_seed == theirs.np_random_seed
    rng, endings = np.random.default_rng(0), np.zeros(2)
    for _ in range(60):
        actions = eager_actions(np.stack(theirs.call("action_masks")) + 0.05, rng)
        assert_same(ours.step(actions), result := theirs.step(actions))
        endings += np.sum(result[2:4], axis=1)
        if mode == AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            assert_same(*(env.reset(options={"reset_mask": ended}) for env in (ours, theirs)))
    assert endings[0] and bool(endings[1]) == bool(limit)


def test_a_mask_resets_and_reseeds_only_its_tables():
    envs, mask = both(), np.array([True, False, True, False])
    for env in envs:
        env.reset(seed=SEEDS, options={"seat": 0})
        env.step([tp.Action.LOOK] * 4)
    seeds = [1, 2, None, 3]
    assert_same(*(env.reset(seed=seeds, options={"reset_mask": mask, "seat": 1}) for env in envs))
    assert_same(*(env.step([tp.Action.CHAAL] * 4) for env in envs))


@pytest.mark.parametrize(
    "reset",
    [
        {"seed": [1, 2]},
        {"seed": [1, 2, 3, -4]},
        {"seed": 1, "options": {"seat": 9}},
        {"options": {"reset_mask": np.zeros(4, bool)}},
        {"options": {"reset_mask": np.ones(4, int)}},
        {"options": {"reset_mask": np.ones(3, bool)}},
    ],
)
def test_a_bad_reset_is_named_and_changes_nothing(reset):
    env, untouched = both()[0], both()[0]
    assert_same(env.reset(seed=0), untouched.reset(seed=0))
    with pytest.raises(ValueError, match=r"seed|seat|reset_mask"):
        env.reset(**reset)
    assert_same(env.reset(), untouched.reset())


def test_with_autoreset_disabled_an_ended_table_must_be_reset():
    env = both(AutoresetMode.DISABLED)[0]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.reset(options={"reset_mask": np.arange(4) < 2})
    env.reset(seed=0)
    assert env.step([tp.Action.PACK] * 4)[2].any()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([tp.Action.PACK] * 4)


def test_rendering_and_calls_reach_each_table():
    ours, theirs = envs = both(render_mode="ansi")
    for env in envs:
        env.reset(seed=SEEDS)
        for _ in range(9):
            env.step(np.full(4, tp.Action.CHAAL) - np.stack(env.call("action_masks"))[:, 1])
        env.set_attr("label", ["a", "b", "c", "d"])
    assert ours.render() == theirs.render()
    assert ours.metadata["render_modes"] == theirs.metadata["render_modes"]
    for name in ("view", "rules", "render_mode", "label", "action_space"):
        assert ours.call(name) == ours.get_attr(name) == theirs.call(name)
    for env in envs:
        with pytest.raises(AttributeError):
            env.call("nothing")
        with pytest.raises(ValueError, match="4"):
            env.set_attr("label", [1, 2])


def test_new_opponents_sit_down_at_the_next_episode():
    envs, packer = both(), Prefers("pack")
    for env in envs:
        env.reset(seed=SEEDS, options={"seat": 0})
        env.set_attr("opponents", [packer, "caller", packer, "caller"])
        assert env.get_attr("opponents") == (packer, "caller", packer, "caller")
        assert not env.step([tp.Action.CHAAL] * 4)[2].any()
        env.reset(options={"seat": 0})
        assert env.step([tp.Action.CHAAL] * 4)[2].tolist() == [True, False, True, False]


def test_opponents_that_were_replaced_are_let_go():
    env, snapshots = both()[0], weakref.WeakSet()
    for _ in range(10):
        snapshots.add(snapshot := Prefers("pack"))
        env.set_attr("opponents", snapshot)
        env.reset()
    gc.collect()
    assert len(snapshots) <= 2


@pytest.mark.parametrize("name", ["rules", "players", "render_mode", "on_illegal"])
def test_a_setting_that_cannot_change_is_refused(name):
    with pytest.raises(AttributeError, match=name):
        both()[0].set_attr(name, 3)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_np_random_decides_the_cards(make):
    def episodes(env, seed=None):
        looked = []
        for number in range(3):
            env.reset(seed=None if number else seed, options={"seat": 0})
            looked.append(env.step(np.full(env.action_space.shape, tp.Action.LOOK))[0])
        return np.array(looked)

    env = make("TeenPatti-v0").unwrapped
    first = episodes(env)
    assert np.array_equal(episodes(env, env.np_random_seed), first)
    given = []
    for seed in (1, 1, 2):
        env.np_random = np.random.default_rng(seed)
        given.append(episodes(env))
    assert np.array_equal(given[0], given[1]) and not np.array_equal(given[0], given[2])


@pytest.mark.parametrize("kind", [ValueError, TypeError])
@pytest.mark.parametrize(
    "make",
    [
        tp.env,
        tp.parallel_env,
        lambda **rules: tp.Rules.preset("match", **rules),
        lambda **rules: tp.Tables(1, **rules),
        lambda **rules: gymnasium.make("TeenPatti-v0", **rules),
        lambda **rules: gymnasium.make_vec("TeenPatti-v0", **rules),
    ],
)
def test_an_unknown_keyword_is_a_value_error_and_pythons_type_error(make, kind):
    with pytest.raises(kind, match="got an unexpected keyword argument 'x'"):
        make(x=1)
