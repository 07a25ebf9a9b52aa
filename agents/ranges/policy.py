"""From logits at the knots to probabilities for every grade, and the gradient back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import entry_point, inlined

from ..policies.network import GRADES_A_SPAN
from .buckets import GRADES, KNOTS, Grades
from .nodes import TINY, Decision

NEVER = np.float32(-30)  # a logit, below the largest
RARE = np.float32(0.01)  # an action that is likelier than this learns as fast as any other
# How much a grade counts in a decision: by the hero's range, by the deck, and all alike. Hands
# that seldom get to a point must learn too, or going there with them would look worse than it is.
BY_RANGE, BY_DECK, ALIKE = np.float32(0.4), np.float32(0.3), np.float32(0.3 / GRADES)

_ONE = np.float32(1)
_BLEND = ((np.arange(GRADES_A_SPAN) + 0.5) / GRADES_A_SPAN).astype(np.float32)


@inlined
def spread(knots: Any, seen: int, out: Any) -> None:
    """A number for each grade. A blind player has no strength, and so is at the first knot."""
    if not seen:
        out[:] = knots[0]
        return
    for span in range(KNOTS - 1):
        low, rise = knots[span], knots[span + 1] - knots[span]
        for step in range(GRADES_A_SPAN):
            out[GRADES_A_SPAN * span + step] = low + rise * _BLEND[step]


@inlined
def _gather(by_grade: Any, seen: int, knots: Any) -> None:
    """Add the gradient through `spread` to the knots."""
    for span in range(KNOTS - 1):
        total = upper = np.float32(0)
        for step in range(GRADES_A_SPAN):
            grade = GRADES_A_SPAN * span + step
            total += by_grade[grade]
            upper += by_grade[grade] * _BLEND[step]
        knots[span if seen else 0] += total - upper
        knots[span + 1 if seen else 0] += upper


@inlined
def softmax(logits: Any, legal: int, seen: int, probabilities: Any, spare: Any) -> None:
    """Fill in the legal actions' probabilities, by action and grade."""
    top, total = spare[0], spare[1]
    top[:], total[:] = -np.inf, 0
    for action in range(ACTIONS):
        if legal >> action & 1:
            spread(logits[action], seen, probabilities[action])
            for grade in range(GRADES):
                top[grade] = max(top[grade], probabilities[action, grade])
    for action in range(ACTIONS):
        if legal >> action & 1:
            for grade in range(GRADES):
                probabilities[action, grade] = _exp(
                    max(probabilities[action, grade] - top[grade], NEVER)
                )
                total[grade] += probabilities[action, grade]
    for action in range(ACTIONS):
        if legal >> action & 1:
            for grade in range(GRADES):
                probabilities[action, grade] /= total[grade]


@inlined
def _exp(x: Any) -> Any:
    """The 64th power of a short series, which unlike `np.exp` is vectorised."""
    y = x * np.float32(1 / 64)
    y = _ONE + y * (_ONE + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y / np.float32(24))))
    for _ in range(6):
        y *= y
    return y


@entry_point
def ascent(
    decisions: Sequence[Decision], pull: Any, barrier: Any, grades: Grades, out: Any, spare: Any
) -> None:
    """Add to `out` the way that each logit should move. `pull` is taken from its value, in pots.

    It is the policy gradient divided by the action's chance, as in a natural gradient. Otherwise
    a rare action would hardly learn, and the ranges after it, which the replies depend on, neither.
    """
    weight, mean, drift = spare[ACTIONS], spare[ACTIONS + 1], spare[ACTIONS + 2]
    for row, decision in enumerate(decisions):
        legal, seen, probabilities = decision.legal, decision.seen, decision.probabilities
        _weigh(decision, grades, weight)
        mean[:], drift[:], choices = 0, 0, np.float32(0)
        for action in range(ACTIONS):
            if legal >> action & 1:
                choices += _ONE
                worth = spare[action]
                spread(pull[row, action], seen, worth)
                for grade in range(GRADES):
                    worth[grade] = decision.values[action, grade] / decision.pot - worth[grade]
                    mean[grade] += probabilities[action, grade] * worth[grade]
        for action in range(ACTIONS):
            if legal >> action & 1:
                for grade in range(GRADES):
                    chance = probabilities[action, grade]
                    slope = chance * (spare[action, grade] - mean[grade])
                    slope += barrier * (_ONE - choices * chance)
                    spare[action, grade] = weight[grade] * slope / (chance + RARE)
                    drift[grade] += spare[action, grade] / choices
        for action in range(ACTIONS):
            if legal >> action & 1:
                for grade in range(GRADES):  # moving all the logits together changes nothing
                    spare[action, grade] -= drift[grade]
                _gather(spare[action], seen, out[row, action])


@inlined
def _weigh(decision: Decision, grades: Grades, weight: Any) -> None:
    """A blind player's one move serves for all grades, so there only the deck may count."""
    total = TINY
    for grade in range(GRADES):
        share = grades.share[grade]
        if decision.seen:
            share = BY_RANGE * decision.range[grade] + BY_DECK * share + ALIKE * (share > 0)
        weight[grade] = share * decision.fits[grade]
        total += weight[grade]
    for grade in range(GRADES):
        weight[grade] /= total
