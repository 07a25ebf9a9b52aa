"""From a name to an agent."""

import os
import re
import sys
from dataclasses import dataclass, replace
from functools import partial, reduce
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeVar, runtime_checkable

import teenpatti_env as tp
from teenpatti_env.agent import blamed, observation_of
from teenpatti_env.arrays import Floats, Masks
from teenpatti_env.core.player import AnyAgent, seated, warn_if_unfit
from teenpatti_env.rules import resolve

from . import population, shipped
from .adaptive.networks import Adaptation
from .adaptive.player import Adaptive
from .baselines import BASELINES
from .policies.experience import FitCheck
from .policies.exported import SUFFIX, read_onnx
from .policies.function import Bot
from .policies.sb3 import load_model, model_files
from .policies.tabular import Solved
from .population.levels import LEVELS
from .storage.agents import describe, load_agent
from .storage.folders import DESCRIPTION, WEIGHTS
from .storage.runs import latest_run

_NAME = re.compile(r"\w[\w.-]*:\w[\w.]*")

Name = str | PathLike[str]
N = TypeVar("N", bound=Name | None)

LATEST = "latest"
NAMES = (*LEVELS, *shipped.NAMES, *BASELINES, *population.spelt_out(population.HALVES))
"""Of all the agents that come with the package."""


@runtime_checkable
class Solution(Protocol):
    """What `solver.solve` returns. It stands for its agent."""

    iterations: int

    @property
    def agent(self) -> Any: ...


def load(name: Name, rules: tp.Rules | str | None = None, *, statistics: Any = None) -> Any:
    """A built-in agent such as `odds` or `hard`, a folder, `module:object` or a file.

    It returns a policy or a `Player`. `latest` is the latest run.

    `rules` default to the agent's own, and it warns of any that it was not made for.

    A Stable-Baselines3 `.zip` is a pickle: load one only if you would run its author's code. One
    trained on normalised observations needs `statistics`: the wrapper, or a file of it, which may
    also be named as in `model.zip+statistics.pkl`.
    """
    agent = load_quietly(name, rules, statistics)
    if rules is not None:
        warn_if_unfit(agent, resolve(rules, {}))
    return agent


def load_quietly(name: Name, rules: tp.Rules | str | None, statistics: Any = None) -> Any:
    """`load`, for an agent that is not about to play as it is."""
    name = real_name(name)
    text, given = fspath(name), None if rules is None else resolve(rules, {})
    rules = given or own_rules(name)
    if statistics is not None and (saved_folder(name) or not model_files(text)):
        raise ValueError(f"only a Stable-Baselines3 .zip takes statistics, not {text!r}")
    if model_name(text) is not None:
        raise ValueError(
            f"{text} is a language model, which only commands with --llm-url take. In Python, seat"
            " TextPlayer(ChatModel(model, url), batched=True) from teenpatti_agents.language"
        )
    if isinstance(level := _level(name), str):
        agent = load_quietly(level, rules)
        agent.name = text
        return agent
    if level:
        return level
    if name in BASELINES:
        return BASELINES[text]
    if population.is_named(name):
        return population.member(text)
    if folder := _folder(name, rules):
        return _saved_agent(folder, text, rules)
    if is_import(text):
        return import_agent(text, given)
    if _is_onnx(text):
        return read_onnx(Path(text)).for_rules(rules)
    if model_files(text):
        return load_model(text, rules, statistics)
    raise ValueError(
        f"there is no agent {text!r}: give the folder of a run, module:object, an .onnx,"
        f" a .zip, a member of the population, or one of"
        f" {', '.join([*LEVELS, *BASELINES, *shipped.NAMES, LATEST])}"
    )


def _level(name: Name) -> population.Script | str | None:
    """Who plays at this difficulty, unless a run here is called that."""
    level = LEVELS.get(name) if isinstance(name, str) else None
    return None if level and Path(name, DESCRIPTION).exists() else level


def _saved_agent(folder: Path, name: str, rules: tp.Rules) -> Any:
    agent = load_agent(folder, name, rules)
    if isinstance(agent, Adaptation):
        return Adaptive(agent, partial(load_quietly, "pretrained"))
    if name == "pretrained":
        agent.warn_if_unfit = FitCheck(partial(shipped.caveat, folder))
    elif not isinstance(agent, Solved):  # which refuses other rules
        agent.warn_if_unfit = FitCheck(partial(describe(folder).experience.caveat, name))
    return agent


def real_name(name: N) -> N | str:
    """The folder that `latest` stands for now, to be shown and stored. Other names are kept."""
    if name == LATEST and not Path(LATEST, DESCRIPTION).exists():  # a run may be called that
        return str(latest_run())
    return name


def loaded(agent: AnyAgent | Name | Solution, rules: tp.Rules) -> AnyAgent:
    """An agent, its name or a solution, as an agent that is ready for these rules."""
    if isinstance(agent, Solution) and not isinstance(agent, tp.Agent | tp.Player):
        agent = agent.agent
    found = load_quietly(agent, rules) if isinstance(agent, str | PathLike) else agent
    warn_if_unfit(found, rules)
    return seated(found, rules)


def built_in(rules: tp.Rules) -> tuple[str, ...]:
    """The baselines, and the shipped policies that can play these rules."""
    try:
        load("nash", rules)
    except ValueError:
        return (*BASELINES, "pretrained")
    return (*BASELINES, "nash", "pretrained")


def model_name(name: str) -> str | None:
    """The MODEL of `llm:MODEL`. A module called llm is named as `llm.py:object`."""
    return name.removeprefix("llm:") if name.startswith("llm:") else None


def runs_code(name: str) -> bool:
    """Whether loading this agent runs code that is not this project's."""
    if model_name(name) is not None:
        return False
    return saved_folder(name) is None and (is_import(name) or bool(model_files(name)))


def defining_files(name: str, rules: tp.Rules) -> list[Path]:
    """The files that decide how a loadable agent plays. A baseline is part of the release."""
    if level := _level(name):
        return defining_files(level, rules) if isinstance(level, str) else []
    if name in BASELINES or population.is_named(name) or model_name(name) is not None:
        return []
    if folder := _folder(name, rules):
        adapts = describe(folder).kind == "adaptive player"
        return [folder / WEIGHTS, *(defining_files("pretrained", rules) if adapts else [])]
    if is_import(name):
        return [source] if (source := source_file(name)) else []
    return [Path(name)] if _is_onnx(name) else model_files(name)


def own_rules(*names: Name, default: str = "standard") -> tp.Rules:
    """The rules of the first of these agents that was made for any, or else a preset's."""
    for name in names:
        if name == "nash":
            return tp.Rules.preset("heads_up")
        if name == "adaptive":
            return tp.Rules(hands=population.HANDS)
        if folder := saved_folder(name):
            return describe(folder).rules
        if _is_onnx(fspath(name)):
            return read_onnx(Path(name)).rules
    return tp.Rules.preset(default)


def _folder(name: Name, rules: tp.Rules) -> Path | None:
    return shipped.folder(fspath(name), rules) if name in shipped.NAMES else saved_folder(name)


def saved_folder(name: Name) -> Path | None:
    if name in BASELINES or name in shipped.NAMES or population.is_named(name) or _level(name):
        return None
    if not fspath(name):
        return None
    path = Path(real_name(name))
    if path.name in (DESCRIPTION, WEIGHTS) and path.is_file():
        return path.parent
    return path if path.is_dir() else None


def _is_onnx(name: str) -> bool:
    return name.lower().endswith(SUFFIX) and not is_import(name) and model_name(name) is None


def is_import(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


@dataclass(frozen=True)
class Imported:
    name: str
    agent: tp.Agent

    @property
    def observation(self) -> str:
        return observation_of(self.agent)

    def probabilities(self, observation: Floats, action_mask: Masks) -> Any:
        with blamed(f"agent {self.name}"):
            return self.agent.probabilities(observation, action_mask)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_agent, (self.name,)  # the object itself may not pickle


class ImportedPlayer(tp.Player):
    """A user's player under the name that it was loaded by."""

    def __init__(self, name: str, player: tp.Player) -> None:
        self.name, self.isolated = name, player.isolated
        for method in ("sit", "act", "act_many", "hand_ended"):
            setattr(self, method, getattr(player, method))

    def __reduce__(self) -> tuple[Any, ...]:
        return import_agent, (self.name,)


def import_agent(name: str, rules: tp.Rules | None = None) -> AnyAgent:
    """A policy, a bot, a player, or a class that makes one with no arguments."""
    found = import_object(name, "agent")
    if isinstance(found, Bot):
        named = replace(found, name=name)
        return named.for_rules(rules) if rules else named
    kind = found if isinstance(found, type) else type(found)
    if not (issubclass(kind, tp.Player) or callable(getattr(found, "probabilities", None))):
        raise ValueError(
            f"{name} is not an agent: give it a method probabilities(observation, action_mask),"
            " decorate a function with @teenpatti_agents.bot, or subclass teenpatti_env.Player"
        )
    if isinstance(found, type):
        with blamed(f"making agent {name}"):
            found = found()
    return ImportedPlayer(name, found) if isinstance(found, tp.Player) else Imported(name, found)


def import_object(name: str, what: str) -> Any:
    module, path = _module(name, what), name.partition(":")[2]
    try:
        return reduce(getattr, path.split("."), module)
    except AttributeError:
        raise ValueError(f"{what} {name}: {module.__name__} has nothing called {path}") from None


def source_file(name: str) -> Path | None:
    file = getattr(_module(name), "__file__", None)
    return Path(file) if file else None


def _module(name: str, what: str = "agent") -> ModuleType:
    # An installed script, unlike `python`, does not look in the current folder. Last, so that
    # nothing there can stand in for a library.
    if (here := os.fspath(Path.cwd())) not in sys.path:
        sys.path.append(here)
    with blamed(f"importing {what} {name}"):
        return import_module(name.partition(":")[0].removesuffix(".py"))
