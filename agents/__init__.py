"""Teen Patti agents: baselines, training, evaluation and the solver."""

from .algorithms import benchmark
from .analysis import exploit, spot
from .baselines import BASELINES as _BASELINES
from .evaluation import compare, evaluate, style, tournament
from .exporting import export
from .language import TextPlayer
from .loading import load
from .playing.deciding import decide
from .policies.function import bot

BASELINES = tuple(_BASELINES)
"""The names of the scripted baselines."""

__all__ = [
    "BASELINES",
    "TextPlayer",
    "benchmark",
    "bot",
    "compare",
    "decide",
    "evaluate",
    "exploit",
    "export",
    "load",
    "spot",
    "style",
    "tournament",
]
