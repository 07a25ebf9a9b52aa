"""The policy gradient, from the values of every action with every bucket to the knots' logits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records, entry_point, inlined

from ...policies.network import BUCKETS_A_SPAN, SHARES
from ...ranges.buckets import Buckets, spread
from ...ranges.hands import BUCKETS, KNOTS
from ...ranges.nodes import TINY, Decision

RARE = np.float32(0.01)  # an action that is likelier than this learns as fast as any other
# How much a bucket counts in a decision: by the hero's range, by the deck, and all alike. Hands
# that seldom get to a node must learn too, or going there with them would look worse than it is.
BY_RANGE, BY_DECK, ALIKE = np.float32(0.4), np.float32(0.3), np.float32(0.3 / BUCKETS)

CLIP = 10  # times the median decision's gradient

_ONE = np.float32(1)


def ascent(decisions: Records, pull: Floats, barrier: float, buckets: Buckets) -> Floats:
    """The way that each logit should move.

    It and `pull` are `(decisions, ACTIONS, KNOTS)`; `pull` is taken from the values, in pots.
    The gradient is divided by the action's probability, as in a natural gradient. Otherwise a rare
    action would hardly learn, and nor would the ranges after it, which the replies depend on.
    """
    out, scratch = np.zeros_like(pull), np.empty((ACTIONS + 3, BUCKETS), np.float32)
    _ascent(decisions, pull, np.float32(barrier), buckets, out, scratch)
    return out


@entry_point
def _ascent(
    decisions: Sequence[Decision], pull: Any, barrier: Any, buckets: Buckets, out: Any, scratch: Any
) -> None:
    weight, mean, drift = scratch[ACTIONS], scratch[ACTIONS + 1], scratch[ACTIONS + 2]
    for row, decision in enumerate(decisions):
        legal, seen, probabilities = decision.legal, decision.seen, decision.probabilities
        _weigh(decision, buckets, weight)
        mean[:], drift[:], choices = 0, 0, np.float32(0)
        for action in range(ACTIONS):
            if legal >> action & 1:
                choices += _ONE
                worth = scratch[action]
                spread(pull[row, action], seen, worth)
                for bucket in range(BUCKETS):
                    worth[bucket] = decision.values[action, bucket] / decision.pot - worth[bucket]
                    mean[bucket] += probabilities[action, bucket] * worth[bucket]
        for action in range(ACTIONS):
            if legal >> action & 1:
                for bucket in range(BUCKETS):
                    probability = probabilities[action, bucket]
                    slope = probability * (scratch[action, bucket] - mean[bucket])
                    slope += barrier * (_ONE - choices * probability)
                    scratch[action, bucket] = weight[bucket] * slope / (probability + RARE)
                    drift[bucket] += scratch[action, bucket] / choices
        for action in range(ACTIONS):
            if legal >> action & 1:
                for bucket in range(BUCKETS):  # moving all the logits together changes nothing
                    scratch[action, bucket] -= drift[bucket]
                _gather(scratch[action], seen, out[row, action])


def clip(slopes: Floats) -> None:
    """One long line that is played out can end in a pot that would outweigh the whole batch."""
    norms = np.linalg.norm(slopes, axis=(1, 2), keepdims=True)
    slopes /= np.maximum(1, norms / (CLIP * np.median(norms) + TINY))


@inlined
def _weigh(decision: Decision, buckets: Buckets, weight: Any) -> None:
    """A blind player's one move serves for all buckets, so there only the deck may count."""
    total = TINY
    for bucket in range(BUCKETS):
        share = buckets.share[bucket]
        if decision.seen:
            share = BY_RANGE * decision.range[bucket] + BY_DECK * share + ALIKE * (share > 0)
        weight[bucket] = share * decision.removal[bucket]
        total += weight[bucket]
    for bucket in range(BUCKETS):
        weight[bucket] /= total


@inlined
def _gather(by_bucket: Any, seen: int, knots: Any) -> None:
    """Add the gradient through `spread` to the knots."""
    for span in range(KNOTS - 1):
        total = upper = np.float32(0)
        for step in range(BUCKETS_A_SPAN):
            bucket = BUCKETS_A_SPAN * span + step
            total += by_bucket[bucket]
            upper += by_bucket[bucket] * SHARES[step]
        knots[span if seen else 0] += total - upper
        knots[span + 1 if seen else 0] += upper
