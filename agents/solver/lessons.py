"""What a player can learn from a solution: how it plays, and what common advice costs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp
from teenpatti_env.core.tables import Floats

from ..policies.tabular import CHOICES
from .game import NO_TABLE, Game

Line = tuple[tuple[int, tp.Action], ...]


@dataclass(frozen=True)
class Spot:
    """A decision point, as the solution meets it."""

    point: int
    line: Line
    seat: int
    seen: bool
    pot: float
    stake: float
    """Both in boots."""
    frequency: float
    """The share of hands that get here, leaving card removal aside."""
    holding: Floats
    """By hand: the chance that the seat holds it here."""
    probabilities: Floats
    """By action and hand."""

    @property
    def overall(self) -> Floats:
        """How often each action is taken."""
        overall: Floats = (self.probabilities * self.holding).sum(axis=1)
        return overall


class Lessons:
    def __init__(self, agent: tp.Agent, rules: tp.Rules) -> None:
        self.game = Game(rules, tables=4)
        self.table = self.game.table_of(agent)
        self.value = self.game.value(0, self.table, self.table)
        self.spots = sorted(
            self._spots(), key=lambda spot: (-round(spot.frequency, 2), len(spot.line), spot.line)
        )
        """The commonest first, then the solution's answers to a rival who strays early."""

    def cost_of_looking_at_once(self, seat: int) -> float:
        """Boots a hand lost by looking on one's first turn and then playing as well as can be."""
        game = self.game
        regrets = self._regrets(seat)
        cost = 0.0
        for spot in self.spots:
            if spot.seat == seat and all(who != seat for who, _ in spot.line):
                by_action = game.at(regrets, spot.point)[:, 0]
                cost += by_action.max() - by_action[game.legal[spot.point, : tp.Action.LOOK].sum()]
        return float(cost)

    def how_it_plays(self, hands: np.ndarray, against_seen: bool) -> Floats | None:
        """How often these hands take each action once seen, against a seen or a blind rival."""
        total = np.zeros(CHOICES, np.float32)
        for spot in self.spots:
            if spot.seen and self.game.tree.seen[spot.point, 1 - spot.seat] == against_seen:
                total += spot.frequency * (spot.probabilities[:, hands] @ spot.holding[hands])
        return total / total.sum() if total.any() else None

    def cost_of_packing(self, hands: np.ndarray, against_seen: bool) -> float:
        """Boots a hand lost to the solution by always packing these hands against such a rival."""
        game, table = self.game, self.table.copy()
        for point in np.flatnonzero(game.width > 1).tolist():
            if game.tree.seen[point, 1 - game.tree.seat[point]] == against_seen:
                weights = game.at(table, point)
                weights[:, hands], weights[0, hands] = 0, 1
        return -(game.value(0, table, self.table) + game.value(1, table, self.table)) / 2

    def _regrets(self, seat: int) -> Floats:
        """Against the solution, of each action followed by the best play."""
        game = self.game
        best, regrets = game.new_table(), game.new_table()
        game.value(seat, NO_TABLE, self.table, best)
        game.value(seat, best, self.table, regrets)
        return regrets

    def _spots(self) -> Iterator[Spot]:
        game, lines = self.game, self.game.tree.lines()
        share = game.hands.removal.share
        for point, reach, probabilities in game.reaches(self.table):
            seat, frequency = int(game.tree.seat[point]), float(np.prod(reach @ share))
            answers = len(lines[point]) <= 4 and reach[seat] @ share > 0.5
            if frequency >= 1e-5 or answers:
                view, holding = tp.fields(game.observations(point)[0]), reach[seat] * share
                pot, stake = (round(float(tp.as_boots(each)), 2) for each in (view.pot, view.stake))
                seen, holding = bool(game.width[point] > 1), holding / holding.sum()
                yield Spot(
                    point, lines[point], seat, seen, pot, stake, frequency, holding, probabilities
                )
