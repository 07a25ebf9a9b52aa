"""Discounted counterfactual regret minimisation, with alternating updates.

Brown and Sandholm, "Solving Imperfect-Information Games via Discounted Regret Minimization", 2019.

    for t = 1, 2, ... and for each seat in turn:
        strategy = each seat's positive regrets, normalised (regret matching)
        traverse the tree under it, for the seat's counterfactual value of every action and hand
        at the seat's nodes:      regret = discount(t) * regret + action's value - node's value
        at the opponent's nodes:  average += t ^ GAMMA * its reach of each action
    the solution is the average, normalised, once its exploitability is within the target
"""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import teenpatti_env as tp
from teenpatti_env.rules import resolve, summary

from ..interrupts import deferred_interrupts
from ..policies.tabular import Strategy
from ..ranges.tree import Root
from ..storage.agents import describe, save_agent
from ..storage.files import read_tensors, write_tensors
from ..storage.folders import DESCRIPTION, claimed
from ..storage.folders import SOLVER_CHECKPOINT as CHECKPOINT
from .two_player import TwoPlayerGame

# After iteration t, positive regrets keep t^ALPHA / (t^ALPHA + 1) and negative ones likewise by
# BETA. The iteration counts t^GAMMA in the average.
ALPHA, BETA, GAMMA = 1.5, -1.0, 4.0

LOWEST_TARGET = 1e-5  # float32 regrets and 16-bit probabilities go little further
FORMAT, VERSION = "teenpatti solver checkpoint", 1
_CHECKPOINT_SECONDS = 60
_TABLES = 4  # regrets, the average, and the solution as it is rounded and checked


@dataclass(frozen=True)
class Solution:
    agent: Strategy
    value: float
    """To seat 0, in boots a hand, or under `reward="win"` in shares of the prize."""
    exploitability: float
    """Of `agent` as it is stored, after rounding."""
    iterations: int

    @property
    def figures(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if name != "agent"}


class SolverStatus(NamedTuple):
    iterations: int
    exploitability: float
    """When it was last measured."""
    points: int
    """The number of decision nodes."""
    bytes_needed: float


class Solver:
    def __init__(self, rules: tp.Rules, threads: int | None = None) -> None:
        self.game = TwoPlayerGame(Root(rules), _TABLES, threads)
        self.regrets, self.average = self.game.new_table(), self.game.new_table()
        self.iterations = 0
        self.options: dict[str, Any] = {}
        """Of the call to `solve`, which a checkpoint keeps for whoever resumes it."""

    def iterate(self) -> None:
        done = max(self.iterations, 1)
        self.iterations += 1
        keep_positive, keep_negative = (done**power / (done**power + 1) for power in (ALPHA, BETA))
        weight = self.iterations**GAMMA
        for seat in (0, 1):
            self.game.cfr_update(
                seat, self.regrets, self.average, weight, keep_positive, keep_negative
            )

    def solution(self, compact: bool = False) -> Solution:
        agent = self.game.strategy(self.average, compact)
        stored = self.game.table_of(agent)
        value = self.game.expected_value(0, stored, stored)
        return Solution(agent, value, self.game.exploitability(stored), self.iterations)

    def save(self, folder: Path) -> None:
        header = {"format": FORMAT, "version": VERSION, "iterations": self.iterations}
        tables = {"regrets": self.regrets, "average": self.average}
        header |= {"rules": asdict(self.game.rules), "options": self.options}
        write_tensors(folder / CHECKPOINT, tables, header)

    def restore(self, folder: Path) -> None:
        tables, header = read_tensors(folder / CHECKPOINT, FORMAT, VERSION)
        _check_same(folder, resolve(None, header["rules"]), self.game.rules)
        self.regrets, self.average = tables["regrets"], tables["average"]
        if not self.regrets.shape == self.average.shape == self.game.new_table().shape:
            raise ValueError(f"{folder / CHECKPOINT} is damaged: it does not fit the game")
        self.iterations = header["iterations"]


def solve(
    rules: tp.Rules | str = "heads_up",
    target: float = 0.001,
    out: str | PathLike[str] | None = None,
    *,
    compact: bool = False,
    threads: int | None = None,
    report: Callable[[SolverStatus], None] | None = None,
) -> Solution:
    """An equilibrium of one two-player hand, to an exploitability of `target` boots a hand.

    With `out`, the solution is saved there, and so is the work: the same call carries on after
    an interruption, or towards a lower target. `compact` stores a far smaller agent, whose
    rounding may take it past the target.
    """
    rules = resolve(rules, {})
    if not LOWEST_TARGET <= target < float("inf"):
        raise ValueError(f"target must be {LOWEST_TARGET} or more, not {target}")
    solver = Solver(rules, threads)
    threads = threads and int(threads)
    solver.options = {"target": float(target), "compact": bool(compact), "threads": threads}
    report = report or (lambda status: None)
    if out is None:
        return _solve(solver, target, compact, None, report)
    folder = Path(out)
    with claimed(folder, unless=CHECKPOINT):
        if (folder / CHECKPOINT).exists():
            solver.restore(folder)
        solution = _solve(solver, target, compact, folder, report)
        solver.save(folder)
        save_agent(
            folder, solution.agent, rules, target=target, compact=compact, **solution.figures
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


def _solve(
    solver: Solver,
    target: float,
    compact: bool,
    folder: Path | None,
    report: Callable[[SolverStatus], None],
) -> Solution:
    aim = target
    while True:
        _iterate_until(solver, aim, folder, report)
        solution = solver.solution(compact)
        if compact or solution.exploitability <= target:
            return solution
        aim *= 0.98  # rounding took it just past the target


def _iterate_until(
    solver: Solver, target: float, folder: Path | None, report: Callable[[SolverStatus], None]
) -> None:
    game, saved_at, next_check = solver.game, time.monotonic(), 0
    with deferred_interrupts() as interrupted:
        while not interrupted.is_set():
            if solver.iterations >= next_check:
                exploitability = game.exploitability(solver.average)
                if exploitability <= target:
                    return
                # It falls no quicker than about 1 / t^2, so there is no use in looking sooner.
                growth = min((exploitability / target) ** (1 / 3), 1.5)
                next_check = max(solver.iterations + 5, int(solver.iterations * growth))
            report(SolverStatus(solver.iterations, exploitability, len(game), game.bytes_needed))
            solver.iterate()
            if folder and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                solver.save(folder)
                saved_at = time.monotonic()
        if folder:
            solver.save(folder)
    raise KeyboardInterrupt("stopped and saved: the same command carries on" if folder else "")


def _check_same(folder: Path, own: tp.Rules, rules: tp.Rules) -> None:
    if own != rules:
        raise ValueError(f"{folder} holds another game ({summary(own)}): choose another folder")
