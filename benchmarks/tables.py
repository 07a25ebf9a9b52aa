"""`Tables` against pgx's jitted Leduc hold'em, a different and far smaller game, on one core.

Both sides play random legal actions from a compiled sampler, build observations, start new hands by
themselves, and return to Python after every step.
"""

# ruff: noqa: E402

from collections.abc import Callable
from typing import Any

from timing import rates, use_one_core

use_one_core()

import jax
import jax.numpy as jnp
import numpy as np
import pgx
from pgx.experimental import auto_reset
from stepping import FASTEST, STEPS, teen_patti

import teenpatti_env as tp
from teenpatti_env.adapters.jax import JaxTables
from teenpatti_env.variants import VARIANTS

BATCHES = (256, 512, 1024, 2048, 4096, 16384, 65536)


def leduc(batch: int) -> Callable[[], int]:
    env = pgx.make("leduc_holdem")
    step = jax.vmap(auto_reset(env.step, env.init))

    def move(state: Any, key: Any) -> tuple[Any, Any]:
        key, choosing, dealing = jax.random.split(key, 3)
        running = jnp.cumsum(state.legal_action_mask, axis=1)
        wanted = jax.random.uniform(choosing, (batch, 1)) * running[:, -1:]
        return step(state, (running <= wanted).sum(axis=1), jax.random.split(dealing, batch)), key

    compiled = jax.jit(move)
    start = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), batch))

    def run() -> int:
        state, key = start, jax.random.PRNGKey(1)
        for _ in range(STEPS // batch):
            state, key = compiled(state, key)
        jax.block_until_ready(state)  # type: ignore[no-untyped-call, unused-ignore]
        return STEPS

    return run


def in_jax(batch: int) -> Callable[[], int]:
    """Ours again, through the adapter, in one `scan`."""
    tables = JaxTables(batch)

    def move(now: Any, key: Any) -> tuple[Any, None]:
        running = jnp.cumsum(now[1].action_mask, axis=1)
        wanted = jax.random.uniform(key, (batch, 1)) * running[:, -1:]
        return tables.step(now[0], (running <= wanted).sum(axis=1)), None

    key = jax.random.key(0)
    start, keys = tables.reset(key), jax.random.split(key, STEPS // batch)
    compiled = jax.jit(lambda now: jax.lax.scan(move, now, keys)[0])

    def run() -> int:
        compiled(start)[0].block_until_ready()
        return STEPS

    return run


def writing(batch: int, size: int) -> Callable[[], int]:
    """The limit: filling an array of the observations' size, and doing nothing else."""
    memory = np.empty(4 * batch * size, np.uint8)

    def run() -> int:
        for _ in range(STEPS // batch):
            memory.fill(1)
        return STEPS

    return run


def main() -> None:
    compact = tp.Tables(1, **FASTEST).observation_size
    sides = {
        "pgx": {batch: leduc(batch) for batch in (1024, 4096, 16384, 65536)},
        "Tables": {batch: teen_patti(batch) for batch in BATCHES},
        "reuse": {batch: teen_patti(batch, reuse=True) for batch in BATCHES},
        "reuse, compact": {batch: teen_patti(batch, **FASTEST) for batch in BATCHES},
        "JaxTables": {batch: in_jax(batch) for batch in (256, 1024, 4096)},
        "write": {batch: writing(batch, tp.OBSERVATION_SIZE) for batch in BATCHES},
        "write, compact": {batch: writing(batch, compact) for batch in BATCHES},
    }
    measured = rates({(side, n): job for side, jobs in sides.items() for n, job in jobs.items()})
    best = {side: max(measured[side, batch] for batch in jobs) for side, jobs in sides.items()}
    print("Millions of steps a second, by tables a call")
    for side, jobs in sides.items():
        each = ", ".join(f"{batch}: {measured[side, batch] / 1e6:.1f}" for batch in jobs)
        print(f"{side:<15}{best[side] / best['pgx']:>6.1f} times pgx at best; {each}")

    by_variant = rates({name: teen_patti(1024, variant=name) for name in VARIANTS}, rounds=15)
    for name, rate in by_variant.items():
        print(f"{name:<13}{rate / by_variant['classic']:.2f} of classic's speed")


if __name__ == "__main__":
    main()
