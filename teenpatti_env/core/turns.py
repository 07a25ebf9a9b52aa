"""The arrays that a step of `Tables` fills."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..actions import ACTIONS

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]
Masks = NDArray[np.int8]
Flags = NDArray[np.bool_]


class Turn(NamedTuple):
    """Where every table stands after a step."""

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


def empty_observed(count: int, size: int) -> tuple[Rows, Floats, Masks]:
    observation = np.empty((count, size), np.float32)
    return np.empty(count, np.int64), observation, np.empty((count, ACTIONS), np.int8)


def empty_played(count: int, players: int) -> Played:
    rewards = np.empty((count, players), np.float32)
    return Played(rewards, np.empty(count, np.bool_), np.empty(count, np.bool_))


NOTHING_OBSERVED, NOTHING_PLAYED = empty_observed(0, 0), empty_played(0, 0)
_DTYPES = [array.dtype for array in (*NOTHING_OBSERVED, *NOTHING_PLAYED)]


def checked_turn(out: Any, count: int, size: int, players: int) -> Turn:
    """The caller's own arrays, if compiled code can fill them."""
    if not isinstance(out, tuple) or len(out) != len(Turn._fields):
        raise ValueError(f"out must be a Turn of arrays: {', '.join(Turn._fields)}")
    shapes = (count,), (count, size), (count, ACTIONS), (count, players), (count,), (count,)
    for name, array, dtype, shape in zip(Turn._fields, out, _DTYPES, shapes, strict=True):
        if not isinstance(array, np.ndarray):
            raise ValueError(f"out.{name} must be a NumPy array, not {type(array).__name__}")
        if array.dtype != dtype or array.shape != shape:
            raise ValueError(
                f"out.{name} must be {dtype} of shape {shape},"
                f" not {array.dtype} of shape {array.shape}"
            )
        if not array.flags.carray:
            raise ValueError(f"out.{name} must be C-contiguous, aligned and writable")
    turn = Turn(*out)
    if np.may_share_memory(turn.hand_ended, turn.terminated):
        raise ValueError("out.hand_ended and out.terminated must not share memory")
    return turn
