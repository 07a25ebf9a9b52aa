"""Cards as numbers and as text.

A card is `4 * rank + suit`, with twos as rank 0 and clubs as suit 0, so that a higher number is
a higher card under `suits_break_ties`.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = 52
NO_CARD = -1
UNKNOWN = "??"  # in a hand history, a card that was not recorded
ACE = RANKS.index("A")

Cards = NDArray[np.integer[Any]]

_SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")  # the last two style emoji
_SEPARATORS = re.compile(r"[\s,\-\u2010-\u2015]+")
_CARD = re.compile(r"10.|..?", re.DOTALL)
_NUMBERS = {
    rank_text.lower() + suit_text: 4 * rank + suit
    for rank, rank_text in [*enumerate(RANKS), (RANKS.index("T"), "10")]
    for suit, suit_text in enumerate(SUITS)
}


def card_name(card: int) -> str:
    return RANKS[card // 4] + SUITS[card % 4]


def card_names(cards: Iterable[int]) -> tuple[str, ...]:
    """The names, highest card first."""
    return tuple(map(card_name, sorted(cards, reverse=True)))


def parse_cards(cards: str | Iterable[str], unknown: bool = False) -> list[int]:
    """Read `As Td`, `AsTd`, `10d, AS`, `A♠-2♣` or a list of such cards.

    With `unknown`, `??` is read as `NO_CARD`.
    """
    try:
        text = cards if isinstance(cards, str) else " ".join(cards)
    except TypeError:
        raise ValueError(f"cards must be text such as 'As Td 2c', not {cards!r}") from None
    numbers = _NUMBERS | {UNKNOWN: NO_CARD} if unknown else _NUMBERS
    found = []
    for word in _SEPARATORS.split(text):
        names = _CARD.findall(word.lower().translate(_SUIT_SYMBOLS))
        if not all(name in numbers for name in names):
            raise ValueError(f"{word[:20]!r} is not a card: write them like As, Td or 2c")
        found += [numbers[name] for name in names]
    return found


def check_cards(cards: list[int], lowest: int) -> None:
    """Refuse cards that cannot all come from one deck whose lowest card is `lowest`."""
    for place, card in enumerate(cards):
        if card < lowest:
            raise ValueError(
                f"{card_name(card)} is not in this deck, whose lowest rank is {RANKS[lowest // 4]}"
            )
        if card in cards[:place]:
            raise ValueError(f"{card_name(card)} is dealt twice")


@cache
def all_hands(size: int, lowest: int = 0) -> Cards:
    """Every hand of `size` cards, one a row, lowest card first, in the order of `hand_index`."""
    hands = np.arange(lowest, DECK, dtype=np.int8)[:, None]
    for _ in range(size - 1):
        lower = [hands[: np.searchsorted(hands[:, -1], top)] for top in range(lowest, DECK)]
        tops = np.repeat(np.arange(lowest, DECK, dtype=np.int8), [len(each) for each in lower])
        hands = np.column_stack([np.concatenate(lower), tops])
    hands.setflags(write=False)
    return hands


def hand_index(low: Any, middle: Any, high: Any) -> Any:
    """The row of three sorted cards in `all_hands(3)`. Takes numbers or arrays."""
    return low + middle * (middle - 1) // 2 + high * (high - 1) * (high - 2) // 6
