"""From a name to an agent."""

from os import PathLike, fspath
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.rules import resolve

from . import shipped
from .baselines import BASELINES
from .saved import DESCRIPTION, WEIGHTS, describe, load_agent

RUNS = Path("runs")

Name = str | PathLike[str]


def load(name: Name, rules: tp.Rules | str | None = None) -> tp.Agent:
    """A baseline, `nash`, `pretrained`, or the folder of a run or a solution.

    `rules` default to the agent's own.
    """
    text = fspath(name)
    rules = own_rules(name) if rules is None else resolve(rules, {})
    if name in BASELINES:
        return BASELINES[text]
    if name in shipped.NAMES:
        return load_agent(shipped.folder(text, rules), text, rules)
    if folder := saved_folder(name):
        return load_agent(folder, text, rules)
    known = ", ".join([*BASELINES, *shipped.NAMES])
    raise ValueError(f"there is no agent {text!r}: give the folder of a run, or one of {known}")


def own_rules(name: Name) -> tp.Rules:
    """The rules that an agent was made for; the standard ones if it was made for none."""
    if name == "nash":
        return tp.Rules.preset("heads_up")
    folder = saved_folder(name)
    return describe(folder).rules if folder else tp.Rules()


def saved_folder(name: Name) -> Path | None:
    if name in BASELINES or name in shipped.NAMES or not fspath(name):
        return None
    path = Path(name)
    if path.name in (DESCRIPTION, WEIGHTS) and path.is_file():
        return path.parent
    return path if path.is_dir() else None


def latest_run() -> Path:
    """The run under `runs/` whose agent was saved last."""
    descriptions = list(RUNS.glob(f"*/{DESCRIPTION}"))
    if not descriptions:
        raise ValueError(f"there is no run under {RUNS}/: train one, or name an agent")
    return max(descriptions, key=lambda path: path.stat().st_mtime_ns).parent
