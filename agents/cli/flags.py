"""Reading a command's flags, which come from dataclasses."""

import io
import os
import re
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import tyro

import teenpatti_env as tp
from teenpatti_env.rules import FIELDS, resolve

from ..storage.locks import RESERVED

T = TypeVar("T")

_SWITCHES = [name for name in FIELDS if isinstance(getattr(tp.Rules(), name), bool)]


class _RuleFlags(tp.Rules):
    """Each overrides the preset, or the agent's own rules."""

    def __post_init__(self) -> None:
        """They can be checked only together with the rules that they override."""


@dataclass(kw_only=True)
class TableFlags:
    """What every command takes."""

    preset: Literal["standard", "heads_up", "app", "match", "freezeout"] | None = None
    """The rules to start from."""
    table: _RuleFlags = field(default_factory=_RuleFlags)
    given: tyro.conf.Suppress[frozenset[str]] = frozenset()
    """The names of the flags that were typed."""

    def rules(self, default: tp.Rules | str | None = None) -> tp.Rules:
        """The preset, or else `default`, with the rules that were given as flags."""
        return resolve(self.preset or default, self.typed(self.table))

    def typed(self, group: Any) -> dict[str, Any]:
        """The fields of a group of flags that were typed, not left to their defaults."""
        return {name: value for name, value in vars(group).items() if name in self.given}


def parse(command: str, flags: type[T], arguments: Sequence[str]) -> T:
    """Read the flags into their dataclass. A mistake raises `ValueError`."""
    words, complaint = _as_tyro_expects(arguments), io.StringIO()
    for flag in ("--against", "--opponents"):  # tyro would keep the last and say nothing
        if words.count(flag) > 1:
            raise ValueError(f"give {flag} once, followed by all the names")
    try:
        with redirect_stderr(complaint):
            config = (tyro.conf.OmitArgPrefixes,)
            parsed = tyro.cli(flags, args=words, prog=f"teenpatti {command}", config=config)
    except SystemExit as stop:
        if not stop.code:  # --help
            raise
        raise ValueError(
            f"{_gist(complaint.getvalue())} (see teenpatti {command} --help)"
        ) from None
    if isinstance(parsed, TableFlags):
        names = [word[2:].removeprefix("no-") for word in words if word.startswith("--")]
        parsed.given = frozenset(name.replace("-", "_") for name in names)
    return parsed


def check_writable(*paths: Path | None, besides: Path | None = None) -> None:
    """Refuse an output file now, not after the work that would have gone into it."""
    for path in filter(None, paths):
        if path.name in RESERVED:
            raise ValueError(f"cannot write {path}: that name is kept for an agent's own file")
        if path.is_dir() or path == besides:
            raise ValueError(f"cannot write {path}: it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"cannot write {path}: permission denied")


def _as_tyro_expects(arguments: Sequence[str]) -> list[str]:
    """Also accept `--pot_limit=none` and `--suits-break-ties true`."""
    words: list[str] = []
    for argument in arguments:
        if argument.startswith("--"):
            flag, equals, value = argument.partition("=")
            words.append(flag.replace("_", "-"))
            if not equals:
                continue
            argument = value
        rule = words[-1][2:].replace("-", "_") if words and words[-1].startswith("--") else None
        if rule in _SWITCHES and argument.lower() in ("true", "false"):
            words[-1] = words[-1] if argument.lower() == "true" else f"--no-{words[-1][2:]}"
        else:
            words.append("None" if rule in FIELDS and argument.lower() == "none" else argument)
    return words


def _gist(complaint: str) -> str:
    """The first paragraph of the box that tyro draws."""
    lines = re.sub(r"\x1b\[[0-9;]*m", "", complaint).strip().splitlines()
    body = " ".join(line.strip("│| ") for line in lines[1:] or lines)
    paragraphs = (" ".join(each.split()) for each in re.split(r"─{4,}|-{4,}", body))
    return next(filter(None, paragraphs), "the flags cannot be read")
