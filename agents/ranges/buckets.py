"""Buckets in compiled code: how they fare against each other, and a network's play with them."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple, TypeGuard

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Doubles, Floats, Rows
from teenpatti_env.cards import DECK
from teenpatti_env.compiled import Records, Table, entry_point, inlined, to_act

from ..policies.network import BUCKETS_A_SPAN, SHARES, Network, between, bounds_of
from ..policies.sampled import SampledStrategy
from .hands import BUCKETS, KNOTS, Classes, Hands, bucket_classes
from .vectors import Vector, aligned, larger, put, vector

NEVER = np.float32(-30)  # a logit, below the largest
_FAINT = 1e-20  # where no weight is positive, the actions are equally likely

_SPANS, _STEPS = divmod(np.arange(BUCKETS), BUCKETS_A_SPAN)
_AT_KNOT = np.eye(KNOTS, dtype=np.float32)
BLEND = between(_AT_KNOT[:, _SPANS], _AT_KNOT[:, _SPANS + 1], SHARES[_STEPS]).copy()
"""`(KNOTS, BUCKETS)`: how much each knot counts in each bucket's logit."""


class Buckets(NamedTuple):
    share: Floats
    """`(BUCKETS,)`: of all hands."""
    against: Floats
    """`(rival's bucket, 2, own bucket)`. Row 0 is card removal: how much likelier than usual that
    rival is, as the two cannot share a card. Row 1 is the same where that rival is lower."""
    alike: Floats
    """`(BUCKETS,)`: card removal between two hands of one bucket."""
    tied: Floats
    """`(BUCKETS,)`: how often two such hands tie. With wild cards that is mostly."""
    bounds: Floats
    """The strengths at which the buckets after the first start."""


def buckets_of(rules: tp.Rules, even: bool = False) -> Buckets:
    classes = bucket_classes(rules, even)
    return Buckets(classes.share, *_against(classes), bounds_of(KNOTS, even))


@cache
def _against(classes: Classes) -> tuple[Floats, Floats, Floats]:
    pairs, ties = np.zeros((BUCKETS, BUCKETS)), np.zeros(BUCKETS)
    for turn_up in np.unique(classes.hands.turn_up):
        dealt = classes.hands.turn_up == turn_up
        _count_pairs(classes.hands.picked(dealt), classes.of[dealt], pairs, ties)
    apart = np.outer(pairs.sum(axis=0), pairs.sum(axis=0)) / pairs.sum()
    removal = np.divide(pairs, apart, out=np.ones_like(pairs), where=apart > 0)
    against = aligned((BUCKETS, 2, BUCKETS))
    against[:, 0], against[:, 1] = removal, np.triu(removal, 1)
    tied = ties / pairs.diagonal().clip(1)
    return against, removal.diagonal().astype("f"), tied.astype("f")


def _count_pairs(hands: Hands, bucket: Rows, pairs: Doubles, ties: Doubles) -> None:
    """Add the pairs of hands with no card in common, by inclusion and exclusion of shared cards."""
    size = hands.cards.shape[1]
    _, first, level, _ = np.unique_all(hands.strength)
    for shared in range(size):
        sign, codes, digits = (-1) ** shared, DECK**shared, DECK ** np.arange(shared)
        parts = [hands.cards[:, list(each)] @ digits for each in combinations(range(size), shared)]
        held = np.bincount((bucket * codes + parts).ravel(), minlength=BUCKETS * codes)
        by_bucket = held.reshape(BUCKETS, codes).astype(np.float64)
        pairs += sign * (by_bucket @ by_bucket.T)
        equal, counts = np.unique_counts(level * codes + parts)
        ties += sign * np.bincount(bucket[first[equal // codes]], counts**2, BUCKETS)
    itself = (-1) ** size * np.bincount(bucket, minlength=BUCKETS)  # shares every card
    pairs += np.diag(itself)
    ties += itself


def is_bucketed(
    agent: object, buckets: Buckets | None = None
) -> TypeGuard[Network | SampledStrategy]:
    """Whether it answers for all these buckets at once; by default, for either kind."""
    if not isinstance(agent, Network | SampledStrategy):
        return False
    bounds = buckets.bounds if buckets else bounds_of(KNOTS, agent.even_buckets)
    return agent.bounds.tobytes() == bounds.tobytes()


def from_logits(logits: Floats, tables: Records, rows: Rows, out: Floats) -> None:
    """Fill in these rows of `out`, which is `(tables, ACTIONS, BUCKETS)`."""
    _softmax_rows(np.ascontiguousarray(logits), tables, rows, out)


@entry_point
def _softmax_rows(logits: Any, tables: Sequence[Table], rows: Any, out: Any) -> None:
    for place, row in enumerate(rows):
        table = tables[row]
        softmax(logits[place], table.legal, table.betting.seen[to_act(table)], out[row])


@inlined
def spread(knots: Any, seen: int) -> Vector:
    """From `(KNOTS,)` to the buckets. A blind player has no strength, and is at the first knot."""
    if not seen:
        return vector(knots[0])
    by_bucket = vector(0)
    for knot in range(KNOTS):
        by_bucket += vector(knots[knot]) * BLEND[knot]
    return by_bucket


@inlined
def softmax(logits: Any, legal: int, seen: int, probabilities: Any) -> None:
    """From `(ACTIONS, KNOTS)` to `(ACTIONS, BUCKETS)`, for the actions whose bits are `legal`."""
    top = vector(-np.inf)
    for action in range(ACTIONS):
        if legal >> action & 1:
            put(probabilities[action], spread(logits[action], seen))
            top = larger(top, probabilities[action])
    for action in range(ACTIONS):
        if legal >> action & 1:
            put(probabilities[action], _exp(larger(probabilities[action] - top, NEVER)))
    in_proportion(probabilities, legal)


@inlined
def in_proportion(weights: Any, legal: int) -> None:
    """Turn `(ACTIONS, BUCKETS)` into probabilities, by the legal actions' positive weights."""
    whole = vector(0)
    for action in range(ACTIONS):
        put(weights[action], larger(weights[action], _FAINT) if legal >> action & 1 else vector(0))
        whole += weights[action]
    scale = 1 / whole
    for action in range(ACTIONS):
        put(weights[action], scale * weights[action])


@inlined
def _exp(x: Vector) -> Vector:
    """The 64th power of a short series."""
    y = x * (1 / 64)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24))))
    for _ in range(6):
        y *= y
    return y
