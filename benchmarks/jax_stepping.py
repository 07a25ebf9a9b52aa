"""Random legal play in JAX, for the scripts that time it.

Every side chooses its actions alike, builds observations, and starts new episodes by itself.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import pgx
from pgx.experimental import auto_reset
from timing import rates

from teenpatti_env.adapters.jax import JaxTables
from teenpatti_env.adapters.pgx import TeenPatti

Job = Callable[[], int]


def _choose(key: Any, masks: Any) -> Any:
    running = jnp.cumsum(masks, axis=1)
    return (running <= jax.random.uniform(key, (len(masks), 1)) * running[:, -1:]).sum(axis=1)


def _job(move: Callable[[Any, Any], Any], start: Any, batch: int, steps: int, at_once: int) -> Job:
    """About so many steps in all, returning to Python after every `at_once` at each table."""

    @jax.jit
    def call(state: Any, key: Any) -> Any:
        keys = jax.random.split(key, at_once + 1)
        return jax.lax.scan(lambda state, key: (move(state, key), None), state, keys[1:])[0], keys[
            0
        ]

    calls = max(steps // (batch * at_once), 1)

    def run() -> int:
        state, key = start, jax.random.PRNGKey(1)
        for _ in range(calls):
            state, key = call(state, key)
        jax.block_until_ready(state)  # type: ignore[no-untyped-call, unused-ignore]
        return calls * at_once * batch

    return run


def wrapped(env: Any, batch: int, steps: int, at_once: int = 1) -> Job:
    """A `pgx.Env` under pgx's `auto_reset`."""
    step = jax.vmap(auto_reset(env.step, env.init))

    def move(state: Any, key: Any) -> Any:
        choosing, dealing = jax.random.split(key)
        actions = _choose(choosing, state.legal_action_mask)
        return step(state, actions, jax.random.split(dealing, batch))

    start = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), batch))
    return _job(move, start, batch, steps, at_once)


def leduc(batch: int, steps: int, at_once: int = 1) -> Job:
    return wrapped(pgx.make("leduc_holdem"), batch, steps, at_once)


def jax_tables(rules: str, batch: int, steps: int, at_once: int) -> Job:
    tables = JaxTables(batch, rules)

    def move(now: Any, key: Any) -> Any:
        return tables.step(now[0], _choose(key, now[1].action_mask))

    return _job(move, tables.reset(jax.random.key(0)), batch, steps, at_once)


def against_leduc(
    presets: tuple[str, ...], batches: tuple[int, ...], steps: int, rounds: int
) -> None:
    """Print each side's rates in a `scan`, and its best as a ratio to Leduc's best."""
    sides: dict[str, Callable[[int, int, int], Job]] = {"pgx's Leduc": leduc}
    for rules in presets:
        sides[f"JaxTables, {rules}"] = partial(jax_tables, rules)
        sides[f"TeenPatti, {rules}"] = partial(wrapped, TeenPatti(rules))
    jobs = {(side, n): make(n, steps, 32) for side, make in sides.items() for n in batches}
    measured = rates(jobs, rounds)
    best = {side: max(measured[side, batch] for batch in batches) for side in sides}
    print("Millions of steps a second, by tables a call")
    for side, rate in best.items():
        each = ", ".join(f"{batch}: {measured[side, batch] / 1e6:.2f}" for batch in batches)
        ratio = rate / best["pgx's Leduc"]
        print(f"{side:<20}{ratio:>6.2f} times Leduc at best; {each}", flush=True)
