"""`Tables` against pgx's jitted Leduc hold'em, a different and far smaller game, on one core.

Both sides play random legal actions from a compiled sampler, build observations into fresh arrays,
start new hands by themselves, and return to Python after every step.
"""

from collections.abc import Callable
from typing import Any

from timing import rates, use_one_core

use_one_core()

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numba  # noqa: E402
import numpy as np  # noqa: E402
import pgx  # noqa: E402
from pgx.experimental import auto_reset  # noqa: E402

import teenpatti_env as tp  # noqa: E402
from teenpatti_env.variants import VARIANTS  # noqa: E402

STEPS = 1 << 19


def _nth_legal(masks: Any, uniform: Any) -> Any:
    actions = np.empty(len(masks), np.int64)
    for row, mask in enumerate(masks):
        # Multiplying adds the bytes up: each then holds how many legal actions end at it.
        running = mask * 0x0101010101010101
        wanted = int(uniform[row] * (running >> 56))
        passed = (running + (127 - wanted) * 0x0101010101010101) >> 7 & 0x0101010101010101
        actions[row] = 8 - (passed * 0x0101010101010101 >> 56)
    return actions


nth_legal = numba.njit(_nth_legal)


def teen_patti(batch: int, variant: str = "classic") -> Callable[[], int]:
    tables, rng = tp.Tables(batch, seed=0, variant=variant), np.random.default_rng(0)

    def run() -> int:
        turn = tables.reset()
        for _ in range(STEPS // batch):
            masks = turn.action_mask.view("<i8")[:, 0]
            turn = tables.step(nth_legal(masks, rng.random(batch)))
        return STEPS

    return run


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


def main() -> None:
    jobs = {("Tables", batch): teen_patti(batch) for batch in (512, 1024, 1536, 2048, 4096)}
    jobs |= {("pgx", batch): leduc(batch) for batch in (1024, 4096, 16384, 65536)}
    measured = rates(jobs)
    for (side, batch), rate in measured.items():
        print(f"{side:<7}{batch:>6} tables {rate:>12,.0f} steps a second")
    ours, theirs = (
        max((key for key in measured if key[0] == side), key=measured.__getitem__)
        for side in ("Tables", "pgx")
    )
    print(f"best against best: {measured[ours] / measured[theirs]:.1f} times")

    by_variant = rates({name: teen_patti(ours[1], name) for name in VARIANTS}, rounds=15)
    for name, rate in by_variant.items():
        print(f"{name:<13}{rate / by_variant['classic']:.2f} of classic's speed")


if __name__ == "__main__":
    main()
