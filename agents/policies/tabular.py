"""A table of probabilities for every decision of a two-player hand, as an agent."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import teenpatti_env as tp
from teenpatti_env.compiled import entry_point, scramble
from teenpatti_env.core.tables import Floats
from teenpatti_env.rules import differences

from .checks import checked_batch
from .network import Tensors

CHOICES = 5  # pack, look, chaal, raise and show: two players have no sideshows

Keys = NDArray[np.uint64]
Steps = NDArray[np.unsignedinteger[Any]]


def betting_keys(observation: Floats) -> Keys:
    """A number for each observation that stands for the betting so far, whatever the cards."""
    view = tp.fields(observation)
    seats = view.seats
    counts = [view.bets[:, None], view.raised_at, seats.looked_at[:, :2]]
    flags = [seats.seen[:, :2], seats.dealer[:, :1]]
    return _hash(np.hstack([tp.as_count(np.hstack(counts)), *flags]))


def hand_keys(observation: Floats) -> Keys:
    """A number for each observation that stands for its own cards; 0 while blind."""
    bits = np.packbits(tp.fields(observation).cards.reshape(-1, 52) > 0, axis=1)
    keys: Keys = np.pad(bits, [(0, 0), (0, 1)]).view("<u8")[:, 0]
    return keys


def _hash(numbers: Floats) -> Keys:
    multipliers = scramble(np.arange(1, numbers.shape[1] + 1, dtype=np.uint64))
    keys: Keys = numbers.astype(np.uint64) @ multipliers
    return keys


@dataclass
class Strategy:
    nodes: Keys
    """The `betting_keys` of the decision nodes."""
    first_row: NDArray[np.int64]
    """Each node's place in `table`. A blind node has one row, a seen one a row for each hand."""
    hands: Keys
    """The `hand_keys`, in the order of those rows."""
    table: Steps
    """Probabilities by row and action, in units of one over its type's largest number."""
    name: str = "strategy"

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        if tp.fields(observation).seats.paid[:, 2:].any():  # a third player
            raise self._other_game()
        rows = self.first_row[self._find(self.nodes, self._node_order, betting_keys(observation))]
        hands = hand_keys(observation)
        seen = hands != 0
        rows[seen] += self._find(self.hands, self._hand_order, hands[seen])
        probabilities = np.zeros(action_mask.shape, np.float32)
        probabilities[:, :CHOICES] = self.table[rows] * np.float32(
            1 / np.iinfo(self.table.dtype).max
        )
        if (probabilities[action_mask == 0] > 0).any():
            raise self._other_game()
        return probabilities

    def check_rules(self, own: tp.Rules, rules: tp.Rules) -> None:
        """Refuse rules under which the betting or the hands differ from the ones solved."""
        unlimited = own.chips is None and rules.chips is None
        alike = replace(rules, boot=own.boot, hands=own.hands) if unlimited else rules
        if changed := differences(own, alike):
            wanted = ", ".join(f"{name}={value}" for name, value in changed.items())
            raise ValueError(f"{self.name} plays only the rules that it was solved for: {wanted}")

    @cached_property
    def _node_order(self) -> NDArray[np.intp]:
        return self.nodes.argsort()

    @cached_property
    def _hand_order(self) -> NDArray[np.intp]:
        return self.hands.argsort()

    def _find(self, keys: Keys, order: NDArray[np.intp], wanted: Keys) -> NDArray[np.intp]:
        found = order[np.searchsorted(keys, wanted, sorter=order) % len(keys)]
        if (keys[found] != wanted).any():
            raise self._other_game()
        return found

    def _other_game(self) -> ValueError:
        return ValueError(
            f"{self.name} was asked about a game other than the one it was solved for"
        )

    def tensors(self) -> Tensors:
        # Neighbouring hands mostly play alike, so each action's column packs well.
        packed = np.frombuffer(zlib.compress(np.ascontiguousarray(self.table.T).data, 3), np.uint8)
        rows = np.append(self.first_row, len(self.table))
        keys: Tensors = {"points": self.nodes, "hands": self.hands}
        return keys | {"rows": rows, "bytes_each": np.array(self.table.itemsize), "table": packed}

    @classmethod
    def from_tensors(cls, tensors: Tensors, name: str = "strategy") -> "Strategy":
        nodes, rows, hands = tensors["points"], tensors["rows"], tensors["hands"]
        if len(rows) != len(nodes) + 1 or not np.isin(np.diff(rows), [1, len(hands)]).all():
            raise ValueError("its rows do not match its decision nodes")
        each = int(tensors["bytes_each"])
        try:
            size = CHOICES * int(rows[-1]) * each
            columns = zlib.decompressobj().decompress(tensors["table"].data, size)
        except zlib.error as error:
            raise ValueError(error) from None
        table = np.frombuffer(columns, "<u2" if each == 2 else "u1").reshape(CHOICES, rows[-1]).T
        return cls(nodes, rows[:-1], hands, table, name)


def rounded(probabilities: Floats, dtype: np.dtype[Any]) -> Steps:
    """Rows of probabilities in whole steps that still add up to one. Zero stays zero."""
    steps = np.empty(probabilities.shape, np.int64)
    _round(np.ascontiguousarray(probabilities, np.float32), np.iinfo(dtype).max, steps)
    return steps.astype(dtype)


@entry_point
def _round(probabilities: Any, whole: int, steps: Any) -> None:
    for row in range(len(probabilities)):
        left, likeliest = whole, 0
        for action in range(probabilities.shape[1]):
            steps[row, action] = int(probabilities[row, action] * whole + 0.5)
            left -= steps[row, action]
            if probabilities[row, action] > probabilities[row, likeliest]:
                likeliest = action
        steps[row, likeliest] += left
