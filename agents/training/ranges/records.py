"""The points of a tree of play, as records. Each tree has a hero, whose values it measures."""

from typing import Annotated, Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.engine.records import Stored, dtype_of
from teenpatti_env.engine.table import Count, Scaled
from teenpatti_env.rules import MAX_PLAYERS

from .grades import GRADES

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
    chances: ByActionAndGrade
    values: ByActionAndGrade


SPOT, BRANCH, DECISION = dtype_of(Spot), dtype_of(Branch), dtype_of(Decision)
