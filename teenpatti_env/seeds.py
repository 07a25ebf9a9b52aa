"""Seeds, and independent streams from one."""

import numpy as np

from .checks import whole_number

Seed = int | np.random.SeedSequence | None


def seed_sequence(seed: Seed) -> np.random.SeedSequence:
    if isinstance(seed, np.random.SeedSequence):
        return seed
    return np.random.SeedSequence(None if seed is None else whole_number("seed", seed, 0))


def substream(seed: Seed, *path: int) -> np.random.SeedSequence:
    """A seed that is independent of `seed` and of every other path from it."""
    parent = seed_sequence(seed)
    return np.random.SeedSequence(parent.entropy, spawn_key=(*parent.spawn_key, *path))
