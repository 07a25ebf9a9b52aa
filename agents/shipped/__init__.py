"""The agents that come with the package: one folder each, beside this file."""

import warnings
from functools import cache
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.rules import deepest_pot, differences

from ..storage.agents import describe

NAMES = ("nash", "pretrained", "adaptive")
# The first that fits is used.
SPECIALISTS = (
    "heads_up",
    "three_way",
    "standard_3",
    "standard_4",
    "standard_5",
    "standard_6",
    "standard_7",
    "other_sizes",
    "app",
    "match",
)
PRETRAINED = (*SPECIALISTS, "general", "house_rules")
ANCESTORS = ("standard",)  # others' recorded commands start from it
DEEP_POT = 64  # boots
MOST_BOOTS, MOST_HANDS = 100, 30  # in a stack and a match that the agent for matches can play

_HERE = Path(__file__).parent
GENERAL = _HERE / "general"  # the only one that has played both the presets and house rules


def folder(name: str, rules: tp.Rules) -> Path:
    if name != "pretrained":
        return _HERE / name
    if unfamiliar := _unfamiliar(rules):
        _warn_once(f"pretrained was not trained on {', '.join(unfamiliar)}, and may play badly")
    otherwise = "general" if _has_long_blind_runs(rules) else "house_rules"
    return _HERE / next((x for x in SPECIALISTS if _covers(_HERE / x, rules)), otherwise)


def _has_long_blind_runs(rules: tp.Rules) -> bool:
    """In the pots that those build, `house_rules` is easier to exploit than `general`."""
    return rules.blind_limit is None and deepest_pot(rules) > DEEP_POT


def _covers(agent: Path, rules: tp.Rules) -> bool:
    description = describe(agent)
    own = description.rules
    if rules.players not in (description.details["settings"]["table_sizes"] or [own.players]):
        return False
    # It thinks in boots, and with unlimited chips one hand is like the next.
    free = {"players", "boot", "hands"}
    # It reads only a hand's strength, which is spread alike under any ranking of a full deck.
    if own.ranks == tp.Rules().ranks:
        free |= {"variant", "a23", "tie", "suits_break_ties"}
    if own.chips and rules.chips:
        if rules.chips > MOST_BOOTS * rules.boot or rules.hands > MOST_HANDS:
            return False
        free.add("chips")
    return set(differences(rules, own)) <= free


def _unfamiliar(rules: tp.Rules) -> list[str]:
    covers = describe(GENERAL).details["covers"]
    names = ["variant"] * (rules.variant not in covers["variants"])
    names += ["reward"] * (rules.reward != "chips")
    for name, (low, high) in covers["between"].items():
        value, unit = getattr(rules, name), rules.boot if name == "chips" else 1
        if value is not None and not low <= value / unit <= high:
            names.append(name)
    return [f"{name}={getattr(rules, name)}" for name in names]


@cache
def _warn_once(message: str) -> None:
    warnings.warn(f"{message}: teenpatti train --from pretrained fits it to them", stacklevel=4)
