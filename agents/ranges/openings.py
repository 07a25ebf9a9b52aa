"""Tables just after the boots, for trees to grow from. In a match their stacks are uneven."""

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Rows
from teenpatti_env.compiled import take
from teenpatti_env.rules import MAX_BOOTS

_AT_ONCE = 256
_MOST_UNEVEN = 1.5  # the standard deviation of the stacks' logarithms
_MOST_BROKE = 0.35  # the probability of each seat's being broke, at such a table


class Openings:
    """With `standings`, hands from anywhere in a match, with some seats ahead and some behind."""

    def __init__(
        self, rules: tp.Rules, standings: bool = False, stacks: tp.RandomStacks | None = None
    ) -> None:
        self.rules, self._standings, self._drawn = rules, standings, stacks
        self._tables = tp.Tables(_AT_ONCE, rules, seed=0, autoreset=False)

    def deal(self, count: int, rng: np.random.Generator) -> list[NDArray[np.void]]:
        """So many tables' records, in parts. In each, two or more players have moves to make."""
        tables, parts = self._tables, []
        for first in range(0, count, _AT_ONCE):
            rows = np.arange(min(count - first, _AT_ONCE))
            tables.records["key"][rows] = rng.integers(1 << 63, size=len(rows))
            tables.records["hands_dealt"][rows] = 0
            self._start(rows, rng)
            parts.append(take(tables.records, rows))
            if self._standings:
                self._move_on(parts[-1], rng)
        return parts

    def _start(self, rows: Rows, rng: np.random.Generator) -> None:
        tables, rules = self._tables, self.rules
        if not (rules.chips and rules.hands > 1):
            tables.start(rows, stacks=self._drawn, check=False)
        elif self._drawn:
            tables.start(rows, stacks=self._drawn, check=False)
            stacks = self._later(tables.columns.brought[rows, : rules.players], rng)
            tables.start(rows, stacks=stacks.clip(max=MAX_BOOTS * rules.boot), check=False)
        else:
            stacks = self._later(np.full((len(rows), rules.players), rules.chips), rng)
            tables.restart(rows, stacks=stacks, check=False)

    def _move_on(self, tables: NDArray[np.void], rng: np.random.Generator) -> None:
        """Mostly to near a match's start or its end, however long it is."""
        rules, count = self.rules, len(tables)
        early = (rules.hands + 1) ** rng.random(count) // 1 - 1
        played = np.where(rng.random(count) < 0.5, early, rules.hands - 1 - early)
        tables["hands_played"] = played
        if not rules.chips:  # where there are stacks, they are uneven already
            luck = rng.normal(size=(count, rules.players))
            spread = played[:, None] * np.exp(rng.uniform(-2, 2, (count, 1)))
            boots = np.rint(spread * (luck - luck.mean(axis=1, keepdims=True))).astype(np.int64)
            tables["chips"][:, : rules.players] += boots * rules.boot

    def _later(self, first: Rows, rng: np.random.Generator) -> Rows:
        """From the `first` stacks to far apart. Any opponent's match is then familiar."""
        shape, boot = first.shape, self.rules.boot
        late = rng.random((len(first), 1)) ** 2
        weights = np.exp(_MOST_UNEVEN * late * rng.normal(size=shape)) * (first / first[:, :1])
        weights *= (rng.random(shape) > _MOST_BROKE * late) | (weights == weights.max(1)[:, None])
        total = first.sum(axis=1, keepdims=True)
        bounds = np.rint(weights.cumsum(1) / weights.sum(1)[:, None] * total / boot) * boot
        bounds[:, -1:] = total
        stacks = np.diff(bounds.clip(max=total), prepend=0).astype(np.int64)
        return np.where((stacks > boot).sum(axis=1, keepdims=True) < 2, first, stacks)
