"""Pictures of a solution."""

from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.checks import require
from teenpatti_env.compiled import strength_name
from teenpatti_env.writing import drafting

from ..exact.leaks import line_in_words
from ..policies.tabular import CHOICES
from .strategy import Analysis, NodeSummary

require("matplotlib", "report")
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.patches import Patch  # noqa: E402

_COLOURS = ("#bbbbbb", "#ddaa33", "#4477aa", "#cc3311", "#228833")  # by action; colour-blind safe
_BANDS = 50


def draw(analysis: Analysis, folder: Path) -> list[Path]:
    paths = []
    for name, chart in (("blind", _blind), ("seen", _seen)):
        nodes = [node for node in analysis.nodes if node.seen == (name == "seen")]
        if nodes:
            figure = chart(analysis, nodes)
            key = [Patch(color=c, label=tp.Action(a).name.lower()) for a, c in enumerate(_COLOURS)]
            figure.legend(handles=key, loc="outside lower center", ncols=CHOICES, frameon=False)
            paths.append(folder / f"{name}.png")
            with drafting(paths[-1]) as draft:
                figure.savefig(draft, format="png", dpi=90)
    return paths


def _blind(analysis: Analysis, nodes: list[NodeSummary]) -> Figure:
    nodes = nodes[:14]
    figure = Figure((11, 1.6 + 0.45 * len(nodes)), layout="constrained")
    axes, places, left = figure.subplots(), np.arange(len(nodes)), np.zeros(len(nodes))
    for action, shares in enumerate(100 * np.array([node.overall for node in nodes]).T):
        bars = axes.barh(places, shares, left=left, color=_COLOURS[action])
        axes.bar_label(bars, [f"{s:.0f}" if s >= 4 else "" for s in shares], label_type="center")
        left += shares
    axes.set_yticks(places, [_title(analysis, node, 70) for node in nodes], fontsize=8)
    axes.set(xlim=(0, 100), xlabel="% of the time", title="While blind: the commonest decisions")
    axes.invert_yaxis()
    return figure


def _seen(analysis: Analysis, nodes: list[NodeSummary]) -> Figure:
    nodes, hands = nodes[:9], analysis.game.hands.examples
    rows = -(-len(nodes) // 3)
    figure = Figure((13, 0.8 + 3.1 * rows), layout="constrained")
    figure.suptitle("Once seen: the commonest decisions, by hand from weakest to strongest")
    percentile = hands.percentile
    band = np.minimum(percentile * _BANDS, _BANDS - 1).astype(int)
    marks = np.searchsorted(percentile, [0.02, 0.25, 0.5, 0.75, 0.92]).clip(max=len(percentile) - 1)
    names = [strength_name(each, analysis.game.rules) for each in hands.strength[marks].tolist()]
    grid: Any = figure.subplots(rows, 3, sharey=True)
    for axes, node in zip(grid.flat, nodes, strict=False):
        held, bottom = np.bincount(band, node.holding, _BANDS), np.zeros(_BANDS)
        for action, probabilities in enumerate(node.probabilities):
            taken = np.bincount(band, node.holding * probabilities, _BANDS)
            shares = 100 * taken / np.where(held > 1e-4, held, np.inf)  # blank where never held
            edges = np.arange(_BANDS) / _BANDS
            axes.bar(edges, shares, 1 / _BANDS, bottom, align="edge", color=_COLOURS[action])
            bottom += shares
        axes.set_xticks(percentile[marks], [fill(name, 9) for name in names], fontsize=8)
        axes.set(xlim=(0, 1), ylim=(0, 100))
        axes.set_title(_title(analysis, node, 62), fontsize=9)
    for axes in grid.flat[len(nodes) :]:
        axes.remove()
    figure.supylabel("% of the time")
    return figure


def _title(analysis: Analysis, node: NodeSummary, width: int) -> str:
    moves = line_in_words(node.line, node.seat, analysis.game.rules, own="you")
    when = f"{node.frequency:.0%} of hands" if node.frequency >= 0.005 else "if the rival strays"
    facts = f"pot {node.pot:g}, stake {node.stake:g}; {when}"
    return f"{fill(moves or 'you open', width)}\n({facts})"
