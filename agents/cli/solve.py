"""`teenpatti solve`."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from teenpatti_env.rules import summary

from ..exact.cfr import SolverStatus, solve, work_in
from ..exact.response import unit
from ..storage.files import write_json
from ..storage.outputs import check_writable
from .flags import TableFlags, parse
from .output import console, lazy_progress


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Find an equilibrium of one two-player hand. The rules start from heads_up."""

    target: float = 0.001
    """Stop at this exploitability, in boots a hand; with --reward win, a share of the prize."""
    out: Path | None = None
    """The solution's folder, by default under solutions/. Work found there is carried on."""
    resume: bool = False
    """Carry on in --out with its own rules, --target, --compact and --threads, unless given."""
    compact: bool = False
    """Store a far smaller agent, whose rounding may take it past the target."""
    threads: int | None = None
    """By default one for each core, up to 8."""
    json: Path | None = None
    """Also write the figures to this file."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("solve", Flags, arguments)
    folder = flags.out or Path("solutions") / re.sub(r"\W+", "-", summary(flags.rules("heads_up")))
    own_rules, options = work_in(folder) if flags.resume else ("heads_up", {})
    rules = flags.rules(own_rules)
    flags = replace(flags, **{name: options[name] for name in options.keys() - flags.given})
    check_writable(flags.json, besides=folder)
    starts: list[float] = []

    with lazy_progress("solving") as show:

        def report(status: SolverStatus) -> None:
            if not starts:
                starts.append(status.exploitability)
                memory = f"at most {status.bytes_needed / 1e9:.1f} GB of memory"
                console.print(f"{summary(rules)}: {status.points:,} decision nodes, {memory}")
            done = math.log(starts[0] / status.exploitability) / math.log(starts[0] / flags.target)
            show(done, f"iteration {status.iterations}, exploitability {status.exploitability:.5f}")

        solution = solve(
            rules, flags.target, folder, compact=flags.compact, threads=flags.threads, report=report
        )
        show(1, f"iteration {solution.iterations}")

    console.print(f"Value to seat 0: {solution.value:+.4f} {unit(rules)}")
    console.print(f"Exploitability:  {solution.exploitability:.6f} {unit(rules)}")
    console.print(f"Saved in {folder}")
    if flags.json:
        header = {"format": "teenpatti solve results", "version": 1, "rules": asdict(rules)}
        write_json(flags.json, header | solution.figures)
