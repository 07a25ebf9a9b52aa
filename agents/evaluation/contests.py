"""The ways in which agents meet. Each turns a block of deals into a row of figures for each."""

from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp

from .blocks import Contest
from .luck import Luck
from .moments import Figure, Moments, Numbers
from .sitting import Block, Draw, Sitting

# An agent's columns. In a panel, or at mixed tables, the next agent's follow.
BOOTS, HANDS, FIRSTS = range(3)
COLUMNS = 3


def boots_a_hand(moments: Moments, place: int = 0) -> Figure:
    return moments.ratio(COLUMNS * place + BOOTS, COLUMNS * place + HANDS)


@dataclass(frozen=True)
class Duel:
    """One agent against copies of another."""

    agent: tp.Agent
    opponent: tp.Agent
    rules: tp.Rules
    luck: Luck | None = None

    def play(self, block: Block) -> Numbers:
        sitting = Sitting([self.opponent, self.agent], self.rules, block)
        if self.luck:
            luck = self.luck.play_out(sitting, block)
        else:
            sitting.play_out()
            luck = np.zeros(len(sitting.rows))
        figures = _by_seat(sitting)[sitting.rows, sitting.hero]
        figures[:, BOOTS] -= luck
        return sitting.by_deal(figures)


@dataclass(frozen=True)
class MixedTables:
    """For each deal, a table drawn from all the agents. None sits twice until all have sat."""

    agents: tuple[tp.Agent, ...]
    rules: tp.Rules

    def play(self, block: Block) -> Numbers:
        count, players, rng = len(self.agents), self.rules.players, block.rng(Draw.LINEUPS)
        queues = rng.permuted(np.tile(np.arange(count), (block.deals, 1)), axis=1)
        lineups = rng.permuted(queues[:, np.arange(players) % count], axis=1)
        sitting = Sitting(self.agents, self.rules, block, lineups)
        sitting.play_out()
        figures = np.zeros((len(sitting.rows), count, COLUMNS))
        np.add.at(figures, (sitting.rows[:, None], sitting.agent_at), _by_seat(sitting))
        return sitting.by_deal(figures).reshape(block.deals, -1)


@dataclass(frozen=True)
class Panel:
    """Several contests on the same deals, so that their differences have intervals."""

    contests: tuple[Contest, ...]

    @property
    def rules(self) -> tp.Rules:
        return self.contests[0].rules

    def play(self, block: Block) -> Numbers:
        return np.hstack([contest.play(block) for contest in self.contests])


def _by_seat(sitting: Sitting) -> Numbers:
    boots = sitting.boots()
    most = boots == boots.max(axis=1, keepdims=True)
    return np.stack([boots, sitting.hands, most / most.sum(axis=1, keepdims=True)], axis=-1)
