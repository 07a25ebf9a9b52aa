"""Checks of what an agent is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import teenpatti_env as tp
from teenpatti_env import OBSERVATION_SIZE
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Masks
from teenpatti_env.checks import contiguous

_NOT_FULL = ": it reads only the full observation, which is the default"


def checked_batch(
    observation: ArrayLike, action_mask: ArrayLike, size: int = OBSERVATION_SIZE
) -> tuple[Floats, Masks]:
    """Both as contiguous arrays of the right type, ready for compiled code."""
    vectors = contiguous(observation, np.float32)
    masks = contiguous(action_mask, np.int8)
    if vectors.shape[1:] != (size,) or masks.shape != (len(vectors), ACTIONS):
        raise ValueError(
            f"an agent takes batches of shape (batch, {size}) and (batch, {ACTIONS}),"
            f" not {vectors.shape} and {masks.shape}"
            + (
                _NOT_FULL
                if vectors.ndim == 2 and vectors.shape[1] != size == OBSERVATION_SIZE
                else ""
            )
        )
    if not masks.view(np.int64).all():
        raise ValueError("an action mask is all zeros: that seat is not to act")
    return vectors, masks


def some_decisions(rules: tp.Rules, kind: Any) -> tuple[Floats, Masks]:
    """Observations of this kind from random play, and their masks. They are always the same."""
    tables, rng = tp.Tables(64, rules, seed=0, observation=kind), np.random.default_rng(0)
    turns = [tables.reset()]
    while len(turns) < 12:
        turns.append(tables.step(tp.sample_actions(turns[-1].action_mask, rng)))
    return np.vstack([t.observation for t in turns]), np.vstack([t.action_mask for t in turns])
