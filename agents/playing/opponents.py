"""Who sits with the person, and under which rules."""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import teenpatti_env as tp
from teenpatti_env.rules import MAX_PLAYERS, summary

from ..loading import load, own_rules, saved_folder
from .terminal import say

DEFAULT, STAND_IN = "pretrained", "odds"


class Player(NamedTuple):
    name: str
    agent: tp.Agent


def default_rules(against: Sequence[str]) -> tp.Rules:
    """The own rules of the first opponent that has any, or else the `match` preset."""
    made_for = [own_rules(name) for name in against if name == "nash" or saved_folder(name)]
    return made_for[0] if made_for else tp.Rules.preset("match")


def seats_for(against: Sequence[str]) -> dict[str, int]:
    """The `players` rule, if several names imply it."""
    if len(against) >= MAX_PLAYERS:
        raise ValueError(f"a table has room for {MAX_PLAYERS - 1} opponents, not {len(against)}")
    return {"players": len(against) + 1} if len(against) > 1 else {}


def player(name: str, rules: tp.Rules) -> Player:
    return Player(Path(name).name or name, load(name, rules))


def opponents(against: Sequence[str], rules: tp.Rules) -> list[Player]:
    """One for each seat but the person's. The names go round again if there are more seats."""
    if len(against) >= rules.players:
        raise ValueError(f"{len(against)} opponents and you do not fit in {rules.players} seats")
    chosen = [player(name, rules) for name in against] or [_default(rules)]
    seated = list(islice(cycle(chosen), rules.players - 1))
    names = [each.name for each in seated]
    return [
        Player(name if names.count(name) == 1 else f"{name[:20]}-{seat}", agent)
        for seat, (name, agent) in enumerate(seated, 1)
    ]


def _default(rules: tp.Rules) -> Player:
    try:
        return player(DEFAULT, rules)
    except ValueError:
        say(
            f"There is no pretrained agent for these rules ({summary(rules)}),",
            f"so you play against the scripted {STAND_IN!r}.",
        )
        return player(STAND_IN, rules)
