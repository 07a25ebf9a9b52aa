"""Where an agent gives most away, in words."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import strength_name

from ..ranges.policy import Line

NEGLIGIBLE = 1e-7  # boots a hand


@dataclass(frozen=True)
class Leak:
    """A decision that costs the agent against the best response."""

    seat: int
    line: str
    """The moves that lead there."""
    hands: str
    """The middle four fifths of the hands that lose by it."""
    plays: tp.Action
    better: tp.Action
    cost: float
    """Boots a hand that the agent would gain by changing only this, until the response adapts."""

    @property
    def advice(self) -> str:
        """Such as `pair of fours: it chaals, and should pack`."""
        return f"{self.hands}: it {_verb(self.plays, 's')}, and should {_verb(self.better)}"


class Decision(NamedTuple):
    """One of the agent's against a response, in an exact tree or a sampled one."""

    node: int
    values: Floats
    """By action and hand, with minus infinity for an illegal one."""
    played: Floats
    """Likewise: what turns each difference of values into boots a hand."""


class Spot(NamedTuple):
    seat: int
    line: Line
    strengths: NDArray[np.int32] | None
    """Of the hands, unless the seat is blind."""
    attacker: int | None = None


def costliest(
    decisions: Iterable[Decision], describe: Callable[[int], Spot], rules: tp.Rules, count: int
) -> list[Leak]:
    """The nodes where playing one action in place of another gains most."""
    leaks = []
    swaps = heapq.nlargest(count, map(_best_swap, decisions), key=lambda swap: swap[0])
    for cost, node, plays, better, costs in swaps:
        if cost > NEGLIGIBLE:
            seat, line, strengths, attacker = describe(node)
            hands = "blind" if strengths is None else _hands_in_words(strengths, costs, rules)
            told = line_in_words(line, seat, rules, attacker) or "at the start"
            leaks.append(Leak(seat, told, hands, tp.Action(plays), tp.Action(better), cost))
    return leaks


def _best_swap(decision: Decision) -> tuple[float, int, int, int, Floats]:
    """Its gain, the node, the action played, the better one, and the gain by hand."""
    node, values, played = decision
    loss = np.where(np.isfinite(values), values.max(axis=0) - values, 0) * played
    is_best = values.argmax(axis=0) == np.arange(len(values))[:, None]
    plays, better = divmod(int((loss @ is_best.T).argmax()), len(values))
    costs = loss[plays] * is_best[better]
    return float(costs.sum()), node, plays, better, costs


def line_in_words(
    line: Line, seat: int, rules: tp.Rules, attacker: int | None = None, own: str = "it"
) -> str:
    """The moves so far, with this seat as `it` or `you`."""
    words = []
    for mover, action, _, loser in line:
        other = "attacker" if mover == attacker else f"seat {mover}"
        who = own if mover == seat else "rival" if rules.players == 2 else other
        ending = "" if who == "you" else "s"
        result = "" if loser is None else f" and {'lose' if loser == mover else 'win'}{ending}"
        words.append(f"{who} {_verb(action, ending)}{result}")
    return ", ".join(words)


def _hands_in_words(strengths: NDArray[Any], costs: NDArray[Any], rules: tp.Rules) -> str:
    """The range of strengths that bears the middle four fifths of these costs."""
    order = strengths.argsort(kind="stable")
    total = costs[order].cumsum()
    ends = strengths[order[np.searchsorted(total, total[-1] * np.array([0.1, 0.9]))]]
    return " to ".join(dict.fromkeys(strength_name(each, rules) for each in ends.tolist()))


def _verb(action: tp.Action, ending: str = "") -> str:
    if action == tp.Action.SIDESHOW:
        return f"ask{ending} for a sideshow"
    return action.name.lower() + ending
