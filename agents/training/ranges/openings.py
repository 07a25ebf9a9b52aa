"""Tables at the start of a hand, for trees to grow from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.engine.compiling import entry_point
from teenpatti_env.engine.episode import start_hand
from teenpatti_env.engine.setup import take
from teenpatti_env.engine.table import Table

_AT_ONCE = 256
_MOST_UNEVEN = 1.5  # the standard deviation of the stacks' logarithms
_MOST_BROKE = 0.35  # the chance of each seat's being broke, at such a table


class Openings:
    def __init__(self, rules: tp.Rules) -> None:
        self.rules = rules
        self._tables = tp.Tables(_AT_ONCE, rules, seed=0, autoreset=False)

    def deal(self, count: int, rng: np.random.Generator) -> list[NDArray[np.void]]:
        """So many tables' records, in parts. In each, two or more players have moves to make."""
        tables, parts = self._tables, []
        while count:
            rows = tables._all[:count]
            tables._table.key[rows] = rng.integers(1 << 63, size=len(rows))
            tables._table.hands_dealt[rows] = 0
            tables._restart(rows)
            if self.rules.chips and self.rules.hands > 1:
                stacks = self._stacks(self.rules.chips, len(rows), rng)
                _deal_with(tables._records, stacks, tables._ranking, tables._fixed)
            parts.append(take(tables._records, rows[tables._table.legal[rows] != 0]))
            count -= len(parts[-1])
        return parts

    def _stacks(self, chips: int, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """From level, as a match begins, to far apart. Any opponent's match is then familiar."""
        shape, boot = (count, self.rules.players), self.rules.boot
        late = rng.random((count, 1)) ** 2
        weights = np.exp(_MOST_UNEVEN * late * rng.normal(size=shape))
        weights *= (rng.random(shape) > _MOST_BROKE * late) | (weights == weights.max(1)[:, None])
        total = chips * self.rules.players
        bounds = np.rint(weights.cumsum(1) / weights.sum(1)[:, None] * total / boot) * boot
        bounds[:, -1] = total
        stacks: NDArray[np.int64] = np.diff(bounds.clip(max=total), prepend=0).astype(np.int64)
        stacks[(stacks > boot).sum(axis=1) < 2] = chips
        return stacks


@entry_point
def _deal_with(tables: Sequence[Table], stacks: Any, ranking: Any, fixed: Any) -> None:
    for row in range(len(stacks)):
        for seat in range(stacks.shape[1]):
            tables[row].chips[seat] = stacks[row, seat]
        tables[row].hands_played = 1  # so that the deal passes to a seat that has chips
        start_hand(tables[row], ranking, fixed[row])
