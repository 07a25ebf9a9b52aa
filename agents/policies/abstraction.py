"""Ever finer summaries of the betting, as keys. Stored solutions hold them, so none may change.

    0  the legal moves
    1  roughly: how many are in and seen, how hard they have bet, the price and the room left
    2  the same for each seat that is in, in order
    3  their exact bets, and the stake
    4  all that the observation says of the betting

Each key takes in the one before, so the nodes that share it also share the coarser ones.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Masks
from teenpatti_env.compiled import (
    OBSERVATION,
    Observation,
    ObservedSeat,
    entry_point,
    inlined,
    scramble,
)
from teenpatti_env.rules import MAX_PLAYERS

from .keys import Keys

LEVELS = 5
# Actions that are never legal together share a slot: pack or refuse, look, chaal or accept, raise,
# and show or sideshow.
SLOTS, SLOT_OF = 5, np.array([0, 1, 2, 3, 4, 4, 2, 0])

_HOW_HARD = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7])  # by bets, a raise counted twice
_DEEP = 1 << 20  # boots, in a stack that is unlimited

_as_count, _as_boots, _scramble = inlined(tp.as_count), inlined(tp.as_boots), inlined(scramble)


def keys_of(observation: Floats, mask: Masks, by_place: bool) -> Keys:
    """`(rows, LEVELS)`."""
    keys = np.empty((len(observation), LEVELS), np.uint64)
    views = np.ascontiguousarray(observation, np.float32).view(OBSERVATION)[:, 0]
    _summarise_all(views, (mask != 0) @ (1 << np.arange(ACTIONS)), by_place, keys)
    return keys


@entry_point
def _summarise_all(views: Sequence[Observation], legal: Any, by_place: bool, keys: Any) -> None:
    for row in range(len(keys)):
        summarise(views[row], legal[row], by_place, keys[row])


@inlined
def summarise(view: Observation, legal: int, by_place: bool, keys: Any) -> None:
    """Fill in the keys. With `by_place`, no two places at the table share any."""
    own, pot, stake = view.seats[0], _boots(view.pot), _boots(view.stake)
    blind_limit = _count(view.rules.blind_limit)
    rough = exact = whole = np.uint64(0)
    playing = looked = hardest = all_in = dealer = deepest = 0
    for place in range(int(view.rules.players * MAX_PLAYERS + 0.5)):
        seat = view.seats[place]
        dealer += place * (seat.dealer > 0)
        blind_bets, bets, raises = (
            _count(seat.blind_bets),
            _count(seat.seen_bets),
            _count(seat.seen_raises),
        )
        won, refused = _count(seat.sideshows_won), _count(seat.sideshows_refused)
        whole = _mix(
            whole, (int(seat.playing), int(seat.seen), blind_bets, bets, raises, won, refused)
        )
        whole = _mix(whole, (_count(seat.looked_at), _count(seat.sideshows_asked)))
        if not seat.playing:
            continue
        playing, stack = playing + 1, _stack(view, seat)
        if seat.seen:
            rough = _mix(rough, (8 + _how_hard(seat), int(seat.raised_last)))
            exact = _mix(exact, (bets, raises, won, min(refused, 2)))
        else:
            rough = _mix(rough, (min(blind_limit - blind_bets, 1 if place else 2),))
            exact = _mix(exact, (min(blind_limit - blind_bets, 5),))
        rough = _mix(rough, (int(4 * seat.all_in + 0.999), place * by_place))
        exact = _mix(exact, (min(_octave(stack / stake, 1), 4),))
        if place:
            looked, hardest = looked + (seat.seen > 0), max(hardest, _how_hard(seat))
            all_in, deepest = all_in | (seat.all_in > 0), max(deepest, stack)

    # In stakes: the pot, what it can still take, and what can still be matched.
    odds, room = pot / stake, -(-_boots(view.pot_room) // stake)
    depth = min(_stack(view, own), deepest) / stake
    raises_left = _octave(_boots(view.rules.stake_limit) / stake, 1) if view.stake_used else 3
    keys[0] = _mix(np.uint64(1), (np.int64(legal), int(own.seen), dealer * by_place))
    key = _mix(keys[0], (min(playing, 4), min(looked, 2), min(_how_hard(own), 3), min(hardest, 5)))
    keys[1] = _mix(
        key, (min(_octave(odds, 1), 5), min(_octave(min(room, 2 * depth), 1), 3), all_in)
    )
    key = _mix(keys[1] ^ rough, (_octave(odds, 2), min(raises_left, 3), min(_octave(depth, 1), 5)))
    keys[2] = _mix(key, (room if room < 5 else 3 + min(_octave(room, 1), 6),))
    keys[3] = _mix(keys[2] ^ exact, (_octave(odds, 8), stake))
    key = _mix(keys[3] ^ whole, (pot, dealer, min(_octave(depth, 2), 14)))
    for raised_at in view.raised_at:
        key = _mix(key, (_count(raised_at),))
    keys[4] = key


@inlined
def _how_hard(seat: ObservedSeat) -> int:
    bets = _count(seat.seen_bets) + _count(seat.seen_raises) + _count(seat.sideshows_won)
    how_hard: int = _HOW_HARD[min(bets, len(_HOW_HARD) - 1)]
    return how_hard


@inlined
def _boots(amount: float) -> int:
    """Whole ones. It rounds at an odd fraction, where no stack lies to fall either way."""
    return int(_as_boots(amount) + 0.4321)


@inlined
def _stack(view: Observation, seat: ObservedSeat) -> int:
    return _boots(seat.chips) if view.rules.chips else _DEEP


@inlined
def _octave(ratio: float, steps: int) -> Any:
    """Its logarithm, in so many steps to a doubling, from the bits of a float."""
    return (np.int64(np.float32(max(ratio, 0.5)).view(np.int32)) * steps >> 23) - 127 * steps


@inlined
def _mix(key: np.uint64, numbers: tuple[Any, ...]) -> np.uint64:
    for number in numbers:
        key = (key + np.uint64(number + 2)) * np.uint64(0x9E3779B97F4A7C15)
    mixed: np.uint64 = _scramble(key)
    return mixed


@inlined
def _count(scaled: float) -> Any:
    return np.int64(_as_count(scaled))
