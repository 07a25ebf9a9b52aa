"""What each hand gets from an opponent's range, in one sweep up the hands, with card removal.

The linear-time showdown of Johanson and others (see `traverse`), for three cards:

    for each run of equal hands, weakest first:
        weaker[hand] = the reach added so far
                       - that which holds each of its cards + that which holds each two of them
        add the run's reach to the total, and under each of its hands' cards and pairs of cards

`sums` is (PARTS,), the reach under each card and pair. Every other vector is (hands,).
"""

from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import entry_point, inlined

from ..ranges.hands import Classes

# Two hands cannot share a card. Those that would are taken out by inclusion and exclusion over
# a hand's three cards and three pairs of cards. Up to suits there are 13 cards and 169 pairs.
PARTS = 13 + 169


class Removal(NamedTuple):
    """What compiled code needs to compare every hand with every other that it can meet."""

    share: Floats
    """(classes,): of all hands, in each class."""
    weight: NDArray[np.float64]
    """(classes,): a class's hands, out of those that an opponent can hold."""
    one_hand: float
    """The same for a single hand."""
    parts: NDArray[np.uint8]
    """(classes, 6): its three cards and three pairs of cards, numbered below `PARTS`."""
    part_weight: NDArray[np.float64]
    """(classes, 6): its `weight` in any one instance of each part; negative for cards."""
    ties: NDArray[np.uint32]
    """(runs + 1,): where each run of equal hands starts, and where the last ends."""


def removal_of(classes: Classes, deck: int) -> Removal:
    ranks, suits = np.divmod(classes.examples.cards.astype(np.int64), 4)
    lower, higher = [0, 0, 1], [1, 2, 2]
    low, high, suited = ranks[:, lower], ranks[:, higher], suits[:, lower] == suits[:, higher]
    pairs = 13 + np.where(suited, 13 * high + low, 13 * low + high)
    instances = np.hstack([np.full(ranks.shape, -4), np.select([suited, low == high], [4, 6], 12)])
    one_hand = 1 / comb(deck - 3, 3)
    return Removal(
        share=classes.share,
        weight=classes.sizes.astype(np.float64) * one_hand,
        one_hand=one_hand,
        parts=np.hstack([ranks, pairs]).astype(np.uint8, order="C"),
        part_weight=np.ascontiguousarray(classes.sizes[:, None] * one_hand / instances),
        ties=np.flatnonzero(np.diff(classes.examples.strength, prepend=-1, append=-1)).astype(
            np.uint32
        ),
    )


@inlined
def compare(hands: Removal, reach: Any, sums: Any, weaker: Any, equal: Any, stronger: Any) -> None:
    """For each hand, how much of `reach` it can meet that is weaker, equal and stronger."""
    fill(sums, 0.0)
    total = 0.0
    for run in range(len(hands.ties) - 1):
        tied = range(hands.ties[run], hands.ties[run + 1])
        for hand in tied:
            weaker[hand] = total + _overlap(hands, hand, sums)
        before = total
        for hand in tied:
            total += _add(hands, hand, reach[hand], sums)
        for hand in tied:
            up_to = weaker[hand] if total == before else total + _overlap(hands, hand, sums)
            equal[hand] = up_to - weaker[hand] - hands.one_hand * reach[hand]
    for hand in range(hands.ties[0], hands.ties[-1]):
        everything = total + _overlap(hands, hand, sums) - hands.one_hand * reach[hand]
        stronger[hand] = everything - weaker[hand] - equal[hand]


@inlined
def collect(hands: Removal, win: Any, tie: Any, loss: Any, sums: Any, value: Any) -> None:
    """Add to each hand's value `win` of every weaker hand that it can meet, and so on."""
    fill(sums, 0.0)
    total = 0.0
    for hand in range(hands.ties[0], hands.ties[-1]):
        total += _add(hands, hand, loss[hand], sums)
    for run in range(len(hands.ties) - 1):
        tied = range(hands.ties[run], hands.ties[run + 1])
        for hand in tied:
            total += _add(hands, hand, tie[hand] - loss[hand], sums)
        for hand in tied:
            value[hand] += total + _overlap(hands, hand, sums) - hands.one_hand * tie[hand]
        for hand in tied:
            total += _add(hands, hand, win[hand] - tie[hand], sums)


@inlined
def fill(vector: Any, number: Any) -> None:
    """A loop, since assigning to a slice is slow to compile."""
    for place in range(len(vector)):
        vector[place] = number


@inlined
def _add(hands: Removal, hand: int, amount: float, sums: Any) -> Any:
    """Count a class of hands under each of its parts. Returns what it adds to the total."""
    if amount != 0:
        for part in range(6):
            sums[hands.parts[hand, part]] += hands.part_weight[hand, part] * amount
    return hands.weight[hand] * amount


@inlined
def _overlap(hands: Removal, hand: int, sums: Any) -> Any:
    """Less what shares a card with this hand, plus what shares two. The hand itself is left."""
    overlap = 0.0
    for part in range(6):
        overlap += sums[hands.parts[hand, part]]
    return overlap


@entry_point
def against_every_hand(hands: Removal, ones: Any, sums: Any, outcomes: Any) -> None:
    compare(hands, ones, sums, outcomes[0], outcomes[1], outcomes[2])
