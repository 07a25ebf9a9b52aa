"""A user's own agent, named as `module:object`."""

import os
import re
import sys
from dataclasses import dataclass, replace
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import teenpatti_env as tp
from teenpatti_env.tables import Floats, Masks

from .bots import Bot, blamed

_NAME = re.compile(r"\w[\w.-]*:\w[\w.]*")


def is_import(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


@dataclass(frozen=True)
class Imported:
    name: str
    rules: tp.Rules
    agent: tp.Agent

    def probabilities(self, observation: Floats, action_mask: Masks) -> Any:
        with blamed(f"agent {self.name}"):
            return self.agent.probabilities(observation, action_mask)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_agent, (self.name, self.rules)  # the object itself may not pickle


def import_agent(name: str, rules: tp.Rules) -> tp.Agent:
    """An agent, a bot, or a class that makes an agent with no arguments."""
    module, path = _module(name), name.partition(":")[2]
    try:
        found: Any = reduce(getattr, path.split("."), module)
    except AttributeError:
        raise ValueError(f"agent {name}: {module.__name__} has nothing called {path}") from None
    if isinstance(found, Bot):
        return replace(found, name=name, boot=rules.boot)
    if not callable(getattr(found, "probabilities", None)):
        raise ValueError(
            f"{name} is not an agent: give it a method probabilities(observation, action_mask),"
            " or decorate a function with @teenpatti_agents.bot"
        )
    if isinstance(found, type):
        with blamed(f"making agent {name}"):
            found = found()
    return Imported(name, rules, found)


def source_file(name: str) -> Path | None:
    file = getattr(_module(name), "__file__", None)
    return Path(file) if file else None


def _module(name: str) -> ModuleType:
    # An installed script, unlike `python`, does not look in the current folder. Last, so that
    # nothing there can stand in for a library.
    if (here := os.fspath(Path.cwd())) not in sys.path:
        sys.path.append(here)
    with blamed(f"importing agent {name}"):
        return import_module(name.partition(":")[0].removesuffix(".py"))
