"""Reading a command's flags, which come from dataclasses."""

import io
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import tyro
from tyro.constructors import ConstructorRegistry, PrimitiveConstructorSpec, PrimitiveTypeInfo

import teenpatti_env as tp
from teenpatti_env.history.recorded import located
from teenpatti_env.rules import FIELDS, PRESETS, resolve

from ..loading import import_object, is_import, real_name
from ..playing.terminal import printable

T = TypeVar("T")

if TYPE_CHECKING:
    Preset = str
else:
    Preset = Literal[tuple(PRESETS)]

_SWITCHES = [name for name in FIELDS if isinstance(getattr(tp.Rules(), name), bool)]
_AGENTS = ("agent", "agents", "against", "adviser", "ranges")  # the flags that name agents
_READERS = ConstructorRegistry()


@_READERS.primitive_rule
def _number_or_none(info: PrimitiveTypeInfo) -> PrimitiveConstructorSpec[int | None] | None:
    if info.type != int | None:
        return None
    return PrimitiveConstructorSpec(
        nargs=1,
        metavar="INT|none",
        instance_from_str=lambda words: None if words[0].lower() == "none" else int(words[0]),
        is_instance=lambda value: isinstance(value, int | None),
        str_from_instance=lambda value: [str(value)],
    )


class _RuleFlags(tp.Rules):
    """Each overrides the preset, or the agent's own rules."""

    def __post_init__(self) -> None:
        """They can be checked only together with the rules that they override."""


@dataclass(kw_only=True)
class TableFlags:
    """What every command takes."""

    preset: Preset | None = None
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
    """Read the flags into their dataclass. At a mistake in them, tyro explains and exits."""
    named = [_field(word) for word in arguments if word.startswith("--")]
    for name in ("against", "opponents"):  # tyro would keep the last and say nothing
        if named.count(name) > 1:
            raise ValueError(f"give --{name} once, followed by all the names")
    words, config = _without_truth_values(arguments), (tyro.conf.OmitArgPrefixes,)
    read = partial(tyro.cli, flags, prog=f"teenpatti {command}", config=config, registry=_READERS)
    try:
        with redirect_stderr(io.StringIO()):  # it quotes the words, and a terminal may act on some
            parsed: T = read(args=words)
    except SystemExit as stop:
        if stop.code:
            read(args=[printable(word) for word in words])
        raise
    rules: Any = getattr(parsed, "table", parsed)
    if is_import(getattr(rules, "variant", None) or ""):
        variant = import_object(rules.variant, "variant")
        tp.register_variant(variant)
        vars(rules)["variant"] = variant.name
    for name, value in vars(parsed).items():
        if name in _AGENTS:  # now, since another run may be the latest by the time of the results
            real = tuple(map(real_name, value)) if isinstance(value, tuple) else real_name(value)
            setattr(parsed, name, real)
    if isinstance(parsed, TableFlags):
        parsed.given = frozenset(name.removeprefix("no_") for name in named)
    return parsed


def load_history(file: Path, variant: str | None) -> tp.History:
    """`variant` is the flag by which one of the user's own has been registered."""
    history = tp.History.load(file)
    if variant not in (None, history.rules.variant):
        raise ValueError(f"{file} was played with variant={history.rules.variant}")
    return history


def load_spot(file: Path, variant: str | None) -> tuple[tp.History, tp.View]:
    """A history that stops at a decision, and what the seat to act sees there."""
    history = load_history(file, variant)
    with located(str(file)):
        game = history.replay()
        if game.hands_ended >= len(history.hands):
            raise ValueError(
                f"hand {len(history.hands)} has ended, and a spot is a decision still to be made:"
                " take out the moves from that decision on, and any result"
            )
    return history, game.view(game.seat)


def _field(flag: str) -> str:
    name = flag[2:].partition("=")[0].replace("-", "_")
    return "start_from" if name == "from" else name  # a keyword cannot name a field


def _without_truth_values(arguments: Sequence[str]) -> list[str]:
    """A rule that is a switch may be followed by true or false, which tyro has no way to allow."""
    words: list[str] = []
    for word in arguments:
        switch = word.startswith("--") and _field(word) in _SWITCHES
        for part in word.split("=", 1) if switch else [word]:
            waiting = words and words[-1].startswith("--") and _field(words[-1]) in _SWITCHES
            if waiting and part.lower() == "false":
                words[-1] = f"--no-{words[-1][2:]}"
            elif not (waiting and part.lower() == "true"):
                words.append(part)
    return words
