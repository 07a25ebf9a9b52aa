"""The public tree of a two-player hand, found by playing every action through the engine."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.core.tables import Floats, Rows
from teenpatti_env.variants import VARIANTS

from ..policies.tabular import CHOICES

ENDS, ILLEGAL = -1, -2  # in place of a child
MAX_DEPTH = 1000
_BYTES_A_NODE = 8_000  # while the tree is built
_BYTES_BESIDES = 250e6  # Python, the compiler and the hands

Line = tuple[tuple[int, tp.Action], ...]

# Betting never looks at cards, so three classic deals show what any ending pays in any variant.
_SEAT_0_WINS_TIES_LOSES = ["As Ah Ad | Ks Kh Kd", "As Kh 2d | Ah Kd 2c", "Ks Kh Kd | As Ah Ad"]


class Tree(NamedTuple):
    """Decision nodes, each after its parent. Node 0 opens the hand."""

    seat: NDArray[np.int8]
    """(nodes,): who acts."""
    seen: NDArray[np.bool_]
    """(nodes, 2): who has looked."""
    child: Rows
    """(nodes, CHOICES): the next node, `ENDS` or `ILLEGAL`."""
    payoff: Floats
    """(nodes, CHOICES, 3): where an action ends the hand, seat 0's reward for a win, tie, loss."""

    def lines(self) -> list[Line]:
        """The seats and actions that lead to each node."""
        lines: list[Line] = [()] * len(self.seat)
        for node, action in zip(*np.nonzero(self.child >= 0), strict=True):
            move = int(self.seat[node]), tp.Action(action)
            lines[self.child[node, action]] = (*lines[node], move)
        return lines


class Size(NamedTuple):
    nodes: float
    blind_actions: float
    seen_actions: float
    complete: bool
    """False if counting was given up."""


def unsolvable(rules: tp.Rules) -> str | None:
    """Why the solver does not cover these rules, if it does not."""
    variant = VARIANTS[rules.variant]
    if rules.players != 2:
        return f"the solver needs players=2, not {rules.players}"
    if rules.hands != 1:
        return f"the solver covers one hand, not hands={rules.hands}"
    if rules.suits_break_ties:
        return "the solver does not cover suits_break_ties, under which suits are not alike"
    if variant.turn_up or variant.cards != 3:
        return f"the solver does not cover variant {rules.variant}, which changes the deal"
    return None


def measure(rules: tp.Rules, most: float) -> Size:
    """Count the tree without building it, up to `most` actions, by merging equal positions."""
    tables = _opening(rules).take([0])
    ways: NDArray[Any] = np.ones(1)
    nodes = blind = seen = 0.0
    for _ in range(MAX_DEPTH):
        observation, mask = tables.observe()
        has_looked, actions = tp.fields(observation).seats.seen[:, 0], ways * mask.sum(axis=1)
        nodes += ways.sum()
        seen += actions @ has_looked
        blind += actions @ (1 - has_looked)
        if seen > most:
            return Size(nodes, blind, seen, complete=False)
        parents, played = np.nonzero(mask)
        tables = tables.take(parents)
        going = np.flatnonzero(~tables.step(played).terminated)
        if not len(going):
            return Size(nodes, blind, seen, complete=True)
        _, first, group = np.unique(
            _positions(tables)[going], axis=0, return_index=True, return_inverse=True
        )
        tables, ways = tables.take(going[first]), np.bincount(group.ravel(), ways[parents[going]])
    return Size(nodes, blind, seen, complete=False)


def build(rules: tp.Rules) -> tuple[Tree, Floats]:
    """The tree, and at each node the observation of the seat to act, with stand-in cards."""
    tables, levels, observations, numbered = _opening(rules), [], [], 1
    while True:
        observation, mask = (each[::3] for each in tables.observe())
        seat, seen = tables.seat[::3].astype(np.int8), tables.columns.betting.seen[::3, :2] != 0
        parents, actions = np.nonzero(mask)
        tables = tables.take(_three_deals(parents))
        turn = tables.step(actions.repeat(3))
        going = np.flatnonzero(~turn.terminated[::3])

        child = np.full((len(seat), CHOICES), ILLEGAL)
        child[parents, actions] = ENDS
        child[parents[going], actions[going]] = numbered + np.arange(len(going))
        payoff = np.zeros((len(seat), CHOICES, 3), np.float32)
        payoff[parents, actions] = turn.rewards[:, 0].reshape(-1, 3)
        levels.append(Tree(seat, seen, child, payoff))
        observations.append(observation.copy())
        numbered += len(going)
        if not len(going):
            tree = Tree(*map(np.concatenate, zip(*levels, strict=True)))
            return tree, np.concatenate(observations)
        tables = tables.take(_three_deals(going))


def _opening(rules: tp.Rules) -> tp.Tables:
    tables = tp.Tables(3, replace(rules, variant="classic", ranks=13), seed=0, autoreset=False)
    tables.reset(deals=_SEAT_0_WINS_TIES_LOSES)
    return tables


def _three_deals(nodes: Rows) -> Rows:
    rows: Rows = (3 * nodes[:, None] + np.arange(3)).ravel()
    return rows


def _positions(tables: tp.Tables) -> Rows:
    """All that the rest of the betting depends on."""
    table, rules = tables.columns, tables.rules
    betting = table.betting
    columns = [table.seat, table.hand.pot, betting.stake, betting.seen]
    if rules.blind_limit is not None:
        columns.append(betting.blind_bets * (1 - betting.seen))
    if rules.chips is not None:
        columns.append(table.chips)
    return np.column_stack(columns)


class TooBig(ValueError):
    """The game does not fit."""


def check_memory(rules: tp.Rules, hands: int, tables: float) -> float:
    """The bytes that this many float32 tables of the game need, or `TooBig`."""
    free = free_memory()
    size = measure(rules, most=4 * free / hands)
    numbers = size.seen_actions * hands + size.blind_actions
    needed = 4 * tables * numbers + _BYTES_A_NODE * size.nodes + _BYTES_BESIDES
    if needed > free:
        about = "about" if size.complete else "more than"
        raise TooBig(
            f"this game has {about} {size.nodes:,.0f} decision nodes and needs {about}"
            f" {needed / 1e9:,.1f} GB of memory, but {free / 1e9:.1f} GB is free:"
            " lower pot_limit or ranks"
        )
    if not size.complete:
        raise TooBig(f"a hand can last over {MAX_DEPTH:,} moves here: lower pot_limit")
    return needed


def free_memory() -> float:
    free = float(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        free = min(free, float(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free
