"""Every released name, parameter and flag is still there.

At a release, `python -m tests.test_released` adds the new ones to the list.
"""

import contextlib
import inspect
import io
import json
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from teenpatti_agents.cli import COMMANDS, main

LIST = Path(__file__).parent / "data" / "released.json"
RELEASED = json.loads(LIST.read_text())

PACKAGES = [
    "teenpatti_env",
    *(f"teenpatti_env.{name}" for name in ("history", "rendering", "text")),
    *(f"teenpatti_env.adapters.{name}" for name in ("openspiel", "sb3")),
    "teenpatti_agents",
    *(f"teenpatti_agents.{name}" for name in ("cli", "evaluation", "solver", "training")),
]


def parameters(thing):
    """`name`, `name=` if it has a default, and a `*` before those that take no position."""
    if not (inspect.isfunction(thing) or inspect.ismethod(thing) or inspect.isclass(thing)):
        return []
    if inspect.isclass(thing) and (issubclass(thing, Exception) or hasattr(thing, "__members__")):
        return []
    stars = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}
    return [
        stars.get(each.kind.name, "") + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(thing).parameters.values()
    ]


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.suppress(SystemExit):
        main([command, "--help"])
    return sorted(set(re.findall(r"--[a-z][a-z0-9-]*", shown.getvalue())))


def test_released_names_take_their_released_parameters():
    for name, old in RELEASED["names"].items():
        new = parameters(resolve_name(name))
        by_position = [each for each in old if not each.startswith("*")]
        assert new[: len(by_position)] == by_position, name
        assert {each.lstrip("*") for each in old} <= {each.lstrip("*") for each in new}, name
        assert all("=" in each or "**" in each for each in set(new) - set(old)), name


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_released_commands_take_their_released_flags(command):
    assert set(RELEASED["flags"][command]) <= set(flags(command))


def _with_members(name):
    yield name
    if inspect.isclass(thing := resolve_name(name)):
        own = [base for base in thing.__mro__ if base.__module__.startswith("teenpatti")]
        yield from (f"{name}.{each}" for base in own for each in vars(base) if each[0] != "_")


if __name__ == "__main__":
    exported = [f"{each}:{name}" for each in PACKAGES for name in import_module(each).__all__]
    names = {each for name in [*exported, *RELEASED["names"]] for each in _with_members(name)}
    listed = {
        "names": {name: parameters(resolve_name(name)) for name in sorted(names)},
        "flags": {command: flags(command) for command in COMMANDS},
    }
    LIST.write_text(json.dumps(listed).replace('], "', '],\n"') + "\n")
