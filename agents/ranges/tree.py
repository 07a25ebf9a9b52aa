"""The public tree of a hand, from any root, found by playing every action through the engine.

Betting looks at the cards only to compare hands, so the tables here are given strengths alone.
"""

from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Doubles, Floats, Masks, Rows
from teenpatti_env.cards import parse_cards
from teenpatti_env.compiled import PACKED, TABLE, Records, Table, columns
from teenpatti_env.rules import MAX_PLAYERS

from ..policies.network import bucket_of
from ..policies.tabular import ASKER_LOSES, CHOICES
from .buckets import Buckets
from .hands import BUCKETS, Hands, exact_classes
from .policy import Line, after

ENDS, ILLEGAL = -1, -2  # in place of a child
MAX_DEPTH = 1000


class Root(NamedTuple):
    """Where a tree starts: by default at the deal."""

    rules: tp.Rules
    view: tp.View | None = None
    ranges: Mapping[int, Doubles] | None = None
    """For any seats that have looked: how likely the line is with each of the `hands`."""
    for_chips: bool = False
    """Whether endings pay boots, even under `reward="win"`."""

    @property
    def line(self) -> Line:
        return self.view.history if self.view else ()

    @property
    def hands(self) -> Hands:
        turned = parse_cards((self.view and self.view.turn_up) or "")
        return exact_classes(self.rules, *turned).hands

    def table(self) -> tp.Tables:
        if self.view:
            return tp.Tables.from_view(self.view, 1, seed=0, autoreset=False, public=True)
        table = tp.Tables(1, self.rules, seed=0, autoreset=False)
        table.restart()
        return table

    def by_bucket(self, buckets: Buckets) -> Floats:
        """`(MAX_PLAYERS, BUCKETS)`: every seat's range."""
        ranges = np.tile(buckets.share, (MAX_PLAYERS, 1))
        for seat, likelihood in (self.ranges or {}).items():
            bucket = bucket_of(self.hands.percentile, buckets.bounds)
            ranges[seat] = np.bincount(bucket, likelihood, BUCKETS) / likelihood.sum()
        return ranges


class Tree(NamedTuple):
    """Decision nodes, each after its parent. Node 0 is the root."""

    seat: NDArray[np.int8]
    """(nodes,): who acts."""
    seen: Bools
    """(nodes, players)."""
    packed: Bools
    """(nodes, players)."""
    child: Rows
    """(nodes, branches): the next node, `ENDS` or `ILLEGAL`.

    Two players have `CHOICES` branches. More have one for each action, and `ASKER_LOSES`.
    """
    payoff: Floats
    """(nodes, CHOICES, outcomes, players): the rewards, where an action ends the hand."""

    def lines(self, root: Line) -> list[Line]:
        """The moves that lead to each node, without what they paid."""
        lines = [root] * len(self.seat)
        for node, branch in np.argwhere(self.child >= 0).tolist():
            seat, action = int(self.seat[node]), action_of(branch)
            lines[self.child[node, branch]] = after(lines[node], seat, action, branch == action)
        return lines


def action_of(branch: int) -> int:
    return tp.Action.ACCEPT if branch == ASKER_LOSES else branch


class Size(NamedTuple):
    nodes: float
    blind_actions: float
    seen_actions: float
    depth: int
    complete: bool
    """False if counting was given up."""


def measure(root: Root, most_nodes: float = inf, most_seen: float = inf) -> Size:
    """Count the tree without building it, by merging equal positions, up to either limit."""
    tables = root.table()
    ways: NDArray[Any] = np.ones(1)
    nodes = blind = seen = 0.0
    for depth in range(1, MAX_DEPTH + 1):
        observation, mask = tables.observe()
        has_looked, actions = tp.fields(observation).seats.seen[:, 0], ways * mask.sum(axis=1)
        nodes += ways.sum()
        seen += actions @ has_looked
        blind += actions @ (1 - has_looked)
        if nodes > most_nodes or seen > most_seen:
            return Size(nodes, blind, seen, depth, complete=False)
        parents, _, tables, ended = _expand(tables, mask)
        going = np.flatnonzero(~ended)
        if not len(going):
            return Size(nodes, blind, seen, depth, complete=True)
        _, first, group = np.unique(
            _positions(tables)[going], return_index=True, return_inverse=True
        )
        tables, ways = tables.take(going[first]), np.bincount(group, ways[parents[going]])
    return Size(nodes, blind, seen, MAX_DEPTH, complete=False)


def build(root: Root, outcomes: NDArray[Any]) -> tuple[Tree, Records]:
    """The tree, and a table at each node, with stand-in cards.

    `outcomes` is (outcomes, players): strengths for each order of the hands that is to be paid.
    """
    tables, levels, records, numbered, players = root.table(), [], [], 1, root.rules.players
    while True:
        parents, branches, children, ended = _expand(tables, tables.observe()[1])
        going = np.flatnonzero(~ended)
        child = np.full((len(tables), CHOICES if players == 2 else ASKER_LOSES + 1), ILLEGAL)
        child[parents, branches] = ENDS
        child[parents[going], branches[going]] = numbered + np.arange(len(going))
        payoff = np.zeros((len(tables), CHOICES, *outcomes.shape), np.float32)
        for place, strengths in enumerate(outcomes if ended.any() else []):
            showing = tables.take(parents[ended])
            _strengths(showing)[:] = strengths
            rewards = showing.play(np.arange(len(showing)), branches[ended]).rewards
            if root.for_chips:
                hand = showing.columns.hand
                rewards = (hand.won - hand.paid)[:, :players] / root.rules.boot
            payoff[parents[ended], branches[ended], place] = rewards

        table = tables.columns
        seen = table.betting.seen[:, :players] != 0
        packed = table.hand.status[:, :players] == PACKED
        levels.append(Tree(table.seat.astype(np.int8), seen, packed, child, payoff))
        records.append(tables.records.view(np.uint8))
        numbered += len(going)
        if not len(going):
            tree = Tree(*map(np.concatenate, zip(*levels, strict=True)))
            return tree, np.concatenate(records).view(TABLE)
        tables = children.take(going)


def _expand(tables: tp.Tables, mask: Masks) -> tuple[Rows, Rows, tp.Tables, Bools]:
    """For every branch: its table, its number, a copy that took it, and whether the hand ended."""
    parents, branches = np.nonzero(np.column_stack([mask, mask[:, tp.Action.ACCEPT]]))
    children = tables.take(parents)
    return parents, branches, children, _take_branches(children, branches)


def _take_branches(tables: tp.Tables, branches: Rows) -> Bools:
    """Returns where that ended the hand."""
    rows, asker_loses = np.arange(len(tables)), branches == ASKER_LOSES
    _strengths(tables)[:] = 1
    _strengths(tables)[rows, tables.seat] = 2 * asker_loses
    return tables.play(rows, np.where(asker_loses, tp.Action.ACCEPT, branches)).terminated


def _strengths(tables: tp.Tables) -> NDArray[np.int32]:
    """(tables, players), to be written to."""
    hand = columns(tables.records, Table).hand
    strengths: NDArray[np.int32] = hand.strength[:, : tables.rules.players]
    return strengths


def _positions(tables: tp.Tables) -> NDArray[np.void]:
    """All that the rest of the betting depends on, as bytes, which sort quickly."""
    table, rules = tables.columns, tables.rules
    betting = table.betting
    parts = [table.seat, table.hand.pot, betting.stake, betting.seen]
    parts += [betting.bettor_bits, betting.asker]
    if rules.blind_limit is not None:
        parts.append(betting.blind_bets * (1 - betting.seen))
    if rules.chips is not None:
        parts.append(table.chips)
    numbers = np.ascontiguousarray(np.column_stack(parts))
    return numbers.view(f"V{numbers[0].nbytes}")[:, 0]
