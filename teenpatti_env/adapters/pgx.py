"""The game in pure JAX, as a `pgx.Env`."""

# ruff: noqa: E402

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..actions import ACTIONS
from ..cards import card_name, card_names
from ..checks import one_of, or_else, require
from ..engine.deals import Deals, parse_deals
from ..rules import Rules, playable, resolve
from ..stacks import Stacks, Starts
from ..variants import VARIANTS

require("pgx", "jax")
import jax
import jax.numpy as jnp
import pgx
from jax import Array

from .jax import game
from .jax.dealing import Seed, drawn_stacks, from_bits, seed_of, stirred
from .jax.observing import observe
from .jax.table import Table, check_step, fitting_starts, has, jitted, varying_with, where

__all__ = ["State", "TeenPatti"]

ENV_ID = "teen_patti"


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class State(pgx.State):  # type: ignore[misc]
    """pgx's fields, and the table, which is private and for this release only."""

    _table: Table

    @property
    def env_id(self) -> str:
        return ENV_ID

    def to_svg(self, *, color_theme: str | None = None, scale: float | None = None) -> str:
        """The table, or each of a batch, in lines of text with the cards open."""
        tables = jax.device_get(self._table)
        lines = [
            line
            for place in np.ndindex(tables.seat.shape)
            for line in _lines(jax.tree.map(lambda each, place=place: each[place], tables))
        ]
        ink, paper = ("white", "#1e1e1e") if color_theme == "dark" else ("black", "white")
        width, height, scale = 10 * max(map(len, lines)) + 20, 20 * len(lines), scale or 1
        rows = [
            f'<text x="10" y="{20 * row}" xml:space="preserve">{line}</text>'
            for row, line in enumerate(lines, 1)
        ]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * scale}"'
            f' height="{height * scale}" viewBox="0 0 {width} {height}"'
            f' font-family="monospace" font-size="16" fill="{ink}">'
            f'<rect width="100%" height="100%" fill="{paper}"/>{"".join(rows)}</svg>'
        )

    def save_svg(self, filename: str | Path, **style: Any) -> None:
        Path(filename).write_text(self.to_svg(**style), "utf-8")


def _lines(table: Table) -> list[str]:
    turn_up = f", turned up {card_name(int(table.turn_up))}" if table.turn_up >= 0 else ""
    lines = [f"Hand {table.hands_played + 1:,}, pot {table.pot:,}, stake {table.stake:,}{turn_up}"]
    for seat, cards in enumerate(from_bits(table.held)):
        status = "seen" if has(table.seen, seat) else "blind"
        status = "all-in" if table.covered[seat] else status if has(table.playing, seat) else "out"
        turn = "*" if seat == table.seat and not table.ended else " "
        chips = f", has {table.chips[seat]:,}" if table.rules.chips else ""
        hand = " ".join(card_names(cards))
        lines.append(f"{turn} seat {seat}  {hand}  {status:<6}  paid {table.paid[seat]:,}{chips}")
    return [*lines, ""]


class TeenPatti(pgx.Env):  # type: ignore[misc]
    """Players are seats, and rewards are in boots. `stacks` and `dealer` start every episode.

    An illegal action ends the episode, and costs more than packing in every hand could.
    """

    id, version = ENV_ID, "v0"
    num_actions = ACTIONS

    def __init__(
        self,
        rules: Rules | str | None = None,
        *,
        observation: Literal["full", "compact"] = "full",
        stacks: Stacks = None,
        dealer: int | None = None,
        **overrides: Any,
    ) -> None:
        one_of("observation", observation, ("full", "compact"))  # recall is not in the state
        self.rules, self.observation = playable(resolve(rules, overrides)), observation
        self._given = stacks, dealer
        self._starts = fitting_starts(self.rules, stacks, dealer)

    @property
    def num_players(self) -> int:
        return self.rules.players

    def init(self, key: Array) -> State:
        return self._init(key)

    def init_with(
        self,
        deals: Deals | None = None,
        *,
        stacks: Stacks = None,
        dealer: int | None = None,
        key: Array | None = None,
    ) -> State:
        """`init` with chosen first deals, stacks or dealer. Not for `jit`."""
        chips, dealers, least = fitting_starts(self.rules, *or_else((stacks, dealer), self._given))
        seed = seed_of(jax.random.key(0) if key is None else key)
        first = drawn_stacks(seed, least, jnp.asarray(chips, jnp.int32)) if least else chips
        chosen = parse_deals(() if deals is None else deals, self.rules)
        return self._init_with(seed, first, dealers, chosen)

    def step(self, state: State, action: Any, key: Array | None = None) -> State:
        """A key decides the hands still to be shuffled, together with the one given to `init`."""
        action = jnp.asarray(action)
        check_step(getattr(state, "_table", None), action, self.rules)
        return self._step(state, action, key)

    def look(self, state: State, seat: Any) -> State:
        """A blind seat that is still in the hand looks, out of turn. Any other stays as it is."""
        return self._look(state, seat)

    @jitted
    def _look(self, state: State, seat: Any) -> State:
        table = game.look_out_of_turn(state._table, jnp.int32(seat))
        return self._state(table, _step_count=state._step_count, truncated=state.truncated)

    @jitted
    def _init(self, key: Array) -> State:
        table = game.start(self.rules, seed_of(key), self._starts)
        varies = VARIANTS[self.rules.variant].turn_up or self._starts.drawn_from
        first = {} if varies else {"observation": jnp.asarray(self._first_observation)}
        return varying_with(table.seed, self._state(table, **first))

    @cached_property
    def _first_observation(self) -> Any:
        """Nobody has looked, so it never varies. `auto_reset` would build it at every step."""

        def first() -> Array:
            table = game.start(self.rules, seed_of(jax.random.key(0)), self._starts)
            return observe(table, table.seat, self.observation)

        return np.asarray(jax.jit(first).lower().compile()())  # now, even inside another jit

    @jitted
    def _init_with(self, seed: Seed, stacks: Any, dealer: Any, deals: Any) -> State:
        return self._state(game.start(self.rules, seed, Starts(stacks, dealer), deals))

    @jitted
    def _step(self, state: State, action: Array, key: Array | None) -> State:
        table, done = state._table, state.terminated | state.truncated
        if key is not None and self.rules.hands > 1:
            table = replace(table, seed=stirred(table.seed, key))
        table, rewards, _ = game.step(table, action)
        table, rewards = where(done, state._table, table), jnp.where(done, 0, rewards)
        steps = state._step_count + ~done
        return self._state(table, rewards=rewards, _step_count=steps, truncated=state.truncated)

    @jitted
    def _observe(self, state: State, player_id: Array) -> Array:
        return observe(state._table, jnp.int32(player_id), self.observation)

    def _state(self, table: Table, **others: Any) -> State:
        usual = {
            "current_player": table.seat,
            "observation": observe(table, table.seat, self.observation),
            "rewards": jnp.zeros(self.rules.players, jnp.float32),
            "terminated": table.ended,
            "truncated": jnp.bool_(False),
            "legal_action_mask": game.action_mask(table) | table.ended,  # as pgx has it at the end
            "_step_count": jnp.int32(0),
        }
        return State(_table=table, **usual | others)
