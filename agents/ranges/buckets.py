"""Hands in buckets of strength. A range is the share of each bucket among what a seat may hold."""

from dataclasses import replace
from typing import NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.core.tables import Floats
from teenpatti_env.variants import VARIANTS

from ..policies.network import BUCKETS_A_SPAN, Network, bucket_of, standard_bounds

KNOTS = 17  # the strengths for which the network answers; it is linear between them
BUCKETS = BUCKETS_A_SPAN * (KNOTS - 1)
BOUNDS = standard_bounds(KNOTS)

_TABLES, _DEALS = 8192, 64
_EXAMPLES = 192  # hands of each bucket, to compare with each other


class Buckets(NamedTuple):
    share: Floats
    """`(BUCKETS,)`: of all hands. The range of a seat that has given nothing away."""
    against: Floats
    """`(rival's bucket, 2, own bucket)`. Row 0 is card removal: how much likelier than usual that
    rival is, as the two cannot share a card. Row 1 is the part of that in which one's own wins."""


def is_bucketed(agent: tp.Agent) -> TypeGuard[Network]:
    """Whether it answers for all these buckets at once."""
    return isinstance(agent, Network) and np.array_equal(agent.bounds, BOUNDS)


def buckets_of(rules: tp.Rules) -> Buckets:
    """Measured on a million hands, which serves for every variant and deck."""
    strength, cards = _dealt(rules)
    counts = np.bincount(bucket_of(strength, BOUNDS), minlength=BUCKETS)
    share = counts / counts.sum()
    # Evenly spread through each bucket. One that no hand falls in borrows from a neighbour.
    places = counts.cumsum()[:, None] - counts[:, None] * (np.arange(_EXAMPLES) + 0.5) / _EXAMPLES
    examples = places.astype(np.int64).clip(max=len(cards) - 1)
    strength, cards = strength[examples], cards[examples]

    against = np.empty((BUCKETS, 2, BUCKETS))
    for rival in range(BUCKETS):
        apart = cards[:, :, None] & cards[rival] == 0
        wins = np.sign(strength[:, :, None] - strength[rival]) * apart
        against[rival] = apart.mean(axis=(1, 2)), wins.mean(axis=(1, 2))
    against[:, 1] = against.mean(axis=1)  # from 1, 0 and -1 to 1, a half and 0
    against /= share @ against[:, 0]
    return Buckets(share.astype(np.float32), against.astype(np.float32))


def _dealt(rules: tp.Rules) -> tuple[Floats, NDArray[np.int64]]:
    """Hands' strengths, weakest first, and their cards as bits."""
    tables = tp.Tables(_TABLES, replace(rules, players=2), seed=0)
    hand, held = tables.columns.hand, VARIANTS[rules.variant].cards
    strengths, bits = [], []
    for _ in range(_DEALS):
        tables.restart()
        strengths.append(hand.percentile[:, :2].flatten())
        bits.append((1 << hand.cards[:, :2, :held].astype(np.int64)).sum(axis=2).ravel())
    strength = np.concatenate(strengths)
    order = strength.argsort(kind="stable")
    return strength[order], np.concatenate(bits)[order]
