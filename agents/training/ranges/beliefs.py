"""Bayes' rule on ranges, and what each grade of the hero's would take at a show.

The cards that the hero holds count against every rival's range, but rivals' not against each
other's.
"""

from typing import Any

import numpy as np

from teenpatti_env.engine.compiling import inlined
from teenpatti_env.engine.seats import seats
from teenpatti_env.engine.table import ALL_IN, BETTING, PACKED, Table

from .grades import GRADES, Grades
from .records import Belief, Spot

TINY = np.float32(1e-20)  # keeps a division by an impossible event finite


@inlined
def narrow(belief: Belief, likelihood: Any) -> Any:
    """Update the range on an event that has this chance with each grade. Returns its chance."""
    total = np.float32(0)
    for grade in range(GRADES):
        belief.range[grade] *= likelihood[grade]
        total += belief.range[grade]
    scale = np.float32(1) / (total + TINY)
    for grade in range(GRADES):
        belief.range[grade] *= scale
    return total


@inlined
def compare(belief: Belief, grades: Grades) -> None:
    """Bring `fits` and `beaten` up to date with the range."""
    for own in range(GRADES):
        belief.fits[own], belief.beaten[own] = TINY, 0
    for rival in range(GRADES):
        share = belief.range[rival]
        if share > 1e-6:
            for own in range(GRADES):
                belief.fits[own] += share * grades.against[rival, 0, own]
                belief.beaten[own] += share * grades.against[rival, 1, own]
    for own in range(GRADES):
        belief.beaten[own] /= belief.fits[own]


@inlined
def at_a_show(table: Table, spot: Spot, boots: Any, layer: Any) -> None:
    """What the hero would take if all showed now: exact once the hand is over, else a guess."""
    hand, covered = table.hand, table.betting.covered
    boots[:] = 0
    most = covered[spot.hero] if hand.status[spot.hero] == ALL_IN else hand.pot
    settled = most if hand.status[spot.hero] == PACKED else 0
    while settled < most:
        top = most
        for seat in seats(table):
            if covered[seat] > settled:
                top = min(top, covered[seat])
        layer[:] = (top - settled) / table.rules.boot
        for seat in seats(table):
            if seat != spot.hero and (hand.status[seat] == BETTING or covered[seat] >= top):
                beaten = spot.beliefs[seat].beaten
                for grade in range(GRADES):
                    layer[grade] *= beaten[grade]
        for grade in range(GRADES):
            boots[grade] += layer[grade]
        settled = top
