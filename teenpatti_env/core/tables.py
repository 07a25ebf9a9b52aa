"""Many tables, stepped in one call."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..actions import IllegalAction
from ..cards import NO_CARD, Cards
from ..checks import ResetNeeded, indices, whole_number, whole_numbers
from ..engine import calls
from ..engine.calls import refusal
from ..engine.deals import Deals, parse_deals
from ..engine.ranking import ranking
from ..engine.records import columns
from ..engine.setup import Records, keys, new_tables, take
from ..engine.table import TABLE, Table
from ..rules import Rules, cards_in_deal, playable, resolve
from ..seeds import Seed, seed_sequence
from ..variants import VARIANTS
from . import view_builder
from .game import Game
from .rebuild import tables_like
from .redeal import fits_sideshows, place_cards, redeal_tables
from .state import states
from .view import Move, Outcome, View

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


class Played(NamedTuple):
    """What came of `Tables.play`: a row for each table that moved, as in a `Turn`."""

    rewards: Floats
    hand_ended: Flags
    terminated: Flags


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
        self.rules = playable(resolve(rules, overrides))
        self.autoreset = bool(autoreset)
        self._records = new_tables(count, self.rules, seed)
        self._ranking = ranking(self.rules)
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
    ) -> "Tables":
        """Tables that the view's seat cannot tell from its own, with all else dealt at random.

        If `rewound`, they stand at the hand's start, and `view.history` brings them to the view.
        """
        if not isinstance(view, View):
            raise ValueError(f"tables are made from a View, not from {type(view).__name__}")
        tables = cls(count, view.rules, 0, autoreset=autoreset)
        rng = np.random.default_rng(seed_sequence(seed))
        tables._records, tables.started = tables_like(view, len(tables), rng, rewound), True
        return tables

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
            self._seed(seed, rows)
        self._restart(rows, fixed)
        return self._turn(self._nothing_played(len(self)))

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        """Play one action at every table, or only at those that `where` marks."""
        self._check_started()
        rows, actions = self._rows(where), _action_numbers(actions, len(self))
        if where is None:
            return self._turn(self.play(rows, actions, check=False))
        everywhere = self._nothing_played(len(self))
        for whole, part in zip(
            everywhere, self.play(rows, actions[rows], check=False), strict=True
        ):
            whole[rows] = part
        return self._turn(everywhere)

    def observe(self, seats: ArrayLike | None = None) -> tuple[Floats, Masks]:
        """Observations and masks of one seat, of a seat for each table, or of the seats to act."""
        self._check_started()
        seats = None if seats is None else self._seats(seats, len(self))
        return calls.observe_at(self._records, self._all, seats)[1:]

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
        taken.episodes = self.episodes[rows]
        return taken

    def redealt(self, seats: ArrayLike | None = None, seed: Seed = None) -> "Tables":
        """Copies in which all that these seats (or those to act) cannot know is dealt afresh."""
        seats = self.seat if seats is None else self._seats(seats, len(self))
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
        if self.columns.over.any():
            raise ValueError(f"table {self.columns.over.argmax()} has no hand in play")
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
            if table.hands_played or table.features.bets or not untouched:
                raise ValueError(f"table {row} can be followed only from the start of an episode")
            self._followed[row] = [self._game(row)]
        return self._followed[row]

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

    def restart(
        self,
        rows: ArrayLike | None = None,
        *,
        deals: Sequence[Deals] | Cards | None = None,
        stacks: ArrayLike | None = None,
        check: bool = True,
    ) -> None:
        """`reset` for a list of tables, without observing.

        With `stacks`, the chips by table and seat, each starts at a match's second hand instead.
        """
        rows = self._listed(rows, check)
        if check:
            _check_distinct(rows)
            if len(rows) < len(self):
                self._check_started()
        fixed = None if deals is None else self._parse(deals, len(rows))
        if fixed and stacks is not None:  # the first hand, which is skipped, uses up a deal
            fixed = [np.concatenate([each[:1], each]) for each in fixed]
        self._restart(rows, fixed, None if stacks is None else self._stacks(stacks, rows))

    def play(self, rows: ArrayLike, actions: ArrayLike, *, check: bool = True) -> Played:
        """Play one action at each of these tables, without observing."""
        rows, moves = self._listed(rows, check), cast(Rows, actions)
        if check:
            self._check_started()
            moves = _action_numbers(actions, len(rows))
            _check_distinct(rows)
        records, played = self._records, self._nothing_played(len(rows))
        setup = self._ranking, self._fixed, self.autoreset
        wrong = calls.play_many(records, rows, moves, *setup, *played)
        if wrong >= 0:
            row = int(rows[wrong])
            where = f"table {row}: " if len(self) > 1 else ""
            raise IllegalAction(where + refusal(records, row, int(moves[wrong])))
        for row, games in self._followed.items():
            for action in moves[rows == row].tolist():
                games[-1].step(action)
                if games[-1].over and self.autoreset:
                    games.append(self._game(row))
        return played

    def observe_at(
        self, rows: ArrayLike, seats: ArrayLike | None = None, *, check: bool = True
    ) -> tuple[Rows, Floats, Masks]:
        """The seat, its observation and its mask at each of these tables. By default who acts."""
        rows = self._listed(rows, check)
        if check:
            self._check_started()
            seats = None if seats is None else self._seats(seats, len(rows))
        return calls.observe_at(self._records, rows, cast(Rows | None, seats))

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

    def _restart(
        self, rows: Rows, fixed: list[NDArray[np.int8]] | None, stacks: Rows | None = None
    ) -> None:
        self._records["fixed_deals"][rows] = 0 if fixed is None else [len(each) for each in fixed]
        if fixed:
            missing = max(0, max(map(len, fixed)) - self._fixed.shape[1])
            self._fixed = np.pad(self._fixed, [(0, 0), (0, missing), (0, 0)])
            for row, deals in zip(rows, fixed, strict=True):
                self._fixed[row, : len(deals)] = deals
        calls.restart_many(self._records, rows, self._ranking, self._fixed)
        if stacks is not None:
            calls.deal_with_stacks(self._records, rows, stacks, self._ranking, self._fixed)
        self.started = True
        self.episodes[rows] += 1
        for row, games in self._followed.items():
            if row in rows:
                games.append(self._game(row))

    def _nothing_played(self, count: int) -> Played:
        rewards = np.zeros((count, self.rules.players), np.float32)
        return Played(rewards, np.zeros(count, np.bool_), np.zeros(count, np.bool_))

    def _turn(self, played: Played) -> Turn:
        return Turn(*calls.observe_at(self._records, self._all), *played)

    def _listed(self, rows: ArrayLike | None, check: bool) -> Rows:
        if rows is None:
            return self._all
        return indices("rows", rows, len(self)) if check else cast(Rows, rows)

    def _stacks(self, stacks: ArrayLike, rows: Rows) -> Rows:
        rules, shape = self.rules, (len(rows), self.rules.players)
        if rules.chips is None or rules.hands == 1:
            raise ValueError("stacks need rules with chips and more than one hand")
        if self._followed.keys() & set(rows.tolist()):
            raise ValueError("a table that is followed must start from level stacks")
        if np.shape(stacks) != shape:
            raise ValueError(f"stacks must have shape {shape}, not {np.shape(stacks)}")
        total = rules.players * rules.chips
        chips = indices("stacks", np.ravel(stacks), total + 1).reshape(shape)
        if (chips.sum(axis=1) != total).any() or ((chips > rules.boot).sum(axis=1) < 2).any():
            raise ValueError(f"a table's stacks must add up to {total:,}, with two above the boot")
        return chips

    def _game(self, row: int, moves: Sequence[Move] = ()) -> Game:
        records = take(self._records, np.array([row]))
        return Game.from_table(records, self.rules, self._fixed[row].copy(), moves)

    def _rows(self, where: ArrayLike | None) -> Rows:
        if where is None:
            return self._all
        marks = np.asarray(where)
        if marks.dtype != np.bool_ or marks.shape != (len(self),):
            raise ValueError(
                f"where must be {len(self)} booleans, not {marks.dtype} of shape {marks.shape}"
            )
        return np.flatnonzero(marks)

    def _seats(self, seats: ArrayLike, count: int) -> Rows:
        each = np.full(count, seats) if np.ndim(seats) == 0 else seats
        return indices("seats", each, self.rules.players, count)

    def _parse(self, deals: Sequence[Deals] | Cards, count: int) -> list[NDArray[np.int8]]:
        if isinstance(deals, str) or not hasattr(deals, "__len__") or len(deals) != count:
            raise ValueError(f"deals must be a list with an entry for each of {count} tables")
        if isinstance(deals, np.ndarray) and deals.ndim == 2 and deals.dtype.kind in "iu":
            return list(parse_deals(deals, self.rules)[:, None])
        return [parse_deals(each, self.rules) for each in deals]

    def _check_started(self) -> None:
        if not self.started:
            raise ResetNeeded

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_records": self._records.tobytes(), "_ranking": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _ranking=ranking(state["rules"]))
        self._records = np.frombuffer(bytearray(state["_records"]), TABLE)


def _check_distinct(rows: Rows) -> None:
    if len(rows) and np.bincount(rows).max() > 1:
        raise ValueError(f"rows names table {np.bincount(rows).argmax()} twice")


def _action_numbers(actions: ArrayLike, count: int) -> Rows:
    try:
        return whole_numbers("actions", actions, count)
    except ValueError as error:
        raise IllegalAction(str(error)) from None
