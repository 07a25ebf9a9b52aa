"""Buckets in compiled code: how they fare against each other, and a network's play with them."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, TypeGuard

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import Records, Table, entry_point, inlined, to_act

from ..policies.network import BUCKETS_A_SPAN, SHARES, Network, between, bounds_of
from .hands import BUCKETS, KNOTS, Classes, bits_of, bucket_classes

NEVER = np.float32(-30)  # a logit, below the largest

_ONE = np.float32(1)
_between = inlined(between)


class Buckets(NamedTuple):
    share: Floats
    """`(BUCKETS,)`: of all hands."""
    against: Floats
    """`(rival's bucket, 2, own bucket)`. Row 0 is card removal: how much likelier than usual that
    rival is, as the two cannot share a card. Row 1 is the part of that in which one's own wins."""
    bounds: Floats
    """The strengths at which the buckets after the first start."""


def buckets_of(rules: tp.Rules, even: bool = False) -> Buckets:
    classes = bucket_classes(rules, even)
    return Buckets(classes.share, _against(classes), bounds_of(KNOTS, even))


@cache
def _against(classes: Classes) -> Floats:
    strength, cards = classes.examples.percentile, bits_of(classes.examples.cards)
    against = np.empty((BUCKETS, 2, BUCKETS))
    for rival in range(BUCKETS):
        apart = cards[:, :, None] & cards[rival] == 0
        wins = np.sign(strength[:, :, None] - strength[rival]) * apart
        against[rival] = apart.mean(axis=(1, 2)), wins.mean(axis=(1, 2))
    against[:, 1] = against.mean(axis=1)  # from 1, 0 and -1 to 1, a half and 0
    against /= classes.sizes / classes.sizes.sum() @ against[:, 0]
    return against.astype(np.float32)


def is_bucketed(agent: object, buckets: Buckets | None = None) -> TypeGuard[Network]:
    """Whether it answers for all these buckets at once; by default, for either kind."""
    if not isinstance(agent, Network):
        return False
    bounds = buckets.bounds if buckets else bounds_of(KNOTS, agent.even_buckets)
    return agent.bounds.tobytes() == bounds.tobytes()


def from_logits(logits: Floats, tables: Records, rows: Rows, out: Floats) -> None:
    """Fill in these rows of `out`, which is `(tables, ACTIONS, BUCKETS)`."""
    _softmax_rows(np.ascontiguousarray(logits), tables, rows, out, np.empty((2, BUCKETS), "f"))


@entry_point
def _softmax_rows(logits: Any, tables: Sequence[Table], rows: Any, out: Any, scratch: Any) -> None:
    for place, row in enumerate(rows):
        table = tables[row]
        softmax(logits[place], table.legal, table.betting.seen[to_act(table)], out[row], scratch)


@inlined
def spread(knots: Any, seen: int, out: Any) -> None:
    """From `(KNOTS,)` to `(BUCKETS,)`. A blind player has no strength, and is at the first knot."""
    if not seen:
        out[:] = knots[0]
        return
    for span in range(KNOTS - 1):
        low, high = knots[span], knots[span + 1]
        for step in range(BUCKETS_A_SPAN):
            out[BUCKETS_A_SPAN * span + step] = _between(low, high, SHARES[step])


@inlined
def softmax(logits: Any, legal: int, seen: int, probabilities: Any, scratch: Any) -> None:
    """From `(ACTIONS, KNOTS)` to `(ACTIONS, BUCKETS)`, for the actions whose bits are `legal`."""
    top, total = scratch[0], scratch[1]
    top[:], total[:] = -np.inf, 0
    for action in range(ACTIONS):
        if legal >> action & 1:
            spread(logits[action], seen, probabilities[action])
            for bucket in range(BUCKETS):
                top[bucket] = max(top[bucket], probabilities[action, bucket])
    for action in range(ACTIONS):
        if legal >> action & 1:
            for bucket in range(BUCKETS):
                probabilities[action, bucket] = _exp(
                    max(probabilities[action, bucket] - top[bucket], NEVER)
                )
                total[bucket] += probabilities[action, bucket]
    for action in range(ACTIONS):
        if legal >> action & 1:
            for bucket in range(BUCKETS):
                probabilities[action, bucket] /= total[bucket]


@inlined
def _exp(x: Any) -> Any:
    """The 64th power of a short series, which unlike `np.exp` is vectorised."""
    y = x * np.float32(1 / 64)
    y = _ONE + y * (_ONE + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y / np.float32(24))))
    for _ in range(6):
        y *= y
    return y
