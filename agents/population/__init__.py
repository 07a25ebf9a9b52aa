"""A benchmark for adapting: 48 scripted opponents, half to train on and half to test on.

Each half has two players of each of eight styles, and eight who change from one style to another
in mid-match. A style is a range for each habit, and a player's habits are drawn from those.
"""

import random
from collections.abc import Iterable
from functools import cache
from typing import Literal

from teenpatti_env.checks import one_of

from .script import Habits, Script

__all__ = ["HANDS", "VERSION", "Habits", "Script", "members"]

VERSION = 1  # a test pins the members' habits and their play: change either, and change this
HANDS = 100  # in a match of the benchmark

Half = Literal["train", "test"]
HALVES: dict[str, Half] = {"population": "test", "population/train": "train"}
"""The names that stand for a whole half, after `--against`."""

_Ranges = dict[str, tuple[float, float]]

# A draw beyond 0 or 1 is cut off there, so that some players never do a thing, or always do.
_USUAL: _Ranges = {
    "blind": (-0.2, 0.8),
    "nerve": (0.1, 0.9),
    "blind_raises": (-0.1, 0.1),
    "blind_shows": (-0.2, 0.6),
    "packs": (0.3, 0.6),
    "fears_bets": (0.2, 0.8),
    "fears_raises": (0.2, 0.8),
    "commitment": (0.0, 0.7),
    "margin": (0.25, 0.7),
    "raises": (0.3, 1.1),
    "bluffs": (-0.05, 0.06),
    "shows": (0.1, 1.2),
    "sideshows": (-0.2, 1.1),
    "accepts": (0.4, 1.2),
    "blur": (0.0, 1.0),
}
STYLES: dict[str, _Ranges] = {
    # Looks early, waits for a good hand, and then just chaals.
    "rock": {
        "blind": (-0.3, 0.4),
        "packs": (0.62, 0.85),
        "fears_bets": (-0.1, 0.5),
        "fears_raises": (-0.1, 0.6),
        "raises": (-0.15, 0.35),
        "bluffs": (0.0, 0.0),
        "shows": (-0.2, 0.9),
    },
    # Tight and aggressive, and reads the betting.
    "solid": {
        "blind": (0.3, 1.1),
        "nerve": (0.0, 0.6),
        "packs": (0.45, 0.7),
        "fears_bets": (0.4, 0.9),
        "fears_raises": (0.4, 0.9),
        "margin": (0.2, 0.5),
        "raises": (0.7, 1.2),
        "shows": (0.6, 1.3),
    },
    # Plays many hands, and gives them up to a raise.
    "timid": {
        "packs": (0.15, 0.45),
        "fears_raises": (0.7, 1.0),
        "commitment": (-0.1, 0.2),
        "margin": (0.5, 0.9),
        "raises": (0.0, 0.6),
    },
    # Loose and passive: pays to see.
    "station": {
        "packs": (0.05, 0.35),
        "fears_bets": (0.0, 0.35),
        "fears_raises": (0.0, 0.3),
        "commitment": (0.3, 1.0),
        "margin": (0.6, 1.0),
        "raises": (-0.1, 0.4),
        "shows": (-0.1, 0.7),
        "sideshows": (-0.2, 0.5),
    },
    # Loose and aggressive.
    "maniac": {
        "blind_raises": (0.1, 0.5),
        "packs": (0.1, 0.4),
        "fears_bets": (0.0, 0.4),
        "fears_raises": (0.05, 0.35),
        "margin": (0.0, 0.3),
        "raises": (0.6, 1.1),
        "bluffs": (0.05, 0.35),
        "accepts": (0.1, 0.9),
    },
    # Raises with its worst hands as well as its best.
    "bluffer": {"packs": (0.45, 0.75), "bluffs": (0.2, 0.55), "accepts": (0.0, 0.8)},
    # Stays blind for as long as it can bear to.
    "blind": {"blind": (0.85, 1.1), "nerve": (0.8, 1.1), "blind_shows": (-0.3, 0.5)},
    # Stays blind, and raises.
    "gambler": {"blind": (0.75, 1.05), "nerve": (0.7, 1.05), "blind_raises": (0.2, 0.7)},
}
_CHANGES_AT = (0.3, 0.7)


def members(half: Half) -> tuple[Script, ...]:
    """The 24 policies of the `"train"` or the `"test"` half."""
    one_of("half", half, ("train", "test"))
    return _drawn(half)


def is_named(name: object) -> bool:
    """Whether this is the name of a half or of a member."""
    return name in HALVES or name in _by_name()


def member(name: str) -> Script:
    if name in HALVES:
        first, *others = spelt_out([name])
        raise ValueError(
            f"{name} is {1 + len(others)} opponents, which evaluate and compare take after"
            f" --against: here name one, such as {first}"
        )
    return _by_name()[name]


def spelt_out(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with each half's replaced by those of its members."""
    groups = ([m.name for m in _drawn(HALVES[n])] if n in HALVES else [n] for n in names)
    return tuple(name for group in groups for name in group)


@cache
def _by_name() -> dict[str, Script]:
    return {each.name: each for half in HALVES.values() for each in _drawn(half)}


@cache
def _drawn(half: Half) -> tuple[Script, ...]:
    # Python promises the same numbers from `random()` in every version, which NumPy does not.
    rng, styles = random.Random(f"population {VERSION} {half}"), list(STYLES)
    numbers, step = ((1, 2), 3) if half == "train" else ((3, 4), 5)

    def between(low: float, high: float) -> float:
        return round(min(max(low + (high - low) * rng.random(), 0.0), 1.0), 2)

    def habits(style: str) -> Habits:
        return Habits(**{name: between(*ends) for name, ends in (_USUAL | STYLES[style]).items()})

    steady = [Script(f"population/{each}-{n}", habits(each)) for each in styles for n in numbers]
    changing = [
        Script(f"population/{a}-{b}-{numbers[0]}", habits(a), habits(b), between(*_CHANGES_AT))
        for a, b in zip(styles, styles[step:] + styles[:step], strict=True)
    ]
    return (*steady, *changing)
