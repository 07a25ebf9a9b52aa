"""What the exact methods share: a public tree, and tables of numbers on it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import Records
from teenpatti_env.core.player import AnyAgent, policy

from ..policies.spot_checks import SpotChecked, spot_checked
from ..policies.tabular import Strategy, TabularPlayer
from ..ranges.hands import Hands
from ..ranges.policy import Line, Nodes, by_hand
from ..ranges.tree import ILLEGAL, Root, Tree, action_of

NO_TABLE = np.zeros(0, np.float32)

_ANSWERS_AT_ONCE = 1 << 16


class TabularGame(ABC):
    """A game in vector form: at each node, a vector over the information sets of the seat to act.

    A table is a flat array with a number for every legal action in every information set.
    """

    ranges: Floats
    """The reach at the root."""

    def __init__(self, root: Root, tree: Tree, tables: Records, width: Rows) -> None:
        self.root, self.rules, self.tree = root, root.rules, tree
        self.nodes = Nodes(root.rules, tables, lambda node: self.lines[node])
        self.width = width
        """(nodes,): the number of information sets."""
        self.legal = tree.child[:, :ACTIONS] != ILLEGAL
        sizes = (self.legal * width[:, None]).ravel()
        self._start = (sizes.cumsum() - sizes).reshape(self.legal.shape)
        self._table_size = int(sizes.sum())

    def __len__(self) -> int:
        return len(self.tree.seat)

    @cached_property
    def lines(self) -> list[Line]:
        return self.tree.lines(self.root.line)

    def new_table(self) -> Floats:
        return np.zeros(self._table_size, np.float32)

    def at(self, table: Floats, node: int) -> Floats:
        """A node's part of a table, by legal action and information set."""
        start, actions, width = self._start[node, 0], self.legal[node].sum(), self.width[node]
        return table[start : start + actions * width].reshape(actions, width)

    def probabilities(self, table: Floats, node: int) -> Floats:
        """What a table of weights stands for there, by action and information set."""
        weights = self.at(table, node)
        weights = np.where(weights.any(axis=0), weights, np.float32(1))
        probabilities = np.zeros((self.legal.shape[1], weights.shape[1]), np.float32)
        probabilities[self.legal[node]] = weights / weights.sum(axis=0)
        return probabilities

    def table_of(self, agent: AnyAgent) -> Floats:
        """Ask an agent what it does everywhere."""
        table, checked = self.new_table(), spot_checked(policy(agent, self.rules, "the solver"))
        self.fill(table, checked, np.arange(len(self)))
        if isinstance(checked, SpotChecked):
            checked.check()
        return table

    def fill(self, table: Floats, agent: tp.Agent, nodes: Rows) -> None:
        """Ask a policy what it does at these nodes."""
        for alike, hands, others in self._holdings(nodes):
            step = _ANSWERS_AT_ONCE // len(hands.cards) + 1
            for start in range(0, len(alike), step):
                some = alike[start : start + step]
                answers = by_hand(agent, self.nodes, some, hands, others)
                for node, answer in zip(some.tolist(), answers, strict=True):
                    self.at(table, node)[:] = answer[np.flatnonzero(self.legal[node])]

    def reaches(self, table: Floats) -> Iterator[tuple[int, Floats, Floats]]:
        """Each node, every seat's reach of it by information set, and its `probabilities`."""
        waiting = [(0, self.ranges)]
        while waiting:
            node, reach = waiting.pop()
            probabilities = self.probabilities(table, node)
            yield node, reach, probabilities
            for branch in np.flatnonzero(self.tree.child[node] >= 0).tolist():
                child, onward = int(self.tree.child[node, branch]), reach.copy()
                onward[self.acting(node)] *= probabilities[action_of(branch)]
                waiting.append((child, self._carried(onward, node, child)))

    def exploitability(self, table: Floats) -> float:
        players = self.rules.players
        return sum(self.best_response(seat, table) for seat in range(players)) / players

    @abstractmethod
    def expected_value(self, seat: int, own: Floats, opponent: Floats) -> float:
        """A seat's expected reward when it plays by `own` and every other by `opponent`."""

    @abstractmethod
    def best_response(self, seat: int, opponent: Floats, best: Floats = NO_TABLE) -> float:
        """The most that a seat can win from `opponent`. `best` gets a 1 for each best action."""

    @abstractmethod
    def regrets(self, own: Floats, rival: Floats) -> Floats:
        """Counterfactual regrets when one other seat, any as likely, plays by `rival` instead."""

    @abstractmethod
    def acting(self, node: int) -> int | slice:
        """Where the seat to act is in a reach."""

    @abstractmethod
    def regret_weights(self, node: int, reach: Floats) -> Floats:
        """What turns the node's `regrets` into boots a hand from its seat."""

    @abstractmethod
    def hands_at(self, node: int) -> Hands:
        """One for each information set, at a node whose seat has looked."""

    @abstractmethod
    def as_agent(self, best: Floats, name: str) -> Strategy | TabularPlayer:
        """What plays the actions that `best_response` marked."""

    @abstractmethod
    def _holdings(self, nodes: Rows) -> Iterator[tuple[Rows, Hands, Mapping[int, Hands]]]:
        """These nodes in groups that share their information sets, with `by_hand`'s arguments."""

    def _carried(self, reach: Floats, node: int, child: int) -> Any:
        """A node's reach, by the child's information sets."""
        return reach
