"""The classic order: trail, pure sequence, sequence, colour, pair, high card."""

import numpy as np

from ..cards import ACE, RANKS, Cards
from .variant import Strengths, Variant

HIGH_CARD, PAIR, COLOUR, SEQUENCE, PURE_SEQUENCE, TRAIL = range(6)
CATEGORIES = ("high card", "pair", "colour", "sequence", "pure sequence", "trail")

# A strength is a category followed by three digits that order the hands within it.
_BASE = 16
PER_CATEGORY = _BASE**3

# A run counts as twice its top rank, which leaves room for A-2-3 between any two.
_A23_PLACE = {"lowest": 0, "second": 2 * ACE - 1, "highest": 2 * ACE + 1}
_NUMBER_WORDS = ("twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens")
_PLURALS = (*_NUMBER_WORDS, "jacks", "queens", "kings", "aces")


def strength(hands: Cards, a23: str, turn_up: int | None = None) -> Strengths:
    low, middle, high = (hands.T // 4).astype(np.int32)
    suits = hands.T % 4
    one_suit = (suits[0] == suits[1]) & (suits[1] == suits[2])
    ace_low = (low == 0) & (middle == 1) & (high == ACE)
    run = ace_low | ((middle == low + 1) & (high == middle + 1))

    by_run = np.where(ace_low, _A23_PLACE[a23], 2 * high)
    by_cards = (high * _BASE + middle) * _BASE + low
    by_pair = middle * _BASE + np.where(low == middle, high, low)
    best_first = [
        (low == high, TRAIL * PER_CATEGORY + high),
        (run & one_suit, PURE_SEQUENCE * PER_CATEGORY + by_run),
        (run, SEQUENCE * PER_CATEGORY + by_run),
        (one_suit, COLOUR * PER_CATEGORY + by_cards),
        ((low == middle) | (middle == high), PAIR * PER_CATEGORY + by_pair),
    ]
    tests, values = zip(*best_first, strict=True)
    strengths: Strengths = np.select(tests, values, by_cards)
    return strengths


def describe(strength: int, a23: str) -> str:
    category, place = divmod(strength, PER_CATEGORY)
    first, second, third = place // _BASE**2, place // _BASE % _BASE, place % _BASE
    if category == TRAIL:
        return f"trail of {_PLURALS[third]}"
    if category == PAIR:
        return f"pair of {_PLURALS[second]}"
    if category in (HIGH_CARD, COLOUR):
        ranks = [first, second, third]
    elif place == _A23_PLACE[a23]:
        ranks = [ACE, 0, 1]
    else:
        ranks = [place // 2 - step for step in range(3)]
    return f"{CATEGORIES[category]} {'-'.join(RANKS[rank] for rank in ranks)}".replace("T", "10")


VARIANT = Variant("classic", 0, strength, describe)
