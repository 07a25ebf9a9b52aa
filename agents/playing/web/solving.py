"""The explorer's solutions. They are found one at a time, while the page asks how far they are."""

import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field

import teenpatti_env as tp

from ...analysis import Coach
from ...solver import solve

MINUTES = 0.2

_KEPT = 4
_PATIENCE = 10  # seconds without a question, after which nobody is waiting any more


@dataclass
class Job:
    share: float = 0.0
    coach: Coach | None = None
    """With the solution in every seat, once there is one."""
    error: Exception | None = None
    asked_at: float = field(default_factory=time.monotonic)


class _Abandoned(Exception):
    pass


class Solutions:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._listing, self._solving = threading.Lock(), threading.Lock()

    def job(self, key: Hashable, view: tp.View, ranges: str) -> Job:
        """Started if need be. Its failure is raised once, and the next call starts afresh."""
        with self._listing:
            job = self._jobs.pop(key, None)
            if job is None or isinstance(job.error, _Abandoned):
                job = Job()
                threading.Thread(target=self._run, args=[job, view, ranges], daemon=True).start()
            elif job.error:
                raise job.error
            job.asked_at, self._jobs[key] = time.monotonic(), job
            for old in list(self._jobs)[:-_KEPT]:
                del self._jobs[old]
            return job

    def _run(self, job: Job, view: tp.View, ranges: str) -> None:
        def report(share: float, note: str) -> None:
            if time.monotonic() - job.asked_at > _PATIENCE:
                raise _Abandoned
            job.share = share

        try:
            with self._solving:
                found = solve(view.rules, start=view, ranges=ranges, minutes=MINUTES, report=report)
            found.agent.name = "the solution"
            job.coach = Coach(view.rules, found.agent, found.agent)
        except Exception as error:  # for the request that next asks
            job.error = error
