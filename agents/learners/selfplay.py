"""What the two methods of self-play share: a policy, its moving averages, and the league.

Every schedule depends on the steps so far, not on the steps to come, so a run can be extended.
"""

from dataclasses import replace

import numpy as np

import teenpatti_env as tp

from ..policies.network import Network, Tensors, bounds_of
from ..seeds import Purpose, stream
from .alone import Alone
from .inputs import Inputs
from .league import League
from .random_rules import TABLE_SIZES, random_tables
from .settings import Settings
from .trainer import prefixed, under
from .weights import Weights, export, move_average

LEARNING_RATE = 3e-3  # at the start, unless the settings say otherwise
HEAD_START = 40_000_000  # steps on the schedules: a trained network is not heated up again
PARTS = ("policy", "magnet", "average")


class SelfPlay:
    """A method makes the `weights`, and plays and learns in `improve`."""

    weights: dict[str, Weights]
    """Of each of the `PARTS`."""
    memories: dict[str, float]
    """About how much of the run the `magnet` and the `average` each look back over."""

    def __init__(
        self,
        rules: tp.Rules,
        settings: Settings,
        distributed: Alone,
        league: League,
        *,
        public: bool,
        standings: bool = False,
    ) -> None:
        self.settings, self.distributed, self.league = settings, distributed, league
        self.all_rules, self.small_pots = settings.all_rules(rules), settings.small_pots is True
        self.head_start = HEAD_START if settings.start_from else 0
        if settings.random_rules:
            sizes, rng = settings.table_sizes or TABLE_SIZES, np.random.default_rng(0)
            sample = [each for _ in range(24) for each in random_tables(sizes, rng)]
            self.all_rules = [replace(rules, players=size) for size in sizes]
            self.inputs = Inputs(sample, public, tables=8)
        else:
            variants = settings.variants or [rules.variant]
            sample = [replace(each, variant=x) for x in variants for each in self.all_rules]
            self.inputs = Inputs(sample, public, standings=standings, stacks=settings.stacks)

    def update(self, number: int, steps: int) -> tuple[int, dict[str, float]]:
        seeds = stream(self.settings.seed, Purpose.TRAINING, number, self.distributed.rank)
        taken, figures = self.improve(number, steps + self.head_start, np.random.default_rng(seeds))
        for name, memory in self.memories.items():
            move_average(self.weights[name], self.weights["policy"], 1 / (1 + memory * number))
        if self.league.wants_past_version(number):
            self.league.add_past_version(self.agent())
        return taken, figures

    def improve(
        self, number: int, steps: int, rng: np.random.Generator
    ) -> tuple[int, dict[str, float]]:
        """Returns the steps taken on all ranks, and figures for the log."""
        raise NotImplementedError

    def cooled(self, age: float, entropy: float) -> tuple[float, float]:
        """The learning rate and the weight of entropy that suit the run's age."""
        settings = self.settings
        rate = (settings.learning_rate or LEARNING_RATE) / age**0.5
        return rate, (entropy if settings.entropy is None else settings.entropy) / age

    def start_from(self, network: Network) -> None:
        self._play_as(network)
        for name in self.memories:
            move_average(self.weights[name], self.weights["policy"], 1)

    def _play_as(self, network: Network) -> None:
        raise NotImplementedError

    def latest(self) -> Network:
        return self._exported("policy")

    def agent(self) -> Network:
        return self._exported("average")

    def _exported(self, part: str) -> Network:
        network = export(self.inputs, self.weights[part])
        return replace(network, bounds=bounds_of(network.knots, self.small_pots))

    def state(self) -> Tensors:
        return self.inputs.state() | prefixed("league", self.league.state())

    def restore(self, state: Tensors) -> None:
        """Raises `KeyError` if the state is another model's."""
        self.inputs.restore(state)
        self.league.restore(under("league", state))
