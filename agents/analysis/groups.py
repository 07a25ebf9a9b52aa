"""A few dozen groups of hands, named as players would name them."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Rows
from teenpatti_env.cards import parse_cards
from teenpatti_env.compiled import strength_name
from teenpatti_env.variants import VARIANTS

from ..policies.network import bucket_of, even_bounds
from ..ranges.hands import exact_classes

_BOUNDS = even_bounds(12)  # 33 steps: each 4% of the weak hands, and down to 1% of the best


class Groups(NamedTuple):
    """Weakest first. Hands of one name stay together, and a group has one category."""

    names: list[str]
    categories: list[str]
    edges: Rows
    """Where each starts in the hands of `exact_classes`, and where the last ends."""


@lru_cache(maxsize=32)
def groups_of(rules: tp.Rules, turn_up: str | None) -> Groups:
    strength = exact_classes(rules, *parse_cards(turn_up or "")).hands.strength
    levels, starts = (each.tolist() for each in np.unique(strength, return_index=True))
    named = zip((strength_name(level, rules) for level in levels), starts, strict=True)
    names, starts = zip(*(next(run) for _, run in groupby(named, lambda x: x[0])), strict=True)
    edges = np.array([*starts, len(strength)])
    steps = bucket_of((edges[:-1] + edges[1:]) / 2 / len(strength), _BOUNDS)
    categories = [VARIANTS[rules.variant].category(name) for name in names]

    first: dict[str, int] = {}
    for _, run in groupby(range(len(names)), lambda place: (categories[place], steps[place])):
        places = list(run)
        name = _span(names[places[0]], names[places[-1]])
        # A user's variant may give one name to hands that are far apart.
        first[f"{name} ({len(first) + 1})" if name in first else name] = places[0]
    places = list(first.values())
    return Groups(list(first), [categories[place] for place in places], edges[[*places, -1]])


def _span(weakest: str, best: str) -> str:
    """Such as `pair of twos to fours`."""
    kind = weakest[: weakest.rfind(" ") + 1]
    return best if weakest == best else f"{weakest} to {best.removeprefix(kind)}"
