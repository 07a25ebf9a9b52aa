"""A solution, and measuring how good it is."""

from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

import numpy as np

from teenpatti_env.rules import MAX_PLAYERS

from ..analysis.attack import DEFAULT_MINUTES, Report
from ..analysis.exploiting import quick_exploitability
from ..analysis.walk import MARGIN, Limit, Watch, deepen
from ..policies.network import Network
from ..policies.sampled import SampledStrategy
from ..policies.tabular import Strategy
from ..ranges.buckets import buckets_of, is_bucketed
from ..ranges.expand import BEST, ON_POLICY
from ..ranges.hands import bucket_classes
from ..ranges.levels import Sampling
from ..ranges.sampling import Exploration
from ..ranges.traversal import Roots, Traversal
from ..seeds import Purpose, stream
from .subgame import Subgame

_WALKED = 0.1  # of the time of an attack: what a walk gets


@dataclass(frozen=True)
class Effort:
    """The options of `solve`, with its defaults filled in."""

    target: float | None
    minutes: float | None
    steps: int | None
    seed: int
    compact: bool
    threads: int | None


class Measurement(NamedTuple):
    value: float
    exploitability: float
    exact: bool
    interval: tuple[float, float] | None = None
    """The 95% interval, if an attacker won the `exploitability` in real play."""


@dataclass
class Solution:
    """A sampled one is measured when a figure is first asked for, in half the time of solving."""

    agent: Strategy | SampledStrategy | Network
    iterations: int
    seconds: float = field(repr=False)
    subgame: Subgame = field(repr=False)
    effort: Effort = field(repr=False)
    measurement: Measurement | None = None

    @property
    def value(self) -> float:
        """To seat 0, in boots a hand, or by the exact method in the game's rewards."""
        return self.measured().value

    @property
    def exploitability(self) -> float:
        """What a seat that is not locked gains by changing its play, on average over those seats.

        Unless `exact`, it is a lower bound, or from a spot or with locks an estimate.
        """
        return self.measured().exploitability

    @property
    def exact(self) -> bool:
        return self.measured().exact

    @property
    def figures(self) -> dict[str, float]:
        names = "value", "exploitability", "exact", "iterations"
        return {name: getattr(self, name) for name in names}

    def measured(self, report: Report | None = None) -> Measurement:
        if self.measurement is None:
            self.measurement = self._measure(report)
        return self.measurement

    def _measure(self, report: Report | None) -> Measurement:
        effort, subgame = self.effort, self.subgame
        minutes = min(self.seconds / 60 / 2, DEFAULT_MINUTES)
        if subgame.description:
            value, *gains = self._walk(minutes, subgame.free)
            return Measurement(value, float(np.mean(gains)), exact=False)
        (value,) = self._walk(_WALKED * minutes, [])
        rules = subgame.root.rules
        found = quick_exploitability(
            self.agent, rules, minutes, effort.seed, effort.threads, report
        )
        figure = found.boots
        return Measurement(
            value, figure.mean, found.exact, None if found.exact else (figure.low, figure.high)
        )

    def _walk(self, minutes: float, seats: list[int]) -> list[float]:
        """Seat 0's value, and what each of these seats gains by the best moves in a walk."""
        root, locked = self.subgame.root, self.subgame.locked
        even = is_bucketed(self.agent) and self.agent.even_buckets
        agents, seating = [self.agent, *locked.values()], np.zeros((1, MAX_PLAYERS), np.int64)
        seating[0, list(locked)] = 1 + np.arange(len(locked))
        buckets, examples = buckets_of(root.rules, even), bucket_classes(root.rules, even).examples
        table, seed = root.table().records, stream(self.effort.seed, Purpose.WALK)
        trees = [(0, ON_POLICY), *((seat, play) for seat in seats for play in (BEST, ON_POLICY))]

        def walk(threshold: float, watch: Watch) -> tuple[list[float], int]:
            earned, nodes = [], 0
            for hero, play in trees:  # a seat's two have the same nodes, so their noise cancels
                above = min(MARGIN * threshold, 0.99)
                sampling = Sampling(
                    Exploration(keep_above=threshold), play=play, decide_above=above
                )
                roots, rng = (
                    Roots(table, np.array([hero]), seating, root),
                    np.random.default_rng(seed),
                )
                batch = Traversal(buckets, sampling, examples).play(
                    roots, agents, rng, _nothing, watch
                )
                earned.append(float(batch.earned[0]))
                nodes += len(batch.edges)
            return [earned[0], *np.subtract(earned[1::2], earned[2::2])], nodes

        deepen(walk, len(trees), Limit(seconds=0), Event())  # compiles
        return deepen(walk, len(trees), Limit(seconds=60 * minutes), Event())[-1]


def _nothing(observation: np.ndarray) -> np.ndarray:
    return np.zeros(len(observation))
