"""The points of a tree of play, as records. Each tree has a hero, whose values it measures."""

from typing import Annotated, Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import (
    ALL_IN,
    BETTING,
    PACKED,
    Count,
    Scaled,
    Stored,
    Table,
    dtype_of,
    inlined,
    seats,
)
from teenpatti_env.rules import MAX_PLAYERS

from .buckets import GRADES, Grades

ByGrade = Annotated[Any, Stored(np.float32, (GRADES,))]
ByActionAndGrade = Annotated[Any, Stored(np.float32, (ACTIONS, GRADES))]


class Belief:
    """What a seat's moves say about its hand, and what that means to the holder of each grade."""

    range: ByGrade
    fits: ByGrade  # how much likelier than usual that range is, given the cards that one holds
    beaten: ByGrade  # the chance of beating it


class Spot:
    """What goes with a table that is still to be played on."""

    tree: Count
    hero: Count
    wanderer: Count  # the seat whose unlikely blind bets are tried most
    beliefs: Annotated[Any, Stored(Belief, (MAX_PLAYERS,))]


class Branch:
    """What is kept of a spot, to carry its value back to the one before."""

    parent: Count
    action: Count
    decision: Count  # its place among the hero's decisions, or NOBODY
    gain: ByGrade  # its value, less what the parent has guessed it to be
    weight: ByGrade  # of that gain to the parent


class Decision:
    """One of the hero's. Values are in boots, from here on: packing is worth nothing."""

    legal: Count
    seen: Count
    pot: Scaled
    range: ByGrade
    fits: ByGrade  # with all the other seats' ranges
    probabilities: ByActionAndGrade
    values: ByActionAndGrade


SPOT, BRANCH, DECISION = dtype_of(Spot), dtype_of(Branch), dtype_of(Decision)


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
