"""`Tables` against pgx's jitted Leduc hold'em, a different and far smaller game, on one core.

Both sides play random legal actions from a compiled sampler, build observations, start new hands by
themselves, and return to Python after every step.
"""

# ruff: noqa: E402

from collections.abc import Callable

from timing import rates, use_one_core

use_one_core()

import numpy as np
from jax_stepping import leduc
from stepping import FASTEST, STEPS, teen_patti

import teenpatti_env as tp
from teenpatti_env.variants import VARIANTS

BATCHES = (256, 512, 1024, 2048, 4096, 16384, 65536)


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
        "pgx": {batch: leduc(batch, STEPS) for batch in (1024, 4096, 16384, 65536)},
        "Tables": {batch: teen_patti(batch) for batch in BATCHES},
        "reuse": {batch: teen_patti(batch, reuse=True) for batch in BATCHES},
        "reuse, compact": {batch: teen_patti(batch, **FASTEST) for batch in BATCHES},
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
