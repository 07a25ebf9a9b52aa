"""The baselines, for compiled code to ask."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from teenpatti_env.compiled import inlined

from ..baselines import BASELINES, Baseline

NO_SCRIPT = -1

Play = Callable[..., None]


def script_of(agent: object) -> int:
    """Its number for `play_script`, if it is a baseline."""
    return next((n for n, each in enumerate(BASELINES.values()) if each is agent), NO_SCRIPT)


@inlined
def _at_random(number: int, views: Any, masks: Any, weights: Any) -> None:
    for row in range(len(masks)):
        for action, legal in enumerate(masks[row]):
            weights[row, action] = legal


def _or_else(others: Play, baseline: Baseline) -> Play:
    """Numba cannot keep a table of functions on disk, so it gets a chain of tests."""
    own, script = script_of(baseline), baseline.script

    def play(number: int, views: Any, masks: Any, weights: Any) -> None:
        if number == own:
            script(views, masks, weights)
        else:
            others(number, views, masks, weights)

    return inlined(play)


play_script: Play = reduce(
    _or_else, [each for each in BASELINES.values() if isinstance(each, Baseline)], _at_random
)
"""A `Baseline.script`, by its number. The weights need not add up to 1."""
