"""One step of a learner, as jobs for threads. How it is cut up never depends on their number."""

from collections.abc import Sequence
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np
from torch import Tensor

from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records

from ...ranges.traversal import Forest, Traversal
from ..selfplay import SelfPlay
from ..threads import Job
from .backpropagation import Autograd, Compiled
from .gradient import Pulls, ascent, clip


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
        self._forest, self._pulls = forest, pulls
        self._waiting: dict[int, Any] = {}
        self._sum: Any = 0
        self._added, self._lock = 0, Lock()
        self.earned, self.moves = np.zeros(len(forest.first)), np.zeros(len(forest.first), np.int64)
        self.playing: list[Job] = [partial(self._play, *each) for each in enumerate(parts)]

    def _play(self, number: int, part: slice) -> None:
        batch = self._traversal.play_part(self._forest, part, np.copy)
        self.earned[part], self.moves[part] = batch.earned, batch.moves
        slopes = partial(self._slopes, batch.decisions)
        self._waiting[number] = self._backpropagation.ascent(batch.read, slopes)
        with self._lock:  # in the parts' order, since a sum's rounding depends on it
            while self._added in self._waiting:
                self._sum += self._waiting.pop(self._added)
                self._added += 1

    def gradients(self) -> list[Tensor]:
        """Of the policy's parameters."""
        return self._backpropagation.gradients(self._sum)

    @cached_property
    def _backpropagation(self) -> Compiled | Autograd:
        """Made by the first thread to need it, while the others are still playing."""
        learner = self._learner
        way = Compiled if learner.distributed.device.type == "cpu" else Autograd
        return way(learner.inputs, learner.policy, learner.magnet if self._pulls.magnet else None)

    def _slopes(self, decisions: Records, logits: Floats, magnet: Floats, out: Floats) -> None:
        ascent(decisions, logits, magnet, self._pulls, self._traversal.buckets, out)
        if self._traversal.sampling.budget and len(out):
            clip(out)
