"""Duplicate play: a block of deals, each played once from every seat."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Doubles, Rows
from teenpatti_env.compiled import SITTING_OUT
from teenpatti_env.core.player import AnyAgent, seated
from teenpatti_env.core.seating import Decisions, Seating
from teenpatti_env.core.view_builder import winnings
from teenpatti_env.seeds import substream
from teenpatti_env.stacks import Stacks, checked_starts

from ..policies.spot_checks import SpotChecked, spot_checked

# An agent's columns. In a panel, or at mixed tables, the next agent's follow.
BOOTS, HANDS, FIRSTS = range(3)
COLUMNS = 3


class Stream(IntEnum):
    """What a block needs random numbers for."""

    CARDS = 0
    ACTIONS = 1
    SPARE_CARDS = 2
    LINEUPS = 3
    OWN_CARDS = 4


class Block(NamedTuple):
    seed: np.random.SeedSequence
    deals: int
    stacks: Stacks = None
    dealer: int | None = None

    def rng(self, use: Stream) -> np.random.Generator:
        return np.random.default_rng(substream(self.seed, use))

    def dealt(self, rules: tp.Rules, use: Stream = Stream.CARDS) -> tp.Tables:
        tables = tp.Tables(self.deals, rules, substream(self.seed, use), autoreset=False)
        tables.start(stacks=self.stacks, dealer=self.dealer)
        return tables


def seats_with_chips(rules: tp.Rules, stacks: Stacks) -> Rows:
    return np.flatnonzero(checked_starts(rules, stacks, None).stacks)


def isolated(agents: Sequence[AnyAgent]) -> bool:
    """Whether these agents may meet a deal again without recognising it."""
    return all(agent.isolated for agent in agents if isinstance(agent, tp.Player))


class DuplicateBatch(Seating):
    """A table for each deal and seat that has chips: row `deal * turns + turn`.

    `lineups` gives each deal's agents in order, and they move one such seat along at each turn.
    The stacks and the dealer stay where they are, so every agent plays every stack.
    Without it, the last agent is the hero, and the others follow it round the table, over and
    over if they are too few. Unless all are `isolated`, each turn has cards of its own.
    """

    def __init__(
        self, agents: Sequence[AnyAgent], rules: tp.Rules, block: Block, lineups: Rows | None = None
    ) -> None:
        seats = seats_with_chips(rules, block.stacks)
        self.players = rules.players
        self._turns = turns = len(seats)
        self.rows = np.arange(block.deals * turns)
        self.deal, turn = np.divmod(self.rows, turns)
        ready = [seated(agent, rules) for agent in agents]
        checked = [each if isinstance(each, tp.Player) else spot_checked(each) for each in ready]
        if isolated(agents):
            tables = block.dealt(rules).take(self.deal)
        else:
            tables = block._replace(deals=len(self.rows)).dealt(rules)
        super().__init__(tables, checked, block.rng(Stream.ACTIONS), heroes=lineups is None)
        self.hero[:] = seats[turn]
        if lineups is None:
            others = len(agents) - 1
            lineups = np.tile([others, *np.arange(turns - 1) % others], (block.deals, 1))
        self.agent_at[:, seats] = lineups[self.deal[:, None], np.arange(turns) - turn[:, None]]
        self.has_chips = np.isin(np.arange(self.players), seats)
        """At the start, by seat. The other seats' agents and figures count for nothing."""
        self._dealt_in = np.tile(self.has_chips, (len(self.rows), 1))
        self.hands = self._dealt_in * float(rules.hands == 1)
        """How many hands each seat was dealt into."""
        self.enough: Callable[[int], bool] | None = None
        """Is told the hands played as matches go on to another, and may stop them there."""
        self._stopped = np.zeros(len(self.rows), np.bool_)
        self._counted = np.zeros(len(self.rows), np.int64)

    def play_out(self, watch: Callable[[Decisions], None] | None = None) -> None:
        self.advance(self.rows, watch)
        for agent in self.agents:
            if isinstance(agent, SpotChecked):
                agent.check()

    def play(self, rows: Rows, actions: Rows) -> Bools:
        hand_ended = super().play(rows, actions)
        if self.tables.rules.hands > 1 and hand_ended.any():
            self._count_hands(rows[hand_ended])
        return hand_ended

    def finished(self, rows: Rows) -> Bools:
        return super().finished(rows) | self._stopped[rows]

    def _count_hands(self, rows: Rows) -> None:
        table, seats = self.tables.columns, slice(self.players)
        ended = table.hands_played[rows] - self._counted[rows]
        self._counted[rows] += ended
        # Hands that need no decision end in the same step, and only the last leaves a record.
        # A seat that was broke by then is counted as playing just the first.
        lasted = table.last_hand.status[rows, seats] != SITTING_OUT
        self.hands[rows] += np.where(lasted, ended[:, None], self._dealt_in[rows])
        self._dealt_in[rows] = table.hand.status[rows, seats] != SITTING_OUT
        if self.enough and len(going := rows[~self.finished(rows)]):
            self._stopped[going] = self.enough(int(self._counted[going].max()))

    def boots(self) -> Doubles:
        """What each seat has won. From the chips, since `reward="win"` does not pay them."""
        rules = self.tables.rules
        boots: Doubles = winnings(self.tables.columns, rules) / rules.boot
        return boots

    def figures(self) -> Doubles:
        """`(tables, seats, COLUMNS)`: boots won, hands dealt, and the share of first place."""
        boots = self.boots()
        most = (boots == boots.max(axis=1, keepdims=True)) & self.has_chips
        return np.stack([boots, self.hands, most / most.sum(axis=1, keepdims=True)], axis=-1)

    def by_deal(self, by_row: Doubles) -> Doubles:
        """The mean over each deal's turns."""
        means: Doubles = by_row.reshape(-1, self._turns, *by_row.shape[1:]).mean(axis=1)
        return means
