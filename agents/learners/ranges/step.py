"""One step of a learner, as jobs for threads. How it is cut up never depends on their number."""

from collections.abc import Sequence
from functools import cached_property, partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records

from ...ranges.hands import KNOTS
from ...ranges.traversal import Forest, Traversal
from ..selfplay import SelfPlay
from ..threads import Job
from .backpropagation import Autograd, Compiled
from .gradient import ascent, clip


class Pulls(NamedTuple):
    """The weights of what the policy is drawn to, besides winning."""

    entropy: float
    magnet: float
    barrier: float


class Step:
    """Run `playing`, then `summing`. The policy's parameters then have their gradients."""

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
        self._read = learner.inputs.on_host()
        self._gradients: list[Sequence[Any]] = [[] for _ in parts]
        self.earned, self.moves = np.zeros(len(forest.first)), np.zeros(len(forest.first), np.int64)
        self.playing: list[Job] = [partial(self._play, *each) for each in enumerate(parts)]

    def _play(self, number: int, part: slice) -> None:
        batch = self._traversal.play_part(self._forest, part, self._read)
        self.earned[part], self.moves[part] = batch.earned, batch.moves
        slopes = partial(self._slopes, batch.decisions)
        self._gradients[number] = self._backpropagation.gradient(batch.read, slopes)

    @cached_property
    def _backpropagation(self) -> Compiled | Autograd:
        """Made by the first thread to need it, while the others are still playing."""
        policy, magnet = self._learner.policy, self._learner.magnet
        way = Compiled if next(policy.parameters()).is_cpu else Autograd
        return way(policy, magnet if self._pulls.magnet else None)

    def _slopes(self, decisions: Records, logits: Floats, magnet: Floats | None) -> Floats:
        # Up to a constant, these are the slopes of the entropy and of the KL from the magnet.
        pull = self._pulls.entropy * logits
        if magnet is not None:
            pull += self._pulls.magnet * (logits - magnet)
        pull = pull.reshape(-1, ACTIONS, KNOTS)
        slopes = ascent(decisions, pull, self._pulls.barrier, self._traversal.buckets)
        if self._traversal.sampling.budget and len(slopes):
            clip(slopes)
        return -slopes.reshape(logits.shape)

    def add_up(self, number: int, parameter: nn.Parameter) -> None:
        """The parts' gradients for this one of the policy's parameters, always in one order."""
        parameter.grad = torch.as_tensor(reduce(iadd, (x[number] for x in self._gradients)))
