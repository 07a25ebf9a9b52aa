"""How well agents do, with honest intervals."""

from .duels import Comparison, Result, compare, evaluate
from .stats import Estimate
from .styles import Style, style
from .tournaments import Standing, Tournament, tournament

__all__ = [
    "Comparison",
    "Estimate",
    "Result",
    "Standing",
    "Style",
    "Tournament",
    "compare",
    "evaluate",
    "style",
    "tournament",
]
