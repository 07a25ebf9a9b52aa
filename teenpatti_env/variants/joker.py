"""Joker: a card is turned up, and the others of its rank are wild."""

from ..cards import Cards
from . import classic, wild
from .variant import Strengths, Variant


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    assert turn_up is not None
    return wild.strength(hands, a23, [turn_up])


VARIANT = Variant(
    "joker",
    2,
    strength,
    classic.describe,
    turn_up=True,
    summary="cards of the turned-up rank are wild",
)
