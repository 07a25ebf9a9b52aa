"""AK47: every ace, king, four and seven is wild."""

import numpy as np

from ..arrays import Bools
from ..cards import RANKS, Cards
from . import classic, wild
from .variant import Strengths, Variant


def is_wild(hands: Cards, turn_up: int | None) -> Bools:
    return np.isin(hands // 4, [RANKS.index(rank) for rank in "AK47"])


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    return wild.best(hands, a23, is_wild(hands, turn_up))


VARIANT = Variant(
    "ak47",
    3,
    strength,
    classic.describe,
    summary="aces, kings, fours and sevens are wild",
    wild=is_wild,
)
