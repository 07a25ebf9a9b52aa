"""Masked self-play PPO in TorchRL: one network plays every seat of the AEC environment."""

# ruff: noqa: E402

from typing import Any

import numpy as np
import tyro
from numpy.typing import NDArray

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("torchrl", "torchrl")
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

SEEN, MASK = ("observation", "observation"), "action_mask"


class Trained:
    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network

    def probabilities(self, observation: NDArray[Any], action_mask: NDArray[Any]) -> NDArray[Any]:
        logits = self.network(torch.tensor(observation)).detach()
        return np.asarray(logits.masked_fill(torch.tensor(action_mask == 0), -np.inf).softmax(-1))


def make(rules: tp.Rules, seed: int) -> tuple[Any, Any, Any]:
    """The environment, the actor and the critic."""
    torch.manual_seed(seed)
    table = tp.env(rules)
    env = PettingZooWrapper(
        table, group_map={"seats": table.possible_agents}, use_mask=True, seed=seed
    )
    actor = ProbabilisticActor(
        TensorDictModule(MLP(tp.OBSERVATION_SIZE, 8, num_cells=[64, 64]), [SEEN], ["logits"]),
        in_keys={"logits": "logits", "mask": MASK},
        distribution_class=MaskedCategorical,
        default_interaction_type=ExplorationType.RANDOM,  # or rollouts take the arg max
        return_log_prob=True,
    )
    value = MLP(tp.OBSERVATION_SIZE, 1, num_cells=[64, 64])
    return env, actor, TensorDictModule(value, [SEEN], ["state_value"])


@torch.no_grad()
def collect(env: Any, actor: Any, critic: Any, steps: int) -> Any:
    """The decisions made in this many steps, each with its own seat's advantage."""

    def act(step: Any) -> Any:
        actor(step["seats"])
        return step

    rollout = env.rollout(steps, act, break_when_any_done=False, trust_policy=True)
    # A row for each seat, so that advantages follow that seat through time.
    now, after = (critic(rollout[key]).permute(1, 0) for key in ("seats", ("next", "seats")))
    values = now["state_value"], after["state_value"]
    now["advantage"], now["value_target"] = generalized_advantage_estimate(
        1.0, 1.0, *values, after["reward"], after["done"], after["terminated"]
    )
    # Only now drop the seats that were not to act: most rewards arrive in their rows.
    return now[now["mask"]]


def main(quick: bool = False, seed: int = 0) -> Result:
    """Train, then play a random opponent. `--quick` only shows that everything runs."""
    rules = tp.Rules.preset("heads_up")
    env, actor, critic = make(rules, seed)
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.05, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), 1e-3)
    for _ in range(1 if quick else 12):
        decisions = collect(env, actor, critic, 64 if quick else 512)
        for _ in range(4):
            for rows in torch.split(torch.randperm(len(decisions)), 128):
                parts = loss(decisions[rows])
                optimizer.zero_grad()
                (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
                optimizer.step()

    agent, opponent = Trained(actor.module[0].module), teenpatti_agents.load("random", rules)
    return evaluate(agent, opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
