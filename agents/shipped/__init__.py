"""The agents that come with the package: one folder each, beside this file."""

import math
from dataclasses import replace
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.arrays import Floats
from teenpatti_env.rules import deepest_pot, differences

from ..policies.experience import as_flags, has_full_deck
from ..policies.network import Network
from ..storage.agents import describe, load_agent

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
    "wild",
)
PRETRAINED = (*SPECIALISTS, "general")
MOST_BOOTS, MOST_HANDS = 100, 30  # in a stack and a match that the agent for matches can play

_WILD = ("ak47", "lowest_joker")
_HERE = Path(__file__).parent


def folder(name: str, rules: tp.Rules) -> Path:
    """`pretrained` is the network that trained on the narrowest set of tables with these rules."""
    if name != "pretrained":
        return _HERE / name
    return _HERE / next((x for x in SPECIALISTS if _covers(_HERE / x, rules)), "general")


def general(bounds: Floats | None = None) -> Network:
    """What a network for any table can start from, with these buckets if any are given."""
    network: Network = load_agent(_HERE / "general", "pretrained")
    return network if bounds is None else replace(network, bounds=bounds)


def _covers(agent: Path, rules: tp.Rules) -> bool:
    experience = describe(agent).experience
    # It reads a hand only as the share of hands that it beats, which carries over to any ranking
    # of a full deck, but for those with so many wild cards that the best hands often tie.
    free = {"variant"} if has_full_deck(rules) and rules.variant not in _WILD else set()
    if experience.rules.chips and rules.chips:
        if rules.chips > MOST_BOOTS * rules.boot or rules.hands > MOST_HANDS:
            return False
        free |= {"chips", "hands"}
    return experience.lacks(rules).keys() <= free


def caveat(loaded_from: Path, rules: tp.Rules) -> str | None:
    """What to say of the `pretrained` in this folder, under these rules."""
    if loaded_from != folder("pretrained", rules):
        return 'this pretrained was loaded for other rules: use load("pretrained", rules)'
    if untrained := describe(_HERE / "general").experience.caveat("pretrained", rules):
        return untrained
    if loaded_from.name != "general" or not _is_weak(rules):
        return None
    command = f"teenpatti solve --preset standard {as_flags(differences(rules))}"
    return f"pretrained is easy to exploit where blind bets build such deep pots: run {command}"


def _is_weak(rules: tp.Rules) -> bool:
    """Where attacks on `general` can win more than packing every hand would lose."""
    blind_bets = math.inf if rules.blind_limit is None else rules.blind_limit
    return deepest_pot(rules) > 128 and blind_bets >= (4 if rules.players <= 3 else 7)
