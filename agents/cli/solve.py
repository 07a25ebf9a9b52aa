"""`teenpatti solve`."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Annotated

from tyro.conf import UseAppendAction, arg

import teenpatti_env as tp
from teenpatti_env.rules import differences, summary

from ..exact.response import unit
from ..loading import real_name
from ..policies.experience import spelt
from ..policies.tabular import Strategy
from ..solver import Solution, solve
from ..solver.solving import work_in
from ..storage.files import write_json
from ..storage.folders import shell_word
from ..storage.outputs import check_writable
from .flags import TableFlags, load_spot, parse
from .output import console, lazy_progress

_LIMITS = {"minutes", "steps"}


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Look for an equilibrium: exactly for two players where that fits, or by sampling.

    The rules start from heads_up, or with more --players from standard.
    """

    minutes: float | None = None
    """Stop after working this long in all. Sampling takes 2, unless --steps is given."""
    target: float | None = None
    """The exact method stops at this exploitability, by default 0.001 boots a hand."""
    steps: int | None = None
    """Sample so many steps in all. With --threads 1, that makes the solution repeatable."""
    seed: int = 0
    start_from: Annotated[Path | None, arg(aliases=["--from"])] = None
    """Solve the rest of a hand history that stops at a decision. It decides the rules."""
    ranges: str = "pretrained"
    """With --from: the agent whose play tells what each seat holds there."""
    lock: Annotated[UseAppendAction[list[list[str]]], arg(metavar="SEAT=AGENT")] = field(
        default_factory=list
    )
    """Give a seat to an agent, and find the best play against it. Seat 0 acts first in a hand."""
    out: Path | None = None
    """The solution's folder, by default under solutions/. Work found there is carried on."""
    resume: bool = False
    """Carry on in --out with its own rules and effort, unless others are given."""
    compact: bool = False
    """Store a far smaller exact solution, whose rounding may take it past the target."""
    threads: int | None = None
    """By default one for each core."""
    json: Path | None = None
    """Also write the figures to this file."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("solve", Flags, arguments)
    locked, start = _locks(flags.lock), None
    if flags.start_from:
        start = load_spot(flags.start_from, None)[1]
        if changed := differences(flags.rules(start.rules), start.rules):
            raise ValueError(f"{flags.start_from} decides the rules: leave out {spelt(changed)}")
    elif "ranges" in flags.given:
        raise ValueError("--ranges says what the seats hold at a spot, so it needs --from")
    many = flags.typed(flags.table).get("players", 2) != 2
    rules = start.rules if start else flags.rules("standard" if many else "heads_up")
    folder = flags.out or _usual_folder(rules, flags.start_from, locked)
    if flags.resume:
        own_rules, options = work_in(folder)
        rules = flags.rules(own_rules)
        given = flags.given | _LIMITS if flags.given & {*_LIMITS, "target"} else flags.given
        flags = replace(flags, **{name: options[name] for name in options.keys() - given})
    check_writable(flags.json, besides=folder)

    names = "minutes", "steps", "seed", "ranges", "compact", "threads"
    options = {name: getattr(flags, name) for name in names}
    with lazy_progress("solving") as show:
        solution = solve(
            rules, flags.target, folder, start=start, locked=locked, report=show, **options
        )
    console.print(f"{summary(rules)}: {solution.iterations:,} iterations, saved in {folder}")
    with lazy_progress("measuring") as show:
        interval = solution.measured(show).interval
    _print(solution, rules, folder)
    if flags.json:
        header = {"format": "teenpatti solve results", "version": 1, "rules": asdict(rules)}
        bounds = dict(zip(("low", "high"), interval or (), strict=False))
        write_json(flags.json, header | solution.subgame.description | solution.figures | bounds)


def _locks(given: list[list[str]]) -> dict[int, str]:
    locked: dict[int, str] = {}
    for lock in chain(*given):
        if not (found := re.fullmatch(r"([0-9]{1,9})=(.+)", lock)):
            raise ValueError(
                f"--lock takes a seat's number and an agent, as in 1=tight, not {lock!r}"
            )
        if int(found[1]) in locked:
            raise ValueError(f"seat {found[1]} is locked twice")
        locked[int(found[1])] = real_name(found[2])
    return locked


def _usual_folder(rules: tp.Rules, spot: Path | None, locked: dict[int, str]) -> Path:
    words = [summary(rules), *(["from", spot.stem] if spot else [])]
    words += [f"{seat} {Path(locked[seat]).name}" for seat in sorted(locked)]
    return Path("solutions") / re.sub(r"\W+", "-", " ".join(words))


def _print(solution: Solution, rules: tp.Rules, folder: Path) -> None:
    units = unit(rules) if isinstance(solution.agent, Strategy) else "boots a hand"
    console.print(f"Value to seat 0: {solution.value:+.4f} {units}")
    if solution.exact:
        console.print(f"Exploitability:  {solution.exploitability:.6f} {units}, exactly")
    elif interval := solution.measured().interval:
        low, high = interval
        console.print(
            f"Exploitability:  {solution.exploitability:.3f} {units} (95%: {low:.3f} to {high:.3f})"
        )
        console.print(
            "That is what a short attack won, so it is a lower bound. For a longer one:"
            f" teenpatti exploit {shell_word(folder)} --minutes 5"
        )
    else:
        console.print(f"Exploitability:  about {solution.exploitability:.3f} {units}")
        console.print(
            "That is what a free seat gains in a walk of the likelier lines: an estimate."
        )
    if rules.players > 2:
        console.print(
            "With three or more players, CFR guarantees no equilibrium, nor does self-play."
        )
