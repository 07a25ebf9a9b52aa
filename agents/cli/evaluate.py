"""`teenpatti evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from .. import BASELINES, load
from ..evaluation import evaluate
from ..files import write_json
from ..loading import latest_run, own_rules
from .flags import TableFlags, check_writable, parse
from .output import console


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Seat an agent against copies of each opponent, and play every deal from every seat."""

    agent: tyro.conf.Positional[str | None] = None
    """A baseline, pretrained, nash, or a run's folder. By default the latest run."""
    against: tuple[str, ...] = BASELINES
    deals: int = 20_000
    seed: int = 0
    json: Path | None = None
    """Also write the results to this file."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("evaluate", Flags, arguments)
    name = flags.agent or str(latest_run())
    rules = flags.rules(own_rules(name))
    check_writable(flags.json)
    agent, results = load(name, rules), []
    for opponent in [load(each, rules) for each in flags.against]:
        result = evaluate(agent, opponent, rules, deals=flags.deals, seed=flags.seed)
        console.print(
            f"{result.opponent:<10}{result.mean:+.3f} ({result.low:+.3f} to {result.high:+.3f})"
        )
        results.append(asdict(result))
    if flags.json:
        write_json(flags.json, {"results": results})
