"""Separate streams of random numbers, so that no seed lets evaluation see training's deals."""

from enum import IntEnum

import numpy as np

from teenpatti_env.checks import whole_number
from teenpatti_env.seeds import substream

MAX_SEED = 2**63 - 1


class Purpose(IntEnum):
    TRAINING = 1
    EVALUATION = 2
    PILOT = 3
    POSITIONS = 4
    POPULATION = 5
    WALK = 6
    SOLVING = 7


def stream(seed: int, purpose: Purpose, *path: int) -> np.random.SeedSequence:
    # A longer seed would run into the path, and could then stand for another purpose's.
    return substream(whole_number("seed", seed, 0, MAX_SEED), purpose, *path)
