"""The check that every agent makes of what it is given."""

import numpy as np
from numpy.typing import ArrayLike

from teenpatti_env.actions import ACTIONS
from teenpatti_env.checks import contiguous
from teenpatti_env.engine.fields import OBSERVATION_SIZE
from teenpatti_env.tables import Floats, Masks


def checked_batch(observation: ArrayLike, action_mask: ArrayLike) -> tuple[Floats, Masks]:
    """Both as contiguous arrays of the right type, ready for compiled code."""
    vectors = contiguous(observation, np.float32)
    masks = contiguous(action_mask, np.int8)
    if vectors.shape[1:] != (OBSERVATION_SIZE,) or masks.shape != (len(vectors), ACTIONS):
        raise ValueError(
            f"an agent takes batches of shape (batch, {OBSERVATION_SIZE}) and (batch, {ACTIONS}),"
            f" not {vectors.shape} and {masks.shape}"
        )
    if not masks.view(np.int64).all():
        raise ValueError("an action mask is all zeros: that seat is not to act")
    return vectors, masks
