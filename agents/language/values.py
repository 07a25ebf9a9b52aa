"""What each move is worth against the equilibrium, wherever the equilibrium plays itself.

A move is worth what it gains over packing if the seat plays as well as can be afterwards. `nash`
itself would not do for that: it has no sound play after a move that it never makes. For the same
reason the nodes stop at those that it reaches.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles
from teenpatti_env.cards import all_hands

from ..exact.two_player import TwoPlayerGame
from ..loading import load
from ..ranges.hands import bits_of
from ..ranges.tree import Root

RULES = tp.Rules.preset("heads_up")


class NodeValues(NamedTuple):
    """A node of the public tree. `hands` is 1 if the seat is blind, or else all of `all_hands`."""

    moves: tuple[tp.Action, ...]
    """Those that lead there."""
    seen: bool
    rival_seen: bool
    legal: tuple[tp.Action, ...]
    frequency: Doubles
    """(hands,): the share of deals in which the seat gets here with this hand."""
    probabilities: Doubles
    """(hands, legal): the equilibrium's."""
    values: Doubles
    """(hands, legal): in boots, with packing as 0."""


@cache
def equilibrium_nodes() -> tuple[NodeValues, ...]:
    """The shortest lines of betting first."""
    game, nodes = TwoPlayerGame(Root(RULES), tables=1, threads=1), []
    nash, groups = (
        game.table_of(load("nash")),
        game.hands.of[game.hands.find(bits_of(all_hands(3)))],
    )
    for node, reach, probabilities in game.reaches(nash):
        if not reach.any(axis=1).all():
            continue
        seat, legal = game.tree.seat[node], np.flatnonzero(game.legal[node])
        seen, rival_seen = game.tree.seen[node, [seat, 1 - seat]].tolist()
        values, outcomes = game.action_values(node, reach[1 - seat], nash)
        gains = (values[legal] - values[tp.Action.PACK]).T[groups].astype(np.float64)
        rival = outcomes.sum(axis=0, dtype=np.float64)[groups]
        if not seen:
            gains, rival = gains.mean(axis=0, keepdims=True), rival.mean(keepdims=True)
        rows = groups if seen else np.array([0])
        nodes.append(
            NodeValues(
                moves=tuple(move.action for move in game.lines[node]),
                seen=seen,
                rival_seen=rival_seen,
                legal=tuple(map(tp.Action, legal.tolist())),
                frequency=reach[seat, rows] * rival / len(rows),
                probabilities=probabilities[legal].T[rows].astype(np.float64),
                values=gains / rival[:, None],
            )
        )
    return tuple(sorted(nodes, key=lambda each: (len(each.moves), each.moves)))
