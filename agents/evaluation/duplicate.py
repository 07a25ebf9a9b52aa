"""One agent against copies of another, with every deal played from every seat."""

from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.checks import whole_number
from teenpatti_env.seating import Seating

from ..streams import Purpose, stream

_DEALS_AT_ONCE = 1024


@dataclass(frozen=True)
class Result:
    """Boots a hand, with a 95% interval whose unit is the deal."""

    opponent: str
    mean: float
    low: float
    high: float
    deals: int


def evaluate(
    agent: tp.Agent, opponent: tp.Agent, rules: tp.Rules, *, deals: int = 20_000, seed: int = 0
) -> Result:
    deals = whole_number("deals", deals, 2)
    won, hands = [], []
    for block, start in enumerate(range(0, deals, _DEALS_AT_ONCE)):
        count = min(_DEALS_AT_ONCE, deals - start)
        cards = stream(seed, Purpose.EVALUATION, block, 0)
        tables = tp.Tables(count, rules, cards, autoreset=False)
        tables.reset()
        tables = tables.take(np.repeat(np.arange(count), rules.players))
        rng = np.random.default_rng(stream(seed, Purpose.EVALUATION, block, 1))
        seating, rows = Seating(tables, [opponent, agent], rng), np.arange(len(tables))
        seating.hero[:] = rows % rules.players
        seating.agent_at[rows, seating.hero] = 1
        seating.advance(rows)
        table = tables._table
        chips = table.chips[rows, seating.hero] - table.rules.chips
        won.append(chips.reshape(count, -1).mean(axis=1) / rules.boot)
        hands.append(table.hands_played.reshape(count, -1).mean(axis=1))
    boots, played = np.concatenate(won), np.concatenate(hands)
    mean = float(boots.sum() / played.sum())
    margin = float(1.96 * (boots - mean * played).std(ddof=1) / played.mean() / deals**0.5)
    return Result(name_of(opponent), mean, mean - margin, mean + margin, deals)
