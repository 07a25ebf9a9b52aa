import gymnasium
import numpy as np
import pytest
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper

import teenpatti_env as tp

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action", "ignore:PettingZoo in TorchRL")


def test_gym_env_makes_the_environment_by_its_name():
    env = GymEnv("TeenPatti-v0", players=2)
    assert env.rollout(20, break_when_any_done=False)["next", "done"].any()


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_gym_wrapper_rolls_out_the_vector_environment_as_it_does_sync(mode):
    def rollout(**settings):
        envs = gymnasium.make_vec("TeenPatti-v0", 3, opponents="caller", pot_limit=8, **settings)
        env = GymWrapper(envs, categorical_action_encoding=True)
        envs.reset(seed=[1, 2, 3])
        looks = TensorDictModule(lambda: torch.full((3,), tp.Action.LOOK.value), [], ["action"])
        return env.rollout(12, looks, break_when_any_done=False)

    ours = rollout(autoreset_mode=mode)
    theirs = rollout(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert ours["next", "done"].any()
    for key in ("observation", ("next", "observation"), ("next", "reward"), ("next", "done")):
        np.testing.assert_array_equal(ours[key], theirs[key])


@pytest.mark.parametrize("make", [tp.env, tp.parallel_env])
def test_the_pettingzoo_wrapper_samples_legal_actions_to_an_episodes_end(make):
    torch.manual_seed(0)
    rollout = PettingZooWrapper(make(), use_mask=True, seed=0).rollout(200)
    assert rollout["next", "done"][-1]
