"""Masked PPO in Tianshou, from one seat: its multi-agent PPO would learn from wrong returns."""

# ruff: noqa: E402

from typing import Any

import gymnasium
import numpy as np
import tyro
from numpy.typing import NDArray

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("tianshou", "tianshou")
import torch
from tianshou.algorithm.modelfree.ppo import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import MLP
from tianshou.utils.torch_utils import policy_within_training_step

TABLES, BATCH = 16, 1024


class Network(torch.nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.layers = MLP(input_dim=tp.OBSERVATION_SIZE, output_dim=outputs, hidden_sizes=[64, 64])

    def forward(self, seen: Any) -> Any:
        return self.layers(seen["observation"])


class Actor(Network):
    """Tianshou's PPO knows nothing of masks, so the actor applies them."""

    def forward(self, seen: Any, state: None = None, info: Any = None) -> Any:
        illegal = torch.as_tensor(seen["action_mask"] == 0)
        return super().forward(seen).masked_fill(illegal, -np.inf).softmax(-1), None

    def probabilities(self, observation: NDArray[Any], action_mask: NDArray[Any]) -> NDArray[Any]:
        probabilities, _ = self({"observation": observation, "action_mask": action_mask})
        return np.asarray(probabilities.detach())


def masked_table(rules: tp.Rules) -> gymnasium.Env[Any, Any]:
    env: Any = gymnasium.make("TeenPatti-v0", rules=rules, opponents="random", on_illegal="raise")
    parts = {"observation": env.observation_space, "action_mask": gymnasium.spaces.MultiBinary(8)}
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda seen: {"observation": seen, "action_mask": env.unwrapped.action_masks()},
        gymnasium.spaces.Dict(parts),
    )


def make(rules: tp.Rules, seed: int) -> tuple[Any, Any]:
    """The algorithm and its collector."""
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou shuffles with it)
    actor: Any = Actor(8)
    policy = ProbabilisticActorPolicy(
        actor=actor,
        dist_fn=torch.distributions.Categorical,
        action_space=gymnasium.spaces.Discrete(8),
        action_scaling=False,
    )
    optim = AdamOptimizerFactory(lr=1e-3)
    ppo = PPO(policy=policy, critic=Network(1), optim=optim, gamma=1, gae_lambda=1, ent_coef=0.05)
    tables = DummyVectorEnv([lambda: masked_table(rules)] * TABLES)
    tables.seed(seed)
    collector: Any = Collector(ppo, tables, VectorReplayBuffer(BATCH, TABLES))
    collector.reset()
    return ppo, collector


def main(quick: bool = False, seed: int = 0) -> Result:
    """Train, then play random opponents. `--quick` only shows that everything runs."""
    rules = tp.Rules()
    ppo, collector = make(rules, seed)
    with policy_within_training_step(ppo.policy):
        for _ in range(1 if quick else 15):
            collector.collect(n_step=128 if quick else BATCH)
            ppo.update(collector.buffer, batch_size=256, repeat=4)
            collector.reset_buffer(keep_statistics=True)

    opponent = teenpatti_agents.load("random", rules)
    return evaluate(ppo.policy.actor, opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
