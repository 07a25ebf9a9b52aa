"""From a name to an agent."""

from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.rules import resolve

from . import shipped
from .baselines import BASELINES
from .folders import DESCRIPTION, WEIGHTS
from .imported import import_agent, is_import, source_file
from .saved import describe, load_agent
from .sb3_model import load_model

RUNS = Path("runs")

Name = str | PathLike[str]


def load(name: Name, rules: tp.Rules | str | None = None) -> tp.Agent:
    """A baseline, `nash`, `pretrained`, a run's or a solution's folder, `module:object` or a zip.

    `rules` default to the agent's own. A Stable-Baselines3 `.zip` is a pickle: load one only if
    you would run its author's code.
    """
    text = fspath(name)
    rules = own_rules(name) if rules is None else resolve(rules, {})
    if name in BASELINES:
        return BASELINES[text]
    if name in shipped.NAMES:
        return load_agent(shipped.folder(text, rules), text, rules)
    if folder := saved_folder(name):
        return load_agent(folder, text, rules)
    if is_import(text):
        return import_agent(text, rules)
    if _is_zip(text):
        return load_model(Path(text), text)
    raise ValueError(
        f"there is no agent {text!r}: give the folder of a run, module:object, a .zip,"
        f" or one of {', '.join([*BASELINES, *shipped.NAMES])}"
    )


def built_in(rules: tp.Rules) -> tuple[str, ...]:
    """The baselines, and the shipped agents that can play these rules."""
    names = list(BASELINES)
    for name in shipped.NAMES:
        with suppress(ValueError):
            load(name, rules)
            names.append(name)
    return tuple(names)


def runs_code(name: str) -> bool:
    """Whether loading this agent runs code that is not this project's."""
    return saved_folder(name) is None and (is_import(name) or _is_zip(name))


def defining_file(name: str, rules: tp.Rules) -> Path | None:
    """The file that decides how a loadable agent plays. A baseline is part of the release."""
    if name in BASELINES:
        return None
    if folder := shipped.folder(name, rules) if name in shipped.NAMES else saved_folder(name):
        return folder / WEIGHTS
    return source_file(name) if is_import(name) else Path(name)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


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
