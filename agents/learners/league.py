"""Whom the learner plays: itself, its past versions, and fixed opponents.

Those that it does worst against are drawn most often: prioritised fictitious self-play.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp

from ..policies.network import Network, Tensors
from ..ranges.levels import LEARNER
from .trainer import prefixed, under

PAST_VERSIONS = 3
MEMORY = 0.98  # of results, from one update to the next
TEAMMATES = 0.25  # the probability that another seat at a league table is the learner's too


class League:
    def __init__(
        self,
        fixed: Sequence[tp.Agent],
        share: float,
        solo: bool = False,
        past_versions: int = PAST_VERSIONS,
    ) -> None:
        """`share` of the tables seat a member. With `solo` the learner never meets itself."""
        self._fixed = list(fixed)
        self._past: list[Network] = []
        self.share = share
        # Between two players an equilibrium cannot lose. Among more, it can lose even to copies
        # of a script, so there the share never fades below this.
        self.floor = 0.0
        self.solo = solo
        self._results = np.zeros((2, len(fixed) + past_versions))  # rewards and hands, fading

    @property
    def members(self) -> list[tp.Agent]:
        return [*self._fixed, *self._past]

    def wants_past_version(self, update: int) -> bool:
        """At 32, 48, 64, 96, 128, ...: they stay spread over the run, however long it is."""
        return not self.solo and update >= 32 and update // (update & -update) in (1, 3)

    def add_past_version(self, network: Network) -> None:
        self._past = [network, *self._past][:PAST_VERSIONS]
        past = self._results[:, len(self._fixed) :]
        past[:, 1:], past[:, 0] = past[:, :-1].copy(), 0

    def seat(self, tables: int, players: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Who sits where: one member in most seats of a league table, the learner in the rest."""
        seating = np.full((tables, players), LEARNER)
        if self.members:
            member = 1 + rng.choice(len(self.members), (tables, 1), p=self._probabilities())
            theirs = np.arange(players) != rng.integers(players, size=(tables, 1))
            if not self.solo:
                theirs &= rng.random((tables, 1)) < max(self.share, self.floor * (players > 2))
                theirs &= rng.random((tables, players)) >= TEAMMATES * (
                    rng.random((tables, 1)) < 0.5
                )
            seating = np.where(theirs, member, LEARNER)
        return seating

    def score(
        self, seating: NDArray[np.int64], rewards: NDArray[Any], ended: Any = 1
    ) -> NDArray[np.float64]:
        """The learner's rewards, and the hands that `ended`, against each member, for `record`."""
        own, member, size = seating == LEARNER, seating.max(axis=1), self._results.shape[1] + 1
        totals = [(rewards * own).sum(axis=1), own.sum(axis=1) * ended]
        return np.array([np.bincount(member, each, size)[1:] for each in totals])

    def record(self, score: NDArray[np.float64] | float, memory: float = MEMORY) -> None:
        self._results = memory * self._results + score

    def means(self) -> NDArray[np.float64]:
        means: NDArray[np.float64] = self._results[0] / self._results[1].clip(1)
        return means[: len(self.members)]

    def _probabilities(self) -> NDArray[np.float64]:
        """The worse the learner does against a member, the more often they meet."""
        weights = 1 / (2 + self.means().argsort().argsort())
        probabilities: NDArray[np.float64] = weights / weights.sum()
        return probabilities

    def state(self) -> Tensors:
        state: Tensors = {"results": self._results}
        for age, network in enumerate(self._past):
            state |= prefixed(f"past{age}", network.tensors())
        return state

    def restore(self, state: Tensors) -> None:
        self._results = state["results"].copy()
        versions = [under(f"past{age}", state) for age in range(PAST_VERSIONS)]
        self._past = [Network.from_tensors(each) for each in versions if each]
