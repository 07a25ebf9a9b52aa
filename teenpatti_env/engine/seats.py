"""Going round the table."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from .compiling import inlined
from .table import Table

# The `& 7` below change no value. They tell the compiler that a loop is too short to be worth
# vectorising, and that an index is not negative.


@inlined
def seats(table: Table) -> range:
    return range(table.rules.players & 7)


@inlined
def card_places(table: Table) -> range:
    return range(table.rules.cards_each & 7)


@inlined
def to_act(table: Table) -> int:
    seat: int = table.seat & 7
    return seat


@inlined
def places_after(table: Table, seat: int, other: int) -> int:
    """How many seats clockwise from `seat` the other one is."""
    players: int = table.rules.players
    return (other - seat + (players if other < seat else 0)) & 7


@inlined
def bettor_after(table: Table, seat: int) -> int:
    skipped: int = trailing_zeros(_twice_round(table) >> (seat + 1))
    return (seat + 1 + skipped) & 7


@inlined
def bettor_before(table: Table, seat: int) -> int:
    skipped: int = leading_zeros(_twice_round(table) << (56 - seat))
    return (seat - 1 - skipped) & 7


@inlined
def _twice_round(table: Table) -> Any:
    """The bettors' bits, and again eight places up, so that a search can wrap without a loop."""
    return np.int64(table.betting.bettor_bits) * 0x101
