"""What a command asks for, by name, and what it found."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

import teenpatti_env as tp
from teenpatti_env.checks import one_of

from ..loading import load
from .duplicate import Comparison, Result, difference, mean_of_runs
from .effort import Effort
from .styles import Style, style
from .tournaments import Standing, hold

Command = Literal["evaluate", "compare", "tournament"]


@dataclass(frozen=True)
class Study:
    command: Command
    agents: tuple[str, ...]
    against: tuple[str, ...]
    """Empty in a tournament."""
    rules: tp.Rules
    effort: Effort
    style: bool = False

    def __post_init__(self) -> None:
        one_of("command", self.command, get_args(Command))
        for names in (self.agents, self.against):
            if twice := [name for place, name in enumerate(names) if name in names[:place]]:
                raise ValueError(f"{twice[0]} is named twice")
        if self.command == "compare" and len(self.agents) != 2:
            raise ValueError(f"compare takes two agents, not {len(self.agents)}")
        if self.command != "tournament" and not (self.agents and self.against):
            raise ValueError("name at least one agent, and one opponent after --against")

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.agents + self.against))


@dataclass
class Findings:
    results: list[Result] = field(default_factory=list)
    joint: list[Comparison] = field(default_factory=list)
    """For each opponent, the difference between two agents or the mean of several runs."""
    ranking: list[Standing] = field(default_factory=list)
    styles: list[Style] = field(default_factory=list)


def conduct(
    study: Study,
    executor: Executor | None = None,
    progress: Callable[[float, str], None] = lambda share, note: None,
) -> Findings:
    """`progress` is told how much of the whole is done, and what is being played."""
    rules, effort, findings = study.rules, study.effort, Findings()
    loaded = {name: load(name, rules) for name in study.names}
    agents = [loaded[name] for name in study.agents]
    if study.command == "tournament":
        held = hold(agents, rules, effort, executor, lambda share: progress(share, "all pairs"))
        findings.results, findings.ranking = list(held.results), list(held.ranking)

    def tell(done: int, share: float) -> None:
        progress((done + share) / len(study.against), f"against {study.against[done]}")

    join = difference if study.command == "compare" else mean_of_runs
    for done, name in enumerate(study.against):
        comparison = join(agents, loaded[name], rules, effort, executor, partial(tell, done))
        findings.results += comparison.results
        if len(agents) > 1:
            findings.joint.append(comparison)

    best_first = [standing.agent for standing in findings.ranking] or study.agents
    for name in best_first if study.style else ():
        progress(1, f"watching {name}")
        others = study.against or [other for other in study.agents if other != name]
        opponents = [loaded[other] for other in others]
        findings.styles.append(style(loaded[name], opponents, rules, seed=effort.seed))
    return findings
