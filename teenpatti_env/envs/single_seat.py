"""Many tables, each seen from one learner's seat, with the other seats played for it."""

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..actions import ACTIONS, Action, IllegalAction
from ..agent import Agent
from ..checks import ResetNeeded, indices, whole_number
from ..core.seating import CALLER, Seating
from ..core.tables import Flags, Floats, Masks, Rows, Tables
from ..engine.calls import refusal
from ..engine.deals import Deals, parse_deals
from ..rules import Rules
from ..seeds import Seed, seed_sequence, substream
from ..spaces import ONLY_CHAAL, OnIllegal, Substitution

Opponent = Agent | str | PathLike[str]
Opponents = Opponent | Sequence[Opponent]


class Stepped(NamedTuple):
    rewards: NDArray[np.float64]
    terminated: Flags
    illegal: Flags


class SingleSeat:
    """What the Gymnasium environment and the vector environments have in common.

    The learner moves one seat on with each episode. Opponents are drawn for an episode: half the
    time one for all the seats, half the time one for each.
    """

    def __init__(
        self,
        count: int,
        rules: Rules,
        opponents: Opponents,
        on_illegal: OnIllegal,
        seed: Seed = None,
    ) -> None:
        self.tables = Tables(count, rules, autoreset=False)
        self._substitution = Substitution(on_illegal)
        self._seating = Seating(self.tables, _agents(opponents, rules), np.random.default_rng())
        self._all = np.arange(len(self.tables))
        self._ended = np.ones(len(self.tables), np.bool_)
        self.action_mask: Masks = np.zeros((len(self.tables), ACTIONS), np.int8)
        self.probabilities: NDArray[np.float64] | None = None
        """Of drawing each opponent. Equal if None."""
        self.seed(seed)

    @property
    def seat(self) -> Rows:
        """The learner's seat at each table."""
        return self._seating.hero

    @property
    def opponents(self) -> Rows:
        """By table and seat: places in the list of opponents, and -1 for the learner."""
        return self._seating.agent_at

    def seed(self, seed: Seed) -> None:
        seed = seed_sequence(seed)
        self.tables.seed(seed)
        rng = self._seating.rng = np.random.default_rng(substream(seed, 0))
        # A random first seat, or a caller who seeds every episode would never leave it.
        self.seat[:] = rng.integers(self.tables.rules.players) + self._all

    def restart(
        self, rows: Rows, deals: Deals | None = None, seat: int | None = None, seed: Seed = None
    ) -> None:
        """Start new episodes at these tables. Call `observe` next."""
        rules = self.tables.rules
        fixed = None if deals is None else [parse_deals(deals, rules)] * len(rows)
        seat = None if seat is None else whole_number("seat", seat, 0, rules.players - 1)
        if seed is not None:
            self.seed(seed)
        seating, rng = self._seating, self._seating.rng
        self.seat[rows] = (self.seat[rows] + 1) % rules.players if seat is None else seat
        drawn = rng.choice(len(seating.agents), (len(rows), rules.players), p=self.probabilities)
        all_alike = rng.random(len(rows)) < 0.5
        seating.agent_at[rows] = np.where(all_alike[:, None], drawn[:, :1], drawn)
        seating.agent_at[rows, self.seat[rows]] = CALLER
        seating.earned[rows] = 0
        self._ended[rows] = False
        self.tables.restart(rows, deals=fixed, check=False)

    def observe(self, rows: Rows | None = None) -> Floats:
        """Play up to the learner's turn and return its observations. Updates `action_mask`."""
        rows = self._all if rows is None else rows
        self._seating.advance(rows)
        _, observation, mask = self.tables.observe_at(rows, self.seat[rows], check=False)
        # An episode that ended before the learner's turn takes one step to collect its reward.
        mask[self._seating.finished(rows)] = ONLY_CHAAL
        self.action_mask = self.action_mask.copy()  # the old one may have been handed out
        self.action_mask[rows] = mask
        return observation

    def step(self, actions: ArrayLike) -> Stepped:
        """Play the learner's actions and the opponents' replies. Call `observe` next."""
        if self._ended.any():
            raise ResetNeeded
        try:
            actions = indices("actions", actions, ACTIONS, len(self._all))
        except ValueError as error:
            raise IllegalAction(str(error)) from None
        seating = self._seating
        waiting = ~seating.finished(self._all)
        illegal = self.action_mask[self._all, actions] == 0
        if illegal.any():
            if not self._substitution.allowed:
                row = int(illegal.argmax())
                raise IllegalAction(self._refusal(row, int(actions[row]), waiting[row]))
            actions = np.where(illegal, self._substitution(self.action_mask), actions)
        seating.play(self._all[waiting], actions[waiting])
        seating.advance(self._all)
        rewards = seating.earned[self._all, self.seat]
        seating.earned[:] = 0
        self._ended = seating.finished(self._all)
        return Stepped(rewards, self._ended.copy(), illegal)

    def step_and_restart(self, actions: ArrayLike) -> tuple[Stepped, Floats, Floats]:
        """Step, and start new episodes in place of those that end.

        Also returns every table's observation, and the last ones of the episodes that ended.
        """
        stepped = self.step(actions)
        ended = np.flatnonzero(stepped.terminated)
        final = self.tables.observe_at(ended, self.seat[ended], check=False)[1]
        self.restart(ended)
        return stepped, self.observe(), final

    def _refusal(self, row: int, action: int, waiting: bool) -> str:
        if waiting:
            return refusal(self.tables.records, row, action)
        return (
            f"{Action(action).name} is illegal: the episode ended before this seat's turn,"
            " and only CHAAL collects its reward"
        )


def _agents(opponents: Any, rules: Rules) -> list[Agent]:
    if isinstance(opponents, str | PathLike):
        # By name only: the game does not depend on who plays it.
        return [import_module("teenpatti_agents").load(opponents, rules)]
    if isinstance(opponents, Agent):
        return [opponents]
    if isinstance(opponents, Sequence) and opponents:
        return [agent for opponent in opponents for agent in _agents(opponent, rules)]
    raise ValueError(
        "opponents must be a name, an object with probabilities(), or a list of those,"
        f" not {opponents!r}"
    )
