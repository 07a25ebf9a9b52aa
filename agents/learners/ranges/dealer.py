"""The tables that an update's trees grow from: how many of each size, and who sits where."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Rows
from teenpatti_env.compiled import BETTING, TABLE, take
from teenpatti_env.rules import MAX_PLAYERS

from ...ranges.levels import LEARNER
from ...ranges.openings import Openings
from ..alone import Alone
from ..league import League

_MOVES_A_PART, _MOST_PARTS = 2048, 32


class Deal(NamedTuple):
    tables: NDArray[np.void]
    heroes: Rows
    """The seat at each table whose decisions are learnt from."""
    seating: Rows
    """As the league's, with the learner in seats that are empty."""
    kinds: Rows
    """Which of the rules each table has."""

    def with_exploiter(self, agent: int, share: float, rng: np.random.Generator) -> Rows:
        """The seating with `agent` in one seat, at some tables that the learner had to itself."""
        players = self.tables["rules"]["players"]
        seat = (self.heroes + rng.integers(1, players)) % players
        chosen = (rng.random(len(seat)) < share) & (self.seating == LEARNER).all(axis=1)
        taken = chosen[:, None] & (np.arange(MAX_PLAYERS) == seat[:, None])
        return np.where(taken, agent, self.seating)


class Dealer:
    """Shares an update's moves out evenly among the rules, whose trees differ in size."""

    def __init__(
        self,
        all_rules: Sequence[tp.Rules],
        moves_a_seat: int,
        distributed: Alone,
        standings: bool = False,
        stacks: tp.RandomStacks | None = None,
    ) -> None:
        self.openings = [Openings(each, standings, stacks) for each in all_rules]
        self._distributed = distributed
        self._moves = moves_a_seat * np.mean([each.players for each in all_rules]) / len(all_rules)
        self.sizes = np.tile([[100.0], [1.0]], len(all_rules))  # moves and trees of each, fading

    def expect_large_trees(self) -> None:
        """Or the first update's trees, in large pots, would fill memory."""
        self.sizes[0] = 3000

    def deal(self, league: League, rng: np.random.Generator) -> Deal:
        trees = self._moves * self.sizes[1] / self.sizes[0]
        bounds = trees.cumsum() / min(1, trees.sum())
        kinds = np.searchsorted(bounds, np.arange(rng.random(), bounds[-1]))

        parts, seating = [], np.full((len(kinds), MAX_PLAYERS), LEARNER)
        for kind, count in zip(*np.unique(kinds, return_counts=True), strict=True):
            openings = self.openings[kind]
            parts += [part.view(np.uint8) for part in openings.deal(count, rng)]
            players = openings.rules.players
            seating[kinds == kind, :players] = league.seat(count, players, rng)
        tables = np.concatenate(parts).view(TABLE)

        # A seat of the learner's that has moves to make; failing that, it takes another's.
        draws = rng.random(seating.shape) + (seating == LEARNER)
        heroes = (draws * (tables["hand"]["status"] == BETTING)).argmax(axis=1)
        seating[np.arange(len(tables)), heroes] = LEARNER
        return Deal(tables, heroes, seating, kinds)

    def in_parts(self, deal: Deal, apart: Bools) -> tuple[Deal, list[slice]]:
        """The deal in another order, and its parts. The trees that are `apart` make the first.

        The other parts each have their share of every table size.
        """
        (rest,) = (~apart).nonzero()
        wanted = self._moves * len(self.openings) / _MOVES_A_PART * len(rest) / len(apart)
        count = min(math.ceil(wanted), len(rest), _MOST_PARTS)
        parts = [apart.nonzero()[0], *(rest[start::count] for start in range(count))]
        order, bounds = np.concatenate(parts), accumulate(map(len, parts), initial=0)
        ordered = Deal(take(deal.tables, order), *(each[order] for each in deal[1:]))
        return ordered, [slice(start, stop) for start, stop in pairwise(bounds) if start < stop]

    def count(self, deal: Deal, moves: Rows) -> int:
        """Note how large the trees grew. Returns their moves, on all ranks."""
        counts = [np.bincount(deal.kinds, each, len(self.openings)) for each in (moves, None)]
        grown = self._distributed.total(counts)
        self.sizes = 0.99 * self.sizes + grown
        return int(grown[0].sum())
