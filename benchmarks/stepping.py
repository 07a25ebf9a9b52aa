"""Random legal play on `Tables`, for the scripts that time it."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

import teenpatti_env as tp

STEPS = 1 << 19
FASTEST: dict[str, Any] = {"reuse": True, "observation": "compact"}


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


def teen_patti(batch: int, **options: Any) -> Callable[[], int]:
    tables, rng = tp.Tables(batch, seed=0, **options), np.random.default_rng(0)
    turn = tables.reset()

    def run() -> int:
        nonlocal turn
        for _ in range(STEPS // batch):
            turn = tables.step(nth_legal(turn.action_mask.view("<i8")[:, 0], rng.random(batch)))
        return STEPS // batch * batch

    return run
