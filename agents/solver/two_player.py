"""A two-player game laid out for solving: its tree, its hands, and tables of numbers on them."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.agent import ask
from teenpatti_env.checks import whole_number
from teenpatti_env.core.tables import Floats, Rows
from teenpatti_env.player import policy

from ..policies.checks import SpotChecked
from ..policies.tabular import CHOICES, Strategy, betting_keys, hand_keys, rounded
from .hands import PARTS, Hands
from .showdown import against_every_hand
from .traverse import DOWN, NO_TABLE, UP, WHOLE, Job, Layout, Scratch, traverse
from .tree import ILLEGAL, Tree, build, check_memory, unsolvable

_HARDLY = 1e-7  # a hand's reach
_BRANCHES = 24  # about: enough to share out among threads, and few enough to leave a short trunk


class TwoPlayerGame:
    """The game in vector form: a public tree with a vector over the hands at every node.

    A table is a flat array with a number for every legal action with every hand.
    """

    def __init__(self, rules: tp.Rules, tables: float, threads: int | None = None) -> None:
        """Refuses a game that the solver does not cover, or whose `tables` would not fit."""
        if reason := unsolvable(rules):
            raise ValueError(reason)
        if threads is not None:
            whole_number("threads", threads, 1, 256)
        self.rules = rules
        self.hands = Hands(rules)
        self.bytes_needed = check_memory(rules, len(self.hands), tables)
        self.tree, self._observation = build(rules)
        self.legal = self.tree.child != ILLEGAL
        seen = self.tree.seen[np.arange(len(self)), self.tree.seat]
        self.width: Rows = np.where(seen, len(self.hands), 1)

        sizes = (self.legal * self.width[:, None]).ravel()
        self._table_size = int(sizes.sum())
        self._roots, depth = _branch_roots(self.tree)
        branch = np.full(len(self), -1)
        branch[self._roots] = np.arange(len(self._roots))
        against_blind = np.zeros((3, len(self.hands)), np.float32)
        against_every_hand(self.hands.removal, against_blind[0] + 1, np.zeros(PARTS), against_blind)
        start = (sizes.cumsum() - sizes).reshape(-1, CHOICES)
        self._layout = Layout(start, branch, against_blind)
        threads = threads or (_cores() if self._table_size > 100_000 else 1)
        self._scratch = [Scratch.make(depth + 2, len(self.hands)) for _ in range(threads)]

    def __len__(self) -> int:
        return len(self.tree.seat)

    def new_table(self) -> Floats:
        return np.zeros(self._table_size, np.float32)

    def at(self, table: Floats, node: int) -> Floats:
        """A node's part of a table, by legal action and hand."""
        start, actions = self._layout.start[node, 0], self.legal[node].sum()
        return table[start : start + actions * self.width[node]].reshape(actions, -1)

    def probabilities(self, table: Floats, node: int) -> Floats:
        """The probabilities that a table of weights stands for there, by action and hand."""
        weights = self.at(table, node)
        weights = np.where(weights.any(axis=0), weights, np.float32(1))
        probabilities = np.zeros((CHOICES, weights.shape[1]), np.float32)
        probabilities[self.legal[node]] = weights / weights.sum(axis=0)
        return probabilities

    def reaches(self, table: Floats) -> Iterator[tuple[int, Floats, Floats]]:
        """Each node, each seat's reach of it by hand, and its `probabilities`."""
        waiting = [(0, np.ones((2, len(self.hands)), np.float32))]
        while waiting:
            node, reach = waiting.pop()
            probabilities = self.probabilities(table, node)
            yield node, reach, probabilities
            for action in np.flatnonzero(self.tree.child[node] >= 0):
                onward = reach.copy()
                onward[self.tree.seat[node]] *= probabilities[action]
                waiting.append((int(self.tree.child[node, action]), onward))

    def expected_value(self, seat: int, own: Floats, opponent: Floats) -> float:
        """A seat's expected reward when it plays by `own` and the other by `opponent`."""
        return self._traverse(Job(seat, own, opponent))

    def best_response(self, seat: int, opponent: Floats, best: Floats = NO_TABLE) -> float:
        """The most that a seat can win from `opponent`. `best` gets a 1 for each best action."""
        return self._traverse(Job(seat, NO_TABLE, opponent, best))

    def exploitability(self, table: Floats) -> float:
        return (self.best_response(0, table) + self.best_response(1, table)) / 2

    def regrets(self, own: Floats, opponent: Floats) -> Floats:
        """Each action's counterfactual regret for a player of `own`, in either seat."""
        regrets = self.new_table()
        for seat in (0, 1):
            self._traverse(Job(seat, own, opponent, regrets))
        return regrets

    def cfr_update(self, seat: int, regrets: Floats, average: Floats, *weights: float) -> None:
        """A seat's half of an iteration, in place. `weights` are the last three of a `Job`."""
        self._traverse(Job(seat, regrets, regrets, regrets, average, *map(np.float32, weights)))

    def _traverse(self, job: Job) -> float:
        """The seat's value: down the trunk, through the branches in threads, and up again."""
        game = self.tree, self._layout, self.hands.removal, job
        reaches, values = np.zeros((2, len(self._roots), len(self.hands)), np.float32)
        reaches[0] = 1
        traverse(*game, self._scratch[0], DOWN, 0, reaches, values)
        waiting = iter(self._roots[1:][reaches[1:].any(axis=1)].tolist())

        def traverse_branches(scratch: Scratch) -> None:
            for root in waiting:
                traverse(*game, scratch, WHOLE, root, reaches, values)

        # Threads that outlived the call would hang a forked child.
        with ThreadPoolExecutor(len(self._scratch)) as pool:
            helpers = [pool.submit(traverse_branches, scratch) for scratch in self._scratch[1:]]
            traverse_branches(self._scratch[0])
            for helper in helpers:
                helper.result()
        traverse(*game, self._scratch[0], UP, 0, reaches, values)
        return float(values[0].astype(np.float64) @ self.hands.removal.share)

    def observations(self, node: int) -> Floats:
        """What the seat to act observes there with each hand; one row if it is blind."""
        rows = np.tile(self._observation[node], (self.width[node], 1))
        view, looked = tp.fields(rows), tp.fields(self.hands.observation[: len(rows)])
        view.rules.variant, view.rules.ranks = looked.rules.variant, looked.rules.ranks
        if self.width[node] > 1:
            view.cards, view.strength, view.rarity = looked.cards, looked.strength, looked.rarity
            view.seats.strength[:, 0] = looked.strength
        return rows

    def table_of(self, agent: tp.Agent) -> Floats:
        """Ask an agent what it does everywhere."""
        table, checked = self.new_table(), SpotChecked(policy(agent, self.rules, "the solver"))
        masks = np.pad(self.legal, [(0, 0), (0, len(tp.Action) - CHOICES)]).astype(np.int8)
        for node, mask in enumerate(masks):
            rows = self.observations(node)
            probabilities = ask(checked, rows, np.tile(mask, (len(rows), 1)))
            self.at(table, node)[:] = probabilities.T[mask != 0]
        checked.check()
        return table

    def strategy(self, table: Floats, compact: bool = False, name: str = "solution") -> Strategy:
        """A table as an agent: in 16 bits, or if `compact` in 8 and made to pack well."""
        first_row = self.width.cumsum() - self.width
        kind: type[np.unsignedinteger[Any]] = np.uint8 if compact else np.uint16
        steps = np.zeros((CHOICES, self.width.sum()), kind).T
        for node, reach, probabilities in self.reaches(table):
            if compact and self.width[node] > 1:  # hands that hardly get here just chaal
                hardly = reach[self.tree.seat[node]] < _HARDLY
                probabilities[:, hardly] = np.eye(CHOICES)[:, [tp.Action.CHAAL]]
            rows = slice(first_row[node], first_row[node] + self.width[node])
            steps[rows] = rounded(probabilities.T, steps.dtype)
        nodes = betting_keys(self._observation)
        assert len(np.unique(nodes)) == len(self), "observations must tell the nodes apart"
        return Strategy(nodes, first_row, hand_keys(self.hands.observation), steps, name)

    def table_of_strategy(self, strategy: Strategy) -> Floats:
        """`table_of`, far quicker, for a strategy that this game made."""
        table = self.new_table()
        for node, first in enumerate(strategy.first_row):
            rows = strategy.table[first : first + self.width[node]]
            self.at(table, node)[:] = rows.T[self.legal[node]]
        return table

    def action_values(self, node: int, reach: Floats, opponent: Floats) -> tuple[Floats, Floats]:
        """At one node, given the opponent's `reach` of it, for a seat that plays its best after.

        Returns its counterfactual values by action and hand, and the reach that is weaker than
        each hand, equal and stronger.
        """
        branch = np.full(len(self), -1)
        branch[node] = 0
        game = self.tree, self._layout._replace(branch=branch), self.hands.removal
        job = Job(int(self.tree.seat[node]), NO_TABLE, opponent)
        work = Scratch.make(len(self._scratch[0].node), len(self.hands))
        traverse(*game, job, work, WHOLE, node, reach[None], np.zeros_like(reach[None]))
        against_every_hand(self.hands.removal, reach, work.sums, work.spare)
        return work.values[0], work.spare


def _branch_roots(tree: Tree) -> tuple[Rows, int]:
    """Node 0, then the nodes where the trunk ends, largest branch first; and the depth."""
    size, height = np.ones(len(tree.seat), np.int64), np.zeros(len(tree.seat), np.int64)
    parents, actions = np.nonzero(tree.child >= 0)
    children = tree.child[parents, actions]
    for parent, child in zip(parents[::-1].tolist(), children[::-1].tolist(), strict=True):
        size[parent] += size[child]
        height[parent] = max(height[parent], height[child] + 1)
    most = size[0] / _BRANCHES
    roots = children[(size[parents] > most) & (size[children] <= most) & (size[children] > 1)]
    return np.append(0, roots[np.argsort(-size[roots], kind="stable")]), int(height[0])


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)
