"""Pictures of a solution."""

from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.cards import card_names
from teenpatti_env.checks import require

from ..policies.tabular import CHOICES
from .lessons import Lessons, Spot

require("matplotlib", "report")
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.patches import Patch  # noqa: E402

_COLOURS = ("#bbbbbb", "#ddaa33", "#4477aa", "#cc3311", "#228833")  # by action; colour-blind safe
_BANDS = 50


def draw(lessons: Lessons, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, chart in (("blind", _blind), ("seen", _seen)):
        spots = [spot for spot in lessons.spots if spot.seen == (name == "seen")]
        if spots:
            figure = chart(lessons, spots)
            key = [Patch(color=c, label=tp.Action(a).name.lower()) for a, c in enumerate(_COLOURS)]
            figure.legend(handles=key, loc="outside lower center", ncols=CHOICES, frameon=False)
            paths.append(folder / f"{name}.png")
            figure.savefig(paths[-1], dpi=90)
    return paths


def _blind(lessons: Lessons, spots: list[Spot]) -> Figure:
    spots = spots[:14]
    figure = Figure((11, 1.6 + 0.45 * len(spots)), layout="constrained")
    axes, places, left = figure.subplots(), np.arange(len(spots)), np.zeros(len(spots))
    for action, shares in enumerate(100 * np.array([spot.overall for spot in spots]).T):
        bars = axes.barh(places, shares, left=left, color=_COLOURS[action])
        axes.bar_label(bars, [f"{s:.0f}" if s >= 4 else "" for s in shares], label_type="center")
        left += shares
    axes.set_yticks(places, [_title(spot, 70) for spot in spots], fontsize=8)
    axes.set(xlim=(0, 100), xlabel="% of the time", title="While blind: the commonest decisions")
    axes.invert_yaxis()
    return figure


def _seen(lessons: Lessons, spots: list[Spot]) -> Figure:
    spots, hands = spots[:9], lessons.game.hands
    rows = -(-len(spots) // 3)
    figure = Figure((13, 0.8 + 3.1 * rows), layout="constrained")
    figure.suptitle("Once seen: the commonest decisions, by hand from weakest to strongest")
    percentile = tp.fields(hands.observation).strength
    band = np.minimum(percentile * _BANDS, _BANDS - 1).astype(int)
    marks = np.searchsorted(percentile, [0.02, 0.25, 0.5, 0.75, 0.92]).clip(max=len(hands) - 1)
    names = [tp.hand_name(card_names(hands.cards[mark]), lessons.game.rules) for mark in marks]
    grid: Any = figure.subplots(rows, 3, sharey=True)
    for axes, spot in zip(grid.flat, spots, strict=False):
        held, bottom = np.bincount(band, spot.holding, _BANDS), np.zeros(_BANDS)
        for action, probabilities in enumerate(spot.probabilities):
            taken = np.bincount(band, spot.holding * probabilities, _BANDS)
            shares = 100 * taken / np.where(held > 1e-4, held, np.inf)  # blank where never held
            edges = np.arange(_BANDS) / _BANDS
            axes.bar(edges, shares, 1 / _BANDS, bottom, align="edge", color=_COLOURS[action])
            bottom += shares
        axes.set_xticks(percentile[marks], [fill(name, 9) for name in names], fontsize=8)
        axes.set(xlim=(0, 1), ylim=(0, 100))
        axes.set_title(_title(spot, 62), fontsize=9)
    for axes in grid.flat[len(spots) :]:
        axes.remove()
    figure.supylabel("% of the time")
    return figure


def _title(spot: Spot, width: int) -> str:
    moves = [
        f"you {action.name.lower()}" if who == spot.seat else f"rival {action.name.lower()}s"
        for who, action in spot.line
    ]
    when = f"{spot.frequency:.0%} of hands" if spot.frequency >= 0.005 else "if the rival strays"
    facts = f"pot {spot.pot:g}, stake {spot.stake:g}; {when}"
    return f"{fill(', '.join(moves) or 'you open', width)}\n({facts})"
