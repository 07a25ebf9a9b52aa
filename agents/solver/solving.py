"""`solve`: choosing the method, and running it so that it can be stopped and carried on."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import teenpatti_env as tp
from teenpatti_env.rules import deepest_pot, resolve, summary

from ..analysis.attack import Report
from ..exact.two_player import TooBig, check_memory, unsolvable
from ..interrupts import deferred_interrupts
from ..learners.settings import SMALL_POT, check_effort
from ..policies.network import Tensors
from ..storage.agents import describe, save_agent
from ..storage.files import read_tensors, write_tensors
from ..storage.folders import DESCRIPTION, claimed
from ..storage.folders import SOLVER_CHECKPOINT as CHECKPOINT
from . import cfr
from .cfr import ExactSolver
from .mccfr import SampledSolver
from .selfplay import SelfPlaySolver
from .solution import Effort, Solution
from .subgame import Given, Subgame

Solver = ExactSolver | SampledSolver | SelfPlaySolver
# By their names in a checkpoint.
SOLVERS: dict[str, type[Solver]] = {
    "exact": ExactSolver,
    "sampled": SampledSolver,
    "self-play": SelfPlaySolver,
}

DEFAULT_TARGET, DEFAULT_MINUTES = 0.001, 2.0
LOWEST_TARGET = 1e-5  # float32 regrets and 16-bit probabilities go little further
FORMAT, VERSION = "teenpatti solver checkpoint", 2

_CHECKPOINT_SECONDS = 60
# With a time limit, the exact method must fit in this, and have time for some fifty iterations.
_MOST_BYTES, _BYTES_A_SECOND = 2 << 30, 80e6


def solve(
    rules: tp.Rules | str | None = None,
    target: float | None = None,
    out: str | PathLike[str] | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    start: tp.View | None = None,
    ranges: Given = "pretrained",
    locked: Mapping[int, Given] | None = None,
    compact: bool = False,
    threads: int | None = None,
    report: Report | None = None,
) -> Solution:
    """Look for an equilibrium of one hand under any rules, by default `heads_up`.

    Where the exact method covers the game, it runs to an exploitability of `target`, by default
    0.001. Elsewhere it samples for `minutes`, by default two, or for so many `steps`: with those
    and one thread, the same seed gives the same solution.

    From `start` it solves the rest of that hand, with the ranges that the play of the agent
    `ranges` implies. `locked` gives some seats to agents, against which the others play their best.

    With `out`, the solution is saved there, and so is the work: the same call carries on after an
    interruption, towards a lower target, or for more minutes in all. `compact` stores a far smaller
    exact solution, whose rounding may take it past the target. `report` is told the share done.
    """
    rules = resolve(rules or getattr(start, "rules", "heads_up"), {})
    check_effort(minutes, steps, seed, threads)
    if target is not None and not LOWEST_TARGET <= target < math.inf:
        raise ValueError(f"target must be {LOWEST_TARGET} or more, not {target}")
    subgame = Subgame.of(rules, start, ranges, {} if locked is None else locked)
    folder = None if out is None else Path(out)
    with ExitStack() as stack:
        stored = None
        if folder and (folder / CHECKPOINT).exists():
            stack.enter_context(claimed(folder, unless=CHECKPOINT))
            stored = _checkpoint(folder, subgame)
            method, why = stored[1].get("method", "exact"), "the work in this folder was sampled"
        else:
            method, why = _method(subgame, minutes, steps)
        exact = method == "exact"
        if not exact and target is not None and not (minutes or steps):
            raise ValueError(f"only the exact method has a target, but {why}: give minutes instead")
        effort = Effort(
            target=float(target or DEFAULT_TARGET) if exact else None,
            minutes=minutes or (None if exact or steps else DEFAULT_MINUTES),
            steps=steps and int(steps),
            seed=int(seed),
            compact=bool(compact),
            threads=threads and int(threads),
        )
        solver = SOLVERS[method](subgame, effort)
        if folder is None:
            return _run(solver, None, report)
        if stored is None:
            stack.enter_context(claimed(folder, unless=CHECKPOINT))
        else:
            _restore(solver, *stored, folder)
        solution = _run(solver, folder, report)
        # A sampled solution is measured only on demand, by an attack.
        figures = solution.figures if exact else {"iterations": solution.iterations}
        save_agent(
            folder, solution.agent, rules, **asdict(effort), **subgame.description, **figures
        )
    return solution


def work_in(folder: Path) -> tuple[tp.Rules, dict[str, Any]]:
    """The rules that are being solved there, and the options that `solve` was last given."""
    if not (folder / CHECKPOINT).exists():
        raise ValueError(f"{folder} holds nothing to resume")
    header = read_tensors(folder / CHECKPOINT, FORMAT, VERSION)[1]
    options = header.get("options", {})
    if not options and (folder / DESCRIPTION).exists():  # early releases kept them only there
        details = describe(folder).details
        options = {name: details[name] for name in ("target", "compact") if name in details}
    return resolve(None, header["rules"]), options


def _method(subgame: Subgame, minutes: float | None, steps: int | None) -> tuple[str, str]:
    """One of the `SOLVERS`, and why it is not the exact one."""
    if not (why := _why_sampled(subgame, minutes, steps)):
        return "exact", ""
    large = not subgame.description and deepest_pot(subgame.root.rules) > SMALL_POT
    return "self-play" if large else "sampled", why


def _why_sampled(subgame: Subgame, minutes: float | None, steps: int | None) -> str | None:
    if steps:
        return "steps are given"
    if reason := unsolvable(subgame.root.rules):
        return reason
    try:
        needed = check_memory(subgame.root, cfr.TABLES)
    except TooBig as error:
        return str(error)
    if minutes and needed > min(
        _MOST_BYTES, check_memory(subgame.root, 0) + 60 * minutes * _BYTES_A_SECOND
    ):
        return "the exact method would take too long"
    return None


def _run(solver: Solver, folder: Path | None, report: Report | None) -> Solution:
    solver.warm_up()  # so that compiling takes none of the time
    limit, saved_at = 60 * (solver.effort.minutes or math.inf), time.monotonic()
    with deferred_interrupts() as interrupted:
        while not (interrupted.is_set() or solver.seconds >= limit or solver.is_done()):
            if report:
                share, note = solver.progress()
                report(max(share, solver.seconds / limit), note)
            started = time.monotonic()
            solver.work(limit - solver.seconds)
            solver.seconds += time.monotonic() - started
            if folder and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                _save(solver, folder)
                saved_at = time.monotonic()
        if folder:
            _save(solver, folder)
        if interrupted.is_set():
            raise KeyboardInterrupt(
                "stopped and saved: the same command carries on" if folder else ""
            )
    return solver.solution()


def _save(solver: Solver, folder: Path) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": next(name for name, kind in SOLVERS.items() if isinstance(solver, kind)),
        "rules": asdict(solver.subgame.root.rules),
        "subgame": solver.subgame.description,
        "options": asdict(solver.effort),
        "iterations": solver.iterations,
        "seconds": solver.seconds,
    }
    write_tensors(folder / CHECKPOINT, solver.state(), header)


def _checkpoint(folder: Path, subgame: Subgame) -> tuple[Tensors, dict[str, Any]]:
    """The folder's, with its header. It must be of this game."""
    state, header = read_tensors(folder / CHECKPOINT, FORMAT, VERSION)
    if (rules := resolve(None, header["rules"])) != subgame.root.rules:
        raise ValueError(f"{folder} holds another game ({summary(rules)}): choose another folder")
    if header.get("subgame", {}) != subgame.description:
        raise ValueError(
            f"{folder} holds another game: give the spot, ranges and locks that it was begun with,"
            " or choose another folder"
        )
    return state, header


def _restore(solver: Solver, state: Tensors, header: dict[str, Any], folder: Path) -> None:
    try:
        solver.restore(state)
    except (KeyError, ValueError):
        raise ValueError(f"{folder / CHECKPOINT} is damaged: it does not fit the game") from None
    state.clear()  # it may be as large as the solver
    solver.iterations, solver.seconds = header["iterations"], header.get("seconds", 0.0)
