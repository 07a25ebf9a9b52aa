"""What is to be solved: a hand from its deal or from a spot, with any seats locked."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles
from teenpatti_env.checks import whole_number
from teenpatti_env.compiled import BETTING
from teenpatti_env.core.view import sideshows
from teenpatti_env.rules import differences

from ..loading import Name
from ..policies.experience import spelt
from ..ranges.beliefs import Beliefs, policy_of
from ..ranges.policy import Nodes
from ..ranges.tree import Root

Given = tp.Agent | Name


@dataclass(frozen=True)
class Subgame:
    root: Root
    before: list[tuple[Nodes, tp.Agent]]
    """The decisions that led to a spot, and whose play there gave the ranges."""
    locked: dict[int, tp.Agent]
    free: list[int]
    """The seats whose play is to be found."""
    description: dict[str, Any]
    """Enough to tell it from another under the same rules. Empty for a whole game."""

    @classmethod
    def of(
        cls, rules: tp.Rules, start: tp.View | None, ranges: Given, locked: Mapping[int, Given]
    ) -> "Subgame":
        if not isinstance(locked, Mapping):
            raise ValueError(f'locked gives agents by seat, as in {{1: "tight"}}, not {locked!r}')
        locked = {whole_number("a locked seat", x, 0, rules.players - 1): locked[x] for x in locked}
        agents = {seat: policy_of(each, rules) for seat, each in locked.items()}
        description: dict[str, Any] = {}
        if locked:
            description["locked"] = {str(seat): _name(locked[seat]) for seat in sorted(locked)}
        root, before = Root(rules), []
        if start is not None:
            _check_spot(start, rules)
            # A locked seat has bet as its own agent does.
            others = policy_of(ranges, rules)
            seated = [agents.get(seat, others) for seat in range(rules.players)]
            rivals = seated[: start.seat] + seated[start.seat + 1 :]
            beliefs = Beliefs(start, rivals, seated[start.seat])
            root = Root(rules, start, _ranges(beliefs))
            before = [(node, seated[node.tables["seat"][0]]) for node in beliefs.decisions]
            description |= {"spot": _described(start), "ranges": _name(ranges)}
        status = root.table().columns.hand.status[0]
        free = [x for x in range(rules.players) if status[x] == BETTING and x not in locked]
        if not free:
            raise ValueError(
                "every seat that is still betting is locked, so there is nothing to solve"
            )
        return cls(root, before, agents, free, description)


def _check_spot(view: tp.View, rules: tp.Rules) -> None:
    if not isinstance(view, tp.View):
        raise ValueError(f"start must be a View, as from tp.position, not {type(view).__name__}")
    if view.rules != rules:
        raise ValueError(f"start has other rules: {spelt(differences(view.rules, rules))}")
    if view.to_act is None:
        raise ValueError("the hand has ended, so there is nothing left to solve")


def _ranges(beliefs: Beliefs) -> dict[int, Doubles]:
    """How likely each seat's moves are with each hand, and that it won its sideshows."""
    ranges, strength = dict(beliefs.likelihood), beliefs.classes.hands.strength
    for winner, loser, strictly in sideshows(beliefs.view.history):
        beaten = np.searchsorted(strength, strength, side="left" if strictly else "right")
        ranges[winner] = ranges[winner] * np.append(0, ranges[loser].cumsum())[beaten]
    return ranges


def _described(view: tp.View) -> dict[str, Any]:
    moves = [[move.seat, int(move.action), move.loser] for move in view.history]
    stacks = view.chips and [int(chips) for chips in view.chips]
    return {"moves": moves, "dealer": view.dealer, "chips": stacks, "turn_up": view.turn_up}


def _name(agent: Given) -> str:
    if isinstance(agent, str | PathLike):
        return fspath(agent)
    return str(getattr(agent, "name", type(agent).__name__))
