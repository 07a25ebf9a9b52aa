"""From a network's logits at the knots to probabilities for every bucket."""

from typing import Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import inlined

from ..policies.network import BUCKETS_A_SPAN, SHARES, between
from .buckets import BUCKETS, KNOTS

NEVER = np.float32(-30)  # a logit, below the largest

_ONE = np.float32(1)
_between = inlined(between)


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
