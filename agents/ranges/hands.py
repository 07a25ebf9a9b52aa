"""Classes of hands that a policy plays alike: exactly, up to suits, or in buckets of strength."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.cards import DECK, NO_CARD, Cards, all_hands
from teenpatti_env.compiled import worth
from teenpatti_env.rules import lowest_card
from teenpatti_env.variants import VARIANTS

from ..policies.keys import plane_keys
from ..policies.network import BUCKETS_A_SPAN, bounds_of, bucket_of

KNOTS = 17  # the strengths for which a network answers; it is linear between them
BUCKETS = BUCKETS_A_SPAN * (KNOTS - 1)
EXAMPLES = 192  # hands of each bucket, to compare with each other


class Hands(NamedTuple):
    """Arrays of one shape, but for the last axis of `cards`."""

    cards: Cards
    turn_up: Cards
    strength: NDArray[np.int32]
    percentile: Floats

    @classmethod
    def of(cls, cards: Cards, rules: tp.Rules, turn_up: Any = NO_CARD) -> "Hands":
        worths = worth(cards, rules, turn_up)
        turned = np.broadcast_to(turn_up, worths.shape)
        return cls(cards, turned, worths["strength"].copy(), worths["percentile"].copy())

    def picked(self, places: Any) -> "Hands":
        return Hands(*(each[places] for each in self))


@dataclass(frozen=True, eq=False)
class Classes:
    """Hands and their classes, both weakest first. A range has a number for each class."""

    hands: Hands
    """Every one. Buckets have them all again for each rank that may be turned up."""
    of: Rows
    """Each hand's class."""
    examples: Hands
    """`(classes,)` where the classes are exact, and `(BUCKETS, EXAMPLES)` for buckets."""

    def __len__(self) -> int:
        return len(self.examples.strength)

    @cached_property
    def sizes(self) -> Rows:
        return np.bincount(self.of, minlength=len(self))

    @cached_property
    def share(self) -> Floats:
        """Of all hands: the range of a seat that has given nothing away."""
        return np.asarray(self.sizes / len(self.of), np.float32)

    @cached_property
    def bits(self) -> Rows:
        return bits_of(self.hands.cards)

    def find(self, bits: Rows) -> Rows:
        """The places in `hands` of these sets of cards."""
        found: Rows = self._by_bits[np.searchsorted(self.bits, bits, sorter=self._by_bits)]
        return found

    @cached_property
    def _by_bits(self) -> Rows:
        return self.bits.argsort()


def bits_of(cards: Any) -> Rows:
    """The cards along the last axis, as sets with a bit for each card."""
    bits: Rows = (1 << np.asarray(cards, np.int64)).sum(axis=-1)
    return bits


@lru_cache(maxsize=8)
def exact_classes(rules: tp.Rules, turn_up: int = NO_CARD, suits_alike: bool = True) -> Classes:
    """Every hand without the turned-up card. A class differs only in the names of its suits.

    The usual observation does not show those, so the 22,100 classic hands are 1,755 classes.
    """
    hands = _weakest_first(_every_hand(rules, turn_up))
    alike = suits_alike and not rules.suits_break_ties
    keys = suitless_keys(hands.cards, turn_up) if alike else np.arange(len(hands.cards))
    _, first, group, _ = np.unique_all(keys)
    order = hands.strength[first].argsort(kind="stable")  # stored solutions have this order
    return Classes(hands, order.argsort()[group], hands.picked(first[order]))


def suitless_keys(cards: Cards, turn_up: int = NO_CARD) -> NDArray[np.uint64]:
    """The `hand_keys` of these hands, with the turned-up card's suit in the spare bits."""
    rows, planes = np.arange(len(cards))[:, None], np.zeros((len(cards), 4, 13), np.bool_)
    planes[rows, cards % 4, cards // 4] = True
    turned = (np.arange(4) == turn_up % 4) & (turn_up != NO_CARD)
    order = np.argsort(-(planes @ (2 << np.arange(13)) + turned))
    keys = plane_keys(planes[rows, order])
    keys |= turned[order].argmax(axis=1).astype(np.uint64) << 56
    return keys


def bucket_classes(rules: tp.Rules, even: bool = False) -> Classes:
    """Buckets of strength, which serve for every variant and deck."""
    kept = ("variant", "ranks", "a23", "suits_break_ties")
    return _buckets(tp.Rules(players=2, **{name: getattr(rules, name) for name in kept}), even)


@cache
def _buckets(rules: tp.Rules, even: bool) -> Classes:
    turn_ups = [NO_CARD]
    if VARIANTS[rules.variant].turn_up:  # one card of each rank, as suits are alike
        turn_ups = [card + card // 4 % 4 for card in range(lowest_card(rules), DECK, 4)]
    parts = zip(*(_every_hand(rules, each) for each in turn_ups), strict=True)
    dealt = _weakest_first(Hands(*map(np.concatenate, parts)))
    bucket = bucket_of(dealt.percentile, bounds_of(KNOTS, even))
    counts = np.bincount(bucket, minlength=BUCKETS)
    # Examples are spread evenly through a bucket. An empty one borrows from a neighbour.
    places = counts.cumsum()[:, None] - counts[:, None] * (np.arange(EXAMPLES) + 0.5) / EXAMPLES
    examples = dealt.picked(places.astype(np.int64).clip(max=counts.sum() - 1))
    return Classes(dealt, bucket, examples)


def _every_hand(rules: tp.Rules, turn_up: int) -> Hands:
    cards = all_hands(VARIANTS[rules.variant].cards, lowest_card(rules))
    return Hands.of(cards[(cards != turn_up).all(axis=1)], rules, turn_up)


def _weakest_first(hands: Hands) -> Hands:
    return hands.picked(hands.percentile.argsort(kind="stable"))
