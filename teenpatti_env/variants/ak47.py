"""AK47: every ace, king, four and seven is wild."""

from ..cards import RANKS, Cards
from . import classic, wild
from .variant import Strengths, Variant


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    return wild.strength(hands, a23, [RANKS.index(rank) for rank in "AK47"])


VARIANT = Variant(
    "ak47", 3, strength, classic.describe, summary="aces, kings, fours and sevens are wild"
)
