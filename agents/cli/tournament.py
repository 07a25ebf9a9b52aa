"""`teenpatti tournament`."""

from collections.abc import Sequence
from dataclasses import dataclass

import tyro

from ..evaluation.runner import Budget
from ..evaluation.study import Study
from ..loading import built_in
from .flags import parse
from .studies import StudyFlags, repeat, run


@dataclass(kw_only=True)
class Flags(StudyFlags):
    """Play every agent against every other, and at mixed tables, and rank them."""

    agents: tyro.conf.Positional[tuple[str, ...]] = ()
    """Named as for evaluate. By default the baselines, and the shipped agents for these rules."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("tournament", Flags, arguments)
    if flags.repeat:
        repeat(flags, flags.repeat, flags.agents)
        return
    rules = flags.rules_for(flags.agents)
    budget = Budget(
        deals=flags.deals, precision=flags.precision, control_variates="off", seed=flags.seed
    )
    run(Study("tournament", flags.agents or built_in(rules), (), rules, budget), flags)
