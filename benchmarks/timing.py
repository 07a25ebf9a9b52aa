"""Timing two things fairly on a noisy machine."""

import os
import time
from collections.abc import Callable, Hashable, Mapping
from statistics import median
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def use_one_core() -> None:
    """Call this before importing anything that starts threads."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def rates(jobs: Mapping[K, Callable[[], int]], rounds: int = 7) -> dict[K, float]:
    """Each job returns how much it did. They take turns, so that a slow spell hits them all."""
    measured: dict[K, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            started = time.perf_counter()
            done = job()
            measured[name].append(done / (time.perf_counter() - started))
    return {name: median(each[1:]) for name, each in measured.items()}  # the first compiles
