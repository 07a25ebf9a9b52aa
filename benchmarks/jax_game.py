"""The game in JAX against pgx's Leduc hold'em, a different and far smaller game, on one core."""

# ruff: noqa: E402

import tyro
from timing import use_one_core

use_one_core()

from jax_stepping import against_leduc


def main(
    presets: tuple[str, ...] = ("standard", "match"),
    batches: tuple[int, ...] = (256, 1024, 4096, 16384),
) -> None:
    against_leduc(presets, batches, steps=1 << 17, rounds=9)


if __name__ == "__main__":
    tyro.cli(main)
