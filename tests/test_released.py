"""Every released name, parameter and flag is still there.

Released means listed in `__all__` or, for a member or a constructor, shown in the docs or examples.
At a release, `python -m tests.test_released` adds the new ones to the list.
"""

import contextlib
import inspect
import io
import json
import re
from importlib import import_module
from pathlib import Path

import pytest

import teenpatti_env
from teenpatti_agents.cli import COMMANDS, main
from teenpatti_env.checks import MissingExtra

LIST = Path(__file__).parent / "data" / "released.json"
RELEASED = json.loads(LIST.read_text())

PACKAGES = [
    "teenpatti_env",
    *(f"teenpatti_env.{name}" for name in ("compiled", "history", "rendering", "text")),
    *(f"teenpatti_env.adapters.{name}" for name in ("jax", "openspiel", "pgx", "sb3")),
    "teenpatti_env.adapters.textarena",
    "teenpatti_agents",
    *(f"teenpatti_agents.{name}" for name in ("analysis", "cli", "evaluation", "language")),
    *(f"teenpatti_agents.{name}" for name in ("algorithms", "population", "solver", "training")),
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


def members(thing):
    """The public attributes and fields that a class has from this project."""
    own = [
        base for base in getattr(thing, "__mro__", ()) if base.__module__.startswith("teenpatti")
    ]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return {name for name in names if not name.startswith("_")}


def found(name):
    """What a name stands for, or None for a field that only objects have."""
    module, _, path = name.partition(":")
    outer, _, member = path.partition(".")
    thing = getattr(import_module(module), outer)
    assert not member or member in members(thing), f"{name} is gone"
    return getattr(thing, member, None) if member else thing


@pytest.mark.parametrize("module", sorted({name.partition(":")[0] for name in RELEASED["names"]}))
def test_released_names_take_their_released_parameters(module):
    try:
        import_module(module)
    except MissingExtra as error:
        pytest.skip(str(error))
    for name, old in RELEASED["names"].items():
        if not name.startswith(f"{module}:"):
            continue
        thing = found(name)
        if old is None:
            continue
        new = parameters(thing)
        by_position = [each for each in old if not each.startswith("*")]
        assert new[: len(by_position)] == by_position, name
        assert {each.lstrip("*") for each in old} <= {each.lstrip("*") for each in new}, name
        assert all("=" in each or "**" in each for each in set(new) - set(old)), name


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_released_commands_take_their_released_flags(command):
    assert set(RELEASED["flags"][command]) <= set(flags(command))


def public_names():
    """Each with its parameters, or None for a class that users are not shown how to make."""
    root = Path(teenpatti_env.__file__).parents[1]
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*.py")]
    docs = "\n".join(page.read_text("utf-8") for page in pages)
    exported = {(each, name) for each in PACKAGES for name in import_module(each).__all__}
    for module, names in re.findall(r"^from (teenpatti_[\w.]+) import ([\w, ]+)$", docs, re.M):
        if module != "teenpatti_env.adapters.rllib":  # its framework has an environment of its own
            exported |= {(module, name) for name in names.split(", ")}
    for module, outer in sorted(exported):
        thing = found(name := f"{module}:{outer}")
        made = not inspect.isclass(thing) or re.search(rf"\b{outer}\(", docs)
        yield name, parameters(thing) if made else None
        for member in sorted(members(thing)):
            if re.search(rf"\.{member}\b|`{member}[`(=]", docs):
                yield f"{name}.{member}", parameters(found(f"{name}.{member}"))


if __name__ == "__main__":
    listed = {
        "names": RELEASED["names"] | dict(public_names()),
        "flags": {command: flags(command) for command in COMMANDS},
    }
    LIST.write_text(re.sub(r'(\]|null), "', '\\1,\n"', json.dumps(listed)) + "\n")
