"""Joker: a card is turned up, and the others of its rank are wild."""

import numpy as np

from ..arrays import Bools
from ..cards import Cards
from . import classic, wild
from .variant import Strengths, Variant


def is_wild(hands: Cards, turn_up: int | None) -> Bools:
    assert turn_up is not None
    return np.isin(hands // 4, turn_up)


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    return wild.best(hands, a23, is_wild(hands, turn_up))


VARIANT = Variant(
    "joker",
    2,
    strength,
    classic.describe,
    turn_up=True,
    summary="cards of the turned-up rank are wild",
    wild=is_wild,
)
