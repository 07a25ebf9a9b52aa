"""999: the three cards are digits, and the larger number wins."""

import numpy as np

from ..cards import Cards
from .variant import Strengths, Variant

_DIGITS = np.array([2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 1])  # by rank, twos to aces


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    number: Strengths = np.sort(_DIGITS[hands // 4]) @ [1, 10, 100]
    return number


VARIANT = Variant(
    "999",
    1,
    strength,
    describe=lambda number, a23: f"{number:03d}",
    summary="A is 1; 10, J, Q and K are 0; the highest three-digit number wins",
    order=None,
    category=lambda name: f"{name[0]}00s",
)
