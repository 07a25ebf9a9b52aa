"""Whom a review takes the rivals for: the agents that their names in a history point to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.checks import whole_number

from ..loading import NAMES, load_quietly

DEFAULT = "pretrained"
SHORTEST_CUT = 20  # characters that are kept of a name that is too long for a seat


def name_parts(name: str) -> tuple[str, str]:
    """`Asha` and `odds` for `Asha (odds)`."""
    found = re.fullmatch(r"(\w+) \((.+)\)", name)
    return (found[1], found[2]) if found else (name, "")


def named_rivals(history: tp.History, seat: int, trusted: Sequence[str] = ()) -> list[str]:
    """An agent's name for each other seat: `odds` for `odds-2` or `Asha (odds)`, or the default.

    A file must not run code, so it can point only to built-in agents and to the `trusted`.
    """
    names = list(history.names or [""] * history.rules.players)
    del names[whole_number("seat", seat, 0, history.rules.players - 1)]
    return [policy_name(agent_called(name, trusted), history.rules) for name in names]


def policy_name(name: str | None, rules: tp.Rules) -> str:
    """The default stands in for no agent, one made for other rules, and a player with a memory."""
    with suppress(ValueError):
        if name and not isinstance(load_quietly(name, rules), tp.Player):
            return name
    return DEFAULT


def agent_called(name: str, trusted: Sequence[str] = ()) -> str | None:
    """The built-in or `trusted` agent that a seat's name points to."""
    agents = [*trusted, *NAMES]
    labels = (name_parts(name)[1] or name, re.sub(r"-\d$", "", name))
    whole = [agent for agent in agents if Path(agent).name in labels]
    cut = {agent for agent in agents if Path(agent).name.startswith(labels)}
    if not whole and len(name) >= SHORTEST_CUT and len(cut) == 1:
        return cut.pop()
    return next(iter(whole), None)
