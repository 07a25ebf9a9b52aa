"""How good a hand is: a table of every three cards, for the engine and for people."""

from collections.abc import Iterable
from functools import cache, reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cards import DECK, NO_CARD, RANKS, Cards, all_hands, check_cards, hand_index, parse_cards
from ..rules import Rules, lowest_card, resolve
from ..variants import VARIANTS
from ..variants.variant import Variant

# A percentile is the share of the deck's hands that a hand beats, with ties counted as half.
WORTH = np.dtype([("strength", np.int32), ("percentile", np.float32)])

Ranking = NDArray[np.void]


def hand_strength(
    cards: str | Iterable[str], rules: Rules | None = None, turn_up: str | None = None
) -> int:
    """A number for a hand: higher wins, equal ties. In 999 it is the hand's own number.

    >>> hand_strength("4c 9h 7d", Rules(variant="999"))
    974
    """
    rules = resolve(rules, {})
    variant = VARIANTS[rules.variant]
    hand = parse_cards(cards)
    if len(hand) != variant.cards:
        raise ValueError(f"a hand in {variant.name} has {variant.cards} cards, not {len(hand)}")
    turned = [] if turn_up is None else parse_cards(turn_up)
    if len(turned) != variant.turn_up:
        needs = "one card as turn_up" if variant.turn_up else "no turn_up"
        raise ValueError(f"{variant.name} takes {needs}")
    check_cards(hand + turned, lowest_card(rules))
    wild_rank = turned[0] // 4 if turned else 0
    indices = [hand_index(*three) for three in combinations(sorted(hand), 3)]
    return int(ranking(rules)["strength"][wild_rank, indices].max())


def hand_name(
    cards: str | Iterable[str], rules: Rules | None = None, turn_up: str | None = None
) -> str:
    """A hand's name for people. With wild cards, it names the hand that they make.

    >>> hand_name("Ks Kh 7c")
    'pair of kings'
    """
    rules = resolve(rules, {})
    return strength_name(hand_strength(cards, rules, turn_up), rules)


def strength_name(strength: int, rules: Rules) -> str:
    without_suit = strength // DECK if rules.suits_break_ties else strength
    return VARIANTS[rules.variant].describe(without_suit, rules.a23)


def worth(hands: Cards, rules: Rules, turn_up: Any = NO_CARD) -> NDArray[np.void]:
    """The `WORTH` of many hands at once. The last axis holds each hand's cards."""
    table = ranking(rules)
    wild_rank = np.maximum(turn_up, 0) // 4
    threes = [table[wild_rank, index] for index in _threes(np.sort(hands))]
    return reduce(lambda a, b: np.where(a["strength"] >= b["strength"], a, b), threes)


def ranking(rules: Rules) -> Ranking:
    """`WORTH` by the turned-up rank (0 if there is none) and `hand_index`."""
    return _ranking(VARIANTS[rules.variant], rules.a23, rules.suits_break_ties, lowest_card(rules))


@cache
def _ranking(variant: Variant, a23: str, suits_break_ties: bool, lowest: int) -> Ranking:
    hands = all_hands(3)
    dealt = all_hands(variant.cards, lowest)
    threes = _threes(dealt)
    table = np.zeros((len(RANKS) if variant.turn_up else 1, len(hands)), WORTH)
    for rank, row in enumerate(table):
        strength = variant.strengths(a23, rank if variant.turn_up else None)
        if suits_break_ties:
            strength = strength * DECK + hands[:, -1]
        levels, level = np.unique(strength, return_inverse=True)  # strengths may be far apart
        rivals = reduce(np.maximum, (level[index] for index in threes))
        if variant.turn_up:  # any suit will do: they are alike
            rivals = rivals[reduce(np.logical_and, (card != 4 * rank for card in dealt.T))]
        counts = np.bincount(rivals, minlength=len(levels))
        row["strength"] = strength
        row["percentile"] = (counts.cumsum() - counts / 2)[level] / len(rivals)
    return table


def _threes(sorted_hands: Cards) -> list[Cards]:
    """The `hand_index` of each way to keep three cards."""
    cards = np.moveaxis(sorted_hands, -1, 0).astype(np.int32, order="C")
    return [hand_index(*three) for three in combinations(cards, 3)]
