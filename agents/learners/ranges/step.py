"""One step of a learner, as jobs for threads. How it is cut up never depends on their number."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from operator import iadd
from threading import Lock

import numpy as np

from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records

from ...ranges.traversal import Forest, Traversal
from ..inputs import Array
from ..selfplay import SelfPlay
from ..threads import Job
from ..weights import Weights
from .backpropagation import Compiled, OnDevice
from .gradient import Pulls, ascent, clip, end_long_runs, shun_blind_packs


class Step:
    """Run the jobs of `playing`, and then take the `gradients`."""

    def __init__(
        self,
        learner: SelfPlay,
        traversal: Traversal,
        forest: Forest,
        parts: Sequence[slice],
        pulls: Pulls,
    ) -> None:
        self._learner, self._traversal = learner, traversal
        self._forest, self._parts, self._pulls = forest, parts, pulls
        self._waiting: dict[int, list[Array]] = {}
        self._sum: list[Array] = []
        self._added, self._lock = 0, Lock()
        self.earned, self.moves = np.zeros(len(forest.first)), np.zeros(len(forest.first), np.int64)

    def playing(self) -> list[Job]:
        """Not kept: as a cycle, a step's megabytes would wait for the garbage collector."""
        return [partial(self._play, *each) for each in enumerate(self._parts)]

    def _play(self, number: int, part: slice) -> None:
        batch = self._traversal.play_part(self._forest, part, np.copy)
        self.earned[part], self.moves[part] = batch.earned, batch.moves
        if self._pulls.patience < math.inf:
            end_long_runs(batch.decisions, batch.read, self._pulls.patience)
        if self._pulls.looks_first:
            shun_blind_packs(batch.decisions)
        slopes = partial(self._slopes, batch.decisions)
        self._waiting[number] = self._backpropagation.ascent(batch.read, slopes)
        with self._lock:  # in the parts' order, since a sum's rounding depends on it
            while self._added in self._waiting:
                ascent = self._waiting.pop(self._added)
                self._sum = list(map(iadd, self._sum, ascent)) or ascent
                self._added += 1

    def gradients(self) -> Weights:
        return self._backpropagation.gradients(self._sum)

    @cached_property
    def _backpropagation(self) -> Compiled | OnDevice:
        """Made by the first thread to need it, while the others are still playing."""
        inputs, weights = self._learner.inputs, self._learner.weights
        way = Compiled if isinstance(weights["policy"][0], np.ndarray) else OnDevice
        return way(inputs, weights["policy"], weights["magnet"] if self._pulls.magnet else None)

    def _slopes(self, decisions: Records, logits: Floats, magnet: Floats, out: Floats) -> None:
        ascent(decisions, logits, magnet, self._pulls, self._traversal.buckets, out)
        if self._pulls.clipped and len(out):
            clip(out)
