"""Hands in grades of strength. A range is the share of each grade among what a seat may hold."""

from dataclasses import replace
from typing import NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.core.tables import Floats, Rows
from teenpatti_env.variants import VARIANTS

from ..policies.network import GRADES_A_SPAN, Network, grade

KNOTS = 17  # the strengths for which the network answers; it is linear between them
GRADES = GRADES_A_SPAN * (KNOTS - 1)

_TABLES, _DEALS = 8192, 64
_EXAMPLES = 192  # hands of each grade, to compare with each other


class Grades(NamedTuple):
    share: Floats
    """Of all hands. The range of a seat that has given nothing away."""
    against: Floats
    """By a rival's grade, two rows by one's own: how much likelier than usual that rival is,
    since the two cannot share a card, and the part of that in which one's own hand wins."""


def is_graded(agent: tp.Agent) -> TypeGuard[Network]:
    """Whether it answers for all these grades at once."""
    return isinstance(agent, Network) and agent.knots == KNOTS


def grade_of(strength: Floats) -> Rows:
    return grade(strength, GRADES)


def grades_of(rules: tp.Rules) -> Grades:
    """Measured on a million hands, which serves for every variant and deck."""
    strength, cards = _dealt(rules)
    counts = np.bincount(grade_of(strength), minlength=GRADES)
    share = counts / counts.sum()
    # Evenly spread through each grade. One that no hand falls in borrows from a neighbour.
    places = counts.cumsum()[:, None] - counts[:, None] * (np.arange(_EXAMPLES) + 0.5) / _EXAMPLES
    examples = places.astype(np.int64).clip(max=len(cards) - 1)
    strength, cards = strength[examples], cards[examples]

    against = np.empty((GRADES, 2, GRADES))
    for rival in range(GRADES):
        apart = cards[:, :, None] & cards[rival] == 0
        wins = np.sign(strength[:, :, None] - strength[rival]) * apart
        against[rival] = apart.mean(axis=(1, 2)), wins.mean(axis=(1, 2))
    against[:, 1] = against.mean(axis=1)  # from 1, 0 and -1 to 1, a half and 0
    against /= share @ against[:, 0]
    return Grades(share.astype(np.float32), against.astype(np.float32))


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
