"""The agents that come with the package: one folder each, beside this file."""

from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.rules import differences, summary

from ..storage.agents import describe

NAMES = ("nash", "pretrained")
PRETRAINED = ("heads_up", "standard", "other_sizes", "app", "match", "999")  # the first that fits
MOST_BOOTS, MOST_HANDS = 100, 30  # in a stack and a match that the agent for matches can play

_HERE = Path(__file__).parent


def folder(name: str, rules: tp.Rules) -> Path:
    if name == "nash":
        return _HERE / name
    for each in PRETRAINED:
        if _covers(_HERE / each, rules):
            return _HERE / each
    raise ValueError(
        f"there is no pretrained agent for these rules ({summary(rules)}), only for standard,"
        " heads_up, app, match and variant 999: train one, or name a baseline"
    )


def _covers(agent: Path, rules: tp.Rules) -> bool:
    description = describe(agent)
    own = description.rules
    if rules.players not in (description.details["settings"]["table_sizes"] or [own.players]):
        return False
    # It thinks in boots, and with unlimited chips one hand is like the next.
    free = {"players", "boot", "hands"}
    if own.chips and rules.chips:
        if rules.chips > MOST_BOOTS * rules.boot or rules.hands > MOST_HANDS:
            return False
        free.add("chips")
    return set(differences(rules, own)) <= free
