"""How well agents do, with honest intervals."""

from .duplicate import Comparison, Result, compare, evaluate
from .moments import Estimate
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
