"""Many tables, stepped in one call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import telling
from .actions import ACTIONS, IllegalAction
from .cards import NO_CARD, Cards
from .checks import ResetNeeded, indices, whole_number, whole_numbers
from .deals import Deals, parse_deals
from .engine import calls
from .engine.fields import OBSERVATION, OBSERVATION_SIZE
from .engine.records import columns
from .engine.refusals import refusal
from .engine.setup import Seed, keys, new_tables, seed_sequence, take
from .engine.table import NOBODY, TABLE, Table
from .game import Game
from .ranking import ranking
from .redeal import fits_sideshows, place_cards, redeal_tables
from .rules import Rules, cards_in_deal, resolve
from .state import states
from .variants import VARIANTS
from .view import Outcome

MAX_TABLES = 1 << 24

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]
Masks = NDArray[np.int8]
Flags = NDArray[np.bool_]


class Turn(NamedTuple):
    """Where every table stands after a step. The arrays are the caller's to keep."""

    seat: Rows
    """Who acts next."""
    observation: Floats
    action_mask: Masks
    rewards: Floats
    """By seat number, from the hands that this step ended."""
    hand_ended: Flags
    terminated: Flags
    """The episode ended. With autoreset, the first three belong to the next one."""


class Tables:
    """`count` tables under the same rules.

    A table's cards depend only on the seed, its index and how many hands it has dealt. With
    `autoreset=False` a table whose episode has ended waits, with a mask of zeros, to be reset.
    """

    def __init__(
        self,
        count: int,
        rules: Rules | str | None = None,
        seed: Seed = None,
        *,
        autoreset: bool = True,
        **overrides: Any,
    ) -> None:
        count = whole_number("the number of tables", count, 1, MAX_TABLES)
        self.rules = resolve(rules, overrides)
        self._autoreset = bool(autoreset)
        self._records = new_tables(count, self.rules, seed)
        self._ranking = ranking(self.rules)
        self._fixed = np.zeros((count, 0, cards_in_deal(self.rules)), np.int8)
        self._all = np.arange(count)
        self._followed: dict[int, list[Game]] = {}
        self._started = False

    def __len__(self) -> int:
        return len(self._records)

    def reset(
        self,
        seed: Seed = None,
        *,
        where: ArrayLike | None = None,
        deals: Sequence[Deals] | Cards | None = None,
    ) -> Turn:
        """Start a new episode at every table, or at those that `where` marks.

        `deals` has an entry for each table that is reset: a deal, or a list of its first deals.
        """
        rows = self._rows(where)
        if where is not None:
            self._check_started()
        fixed = None if deals is None else self._parse(deals, len(rows))
        if seed is not None:
            self._reseed(rows, seed)
        self._restart(rows, fixed)
        return self._turn(*self._no_results())

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        """Play one action at every table, or only at those that `where` marks."""
        self._check_started()
        rows = self._rows(where)
        try:
            actions = whole_numbers("actions", actions, len(self))
        except ValueError as error:
            raise IllegalAction(str(error)) from None
        results = self._no_results()
        self._play(rows, actions if where is None else actions[rows], *results)
        return self._turn(*results)

    def observe(self, seats: ArrayLike | None = None) -> tuple[Floats, Masks]:
        """Observations and masks of one seat, of a seat for each table, or of the seats to act."""
        self._check_started()
        return self._observe(self._all, None if seats is None else self._seats(seats))[1:]

    def state(self) -> Floats:
        """Each table's whole state, hidden cards included, for a centralised critic."""
        self._check_started()
        return states(self._records, self.rules)

    @property
    def seat(self) -> Rows:
        """Who acts next at each table."""
        self._check_started()
        seat: Rows = self._table.seat.astype(np.int64)
        return seat

    def last_hand(self, index: int, seat: int) -> Outcome | None:
        """How the latest hand at a table ended, as a seat there saw it."""
        table = columns(self._records[whole_number("index", index, 0, len(self) - 1)], Table)
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        return telling.outcome(table.last_hand, self.rules, seat)

    def take(self, index: ArrayLike) -> "Tables":
        """Copies of these tables, repeats allowed. Each goes on as its original would."""
        rows = indices("index", index, len(self))
        whole_number("the number of tables", len(rows), 1, MAX_TABLES)
        taken = object.__new__(type(self))
        vars(taken).update(vars(self))
        taken._records, taken._fixed = take(self._records, rows), self._fixed[rows]
        taken._all, taken._followed = np.arange(len(rows)), {}
        return taken

    def redealt(self, seats: ArrayLike | None = None, seed: Seed = None) -> "Tables":
        """Copies in which all that these seats (or those to act) cannot know is dealt afresh."""
        seats = self.seat if seats is None else self._seats(seats)
        self._check_started()
        copies = self.take(self._all)
        rng = np.random.default_rng(seed_sequence(seed))
        redeal_tables(copies._records, self.rules, seats, rng)
        return copies

    def with_cards(self, deals: Deals) -> "Tables":
        """Copies in which the hand in play has these cards instead: one deal for each table."""
        self._check_started()
        dealt, variant = parse_deals(deals, self.rules), VARIANTS[self.rules.variant]
        if len(dealt) != len(self):
            raise ValueError(f"{len(self)} tables need {len(self)} deals, not {len(dealt)}")
        cards = dealt[:, : self.rules.players * variant.cards].reshape(len(self), -1, variant.cards)
        turn_up = dealt[:, -1] if variant.turn_up else np.full(len(self), NO_CARD)
        if self._table.over.any():
            raise ValueError(f"table {self._table.over.argmax()} has no hand in play")
        fits = fits_sideshows(self._records["hand"], cards, turn_up, self.rules)
        if not fits.all():
            raise ValueError(f"the deal for table {fits.argmin()} contradicts a sideshow there")
        copies = self.take(self._all)
        place_cards(copies._records["hand"], cards, turn_up, self.rules)
        return copies

    def follow(self, index: int) -> list[Game]:
        """Record a table from the start of its episode. The list grows by a game an episode.

        Each has `view(seat)` and `information_state(seat)`, and can be saved as a hand history.
        """
        self._check_started()
        row = whole_number("index", index, 0, len(self) - 1)
        if row not in self._followed:
            table = columns(self._records[row], Table)
            betting = table.betting
            untouched = betting.bettors == self.rules.players and not betting.seen.any()
            if table.hands_played or table.tally.bets or not untouched:
                raise ValueError(f"table {row} can be followed only from the start of an episode")
            self._followed[row] = [self._game(row)]
        return self._followed[row]

    # The rest trusts its arguments. This project's own loops use it to move only the tables that
    # they must, without observing the others.

    @property
    def _table(self) -> Table:
        return columns(self._records, Table)

    def _reseed(self, rows: Rows, seed: Seed) -> None:
        self._table.key[rows] = keys(len(self), seed)[rows]
        self._table.hands_dealt[rows] = 0

    def _restart(self, rows: Rows, fixed: list[NDArray[np.int8]] | None = None) -> None:
        self._table.fixed_deals[rows] = 0 if fixed is None else [len(each) for each in fixed]
        if fixed:
            missing = max(0, max(map(len, fixed)) - self._fixed.shape[1])
            self._fixed = np.pad(self._fixed, [(0, 0), (0, missing), (0, 0)])
            for row, deals in zip(rows, fixed, strict=True):
                self._fixed[row, : len(deals)] = deals
        calls.restart_many(self._records, rows, self._ranking, self._fixed)
        self._started = True
        for row, games in self._followed.items():
            if row in rows:
                games.append(self._game(row))

    def _play(self, rows: Rows, actions: Rows, rewards: Floats, ended: Flags, over: Flags) -> None:
        records, setup = self._records, (self._ranking, self._fixed, self._autoreset)
        wrong = calls.play_many(records, rows, actions, *setup, rewards, ended, over)
        if wrong >= 0:
            row = int(rows[wrong])
            where = f"table {row}: " if len(self) > 1 else ""
            raise IllegalAction(where + refusal(records, row, int(actions[wrong])))
        for row, games in self._followed.items():
            for action in actions[rows == row].tolist():
                games[-1].step(action)
                if games[-1].over and self._autoreset:
                    games.append(self._game(row))

    def _observe(self, rows: Rows, seats: Rows | None = None) -> tuple[Rows, Floats, Masks]:
        seats = np.full(len(rows), NOBODY, np.int64) if seats is None else seats
        observation = np.empty((len(rows), OBSERVATION_SIZE), np.float32)
        masks = np.empty((len(rows), ACTIONS), np.int8)
        views = np.frombuffer(observation, OBSERVATION)
        calls.observe_many(self._records, rows, seats, views, masks)
        return seats, observation, masks

    def _no_results(self) -> tuple[Floats, Flags, Flags]:
        count = len(self._records)
        rewards = np.zeros((count, self.rules.players), np.float32)
        return rewards, np.zeros(count, np.bool_), np.zeros(count, np.bool_)

    def _turn(self, rewards: Floats, hand_ended: Flags, terminated: Flags) -> Turn:
        return Turn(*self._observe(self._all), rewards, hand_ended, terminated)

    def _game(self, row: int) -> Game:
        records = take(self._records, np.array([row]))
        return Game.from_table(records, self.rules, self._fixed[row].copy())

    def _rows(self, where: ArrayLike | None) -> Rows:
        if where is None:
            return self._all
        marks = np.asarray(where)
        if marks.dtype != np.bool_ or marks.shape != (len(self),):
            raise ValueError(
                f"where must be {len(self)} booleans, not {marks.dtype} of shape {marks.shape}"
            )
        return np.flatnonzero(marks)

    def _seats(self, seats: ArrayLike) -> Rows:
        each = np.full(len(self), seats) if np.ndim(seats) == 0 else seats
        return indices("seats", each, self.rules.players, len(self))

    def _parse(self, deals: Sequence[Deals] | Cards, count: int) -> list[NDArray[np.int8]]:
        if isinstance(deals, str) or not hasattr(deals, "__len__") or len(deals) != count:
            raise ValueError(f"deals must be a list with an entry for each of {count} tables")
        if isinstance(deals, np.ndarray) and deals.ndim == 2 and deals.dtype.kind in "iu":
            return list(parse_deals(deals, self.rules)[:, None])
        return [parse_deals(each, self.rules) for each in deals]

    def _check_started(self) -> None:
        if not self._started:
            raise ResetNeeded

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_records": self._records.tobytes(), "_ranking": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _ranking=ranking(state["rules"]))
        self._records = np.frombuffer(bytearray(state["_records"]), TABLE)
