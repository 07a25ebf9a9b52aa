"""What a variant is made of."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cards import Cards

Strengths = NDArray[np.integer[Any]]

_A23 = {"lowest": "the lowest", "second": "the second highest", "highest": "the highest"}


def usual_order(a23: str, first: str = "Best") -> str:
    return (
        f"{first} first: trail, pure sequence, sequence, colour, pair, high card.\n"
        f"Aces are high, and A-2-3 is {_A23[a23]} sequence."
    )


def name_without_ranks(name: str) -> str:
    """`pair` for `pair of kings`, and `high card` for `high card A-9-2`."""
    return re.split(r" (?=of |[0-9A-Z])", name)[0]


@dataclass(frozen=True)
class Variant:
    """A ranking of three cards and, at most, a change to the deal."""

    name: str
    number: int
    """Stands for the variant in observations, so it never changes. From 0 to 31."""
    strength: Callable[[Cards, str, int | None], Strengths]
    """(hands of three cards, lowest first; the `a23` rule; the turned-up rank) to strengths,
    0 or more. Higher wins."""
    describe: Callable[[int, str], str]
    """(a strength, the `a23` rule) to the hand's name for people."""
    cards: int = 3
    """How many cards each player gets, 3 or 4. The best three count."""
    turn_up: bool = False
    """Whether one more card is turned up for all to see."""
    summary: str = ""
    """How it differs from classic, in a few words that players read beside its name."""
    order: Callable[[str], str] | None = usual_order
    """The `a23` rule to the lines that tell players how hands rank. None if `summary` says all."""
    category: Callable[[str], str] = name_without_ranks
    """A hand's name to the group that reports count it in."""
