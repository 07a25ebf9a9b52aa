"""`teenpatti charts`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tyro

import teenpatti_env as tp
from teenpatti_env.cards import card_names

from ..analysis.strategy import Analysis
from ..exact.response import unit
from ..loading import load, own_rules
from ..storage.folders import locked
from .flags import TableFlags, parse
from .output import console


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Draw how a two-player agent plays against itself, and test common advice against it."""

    agent: tyro.conf.Positional[str] = "nash"
    """A solution's folder, or any agent."""
    out: Path = Path("charts")
    """The folder for the pictures."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("charts", Flags, arguments)
    from ..analysis.charts import draw

    rules = flags.rules(own_rules(flags.agent))
    analysis = Analysis(load(flags.agent, rules), rules)
    console.print(f"Value to seat 0: {analysis.value:+.3f} {unit(rules)}")
    for seat in (0, 1):
        cost = analysis.cost_of_looking_at_once(seat)
        console.print(f"Looking at once costs seat {seat} at least {cost:.3f} {unit(rules)}")

    names = [tp.hand_name(card_names(cards), rules) for cards in analysis.game.hands.examples.cards]
    bare_aces = np.flatnonzero([name.startswith("high card A") for name in names])
    for rival, seen in (("blind", False), ("seen", True)):
        if (shares := analysis.how_it_plays(bare_aces, seen)) is not None:
            plays = ", ".join(
                f"{tp.Action(a).name.lower()} {s:.0%}" for a, s in enumerate(shares) if s
            )
            cost = analysis.cost_of_packing(bare_aces, seen)
            console.print(
                f"A bare ace against a {rival} rival: {plays}; always packing it costs {cost:.3f}"
            )
    with locked(flags.out):
        paths = draw(analysis, flags.out)
    for path in paths:
        console.print(f"Saved {path}")
