"""Sharing the jobs of an update among threads."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import chain

from threadpoolctl import threadpool_limits

from teenpatti_env.core.threads import cores, share

Job = Callable[[], None]

MOST_THREADS = 8  # about as many as an update has parts; more would only wait for the GIL


def use_threads(stack: ExitStack, threads: int | None, by_ranges: bool = False) -> int:
    """Set the libraries' threads until the stack closes. Returns how many `run_jobs` may use."""
    # NumPy's would spin while waiting for the cores, and its sums round differently on more.
    stack.enter_context(threadpool_limits(1, "blas"))
    if by_ranges:
        asked = os.environ.get("OMP_NUM_THREADS", "")  # as `torchrun` sets it
        return min(threads or (asked.isdecimal() and int(asked)) or cores(), MOST_THREADS)
    import torch

    usual = torch.get_num_threads()
    stack.callback(torch.set_num_threads, usual)
    torch.set_num_threads(threads or min(4, usual))
    return 1


def run_jobs(jobs: Sequence[Job], threads: int) -> None:
    """This thread takes the first job. Whichever thread is free takes the next."""
    rest = iter(jobs[1:])

    def work(thread: int, _: int) -> None:
        try:
            for job in rest if thread else chain(jobs[:1], rest):
                job()
        finally:
            list(rest)  # after a failure or Ctrl-C, no thread starts another

    share(work, threads, threads)
