"""What sampled CFR gives: probabilities by bucket of strength, at summaries of the betting."""

import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Floats, Masks, Rows
from teenpatti_env.compiled import entry_point, inlined
from teenpatti_env.rules import MAX_PLAYERS

from .abstraction import LEVELS, SLOT_OF, SLOTS, keys_of
from .checks import checked_batch
from .keys import Keys
from .network import BUCKETS_A_SPAN, Tensors, bucket_of, even_bounds
from .tabular import Solved, Steps

_ROWS_AT_ONCE = 4096
# With nothing to go by, a blind seat looks, and a seen one makes any move.
_UNLEARNT = np.eye(SLOTS, dtype=np.float32)[:, [SLOT_OF[tp.Action.LOOK]]]
_GAME = ("players", "pot_limit", "stake_limit", "blind_limit", "variant", "ranks")


@dataclass
class SampledStrategy(Solved):
    """It plays by the finest summary that has a row."""

    keys: Keys
    """In rising order, from 0, whose row is for keys that have none."""
    table: Steps
    """`(keys, SLOTS, buckets)`: in proportion to the probabilities."""
    bounds: Floats
    """The strengths at which the buckets after the first start."""
    root: Floats
    """The observation where solving began. Before it, only the line there has `line_keys`."""
    by_place: bool
    name: str = "solution"

    @property
    def even_buckets(self) -> bool:
        return np.allclose(self.bounds, even_bounds((len(self.bounds) + 1) // BUCKETS_A_SPAN + 1))

    @property
    def from_spot(self) -> bool:
        root = tp.fields(self.root)
        return bool(root.bets or root.seats.seen.any() or root.seats.packed.any())

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, mask = checked_batch(observation, action_mask)
        strength = tp.fields(observation).strength
        return self.holding(strength, observation, mask, np.arange(len(mask)))

    def holding(self, strength: Floats, observation: Floats, mask: Masks, rows: Rows) -> Floats:
        """`(rows, ACTIONS)`: its play at these rows of the observations, with these strengths."""
        own = self._rows(observation, mask)[rows]
        steps = self.table[own, :, bucket_of(strength, self.bounds)]
        return _normalised(steps[:, SLOT_OF], mask[rows])

    def by_bucket(self, observation: Floats, action_mask: Masks) -> Floats:
        """`(rows, ACTIONS, buckets)`. A blind seat's are all alike."""
        steps = self.table[self._rows(observation, action_mask)[:, None], SLOT_OF]
        return _normalised(steps, action_mask[:, :, None])

    def _rows(self, observation: Floats, mask: Masks) -> Rows:
        view, root = tp.fields(observation), tp.fields(self.root)
        if any((abs(getattr(view.rules, x) - getattr(root.rules, x)) > 1e-5).any() for x in _GAME):
            raise self.other_game()
        keys = keys_of(observation, mask, self.by_place)
        if self.from_spot:
            before = ~_follow(observation, self.root)
            keys[before] = line_keys(keys[before])[:, None]
            if not np.isin(keys[before], self.keys).all():
                raise ValueError(f"{self.name} was solved from one spot, and this is off its line")
        rows = np.empty(len(keys), np.int64)
        _find_all(self.keys, keys, rows)
        return rows

    def tensors(self) -> Tensors:
        packed = np.frombuffer(zlib.compress(self.table.data), np.uint8)
        own: Tensors = {"keys": self.keys, "bounds": self.bounds, "root": self.root}
        return own | {
            "table": packed,
            "bytes_each": np.array(self.table.itemsize),
            "by_place": np.array(self.by_place),
        }

    @classmethod
    def from_tensors(cls, tensors: Tensors, name: str = "solution") -> "SampledStrategy":
        keys, bounds, root = (tensors[each] for each in ("keys", "bounds", "root"))
        shape, each = (len(keys), SLOTS, len(bounds) + 1), int(tensors["bytes_each"])
        try:
            steps = zlib.decompressobj().decompress(tensors["table"].data, each * math.prod(shape))
        except zlib.error as error:
            raise ValueError(error) from None
        table = np.frombuffer(bytearray(steps), "<u2" if each == 2 else "u1").reshape(shape)
        return cls(keys, table, bounds, root, bool(tensors["by_place"]), name)


@entry_point
def _find_all(known: Any, keys: Any, rows: Any) -> None:
    for place in range(len(rows)):
        rows[place] = finest(known, keys[place])


@inlined
def finest(known: Any, keys: Any) -> int:
    """The row of the finest of these keys that is known, or else the first."""
    for level in range(LEVELS - 1, -1, -1):
        low, count = 0, len(known)
        while count > 1:  # bisection
            half = count // 2
            low, count = low + half * (known[low + half] <= keys[level]), count - half
        if known[low] == keys[level]:
            return low
    return 0


def rounded(weights: Floats, kind: type[np.unsignedinteger[Any]]) -> Steps:
    """A `table`, from weights of its shape."""
    steps = np.empty(weights.shape, kind)
    for start in range(0, len(weights), _ROWS_AT_ONCE):
        part = weights[start : start + _ROWS_AT_ONCE]
        whole = part.sum(axis=1, keepdims=True)
        shares = np.where(whole > 0, part / np.where(whole > 0, whole, 1), _UNLEARNT)
        steps[start : start + len(part)] = np.rint(shares * np.iinfo(kind).max)
    return steps


def line_keys(keys: Keys) -> Keys:
    """For the decisions that led to a spot, from their `keys_of`."""
    return ~keys[:, -1]


def _normalised(steps: Steps, mask: Masks) -> Floats:
    """Where a row has nothing for the legal moves, they are equally likely."""
    weights: Floats = (steps + np.float32(1e-12)) * mask
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _follow(observation: Floats, root: Floats) -> Bools:
    """Whether the betting can have gone on to these from the root, as far as observations tell."""
    both = np.vstack([root, observation])
    view, rows = tp.fields(both), np.arange(len(both))[:, None]
    players = round(float(view.rules.players[0]) * MAX_PLAYERS)
    places = (view.seats.dealer.argmax(axis=1)[:, None] + np.arange(players)) % players
    seen, packed = view.seats.seen[rows, places], view.seats.packed[rows, places]
    names = "blind_bets", "seen_bets", "seen_raises", "sideshows_won", "sideshows_refused"
    counts = np.hstack([tp.as_count(getattr(view.seats, x)[rows, places]) for x in names])
    grown = np.hstack([seen, packed, counts, tp.as_count(view.bets)[:, None]])
    # When seats looked and raised: as at the root, or since.
    raised_at = tp.as_count(view.raised_at)
    times = np.hstack([tp.as_count(view.seats.looked_at[rows, places]), raised_at - 1])
    done = np.hstack([seen, raised_at]) > 0
    in_order = np.where(done[0], times == times[0], ~done | (times >= grown[0, -1]))
    follow: Bools = (grown >= grown[0]).all(axis=1) & in_order.all(axis=1)
    return follow[1:]
