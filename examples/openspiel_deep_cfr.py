"""OpenSpiel's Deep CFR, on two players with the whole deck and a small pot."""

# ruff: noqa: E402

from collections.abc import Sequence
from typing import Any

import numpy as np
import tyro
from numpy.typing import NDArray

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.evaluation import Result, evaluate
from teenpatti_env.checks import require

require("open_spiel.python.pytorch.deep_cfr", "openspiel")
import torch
from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

from teenpatti_env.adapters.openspiel import load_game


class Solver(DeepCFRSolver):  # type: ignore[misc]
    def _learn_advantage_network(self, player: int) -> Any:
        # OpenSpiel fails on a seat that has had no turn yet, as when the other always packs.
        if self._advantage_memories[player] is None:
            return None
        return super()._learn_advantage_network(player)


class Trained(tp.Player):
    """The information state tensor has the hand's moves, which only a player is told."""

    isolated = True  # it remembers nothing

    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network

    def sit(self, rules: tp.Rules, seat: int, seed: int) -> tp.Player:
        return self

    def act_many(self, players: Sequence[tp.Player], views: Sequence[tp.View]) -> NDArray[Any]:
        tensors = torch.tensor(np.stack([tp.recall_observation(view) for view in views]))
        masks = np.stack([view.action_mask for view in views])
        weights = (self.network(tensors).detach().numpy() + 1e-12) * masks
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def main(quick: bool = False, seed: int = 0) -> Result:
    """Train, then play a random opponent. `--quick` only shows that everything runs."""
    rules = tp.Rules(players=2, pot_limit=8)
    np.random.seed(seed)  # noqa: NPY002 (OpenSpiel deals with it)
    solver = Solver(
        load_game(rules),
        policy_network_layers=(64, 64),
        advantage_network_layers=(64,),
        num_iterations=1 if quick else 10,
        num_traversals=10 if quick else 100,
        learning_rate=3e-3,
        batch_size_advantage=8 if quick else 100,
        batch_size_strategy=8 if quick else 128,
        memory_capacity=50_000,
        policy_network_train_steps=2 if quick else 500,
        advantage_network_train_steps=2 if quick else 100,
        seed=seed,
    )
    network, _, _ = solver.solve()

    opponent = teenpatti_agents.load("random", rules)
    return evaluate(Trained(network), opponent, rules, deals=100 if quick else 10_000, seed=seed)


if __name__ == "__main__":
    print(tyro.cli(main))
