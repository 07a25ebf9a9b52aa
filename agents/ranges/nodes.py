"""The nodes of a sampled tree as records, Bayes' rule on their ranges, and the value of a show.

Card removal is counted between each two seats: the hero's cards against every rival's range, and
each rival's range against the others'.
"""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import (
    ALL_IN,
    NOBODY,
    PACKED,
    Count,
    Scaled,
    Stored,
    Table,
    can_win,
    entry_point,
    in_hand,
    inlined,
    layer_top,
    seats,
)
from teenpatti_env.rules import MAX_PLAYERS

from .buckets import Buckets
from .hands import BUCKETS
from .vectors import Vector, larger, padded, put, total, vector

ByBucket = Annotated[Any, Stored(np.float32, (BUCKETS,))]
ByActionAndBucket = Annotated[Any, Stored(np.float32, (ACTIONS, BUCKETS))]


class Belief:
    """What a seat's moves say about its hand, and what that means to the holder of each bucket."""

    range: ByBucket
    removal: ByBucket  # how much likelier than usual that range is, given one's cards
    lower: ByBucket  # the probability that it is in a lower bucket than one's own
    alike: ByBucket  # and in the same
    blocked: ByBucket  # the other rivals' `removal`, as far as `range` has taken it in


class Node:
    """What goes with a table that is still to be played on."""

    priority: ByBucket  # in a walk: like `reach`, but with the hero's best moves still unknown
    beliefs: Annotated[Any, Stored(Belief, (MAX_PLAYERS,))]
    tree: Count
    hero: Count
    explorer: Count  # the seat whose unlikely moves are tried most, or NOBODY
    plays_out: Count  # 1 if from here on nobody explores, and no decision is kept
    edge: Count
    reach: Scaled  # the probability of getting here, leaving card removal aside
    kept: Scaled  # the probability with which it was sampled, once the node before had been


class Edge:
    """What is kept of a node, to carry its value back to the one before."""

    gain: ByBucket  # its value, less what the parent took as its baseline
    weight: ByBucket  # of that gain to the parent
    parent: Count
    seat: Count
    action: Count  # that seat's, which led here
    decision: Count  # its place among the hero's decisions, or NOBODY


class Decision:
    """One of the hero's. Values are in boots, from here on: packing is worth nothing."""

    range: ByBucket
    removal: ByBucket  # with all the other seats' ranges
    probabilities: ByActionAndBucket
    values: ByActionAndBucket
    edge: Count
    reach: Scaled
    legal: Count
    seen: Count
    pot: Scaled


NODE, EDGE, DECISION = padded(Node), padded(Edge), padded(Decision)


TINY = np.float32(1e-20)  # keeps a division by an impossible event finite


# Floors, which keep products clear of denormal numbers: those are many times slower.
_LEAST_SHARE, _LEAST_REMOVAL, _LEAST_LOWER = 1e-15, 1e-4, 1e-7
# Two places in a bucket, whose mean is the integral over them all (Gauss-Legendre quadrature).
_PLACES = 0.5 - 12**-0.5, 0.5 + 12**-0.5


@inlined
def narrow(belief: Belief, likelihood: Any) -> Any:
    """Update the range on an event with this likelihood by bucket. Returns its probability."""
    joint = vector(belief.range) * likelihood
    probability = total(joint)
    put(belief.range, larger(joint * (1 / (probability + TINY)), _LEAST_SHARE))
    return probability


@inlined
def compare(belief: Belief, buckets: Buckets) -> None:
    """Bring what the range means to the others up to date."""
    removal = lower = vector(0)
    for rival in range(BUCKETS):
        share = vector(belief.range[rival])
        removal += share * buckets.against[rival, 0]
        lower += share * buckets.against[rival, 1]
    removal = larger(removal, _LEAST_REMOVAL)
    put(belief.removal, removal)
    put(belief.lower, larger(lower / removal, _LEAST_LOWER))
    put(belief.alike, vector(belief.range) * buckets.alike / removal)


@inlined
def block(table: Table, node: Node, buckets: Buckets, besides: int) -> None:
    """Count the rivals' ranges against each other's: those who packed leave more wild cards."""
    for seat in seats(table):
        if seat != node.hero and seat != besides and in_hand(table, seat):
            belief, blocked = node.beliefs[seat], vector(1)
            for other in seats(table):
                if other != seat and other != node.hero:
                    blocked *= node.beliefs[other].removal
            narrow(belief, blocked / belief.blocked)
            put(belief.blocked, blocked)
            compare(belief, buckets)


@inlined
def beats(belief: Belief, buckets: Buckets, tie: float, place: float = 0.5) -> Vector:
    """The probability of beating a range from this place in one's bucket. A tie counts as `tie`."""
    return belief.lower + belief.alike * (place + vector(tie - place) * buckets.tied)


@inlined
def at_a_show(
    table: Table, node: Node, child: Node, moved: int, buckets: Buckets, loses_ties: int
) -> Vector:
    """The boots that the hero would take if all showed now. One seat may lose its ties.

    The seats whose bits are in `moved` have their beliefs in `child`.
    """
    hand, covered, boots = table.hand, table.betting.covered, vector(0)
    most = covered[node.hero] if hand.status[node.hero] == ALL_IN else hand.pot
    settled = most if hand.status[node.hero] == PACKED else 0
    while settled < most:
        top = layer_top(table, settled)
        # Splitting a pot is worth as much as drawing lots, so ties too are settled by the place.
        for place in _PLACES:
            layer = vector((top - settled) / table.rules.boot / len(_PLACES))
            for seat in seats(table):
                if seat != node.hero and can_win(table, seat, top):
                    tie = 0.0 if loses_ties == node.hero else 1.0 if loses_ties == seat else place
                    belief = child.beliefs[seat] if moved >> seat & 1 else node.beliefs[seat]
                    layer *= beats(belief, buckets, tie, place)
            boots += layer
        settled = top
    return boots


@entry_point
def compare_all(nodes: Sequence[Node], tables: Sequence[Table], buckets: Buckets) -> None:
    """Complete the beliefs of some roots from their ranges."""
    for node, table in zip(nodes, tables):  # noqa: B905  (Numba has no `strict`)
        for seat in seats(table):
            put(node.beliefs[seat].blocked, 1)
            compare(node.beliefs[seat], buckets)
        block(table, node, buckets, NOBODY)
