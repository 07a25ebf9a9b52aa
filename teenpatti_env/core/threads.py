"""One call's work, shared among threads that a forked child starts afresh."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

MAX_THREADS = 256


def share(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(start, stop)` on equal parts of `range(count)`, the first in this thread."""
    bounds = [count * part // threads for part in range(threads + 1)]
    others = [
        _pool(os.getpid()).submit(work, *bounds[part : part + 2]) for part in range(1, threads)
    ]
    try:
        work(*bounds[:2])
    finally:
        for other in others:
            other.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child has its parent's pool, but none of the threads."""
    return ThreadPoolExecutor(MAX_THREADS, "teenpatti")
