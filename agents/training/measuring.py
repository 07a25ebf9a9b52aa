"""How good the agent that a run would save is, now and then. Training's clock stops meanwhile."""

import time
from collections.abc import Callable
from contextlib import suppress

import teenpatti_env as tp

from ..analysis.exploiting import exploit
from ..baselines import BASELINES
from ..evaluation import evaluate
from ..evaluation.runner import default_deals
from ..exact.response import exact_game
from ..learners.settings import Settings
from ..loading import load
from ..policies.network import Network
from ..ranges.tree import Root
from ..storage.runs import MARGIN, WINS

_FIRST = 2.0  # seconds of training before the first evaluation
_PAUSE = 20  # the training between two evaluations takes this many times as long as one of them
_ATTACKING = 0.25  # of the time between two figures, where they are lower bounds
_LONGEST_ATTACK = 2.0  # minutes, which other ranks must wait out


class Measurer:
    def __init__(self, rules: tp.Rules, settings: Settings, seconds: float) -> None:
        """For a run that has trained for so many `seconds`."""
        self._rules, self._settings = rules, settings
        self._opponents = [load(name, rules) for name in settings.opponents or BASELINES]
        self._next_evaluation, self._attacked_at = seconds + _FIRST, seconds
        self._every, self._game = 60 * (settings.exploitability_every or 0), None
        if self._every:
            with suppress(ValueError):  # too large to list, so it is attacked
                self._game = exact_game(Root(rules, for_chips=True), [], tables=1)

    def due(self, agent: Callable[[], Network], seconds: float, last: bool) -> dict[str, float]:
        """The figures that it is time for, which after the `last` update is all of them."""
        figures: dict[str, float] = {}
        if last or seconds >= self._next_evaluation:
            evaluate(agent(), agent(), self._rules, deals=2)  # so that no compiling is timed
            started = time.perf_counter()
            figures |= self._winnings(agent(), seconds)
            self._next_evaluation = seconds + _PAUSE * (time.perf_counter() - started)
        if self._every and (last or seconds // self._every > self._attacked_at // self._every):
            self._attacked_at = seconds
            figures |= self._exploitability(agent())
        return figures

    def _winnings(self, agent: Network, seconds: float) -> dict[str, float]:
        """A twentieth of the closing evaluation's deals, and fewer in the first 20 seconds."""
        rules, stacks = self._rules, self._settings.stacks
        deals = max(int(default_deals(rules, stacks) * min(seconds / 400, 0.05)), 20)
        figures = {}
        for opponent in self._opponents:
            result = evaluate(
                agent, opponent, rules, deals=deals, control_variates="off", stacks=stacks
            )
            figures[WINS + result.opponent] = result.mean
            figures[MARGIN + result.opponent] = result.estimate.margin
        return figures

    def _exploitability(self, agent: Network) -> dict[str, float]:
        if self._game:
            return {"exploitability": self._game.exploitability(self._game.table_of(agent))}
        minutes, settings = min(_ATTACKING * self._every / 60, _LONGEST_ATTACK), self._settings
        found = exploit(
            agent,
            self._rules,
            minutes=minutes,
            method="both",
            seed=settings.seed,
            threads=settings.threads,
        )
        return {"exploitability": found.exploitability, "exploitability_low": found.low}
