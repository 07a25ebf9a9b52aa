"""`teenpatti train`."""

import math
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

import teenpatti_env as tp

from ..loading import LATEST
from ..storage.agents import describe
from ..storage.folders import PLAN
from ..storage.runs import Progress, latest_run, read_plan
from ..training import Settings, train
from . import evaluate
from .flags import TableFlags, parse
from .output import console, lazy_progress
from .studies import BRIEF_MINUTES

_BY_THE_RULES = arg(help_behavior_hint="(default: by the rules)")


@dataclass
class Overrides:
    """What self-play by ranges otherwise chooses to suit the rules."""

    small_pots: Annotated[bool, _BY_THE_RULES] = False
    """Buckets and schedules for pots of up to 32 boots."""
    tree_budget: Annotated[int | None, _BY_THE_RULES] = None
    """Moves after which a tree explores less and less. 700 where hands can run long."""


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Train an agent, save it, and evaluate it. No flag is needed: start with --minutes."""

    minutes: float | None = None
    """Stop after training this long in all. 4 if --steps is not given either."""
    start_from: Annotated[str | None, arg(aliases=["--from"])] = None
    """Start from this agent, such as pretrained, a run or a sampled solution, not from nothing."""
    out: Path | None = None
    """The run's folder. By default a new one under runs/."""
    resume: bool = False
    """Carry on with the run in --out, or the latest, from its last checkpoint."""
    evaluation: bool = True
    """End by evaluating the agent."""
    training: Settings = field(default_factory=Settings)
    overrides: Overrides = field(default_factory=Overrides)

    def settings(self, default: Settings) -> Settings:
        """With the settings that were given as flags, in whichever group."""
        typed = self.typed(self.training) | self.typed(self) | self.typed(self.overrides)
        if typed.keys() & {"minutes", "steps"}:  # either replaces the run's whole length
            default = replace(default, minutes=None, steps=None)
        return replace(default, **{name: typed[name] for name in typed.keys() & vars(default)})


def main(arguments: Sequence[str]) -> None:
    flags = parse("train", Flags, arguments)
    if flags.resume and flags.out == Path(LATEST) and not flags.out.exists():
        flags.out = None
    folder = flags.out or (latest_run(resuming=True) if flags.resume else None)
    rules, settings = _plan(flags, folder)
    with lazy_progress(settings.algo) as show:

        def report(progress: Progress) -> None:
            note = f"{progress.steps:,} steps, {progress.steps / progress.seconds:,.0f} a second"
            if measured := [point for point in progress.curve if "exploitability" in point]:
                note += f", exploitability {measured[-1]['exploitability']:.3f}"
            show(settings.share_done(progress.steps, progress.seconds), note)

        folder = train(rules, settings, folder, resume=flags.resume, report=report)
    if os.environ.get("RANK", "0") == "0":
        console.print(f"Saved in {folder}")
        name = os.path.join(os.curdir, folder)  # noqa: PTH118  (never a baseline's name)
        minutes = describe(folder).details["seconds"] / 60
        drawn = (
            ["--random-stacks", *map(str, settings.random_stacks)] if settings.random_stacks else []
        )
        if flags.evaluation:
            attack = ["--exploit-minutes", str(min(BRIEF_MINUTES, minutes / 4))]
            evaluate.main([name, *(drawn or attack)])
        _print_next_commands(shlex.quote(name), minutes, drawn)


def _plan(flags: Flags, folder: Path | None) -> tuple[tp.Rules, Settings]:
    # A run that was stopped before it had written its plan starts again from the same flags.
    only_resume = flags.given <= {"resume", "out", "evaluation"}
    if flags.resume and folder and ((folder / PLAN).exists() or only_resume):
        rules, settings = read_plan(folder, Settings)
        return flags.rules(rules), flags.settings(settings)
    rules, settings = flags.rules(), flags.settings(Settings())
    sizes = settings.table_sizes
    if sizes and rules.players not in sizes and "players" not in flags.given:
        rules = replace(rules, players=sizes[0])
    return rules, settings


def _print_next_commands(run: str, minutes: float, drawn: list[str]) -> None:
    longer = max(math.ceil(minutes) + 1, round(2 * minutes))
    console.print(
        "\nNext:\n"
        f"  teenpatti evaluate {' '.join([run, *drawn])} --report report.html\n"
        f"  teenpatti exploit {run}\n"
        f"  teenpatti play --against {run}\n"
        f"  teenpatti train --resume --out {run} --minutes {longer}"
    )
