"""What one seat knows, in the order and scales of `engine/fields.py`."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.experimental.xla_metadata import set_xla_metadata

from ...cards import RANKS
from ...engine.compact import compact_places
from ...engine.fields import HALF_COUNT, HALF_GAIN, OCTAVES, ObservedSeat
from ...engine.setup import new_tables
from ...engine.table import NOBODY
from ...rules import MAX_PLAYERS
from ...variants import VARIANTS
from .dealing import as_bits, in_order, take
from .table import TALLIES, Table, count, has, only, total

# For each place of `cards` and `other_cards`.
_PLANES, _SUITS, _RANKS = np.indices((2, 4, len(RANKS)), np.int32).reshape(3, -1)
# `_count` of these, except that a flag stays as it is.
_HALVES = np.array([HALF_COUNT * (name != "raised_last") for name in TALLIES], np.float32)


def observe(table: Table, seat: Array, observation: str) -> Array:
    observed: Array = _observe(table, seat, observation)
    if jax.default_backend() == "cpu":  # inlined, each field would work out the last move again
        observed = set_xla_metadata(observed, inlineable="false")  # type: ignore[no-untyped-call]
    return observed


@partial(jax.jit, static_argnums=2)
def _observe(table: Table, seat: Array, observation: str) -> Array:
    rules, known = table.rules, _known(table, seat)
    by_seat = _seats(table, known)
    from_observer = [
        take(by_seat, (seat + place) % rules.players) for place in range(rules.players)
    ]
    no_seats = (MAX_PLAYERS - rules.players) * len(ObservedSeat.__annotations__)
    observed_rules = new_tables(1, rules, 0)["observed_rules"].copy().view(np.float32)
    parts = [
        *_cards(table, seat, known),
        *_pot(table, seat),
        *from_observer,
        jnp.zeros(no_seats),
        observed_rules,
    ]
    full = jnp.hstack([_float(part) for part in parts])
    return full[compact_places(rules)] if observation == "compact" else full


def _float(values: Any) -> Array:
    return jnp.asarray(values, jnp.float32)


def _amount(chips: Any, boot: int = 1) -> Array:
    return jnp.log2(1 + _float(chips) / boot) / OCTAVES


def _count(number: Any) -> Array:
    return _float(number) / (_float(number) + HALF_COUNT)


def _known(table: Table, seat: Array) -> Array:
    """The seats whose cards it has seen: by looking, in a sideshow, or at the show."""
    shown = (total(table.won) > 0) & (count(table.playing) > 1)
    return table.seen & only(seat) | table.of(seat, table.compared) | shown * table.playing


def _cards(table: Table, seat: Array, known: Array) -> list[Any]:
    """From `cards` to `rarity`. Suits go in the order of what is known in them, own cards first."""
    suits = []
    for held, turned_up in zip(table.held.T, as_bits([table.turn_up]), strict=True):
        own = total(held * has(known & only(seat), table.seats))
        others = total(held * has(known & ~only(seat), table.seats))
        if VARIANTS[table.rules.variant].turn_up:
            others |= turned_up
        suits += [own << 16 | others & 0xFFFF, own & ~0xFFFF | others >> 16]
    words = jnp.int32(0)
    for suit, word in enumerate(reversed(in_order(suits))):
        words = jnp.where(suit == _SUITS, word, words)
    strength = (table.of(seat, table.strength) * has(known, seat)).view(jnp.float32)
    return [
        words >> _RANKS + 16 * (1 - _PLANES) & 1,
        ((table.turn_up >> 2) + 1) / len(RANKS),
        strength,
        abs(jnp.log2(1 - strength)) / OCTAVES,
    ]


def _pot(table: Table, seat: Array) -> list[Any]:
    """From `pot` to `hands_left`."""
    rules, pot, rate = table.rules, table.pot, table.rate(seat)
    price = jnp.minimum(rate, table.chips_of(seat))
    ceiling = table.pot_limit if rules.pot_limit else total(table.brought)
    blind_bets_left = table.blind_limit - table.tally(seat, "blind_bets")
    return [
        _amount(pot, rules.boot),
        _amount(table.stake, rules.boot),
        _amount(price, rules.boot),
        price / (pot + price),
        _amount(jnp.maximum(ceiling - pot, 0), rules.boot),
        pot + price >= table.pot_limit,
        pot + 2 * rate >= table.pot_limit,
        table.stake / float(rules.stake_limit * rules.boot) if rules.stake_limit else 0,
        _count(blind_bets_left * ~has(table.seen, seat)),
        count(table.bettors) / MAX_PLAYERS,
        table.asker != NOBODY,
        _count(table.bets),
        _count(table.raised_at),
        _amount(~table.ended * (rules.hands - 1 - table.hands_played)) if rules.hands > 1 else 0,
    ]


def _seats(table: Table, known: Array) -> Array:
    """An `ObservedSeat` for each seat."""
    rules, seats, zeros = table.rules, table.seats, jnp.zeros(table.rules.players)
    tallies, gained = _float(table.tallies), _float(table.stacks - table.brought)
    columns = [
        has(table.playing, seats),
        ~has(table.playing, seats) & (table.paid > 0),
        has(table.seen, seats),
        seats == table.dealer,
        table.covered / table.pot if rules.chips else zeros,
        table.paid / table.pot,
        table.paid_seen / table.pot,
        tallies / jnp.maximum(tallies + _HALVES, 1),
        (has(known, seats) * table.strength).view(jnp.float32),
        _amount(table.chips, rules.boot) if rules.chips else zeros,
        gained / (abs(gained) + HALF_GAIN * rules.boot) if rules.hands > 1 else zeros,
    ]
    return jnp.column_stack([_float(column) for column in columns])
