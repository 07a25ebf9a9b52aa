import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import teenpatti_env as tp
from teenpatti_env.envs.vector import SingleSeatVectorEnv

MODES = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]


def make(count=8, **settings):
    return gymnasium.make_vec("TeenPatti-v0", count, opponents="random", **settings)


def play(env, steps, seed=1):
    rng, (_, info) = np.random.default_rng(0), env.reset(seed=seed)
    for _ in range(steps):
        *result, info = env.step(tp.sample_actions(info["action_mask"], rng))
        yield *result, info


def test_make_vec_runs_on_tables_and_declares_gymnasiums_default_autoreset():
    env = make()
    assert isinstance(env, SingleSeatVectorEnv)
    assert env.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    for observation, *_, info in play(env, 10):
        assert observation in env.observation_space
        assert np.array_equal(env.action_masks(), info["action_mask"])


@pytest.mark.parametrize("mode", MODES)
def test_an_episodes_rewards_add_up_to_the_learners_own_winnings(mode):
    env = make(autoreset_mode=mode, hands=3, chips=5000, on_illegal="raise")
    earned, seats = np.zeros(8), set()
    for observation, reward, terminated, _, info in play(env, 60):
        earned += reward
        last = info.get("final_obs", observation)[terminated]
        gained = tp.as_boots(tp.fields(last).seats.chips[:, 0]) - 500
        np.testing.assert_allclose(earned[terminated], gained, atol=1e-2)
        seats |= set(info.get("final_info", info)["seat"][terminated].tolist())
        earned[terminated] = 0
    assert seats == {0, 1, 2, 3}


def test_the_step_after_an_ending_ignores_its_action_and_starts_an_episode():
    env = make(players=2, on_illegal="raise")
    env.reset(seed=1, options={"seat": 0})
    assert env.step([tp.Action.PACK] * 8)[2].all()
    _, reward, terminated, _, info = env.step([tp.Action.ACCEPT] * 8)
    assert not reward.any() and not terminated.any()
    assert (info["seat"] == 1).all()


def test_an_illegal_action_leaves_a_table_that_is_due_to_restart_as_it_was():
    env = make(2, players=2, on_illegal="raise")
    env.reset(seed=1, options={"seat": 0})
    env.step([tp.Action.PACK, tp.Action.LOOK])
    with pytest.raises(tp.IllegalAction, match="LOOK"):
        env.step([tp.Action.LOOK] * 2)
    _, reward, terminated, _, _ = env.step([tp.Action.PACK] * 2)
    assert (reward.tolist(), terminated.tolist()) == ([0, -1], [False, True])


def test_gymnasiums_episode_statistics_see_every_reward():
    recorded = paid = 0
    for _, reward, terminated, _, info in play(RecordEpisodeStatistics(make()), 40):
        paid += reward.sum()
        recorded += info["episode"]["r"].sum() if terminated.any() else 0
    assert recorded == paid != 0


@pytest.mark.parametrize("mode", MODES)
def test_a_seed_fixes_all_that_follows(mode):
    env = make(autoreset_mode=mode)
    first, again, other = ([step[0] for step in play(env, 20, seed)] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_step_needs_a_reset_first():
    with pytest.raises(gymnasium.error.ResetNeeded):
        make().step([tp.Action.CHAAL] * 8)


@pytest.mark.parametrize(
    "setting",
    [{"render_mode": "x"}, {"autoreset_mode": "x"}, {"max_episode_steps": 0}, {"players": 9}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        make(**setting)
