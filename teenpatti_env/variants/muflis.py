"""Muflis: the classic order reversed."""

from ..cards import Cards
from . import classic
from .variant import Strengths, Variant, usual_order

_TOP = len(classic.CATEGORIES) * classic.PER_CATEGORY


def strength(hands: Cards, a23: str, turn_up: int | None) -> Strengths:
    return _TOP - classic.strength(hands, a23)


def describe(strength: int, a23: str) -> str:
    return classic.describe(_TOP - strength, a23)


VARIANT = Variant(
    "muflis",
    5,
    strength,
    describe,
    summary="the worst classic hand wins",
    order=lambda a23: usual_order(a23, first="Worst"),
)
