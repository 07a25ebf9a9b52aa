"""`Tables` as two pure functions."""

from functools import partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from ...checks import one_of, whole_number
from ...core.tables import MAX_TABLES
from ...engine.compact import compact_places
from ...engine.fields import OBSERVATION_SIZE
from ...rules import Rules, playable, resolve
from ...stacks import Stacks, Starts
from . import game
from .dealing import Seed, next_seed, seed_of
from .observing import observe
from .table import Table, check_step, fitting_starts, jitted, varying_with, where


class Turn(NamedTuple):
    """As `teenpatti_env.Turn`, with `seat` in 32 bits."""

    seat: Array
    observation: Array
    action_mask: Array
    rewards: Array
    hand_ended: Array
    terminated: Array


class JaxTables:
    """`count` tables that start new episodes by themselves.

    A state is a pytree of arrays with a row for each table. Rows may be moved, or chosen from two
    states, with `jax.tree.map`; what is in them is private, and is for this release only.
    """

    def __init__(
        self,
        count: int,
        rules: Rules | str | None = None,
        *,
        observation: Literal["full", "compact"] = "full",
        stacks: Stacks = None,
        dealer: ArrayLike | None = None,
        **overrides: Any,
    ) -> None:
        one_of("observation", observation, ("full", "compact"))  # recall is not in the state
        self._count = whole_number("the number of tables", count, 1, MAX_TABLES)
        self.rules, self.observation = playable(resolve(rules, overrides)), observation
        compact = observation == "compact"
        self.observation_size = len(compact_places(self.rules)) if compact else OBSERVATION_SIZE
        self._starts = fitting_starts(self.rules, stacks, dealer, (self._count,))

    def __len__(self) -> int:
        return self._count

    def reset(self, key: Array) -> tuple[Table, Turn]:
        """A table's cards depend only on the key, its index and how many hands it has dealt."""
        return self._reset(key)

    def step(self, state: Table, actions: jax.typing.ArrayLike) -> tuple[Table, Turn]:
        """Play one action at every table. An illegal one forfeits that table's episode."""
        actions = jnp.asarray(actions)
        check_step(state, actions, self.rules, (len(self),))
        return self._step(state, actions)

    @jitted
    def _reset(self, key: Array) -> tuple[Table, Turn]:
        seed = seed_of(key)  # which refuses a batch
        state = self._start(jax.vmap(seed_of)(jax.random.split(key, len(self))))
        no, rewards = jnp.zeros(len(self), bool), jnp.zeros(state.paid.shape, jnp.float32)
        return varying_with(seed, (state, self._turn(state, rewards, no, no)))

    @jitted
    def _step(self, state: Table, actions: Array) -> tuple[Table, Turn]:
        played, rewards, hand_ended = jax.vmap(game.step)(state, actions)
        state = jax.vmap(where)(played.ended, self._start(next_seed(played.seed)), played)
        return state, self._turn(state, rewards, hand_ended, played.ended)

    def _start(self, seeds: Seed) -> Table:
        stacks, dealers, drawn_from = self._starts

        def start(seed: Seed, stacks: Any, dealer: Any) -> Table:
            return game.start(self.rules, seed, Starts(stacks, dealer, drawn_from))

        # By default all tables start alike, and those two have no axis for tables.
        axes = 0, 0 if stacks.ndim > 1 else None, 0 if dealers.ndim else None
        return jax.vmap(start, axes)(seeds, stacks.astype(np.int32), dealers.astype(np.int32))

    def _turn(self, state: Table, *played: Array) -> Turn:
        observation = jax.vmap(partial(observe, observation=self.observation))(state, state.seat)
        return Turn(state.seat, observation, jnp.int8(jax.vmap(game.action_mask)(state)), *played)
