"""What a variant is made of."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools
from ..cards import RANKS, Cards, all_hands, hand_index
from ..checks import whole_number

Strengths = NDArray[np.integer[Any]]

MAX_STRENGTH = 2**31 - 1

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
    whole numbers from 0 to `MAX_STRENGTH`. Higher wins, and all suits are alike."""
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
    wild: Callable[[Cards, int | None], Bools] | None = None
    """(hands, lowest card first; the turned-up rank) to which cards a table marks as wild."""

    def __post_init__(self) -> None:
        # The compiled engine checks no bounds, so a wrong value here would pay the wrong player.
        if not isinstance(self.name, str) or not self.name.strip() or not self.name.isprintable():
            raise ValueError(f"a variant's name must be a word or two, not {self.name!r}")
        whole_number(self._its("number"), self.number, 0, 31)
        whole_number(self._its("cards"), self.cards, 3, 4)
        if self.turn_up not in (True, False):
            raise ValueError(f"{self._its('turn_up')} must be True or False, not {self.turn_up!r}")
        if not isinstance(self.summary, str):
            raise ValueError(f"{self._its('summary')} must be text, not {self.summary!r}")
        for field in ("strength", "describe", "category", "order", "wild"):
            value = getattr(self, field)
            if not callable(value) and (field not in ("order", "wild") or value is not None):
                raise ValueError(f"{self._its(field)} must be a function, not {value!r}")

    def strengths(self, a23: str, turn_up: int | None) -> Strengths:
        """The strength of each of `all_hands(3)`, checked."""
        hands, its = all_hands(3), self._its("strength")
        strengths = np.asarray(self.strength(hands, a23, turn_up))
        if strengths.shape != (len(hands),):
            raise ValueError(f"{its} must have shape ({len(hands)},), not {strengths.shape}")
        if strengths.dtype.kind not in "iu":
            raise ValueError(f"{its} must be whole numbers, not {strengths.dtype}")
        for extreme in (strengths.min(), strengths.max()):
            whole_number(its, extreme, 0, MAX_STRENGTH)
        if any((strengths != strengths[other]).any() for other in _with_other_suits()):
            raise ValueError(f"{its} must treat all suits alike")
        return strengths.astype(np.int32)

    def game(self) -> tuple[Any, ...]:
        """All of it that decides play, checked. Two definitions are one variant if this agrees."""
        turn_ups = range(len(RANKS)) if self.turn_up else [None]
        strengths = [self.strengths(a23, rank).tobytes() for a23 in _A23 for rank in turn_ups]
        return self.number, self.cards, strengths

    def _its(self, field: str) -> str:
        return f"variant {self.name!r}: {field}"


@cache
def _with_other_suits() -> list[Cards]:
    """Each hand's index after a swap and after a rotation of suits, which generate all orders."""
    ranks, suits = np.divmod(all_hands(3), 4)
    orders = np.array([[1, 0, 2, 3], [1, 2, 3, 0]], np.int32)
    return [hand_index(*np.sort(4 * ranks + order[suits]).T) for order in orders]
