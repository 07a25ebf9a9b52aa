"""How many deals to play, and whether to take the luck out of them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Literal, get_args

import teenpatti_env as tp
from teenpatti_env.checks import one_of, whole_number

from ..seeds import Purpose, stream
from .blocks import Contest, Progress, measure
from .contests import Duel, Panel, boots_a_hand
from .luck import fit_luck
from .moments import Moments

Switch = Literal["auto", "on", "off"]
Margin = Callable[[Moments], float]
"""The half-width of the interval that `precision` is about."""

MAX_DEALS = 10**11

# Streams under a purpose.
RESULTS, STYLE = range(2)
_SIZING, _FITTING, _TRIAL = range(3)

# `auto`, from benchmarks/evaluation.py. Counts, not times, so that a seed gives the same numbers.
WORTH_FITTING = 1_000_000  # hands; a shorter run does not earn back the pilot and the fit
_WORTH_KEEPING = 2.5  # times less variance; a corrected hand costs about that much more

_SPARE = 1.15  # a pilot can flatter the variance
_FEWEST = 1 / 4  # of the pilot's deals: fewer would make the interval itself unreliable


def default_deals(rules: tp.Rules) -> int:
    """A second or two against each baseline. Matches take long, and so do hands with big pots."""
    deals = 20_000 if rules.pot_limit and rules.pot_limit <= 128 else 4_000
    return deals if rules.hands == 1 else max(min(15_000 // rules.hands, deals // 4), 100)


@dataclass(frozen=True, kw_only=True)
class Effort:
    deals: int | None = None
    precision: float | None = None
    control_variates: Switch = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        stream(self.seed, Purpose.EVALUATION)
        one_of("control_variates", self.control_variates, get_args(Switch))
        if self.deals is not None:
            object.__setattr__(self, "deals", whole_number("deals", self.deals, 2, MAX_DEALS))
        if self.precision is None:
            return
        if self.deals is not None:
            raise ValueError("give deals or precision, not both")
        if not isinstance(self.precision, int | float) or not 0 < self.precision < math.inf:
            raise ValueError(f"precision must be a number above 0, not {self.precision!r}")

    def measure(
        self, contest: Contest, margin: Margin, executor: Executor | None, progress: Progress | None
    ) -> Moments:
        deals = self._deals(contest, margin, executor)
        seed = stream(self.seed, Purpose.EVALUATION, RESULTS)
        return measure(contest, seed, deals, executor, progress)

    def corrected(
        self, duels: Sequence[Duel], margin: Margin, executor: Executor | None
    ) -> tuple[Duel, ...]:
        """The duels, with control variates if they were asked for or will pay."""
        plain, rules = Panel(tuple(duels)), duels[0].rules
        if rules.hands > 1 and self.control_variates == "on":
            raise ValueError(f"control variates need one-hand rules, not hands={rules.hands}")
        if rules.hands > 1 or self.control_variates == "off":
            return tuple(duels)
        auto = self.control_variates == "auto"
        if auto and self._deals(plain, margin, executor) * rules.players < WORTH_FITTING:
            return tuple(duels)
        seed = stream(self.seed, Purpose.PILOT, _FITTING)
        fitted = tuple(replace(d, luck=fit_luck(d.agent, d.opponent, rules, seed)) for d in duels)
        if auto:
            before, after = (
                _variance(self._pilot(Panel(each), _TRIAL, executor), len(duels))
                for each in (tuple(duels), fitted)
            )
            if before <= _WORTH_KEEPING * after:
                return tuple(duels)
        return fitted

    def _deals(self, contest: Contest, margin: Margin, executor: Executor | None) -> int:
        """Settled before the first deal: stopping when the interval looks narrow would bias it."""
        if self.precision is None:
            return self.deals or default_deals(contest.rules)
        pilot = self._pilot(contest, _SIZING, executor)
        too_wide = min(margin(pilot) / self.precision, MAX_DEALS)
        deals = math.ceil(pilot.count * max(_SPARE * too_wide**2, _FEWEST))
        if deals > MAX_DEALS:
            raise ValueError(f"precision {self.precision} needs more than {MAX_DEALS:,} deals")
        return deals

    def _pilot(self, contest: Contest, use: int, executor: Executor | None) -> Moments:
        deals = 8192 if contest.rules.hands == 1 else default_deals(contest.rules)
        return measure(contest, stream(self.seed, Purpose.PILOT, use), deals, executor)


def _variance(moments: Moments, duels: int) -> float:
    return sum(moments.variance(boots_a_hand(moments, place)) for place in range(duels))
