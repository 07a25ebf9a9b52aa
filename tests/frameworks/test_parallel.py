import gymnasium
import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import teenpatti_env as tp


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["standard", "heads_up", "match"])
def test_the_parallel_environment_passes_pettingzoos_api_test(preset):
    parallel_api_test(tp.parallel_env(preset))


@pytest.mark.filterwarnings("ignore:an illegal action")
def test_a_seed_fixes_the_parallel_environment():
    # PettingZoo's test ignores masks.
    parallel_seed_test(lambda: tp.parallel_env(hands=5, on_illegal="substitute"))


def test_only_the_seat_to_act_is_listened_to_and_every_seat_is_paid_its_own_winnings():
    env, rng = tp.parallel_env(chips=60, hands=6), np.random.default_rng(0)
    for seed in range(10):
        observations, infos = env.reset(seed)
        earned = np.zeros(4)
        while env.agents:
            (acting,) = (agent for agent in env.agents if infos[agent]["to_act"])
            actions = dict.fromkeys(env.agents, tp.Action.ACCEPT)
            actions[acting] = tp.sample_actions(observations[acting]["action_mask"][None], rng)[0]
            observations, rewards, terminated, _, infos = env.step(actions)
            earned += [rewards[agent] for agent in env.possible_agents]
        assert all(terminated.values())
        np.testing.assert_allclose(10 * earned, env.unwrapped.view("player_0").winnings, atol=1e-9)


def test_a_step_needs_an_episode_and_an_action_for_the_seat_to_act():
    env = tp.parallel_env()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step({})
    env.reset(seed=0)
    with pytest.raises(tp.IllegalAction, match="player_0"):
        env.step({"player_1": tp.Action.CHAAL})
