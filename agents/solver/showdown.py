"""What each hand gets from an opponent's range, in one sweep up the hands, with card removal.

The linear-time showdown of Johanson and others (see `traverse`), for three cards:

    for each run of equal hands, weakest first:
        weaker[hand] = the reach added so far
                       - that which holds each of its cards + that which holds each two of them
        add the run's reach to the total, and under each of its hands' cards and pairs of cards

`sums` is (PARTS,), the reach under each card and pair. Every other vector is (hands,).
"""

from typing import Any

from teenpatti_env.compiled import entry_point, inlined

from .hands import Removal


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
    """Count a group of hands under each of its parts. Returns what it adds to the total."""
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
