"""One call's work, shared among threads that a forked child starts afresh."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

MAX_THREADS = 256


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def share(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(start, stop)` on equal parts of `range(count)`, the first in this thread."""
    own, *parts = pairwise(count * part // threads for part in range(threads + 1))
    others = [_pool(threads - 1).submit(work, *part) for part in parts]
    try:
        work(*own)
    finally:  # even after an interrupt, no table is left a step behind
        for part, other in zip(parts, others, strict=True):
            if other.cancel():  # its thread has not had a core yet
                work(*part)
            else:
                other.result()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "teenpatti")


if hasattr(os, "register_at_fork"):  # a child would have the pools, but none of their threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
