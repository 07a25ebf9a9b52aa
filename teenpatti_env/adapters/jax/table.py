"""One table as arrays, and going round it. A set of seats is a number with a bit for each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
from jax import Array

from ...engine.fields import ObservedSeat
from ...rules import Rules
from ...stacks import Stacks, Starts, checked_starts
from .dealing import Seed

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

UNLIMITED = 2**31 - 1

_FIELDS = list(ObservedSeat.__annotations__)
TALLIES = _FIELDS[_FIELDS.index("blind_bets") : _FIELDS.index("strength")]
"""What is counted of each seat's betting in a hand, in the observation's order."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Table:
    rules: Rules = field(metadata={"static": True})

    # The episode.
    seed: Seed
    later_deals: Array  # chosen for the hands after the first
    hands_played: Array  # before this one
    brought: Array  # by seat; 0 if chips are unlimited
    stacks: Array  # by seat, as this hand began; if chips are unlimited, what it has gained

    # The cards.
    held: Array  # by seat, the two words of `dealing.as_bits`
    strength: Array  # by seat
    turn_up: Array
    compared: Array  # by seat, the seats whose cards it has seen in sideshows

    # The chips.
    stake: Array
    pot: Array
    paid: Array  # by seat, as are the next three
    paid_seen: Array
    won: Array
    covered: Array  # the most that an all-in player can win, and 0 for the others

    # Sets of seats.
    playing: Array  # dealt in, and has not packed
    bettors: Array  # playing, and not all-in
    seen: Array

    # The betting.
    dealer: Array
    seat: Array  # who acts next
    asker: Array  # whose sideshow waits for an answer
    legal: Array  # a bit for each action
    ended: Array  # a step leaves a hand ended only if the episode is too
    tallies: Array  # by seat and `TALLIES`
    bets: Array
    raises: Array
    raised_at: Array

    @property
    def seats(self) -> Array:
        return jnp.arange(self.rules.players, dtype=jnp.int32)

    @property
    def chips(self) -> Array:
        if self.rules.chips is None:
            return jnp.full(self.rules.players, UNLIMITED, jnp.int32)
        return self.stacks - self.paid + self.won

    @property
    def pot_limit(self) -> int:
        return in_chips(self.rules.pot_limit, self.rules)

    @property
    def blind_limit(self) -> int:
        limit = self.rules.blind_limit
        return UNLIMITED if limit is None else min(limit, UNLIMITED)

    def tally(self, seat: Array, name: str) -> Array:
        return self.of(seat, self.tallies[:, TALLIES.index(name)])

    def chips_of(self, seat: Array) -> Array | int:
        return UNLIMITED if self.rules.chips is None else self.of(seat, self.chips)

    def of(self, seat: Array, values: Array) -> Array:
        """`values[seat]`, which under `vmap` would be a slow gather."""
        return total(jnp.where(self.seats == seat, values, 0))

    def rate(self, seat: Array) -> Array:
        """What a chaal costs: the stake, doubled once the player has looked."""
        return jnp.where(has(self.seen, seat), 2 * self.stake, self.stake)


def in_chips(limit: int | None, rules: Rules) -> int:
    return UNLIMITED if limit is None else min(limit * rules.boot, UNLIMITED)


def fitting_starts(
    rules: Rules, stacks: Stacks, dealer: Any, tables: tuple[int, ...] = ()
) -> Starts:
    """`checked_starts`, unless some sum of chips could pass 32 bits."""
    starts = checked_starts(rules, stacks, dealer, tables)
    # The stake is at most half the pot, and a bet at most four stakes: a bet can treble the pot.
    limit = (rules.pot_limit or 0) * rules.boot
    if rules.chips is None:
        sums = {"pot_limit": 9 * limit, "hands times pot_limit": 3 * limit * rules.hands}
    else:
        chips = "chips" if stacks is None else "the sum of stacks"
        sums = {"pot_limit": limit, chips: 3 * int(starts.stacks.sum(axis=-1).max())}
    for name, most in sums.items():
        if most >= UNLIMITED:
            raise ValueError(
                f"{name} is too large for JAX's 32 bits, with boot={rules.boot:,}: a sum of chips"
                f" could reach {most:,}, and must stay below {UNLIMITED:,}"
            )
    return starts


def check_step(table: Any, actions: Array, rules: Rules, tables: tuple[int, ...] = ()) -> None:
    """Refuse what shapes and types can tell, since compiled code can raise nothing."""
    if not isinstance(table, Table) or table.seat.shape != tables:
        wanted = f"for {tables[0]:,} tables" if tables else "for one table: batch with jax.vmap"
        raise ValueError(f"state must be what an earlier call returned, {wanted}")
    if table.rules != rules:
        raise ValueError("this state comes from tables with other rules")
    if actions.shape != tables or not jnp.issubdtype(actions.dtype, jnp.integer):
        wanted = f"{tables[0]:,} whole numbers" if tables else "one whole number a table"
        raise ValueError(f"actions must be {wanted}, not {actions.dtype} of shape {actions.shape}")


def where(condition: Array, then: T, otherwise: T) -> T:
    chosen: T = jax.tree.map(lambda one, other: jnp.where(condition, one, other), then, otherwise)
    return chosen


def varying_with(seed: Seed, values: T) -> T:
    """The same values. Under `shard_map` a loop must start from some that may differ by device."""
    return where(seed[0] > 0, values, values)


def jitted(method: F) -> F:
    """Compiled once for each object."""
    return cast(F, jax.jit(method, static_argnums=0))


def total(values: Array) -> Array:
    return values.sum(axis=0, dtype=jnp.int32)  # also when JAX has 64 bits turned on


def only(seat: Array | int, condition: Array | bool = True) -> Array:
    """The set of this one seat, or the empty set unless the condition holds."""
    return jnp.left_shift(jnp.int32(condition), seat)


def as_set(flags: Array) -> Array:
    return total(only(jnp.arange(len(flags), dtype=jnp.int32), flags))


def has(seats: Array, seat: Array | int) -> Array:
    return seats >> seat & 1 == 1


def count(seats: Array) -> Array:
    return jax.lax.population_count(seats)


def after(seat: Array, seats: Array) -> Array:
    """The nearest of these seats clockwise."""
    round_the_table = _twice_round(seats) >> seat + 1
    return seat + 1 + count(~round_the_table & round_the_table - 1) & 7


def before(seat: Array, seats: Array) -> Array:
    return seat - 1 - jax.lax.clz(_twice_round(seats) << 24 - seat) & 7


def between(seat: Array, other: Array, seats: Array) -> Array:
    """How many of these seats come after one seat and before the other, clockwise."""
    return count(_twice_round(seats) >> seat + 1 & only(other - seat - 1 & 7) - 1)


def _twice_round(seats: Array) -> Array:
    """The bits, and again eight places up, so that a search can wrap without a loop."""
    return seats | seats << 8
