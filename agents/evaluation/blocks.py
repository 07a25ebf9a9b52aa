"""Adding up blocks of deals, here or on workers, with the same result either way."""

import multiprocessing
import operator
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import reduce
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

import teenpatti_env as tp
from teenpatti_env.checks import whole_number
from teenpatti_env.seeds import substream

from .moments import Moments, Numbers
from .sitting import Block

MAX_WORKERS = 1024
_JOBS_WANTED, _MOST_BLOCKS_A_JOB = 16, 8  # every job carries the agents with it
_JOBS_WAITING = 256

Progress = Callable[[float], None]
"""Is told the share of the deals that have been played."""


class Contest(Protocol):
    @property
    def rules(self) -> tp.Rules: ...

    def play(self, block: Block) -> Numbers:
        """A row of figures for each deal."""


def block_size(rules: tp.Rules) -> int:
    """Part of what a seed means: change it, and every result changes."""
    return 1024 if rules.hands == 1 else 512


def measure(
    contest: Contest,
    seed: np.random.SeedSequence,
    deals: int,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Moments:
    starts = range(0, deals, block_size(contest.rules))
    each = min(max(len(starts) // _JOBS_WANTED, 1), _MOST_BLOCKS_A_JOB)
    jobs = (starts[first : first + each] for first in range(0, len(starts), each))

    def blocks() -> Iterator[Moments]:
        played = 0
        for job in _in_order(executor, contest, seed, deals, jobs):
            yield from job
            played += sum(block.count for block in job)
            if progress:
                progress(played / deals)

    with threadpool_limits(1, "blas"):  # so that threads of this process restore the same limit
        return reduce(operator.add, blocks())


def _in_order(
    executor: Executor | None,
    contest: Contest,
    seed: np.random.SeedSequence,
    deals: int,
    jobs: Iterator[range],
) -> Iterator[list[Moments]]:
    if executor is None:
        yield from (_play(contest, seed, deals, job) for job in jobs)
        return
    waiting: deque[Future[list[Moments]]] = deque()
    try:
        for job in jobs:
            waiting.append(executor.submit(_work, contest, seed, deals, job))
            if len(waiting) == _JOBS_WAITING:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def _work(contest: Contest, seed: np.random.SeedSequence, deals: int, job: range) -> list[Moments]:
    with threadpool_limits(1, "blas"):  # more threads would round differently
        return _play(contest, seed, deals, job)


def _play(contest: Contest, seed: np.random.SeedSequence, deals: int, job: range) -> list[Moments]:
    size = job.step
    blocks = (Block(substream(seed, start // size), min(size, deals - start)) for start in job)
    return [Moments.of(contest.play(block)) for block in blocks]


@contextmanager
def pool(workers: int) -> Iterator[Executor | None]:
    """So many processes, or nothing if this one is to do the work."""
    if whole_number("workers", workers, 1, MAX_WORKERS) == 1:
        yield None
        return
    # Spawned, because a fork of a process that has loaded torch can hang.
    context = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(workers, context, _leave_interrupts_to_the_parent)
    try:
        yield executor
    except BrokenExecutor:
        raise OSError("a worker ended suddenly, perhaps for lack of memory") from None
    finally:
        executor.shutdown(cancel_futures=True)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
