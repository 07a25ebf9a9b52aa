"""What a player can learn from a solution: how it plays, and what common advice costs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Table, columns

from ..exact.two_player import TwoPlayerGame
from ..policies.tabular import CHOICES
from ..ranges.policy import Line, tells_suits_apart
from ..ranges.tree import Root


@dataclass(frozen=True)
class NodeSummary:
    """A decision node, as the solution meets it."""

    number: int
    line: Line
    seat: int
    seen: bool
    pot: float
    stake: float
    """Both in boots."""
    frequency: float
    """The share of hands that get here, leaving card removal aside."""
    holding: Floats
    """By hand: the probability that the seat holds it here."""
    probabilities: Floats
    """By action and hand."""

    @property
    def overall(self) -> Floats:
        """How often each action is taken."""
        overall: Floats = (self.probabilities * self.holding).sum(axis=1)
        return overall


class Analysis:
    def __init__(self, agent: tp.Agent, rules: tp.Rules) -> None:
        if tells_suits_apart(agent, rules):
            raise ValueError(f"charts group hands up to suits, which {name_of(agent)} tells apart")
        self.game = TwoPlayerGame(Root(rules), tables=4)
        self.table = self.game.table_of(agent)
        self.value = self.game.expected_value(0, self.table, self.table)
        self.nodes = sorted(
            self._summaries(),
            key=lambda node: (-round(node.frequency, 2), len(node.line), node.line),
        )
        """The commonest first, then the solution's answers to a rival who strays early."""

    def cost_of_looking_at_once(self, seat: int) -> float:
        """Boots a hand lost by looking on one's first turn and then playing as well as can be."""
        game, best = self.game, self.game.new_table()
        game.best_response(seat, self.table, best)
        regrets = game.regrets(best, self.table)
        cost = 0.0
        for node in self.nodes:
            if node.seat == seat and all(move.seat != seat for move in node.line):
                by_action = game.at(regrets, node.number)[:, 0]
                cost += by_action.max() - by_action[game.legal[node.number, : tp.Action.LOOK].sum()]
        return float(cost)

    def how_it_plays(self, hands: np.ndarray, against_seen: bool) -> Floats | None:
        """How often these hands take each action once seen, against a seen or a blind rival."""
        total = np.zeros(CHOICES, np.float32)
        for node in self.nodes:
            if node.seen and self.game.tree.seen[node.number, 1 - node.seat] == against_seen:
                total += node.frequency * (node.probabilities[:, hands] @ node.holding[hands])
        return total / total.sum() if total.any() else None

    def cost_of_packing(self, hands: np.ndarray, against_seen: bool) -> float:
        """Boots a hand lost to the solution by always packing these hands against such a rival."""
        game, table = self.game, self.table.copy()
        for node in np.flatnonzero(game.width > 1).tolist():
            if game.tree.seen[node, 1 - game.tree.seat[node]] == against_seen:
                weights = game.at(table, node)
                weights[:, hands], weights[0, hands] = 0, 1
        return -sum(game.expected_value(seat, table, self.table) for seat in (0, 1)) / 2

    def _summaries(self) -> Iterator[NodeSummary]:
        game, lines, share = self.game, self.game.lines, self.game.hands.share
        table, boot = columns(game.nodes.tables, Table), game.rules.boot
        for node, reach, probabilities in game.reaches(self.table):
            seat, frequency = int(game.tree.seat[node]), float(np.prod(reach @ share))
            answers = len(lines[node]) <= 4 and reach[seat] @ share > 0.5
            if frequency >= 1e-5 or answers:
                holding = reach[seat] * share
                pot, stake = table.hand.pot[node] / boot, table.betting.stake[node] / boot
                seen, holding = bool(game.width[node] > 1), holding / holding.sum()
                yield NodeSummary(
                    node, lines[node], seat, seen, pot, stake, frequency, holding, probabilities
                )
