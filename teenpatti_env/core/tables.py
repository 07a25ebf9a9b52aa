"""Many tables, stepped in one call."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..actions import IllegalAction
from ..agent import Observations
from ..arrays import Floats, Masks, Rows
from ..cards import Cards
from ..checks import ResetNeeded, indices, whole_number
from ..engine import batches, calls
from ..engine.deals import Deals
from ..engine.legality import check_look, refusal
from ..engine.records import columns
from ..engine.setup import Records, keys, new_tables, take
from ..engine.stacks import set_start
from ..engine.table import PACKED, TABLE, Table
from ..rules import Rules, cards_in_deal, playable, resolve
from ..seeds import Seed, seed_sequence
from ..stacks import Stacks, Starts
from . import view_builder
from .arguments import (
    action_numbers,
    check_distinct,
    check_recallable,
    deals_by_table,
    marked_rows,
    seat_numbers,
    stacks_under_way,
    starts_by_table,
)
from .game import Game
from .rebuild import tables_like
from .recall import Recall
from .redeal import place_deals, redeal_tables
from .state import states
from .stepper import Stepper
from .turns import (
    NOTHING_OBSERVED,
    NOTHING_PLAYED,
    Played,
    Turn,
    Turns,
    empty_observed,
    empty_played,
)
from .view import Move, Outcome, View

MAX_TABLES = 1 << 24

_NO_ACTIONS = np.zeros(0, np.int64)


class Tables:
    """`count` tables under the same rules.

    A table's cards depend only on the seed, its index and how many hands it has dealt. With
    `autoreset=False` a table whose episode has ended waits, with a mask of zeros, to be reset.
    With `reuse=True`, `reset` and `step` write into the same arrays every time.
    `observation="compact"` keeps only the `compact_places`, and `"recall"` adds the
    `recall_fields`. No result depends on `threads`.
    """

    def __init__(
        self,
        count: int,
        rules: Rules | str | None = None,
        seed: Seed = None,
        *,
        autoreset: bool = True,
        reuse: bool = False,
        observation: Observations = "full",
        threads: int = 1,
        **overrides: Any,
    ) -> None:
        count = whole_number("the number of tables", count, 1, MAX_TABLES)
        self.rules = playable(resolve(rules, overrides))
        self.autoreset = bool(autoreset)
        self._stepper = Stepper(self.rules, observation, threads)
        self.observation = observation
        self.observation_size = self._stepper.size
        self._recall = Recall(count, self.rules) if observation == "recall" else None
        self._turns = Turns(count, self.observation_size, self.rules.players, bool(reuse))
        self._records = new_tables(count, self.rules, seed)
        self._unseeded = np.full(count, seed is None)
        self._fixed = np.zeros((count, 0, cards_in_deal(self.rules)), np.int8)
        self._all = np.arange(count)
        self._followed: dict[int, list[Game]] = {}
        self.episodes = np.zeros(count, np.int64)
        """How many times each table has been reset or restarted. Autoreset is not counted."""
        self.started = False
        """Whether the tables have been reset."""

    @classmethod
    def from_view(
        cls,
        view: View,
        count: int,
        seed: Seed = None,
        *,
        autoreset: bool = True,
        rewound: bool = False,
        public: bool = False,
    ) -> "Tables":
        """Tables that the view's seat cannot tell from its own, with all else dealt at random.

        If `rewound`, they stand at the hand's start, and `view.history` brings them to the view,
        with `look` for each look, since one may be out of turn. If `public`, the hands that the
        seat has seen are dealt afresh too, so the view may leave them out.
        """
        if not isinstance(view, View):
            raise ValueError(f"tables are made from a View, not from {type(view).__name__}")
        tables = cls(count, view.rules, 0, autoreset=autoreset)
        rng = np.random.default_rng(seed_sequence(seed))
        tables._records = tables_like(view, len(tables), rng, rewound, public)
        tables.started = True
        return tables

    def __len__(self) -> int:
        return len(self._records)

    def reset(
        self,
        seed: Seed = None,
        *,
        where: ArrayLike | None = None,
        deals: Sequence[Deals] | Cards | None = None,
        stacks: Stacks = None,
        dealer: ArrayLike | None = None,
        out: Turn | None = None,
    ) -> Turn:
        """Start a new episode at every table, or at those that `where` marks.

        `deals` has an entry for each table that is reset: a deal, or a list of its first deals.
        `stacks` and `dealer` are for them all, or have an entry for each. Autoreset keeps them.
        """
        rows = self._all if where is None else marked_rows(where, len(self))
        turn = self._turns.next(out)
        if where is not None:
            self._check_started()
        fixed = None if deals is None else deals_by_table(deals, len(rows), self.rules)
        starts = self.checked_starts(stacks, dealer, len(rows))
        if seed is not None:
            self._seed(seed, rows)
        set_start(self._records, rows, starts)
        self._restart(rows, fixed)
        self._step(self._all, np.full(len(self), batches.WAIT), turn)
        return turn

    def step(
        self, actions: ArrayLike, where: ArrayLike | None = None, *, out: Turn | None = None
    ) -> Turn:
        """Play one action at every table, or only at those that `where` marks.

        `out` is a `Turn` of the caller's arrays, to be filled instead.
        """
        self._check_started()
        rows, turn = self._all, self._turns.next(out)
        moves = everywhere = action_numbers(actions, len(rows))
        if where is not None:
            rows = marked_rows(where, len(self))
            moves, everywhere = moves[rows], np.full(len(self), batches.WAIT)
            everywhere[rows] = moves
        self._check_legal(rows, moves)
        self._step(self._all, everywhere, turn)
        if self._followed:
            self._record(rows, moves)
        return turn

    def observe(self, seats: ArrayLike | None = None) -> tuple[Floats, Masks]:
        """Observations and masks of one seat, of a seat for each table, or of the seats to act."""
        self._check_started()
        seats = None if seats is None else seat_numbers(seats, len(self), self.rules)
        return self.observe_at(self._all, seats, check=False)[1:]

    def state(self) -> Floats:
        """Each table's whole state, hidden cards included, for a centralised critic."""
        self._check_started()
        return states(self._records, self.rules)

    @property
    def seat(self) -> Rows:
        """Who acts next at each table."""
        self._check_started()
        seat: Rows = self.columns.seat.astype(np.int64)
        return seat

    def last_hand(self, index: int, seat: int) -> Outcome | None:
        """How the latest hand at a table ended, as a seat there saw it."""
        row = whole_number("index", index, 0, len(self) - 1)
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        ended = [game for game in self._followed.get(row, [])[-2:] if game.hands_ended]
        moves = next(ended[-1].played(ended[-1].hands_ended - 1)).moves if ended else ()
        (hand,) = view_builder.open_hands(self._records["last_hand"][row : row + 1], self.rules)
        return hand.outcome(seat, moves)

    def take(self, index: ArrayLike) -> "Tables":
        """Copies of these tables, repeats allowed. Each goes on as its original would."""
        rows = indices("index", index, len(self))
        whole_number("the number of tables", len(rows), 1, MAX_TABLES)
        taken = object.__new__(type(self))
        vars(taken).update(vars(self))
        taken._records, taken._fixed = take(self._records, rows), self._fixed[rows]
        taken._all, taken._followed = np.arange(len(rows)), {}
        taken._turns, taken.episodes = self._turns.like(len(rows)), self.episodes[rows]
        taken._unseeded = self._unseeded[rows]
        taken._recall = self._recall and self._recall.take(rows)
        return taken

    def redealt(self, seats: ArrayLike | None = None, seed: Seed = None) -> "Tables":
        """Copies in which all that these seats (or those to act) cannot know is dealt afresh."""
        seats = self.seat if seats is None else seat_numbers(seats, len(self), self.rules)
        self._check_started()
        copies = self.take(self._all)
        rng = np.random.default_rng(seed_sequence(seed))
        redeal_tables(copies._records, self.rules, seats, rng)
        return copies

    def with_cards(self, deals: Deals) -> "Tables":
        """Copies in which the hand in play has these cards instead: one deal for each table."""
        self._check_started()
        copies = self.take(self._all)
        place_deals(copies._records, deals, self.rules)
        return copies

    def follow(self, index: int) -> list[Game]:
        """Record a table from the start of its episode. The list grows by a game an episode.

        Each has `view(seat)` and `information_state(seat)`, and can be saved as a hand history.
        """
        self._check_started()
        row = whole_number("index", index, 0, len(self) - 1)
        if row not in self._followed:
            table = columns(self._records[row], Table)
            untouched = PACKED not in table.hand.status and not table.betting.seen.any()
            if table.hands_played or table.features.bets or not untouched:
                raise ValueError(f"table {row} can be followed only from the start of an episode")
            self._followed[row] = [self._game(row)]
        return self._followed[row]

    def look(self, index: int, seat: int) -> None:
        """A blind seat that is still in the hand looks, at any time. The turn does not move."""
        self._check_started()
        row = whole_number("index", index, 0, len(self) - 1)
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        check_look(self._records, row, seat)
        calls.look_one(self._records[row : row + 1].view(np.uint8), seat)
        if self._recall:
            self._recall.look(self._records, row, seat)
        if row in self._followed:
            self._followed[row][-1].look(seat)

    def remember(self) -> Recall:
        """The turns at each table, which are kept from the first call on."""
        if not self._recall:
            check_recallable(self.columns.first_stacks, self.rules)
            self._recall = Recall(len(self), self.rules)
        return self._recall

    def unfollow(self, index: int) -> None:
        """Stop recording a table, if it is followed."""
        self._followed.pop(whole_number("index", index, 0, len(self) - 1), None)

    # For loops that move only the tables that they must, and observe only whom they need.
    # With `check=False`, rows, seats and actions must be contiguous int64 arrays of one length,
    # and rows and seats in range, or memory is overwritten. Illegal actions are still refused.

    def seed(self, seed: Seed, rows: ArrayLike | None = None) -> None:
        """Start these tables' shuffles afresh, from their next hand."""
        rows = self._listed(rows, check=True)
        # Its recorded game would go on dealing from the old seed.
        if self.rules.hands > 1 and self._followed.keys() & set(rows.tolist()):
            raise ValueError("a match that is followed can be given a seed only by reset")
        self._seed(seed, rows)

    def start(
        self,
        rows: ArrayLike | None = None,
        *,
        deals: Sequence[Deals] | Cards | None = None,
        stacks: Stacks = None,
        dealer: ArrayLike | None = None,
        check: bool = True,
    ) -> None:
        """`reset` for a list of tables, without observing."""
        rows, fixed = self._starting(rows, deals, check)
        set_start(self._records, rows, self.checked_starts(stacks, dealer, len(rows)))
        self._restart(rows, fixed)

    def restart(
        self,
        rows: ArrayLike | None = None,
        *,
        deals: Sequence[Deals] | Cards | None = None,
        stacks: ArrayLike | None = None,
        check: bool = True,
    ) -> None:
        """`start` again from each table's own first stacks and dealer, as autoreset does.

        With `stacks`, each match is at its second hand instead, and the first has left those chips.
        """
        rows, fixed = self._starting(rows, deals, check)
        if stacks is not None:
            stacks = stacks_under_way(stacks, self.columns.first_stacks[rows].sum(1), self.rules)
            if self._followed.keys() & set(rows.tolist()) or self.columns.drawn_from[rows].any():
                raise ValueError("a table that is followed or draws stacks plays its first hand")
            # The first hand, which is skipped, uses up a deal.
            fixed = fixed and [np.concatenate([each[:1], each]) for each in fixed]
        self._restart(rows, fixed, stacks)

    def play(self, rows: ArrayLike, actions: ArrayLike, *, check: bool = True) -> Played:
        """Play one action at each of these tables, without observing."""
        rows, moves = self._listed(rows, check), cast(Rows, actions)
        if check:
            self._check_started()
            moves = action_numbers(actions, len(rows))
            check_distinct(rows)
        self._check_legal(rows, moves)
        played = empty_played(len(rows), self.rules.players)
        self._step(rows, moves, (*NOTHING_OBSERVED, *played))
        self._record(rows, moves)
        return played

    def observe_at(
        self, rows: ArrayLike, seats: ArrayLike | None = None, *, check: bool = True
    ) -> tuple[Rows, Floats, Masks]:
        """The seat, its observation and its mask at each of these tables. By default who acts."""
        rows = self._listed(rows, check)
        if check:
            self._check_started()
            seats = None if seats is None else seat_numbers(seats, len(rows), self.rules)
        observed = empty_observed(len(rows), self.observation_size)
        if seats is not None:
            observed[0][:] = seats
        self._step(rows, _NO_ACTIONS, (*observed, *NOTHING_PLAYED), chosen=seats is not None)
        return observed

    def checked_starts(self, stacks: Stacks, dealer: ArrayLike | None, count: int) -> Starts:
        """Raise what `start` would for so many tables, without starting any."""
        return starts_by_table(stacks, dealer, (count,), self.rules, recall=bool(self._recall))

    @property
    def columns(self) -> Table:
        """Every table's state by name, hidden cards too, read-only: `.hand.pot`, `.chips[:, 0]`."""
        records = self._records[:]
        records.flags.writeable = False
        return columns(records, Table)

    @property
    def records(self) -> Records:
        """The tables themselves, for compiled code. Nothing that is written here is checked."""
        return self._records

    def _seed(self, seed: Seed, rows: Rows) -> None:
        table = columns(self._records, Table)
        table.key[rows], table.hands_dealt[rows] = keys(len(self), seed)[rows], 0
        self._unseeded[rows] = seed is None

    def _starting(
        self, rows: ArrayLike | None, deals: Sequence[Deals] | Cards | None, check: bool
    ) -> tuple[Rows, list[NDArray[np.int8]] | None]:
        rows = self._listed(rows, check)
        if check:
            check_distinct(rows)
            if len(rows) < len(self):
                self._check_started()
        return rows, None if deals is None else deals_by_table(deals, len(rows), self.rules)

    def _restart(
        self, rows: Rows, fixed: list[NDArray[np.int8]] | None, stacks: Rows | None = None
    ) -> None:
        if not self.started:  # only now, or copies would all deal alike
            self._seed(None, np.flatnonzero(self._unseeded))
        self._records["fixed_deals"][rows] = 0 if fixed is None else [len(each) for each in fixed]
        if fixed:
            missing = max(0, max(map(len, fixed)) - self._fixed.shape[1])
            self._fixed = np.pad(self._fixed, [(0, 0), (0, missing), (0, 0)])
            for row, deals in zip(rows, fixed, strict=True):
                self._fixed[row, : len(deals)] = deals
        ranking = self._stepper.ranking
        batches.restart_many(self._records, rows, ranking, self._fixed)
        if stacks is not None:
            batches.deal_with_stacks(self._records, rows, stacks, ranking, self._fixed)
        self.started = True
        self.episodes[rows] += 1
        if self._recall:
            self._recall.restart(rows)
        for row, games in self._followed.items():
            if row in rows:
                games.append(self._game(row))

    def _check_legal(self, rows: Rows, moves: Rows) -> None:
        wrong = batches.first_illegal(self._records, rows, moves)
        if wrong >= 0:
            row = int(rows[wrong])
            where = f"table {row}: " if len(self) > 1 else ""
            raise IllegalAction(where + refusal(self._records, row, int(moves[wrong])))

    def _step(self, rows: Rows, moves: Rows, out: tuple[Any, ...], chosen: bool = False) -> None:
        step = self._records, rows, moves, self._fixed, self.autoreset, chosen
        if self._recall:
            with self._recall.stepping(self._records, rows, moves, out) as usual:
                self._stepper.run(*step, usual)
        else:
            self._stepper.run(*step, out)

    def _record(self, rows: Rows, moves: Rows) -> None:
        for row, games in self._followed.items():
            for action in moves[rows == row].tolist():
                games[-1].step(action)
                if games[-1].over and self.autoreset:
                    games.append(self._game(row))

    def _listed(self, rows: ArrayLike | None, check: bool) -> Rows:
        if rows is None:
            return self._all
        return indices("rows", rows, len(self)) if check else cast(Rows, rows)

    def _game(self, row: int, moves: Sequence[Move] = ()) -> Game:
        records = take(self._records, np.array([row]))
        return Game.from_table(records, self.rules, self._fixed[row].copy(), moves)

    def _check_started(self) -> None:
        if not self.started:
            raise ResetNeeded

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {
            "_records": self._records.tobytes(),
            "_turns": self._turns.like(len(self)),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._records = np.frombuffer(bytearray(state["_records"]), TABLE)
