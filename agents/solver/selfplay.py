"""Self-play by ranges, for the whole of a game with large pots.

There most lines come up too seldom to have regrets of their own, and an attacker steers into just
those. A network carries what it learns over to them, and an exploiter shows it where it loses. So
this is `train`'s method, which starts from `pretrained` and needs no PyTorch.
"""

import math
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..baselines import BASELINES
from ..learners.alone import Alone
from ..learners.league import League
from ..learners.ranges.learner import RangeLearner, stored_widths
from ..learners.settings import Settings
from ..learners.threads import use_threads
from ..loading import load_quietly
from ..policies.network import Tensors
from .solution import Effort, Solution
from .subgame import Subgame

SETTINGS = Settings(
    start_from="pretrained",
    unilateral=True,
    learning_rate=0.005,
    magnet=0.02,
    exploiter_share=0.5,
    league_share=0.1,
    league_floor=0.02,
)


class SelfPlaySolver:
    def __init__(self, subgame: Subgame, effort: Effort) -> None:
        self.subgame, self.effort, self.iterations, self.seconds = subgame, effort, 0, 0.0
        self.steps, self._for_chips = 0, replace(subgame.root.rules, reward="chips")

    @cached_property
    def _learner(self) -> RangeLearner:
        """Unless one is restored."""
        start = load_quietly("pretrained", self._for_chips)
        learner = self._learner_of(start.widths)
        learner.start_from(start)
        learner.expect_large_trees()
        return learner

    def _learner_of(self, widths: tuple[int, ...]) -> RangeLearner:
        settings = replace(SETTINGS, seed=self.effort.seed, hidden=widths)
        league = League(list(BASELINES.values()), settings.league_share)
        rules = self.subgame.root.rules
        return RangeLearner(rules, settings.for_rules(self._for_chips), Alone(), league)

    def warm_up(self) -> None:
        SelfPlaySolver(self.subgame, self.effort)._learner.update(0, 0)

    def work(self, seconds: float) -> None:
        """Updates, for a moment."""
        deadline = time.monotonic() + min(seconds, 0.5)
        with ExitStack() as stack:
            self._learner.threads = use_threads(stack, self.effort.threads, by_ranges=True)
            while not self.is_done() and time.monotonic() < deadline:
                self.steps += self._learner.update(self.iterations, self.steps)[0]
                self.iterations += 1

    def is_done(self) -> bool:
        return self.steps >= (self.effort.steps or math.inf)

    def progress(self) -> tuple[float, str]:
        note = f"iteration {self.iterations:,}, after {self.steps:,} steps"
        return self.steps / (self.effort.steps or math.inf), note

    def solution(self) -> Solution:
        agent = replace(self._learner.agent(), name="solution")
        return Solution(agent, self.iterations, self.seconds, self.subgame, self.effort)

    def state(self) -> Tensors:
        return self._learner.state() | {"steps": np.array(self.steps)}

    def restore(self, state: Tensors) -> None:
        self._learner = self._learner_of(stored_widths(state))  # `pretrained` may have changed
        self._learner.restore(state)
        self.steps = int(state["steps"])
