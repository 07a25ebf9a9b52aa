"""Sharing the jobs of an update among threads."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import chain

import torch
from threadpoolctl import threadpool_limits

from teenpatti_env.core.threads import share

Job = Callable[[], None]

MOST_THREADS = 8  # about as many as an update has parts; more would only wait for the GIL


def use_threads(stack: ExitStack, threads: int | None, by_ranges: bool = False) -> int:
    """Set PyTorch's threads until the stack closes. Returns how many `run_jobs` may use.

    Self-play by ranges leaves PyTorch one, since its sums round differently on more.
    """
    usual = torch.get_num_threads()  # a thread a core, unless OMP_NUM_THREADS is set
    stack.callback(torch.set_num_threads, usual)
    torch.set_num_threads(1 if by_ranges else threads or min(4, usual))
    # NumPy's threads and PyTorch's would spin while waiting for each other's cores.
    stack.enter_context(threadpool_limits(1, "blas"))
    return min(threads or usual, MOST_THREADS) if by_ranges else 1


def run_jobs(jobs: Sequence[Job], threads: int) -> None:
    """This thread takes the first job. Whichever thread is free takes the next."""
    rest = iter(jobs[1:])

    def work(thread: int, _: int) -> None:
        if thread and torch.get_num_threads() != 1:  # each thread has a setting of its own
            torch.set_num_threads(1)
        try:
            for job in rest if thread else chain(jobs[:1], rest):
                job()
        finally:
            list(rest)  # after a failure or Ctrl-C, no thread starts another

    share(work, threads, threads)
