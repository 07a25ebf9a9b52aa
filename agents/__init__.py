"""Teen Patti agents: baselines, training, evaluation and the two-player solver."""

from .analysis import exploit
from .baselines import BASELINES as _BASELINES
from .evaluation import compare, evaluate, style, tournament
from .language import TextPlayer
from .loading import load
from .policies.function import bot

BASELINES = tuple(_BASELINES)
"""The names of the scripted baselines."""

__all__ = [
    "BASELINES",
    "TextPlayer",
    "bot",
    "compare",
    "evaluate",
    "exploit",
    "load",
    "style",
    "tournament",
]
