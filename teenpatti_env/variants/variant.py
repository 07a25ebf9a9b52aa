"""What a variant is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cards import Cards

Strengths = NDArray[np.integer[Any]]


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
