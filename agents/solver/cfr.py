"""Discounted counterfactual regret minimisation, with alternating updates.

Brown and Sandholm, "Solving Imperfect-Information Games via Discounted Regret Minimization", 2019.

    for t = 1, 2, ... and for each seat in turn:
        strategy = each seat's positive regrets, normalised (regret matching)
        traverse the tree under it, for the seat's counterfactual value of every action and hand
        at the seat's nodes:      regret = discount(t) * regret + action's value - node's value
        at the opponent's nodes:  average += t ^ GAMMA * its reach of each action
    the solution is the average, normalised, once its exploitability is within the target
"""

import math
from dataclasses import replace

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import observe_at

from ..exact.two_player import TwoPlayerGame, rounded
from ..policies.keys import betting_keys
from ..policies.network import Tensors
from ..policies.tabular import CHOICES, Strategy
from ..ranges.policy import ONLY, by_hand
from .solution import Effort, Measurement, Solution
from .subgame import Subgame

# After iteration t, positive regrets keep t^ALPHA / (t^ALPHA + 1) and negative ones likewise by
# BETA. The iteration counts t^GAMMA in the average.
ALPHA, BETA, GAMMA = 1.5, -1.0, 4.0

TABLES = 4  # regrets, the average, and the solution as it is rounded and checked


class ExactSolver:
    def __init__(self, subgame: Subgame, effort: Effort) -> None:
        self.subgame, self.effort, self.iterations, self.seconds = subgame, effort, 0, 0.0
        self.game = game = TwoPlayerGame(subgame.root, TABLES + len(subgame.locked), effort.threads)
        self.regrets, self.average = game.new_table(), game.new_table()
        self._locks = []
        for seat, agent in subgame.locked.items():
            own, table = game.tree.seat == seat, game.new_table()
            game.fill(table, agent, np.flatnonzero(own))
            self._locks.append((table, own.repeat(game.legal.sum(axis=1) * game.width)))
        self._target = self._aim = effort.target or 0.0
        self._first = self._latest = math.inf  # exploitabilities
        self._next_check = 0
        self._solution: Solution | None = None

    def warm_up(self) -> None:
        self._hold_locks()
        self._first = self._exploitability(self.average)

    def work(self, seconds: float) -> None:
        """One iteration."""
        done, self._solution = max(self.iterations, 1), None
        self.iterations += 1
        keep_positive, keep_negative = (done**power / (done**power + 1) for power in (ALPHA, BETA))
        weight = self.iterations**GAMMA
        for seat in (0, 1):
            self.game.cfr_update(
                seat, self.regrets, self.average, weight, keep_positive, keep_negative
            )
            self._hold_locks()

    def is_done(self) -> bool:
        if self.iterations < self._next_check:
            return False
        self._latest = self._exploitability(self.average)
        while self._latest <= self._aim:
            if self.effort.compact or self.solution().exploitability <= self._target:
                return True
            self._aim *= 0.98  # rounding took it just past the target
        # It falls no quicker than about 1 / t^2, so there is no use in looking sooner.
        growth = min((self._latest / self._aim) ** (1 / 3), 1.5)
        self._next_check = max(self.iterations + 5, int(self.iterations * growth))
        return False

    def progress(self) -> tuple[float, str]:
        left, whole = (math.log(each / self._aim) for each in (self._latest, self._first))
        size = f"{len(self.game):,} nodes in {self.game.bytes_needed / 1e9:.1f} GB"
        note = f"iteration {self.iterations} of {size}, exploitability {self._latest:.5f}"
        return 1 - left / max(whole, left), note

    def solution(self) -> Solution:
        if self._solution is None:
            game = self.game
            agent = game.strategy(self.average, self.effort.compact)
            stored = game.table_of(agent)
            value, exploitability = (
                game.expected_value(0, stored, stored),
                self._exploitability(stored),
            )
            figures = Measurement(value, exploitability, exact=True)
            agent = self._with_line(agent)
            self._solution = Solution(
                agent, self.iterations, self.seconds, self.subgame, self.effort, figures
            )
        return self._solution

    def state(self) -> Tensors:
        return {"regrets": self.regrets, "average": self.average}

    def restore(self, state: Tensors) -> None:
        if not state["regrets"].shape == state["average"].shape == self.regrets.shape:
            raise ValueError
        self.regrets, self.average = state["regrets"], state["average"]

    def _hold_locks(self) -> None:
        """Regret matching turns these weights into the locked agent's own play."""
        for table, places in self._locks:
            np.copyto(self.regrets, table, where=places)
            np.copyto(self.average, table, where=places)

    def _exploitability(self, table: Floats) -> float:
        if not self._locks:
            return self.game.exploitability(table)
        (seat,) = self.subgame.free
        return self.game.best_response(seat, table) - self.game.expected_value(seat, table, table)

    def _with_line(self, agent: Strategy) -> Strategy:
        """With the play that led to the spot, from which its ranges can be told again."""
        nodes, first_row, rows = [agent.nodes], [agent.first_row], [agent.table]
        for node, player in self.subgame.before:
            observation = observe_at(node.tables, ONLY)[1]
            if (key := betting_keys(observation)) in np.concatenate(nodes):  # a look out of turn
                continue
            answers = by_hand(player, node, ONLY, self.game.hands.examples)[0, :CHOICES].T
            nodes.append(key)
            first_row.append(np.array([sum(map(len, rows))]))
            seen = tp.fields(observation).seats.seen[0, 0]
            rows.append(rounded(answers if seen else answers[:1], agent.table.dtype))
        if not self.subgame.before:  # or it would copy a table that may fill memory
            return agent
        keys, starts = np.concatenate(nodes), np.concatenate(first_row)
        return replace(agent, nodes=keys, first_row=starts, table=np.concatenate(rows))
