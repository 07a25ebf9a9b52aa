"""Lowest joker: in each hand, every card of its lowest rank is wild."""

from ..arrays import Bools
from ..cards import Cards
from . import classic, wild
from .variant import Strengths, Variant


def is_wild(hands: Cards, turn_up: int | None) -> Bools:
    lowest: Bools = hands // 4 == hands[:, :1] // 4
    return lowest


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    return wild.best(hands, a23, is_wild(hands, turn_up))


VARIANT = Variant(
    "lowest_joker",
    6,
    strength,
    classic.describe,
    summary="each hand's lowest rank is wild",
    wild=is_wild,
)
