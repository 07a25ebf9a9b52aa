"""One algorithm with one seed, measured at the protocol's points.

A policy is measured inside the step that passes a point, before the algorithm sees that step's
result. So it cannot have used more steps than the point says, even if it is an object that goes
on changing, and it need not be copied.
"""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from threading import RLock, local
from typing import Any, NamedTuple

from numba.core import event
from threadpoolctl import threadpool_limits

import teenpatti_env as tp
from teenpatti_env.agent import blamed, failure
from teenpatti_env.checks import MissingExtra
from teenpatti_env.core.player import policy

from ...baselines import BASELINES
from ...evaluation.runner import OnProgress
from ...exporting import as_onnx
from ...policies.checks import some_decisions
from ...policies.network import Network
from .counting import MakeTables, counting
from .measuring import Measurer
from .methods import Algorithm, Method, method_of, uses_model
from .protocol import Point, Protocol

_MOST_IDLE_YIELDS = 1000


class Finished(NamedTuple):
    """All of it goes back to the caller, since a worker may not share its files."""

    points: tuple[Point, ...]
    policy: Network | bytes | None
    """The bytes are an ONNX file."""
    notes: tuple[str, ...]


class _Stop(BaseException):
    """Unwinds the algorithm, past any `except Exception` of its own."""


def run(algorithm: Algorithm, protocol: Protocol, seed: int, report: OnProgress | None) -> Finished:
    method = method_of(algorithm)
    state = _Run(protocol, seed, uses_model(method), report)
    with counting(protocol.rules, seed, state.count) as make_tables, ExitStack() as stack:
        _prepare(stack, protocol.rules)
        stack.enter_context(event.install_listener("numba:compiler_lock", state.clock))
        state.follow(method, make_tables, seed)
        saved = state.saved()
    return Finished(tuple(state.points), saved, tuple(state.notes))


def _prepare(stack: ExitStack, rules: tp.Rules) -> None:
    """One thread, so that no result depends on the cores. And load what only a first run would."""
    stack.enter_context(threadpool_limits(1))
    if torch := sys.modules.get("torch"):
        from ...learners.threads import use_threads

        use_threads(stack, 1)
        torch.optim.Adam([torch.zeros(1)])
    some_decisions(rules, "full")


class _Clock(event.Listener):  # type: ignore[misc]
    """The process's CPU time, without Numba's compiling and loading, which is no learning."""

    def __init__(self) -> None:
        self._zero, self._thread = 0.0, local()

    def read(self) -> float:
        return time.process_time() - self._zero

    def set(self, seconds: float) -> None:
        self._zero = time.process_time() - seconds

    def on_start(self, _: event.Event) -> None:
        vars(self._thread).setdefault("starts", []).append(time.thread_time())

    def on_end(self, _: event.Event) -> None:
        if starts := vars(self._thread).get("starts"):  # unless it began before this listened
            taken = time.thread_time() - starts.pop()
            if not starts:  # or it is part of compiling something else
                self._zero += taken


class _Run:
    def __init__(
        self, protocol: Protocol, seed: int, by_time: bool, report: OnProgress | None
    ) -> None:
        self.points: list[Point] = []
        self.notes: list[str] = []
        self._protocol, self._by_time, self._report = protocol, by_time, report
        self._due = [
            share * protocol.seconds if by_time else round(share * protocol.steps)
            for share in protocol.shares
        ]
        self._measure = Measurer(protocol, seed)
        self._policy: Any = BASELINES["random"]  # until the first is yielded
        self._steps = self._yields = self._idle_yields = 0
        self.clock, self._reported, self._measuring = _Clock(), 0.0, False
        self._failure: Exception | None = None
        self._lock = RLock()  # an algorithm may step its tables in several threads

    def follow(self, method: Method, make_tables: MakeTables, seed: int) -> None:
        self.clock.set(0)
        with suppress(_Stop), closing(_policies(method, make_tables, seed)) as policies:
            for yielded in policies:
                with self._lock:
                    self._take(yielded)
        if not self._yields:
            raise ValueError(f"it yielded no policy in {self._steps:,} steps")
        if self._due and self._steps < self._protocol.steps:
            used = f"{self.clock.read():.3g} s" if self._by_time else f"{self._steps:,} steps"
            self.notes.append(f"it stopped after {used}, so its last policy has the later points")
        with suppress(_Stop):
            self._pass(float("inf"))
        if self._failure:
            raise self._failure

    def count(self, moves: int) -> None:
        with self._lock:
            if self._measuring or self._by_time or not moves:
                return
            self._pass(self._steps + moves)
            self._steps, self._idle_yields = self._steps + moves, 0

    def saved(self) -> Network | bytes | None:
        if isinstance(self._policy, Network):
            return self._policy
        try:
            return as_onnx(self._policy, self._protocol.rules)
        except (ValueError, MissingExtra) as error:
            self.notes.append(f"its policy was not saved: {error}")
            return None

    def _take(self, yielded: Any) -> None:
        if not self._due or self._failure:  # the algorithm has caught `_Stop`
            raise _Stop
        self._policy = yielded
        self._yields, self._idle_yields = self._yields + 1, self._idle_yields + 1
        if self._by_time:
            self._pass(self.clock.read())
        elif self._idle_yields > _MOST_IDLE_YIELDS:
            raise ValueError(
                f"it yielded {_MOST_IDLE_YIELDS:,} policies without a step: it must play on the"
                " tables from make_tables, or have the attribute uses_model = True"
            )

    def _pass(self, used: float) -> None:
        """Record every point before so many steps or seconds, and stop after the last."""
        while self._due and used > self._due[0] and not self._failure:
            self._record(self._due.pop(0))
        if not self._due or self._failure:
            raise _Stop
        if self._report and used > self._reported + self._due[-1] / 1000:  # it takes time
            self._report(used / self._due[-1])
            self._reported = used

    def _record(self, due: float) -> None:
        seconds, self._measuring = self.clock.read(), True
        try:
            ready = policy(self._policy, self._protocol.rules, "a benchmark")
            figure, exact = self._measure(ready, self._yields)
            self.points.append(Point(None if self._by_time else int(due), figure, seconds, exact))
        except Exception as error:  # kept from the algorithm, which might catch it
            self._failure = error if isinstance(error, ValueError) else failure("its policy", error)
        self.clock.set(seconds)
        self._measuring = False


def _policies(method: Method, make_tables: MakeTables, seed: int) -> Generator[Any, None, None]:
    with blamed("it"):
        policies: object = method(make_tables, seed)
        if isinstance(policies, Iterator):
            yield from policies
            return
    raise ValueError("it must be a generator function, which yields its policy as it learns")
