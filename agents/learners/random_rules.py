"""The distribution of tables that one network is trained over, with `random_rules`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.rules import PRESETS, deepest_pot

TABLE_SIZES = (2, 3, 3, 4, 5, 6, 7)  # small tables have the most to learn from each move

# The lowest and highest that are drawn, in boots. A limit may also be absent.
COVERED = {
    "pot_limit": (10, 1024),
    "stake_limit": (2, 128),
    "blind_limit": (0, 6),
    "chips": (10, 200),
    "ranks": (4, 13),
}

_DECKS: list[tuple[float, dict[str, Any]]] = [
    (0.22, {}),
    (0.12, {"variant": "999"}),
    (0.12, {"variant": "ak47"}),
    (0.12, {"variant": "joker"}),
    (0.12, {"variant": "best_of_four"}),
    (0.10, {"variant": "muflis"}),
    (0.12, {"variant": "lowest_joker"}),
    (0.04, {"ranks": 8}),
    (0.04, {"ranks": 4}),
]
# Shares of the trees. Those with large pots are several times the size.
_BETTING = {"standard": 0.5, "app": 0.04, "match": 0.04, "house": 0.42}
_BLIND_LIMITS = (0, 1, 2, 3, 4, 4, 4, 5, 6, None, None)


def random_tables(
    sizes: Sequence[int], rng: np.random.Generator, presets: bool = True
) -> list[tp.Rules]:
    """Rules for a table of each size. They share a deck and a variant, and so their buckets."""
    shares, decks = zip(*_DECKS, strict=True)
    deck = decks[rng.choice(len(decks), p=shares)]
    most = 4 * deck.get("ranks", 13) // 3
    tables = []
    for size in sizes:
        betting = str(rng.choice(list(_BETTING), p=list(_BETTING.values())))
        if presets and betting in PRESETS:
            rules = tp.Rules(**PRESETS[betting])
        else:  # deep pots have more to learn and to lose, but small ones must not be forgotten
            rules = max((house_rules(rng) for _ in range(rng.integers(1, 3))), key=deepest_pot)
        tables.append(replace(rules, players=min(size, most), **deck))
    return tables


def coverage() -> dict[str, Any]:
    """For an agent's description, so that loading can tell which rules are new to it."""
    variants = {deck.get("variant", "classic") for _, deck in _DECKS}
    return {"between": COVERED, "variants": sorted(variants)}


def house_rules(rng: np.random.Generator) -> tp.Rules:
    """Limits and stacks drawn at random, evenly on a log scale."""

    def between(rule: str) -> int:
        low, high = COVERED[rule]
        return round(math.pow(high / low, rng.random()) * low)

    chips = tp.Rules().boot * between("chips") if rng.random() < 0.35 else None
    return tp.Rules(
        pot_limit=None if chips and rng.random() < 0.3 else between("pot_limit"),
        stake_limit=between("stake_limit") if rng.random() < 0.35 else None,
        blind_limit=_BLIND_LIMITS[rng.integers(len(_BLIND_LIMITS))],
        seen_can_show_blind=rng.random() < 0.3,
        chips=chips,
        hands=15 if chips and rng.random() < 0.5 else 1,
    )
