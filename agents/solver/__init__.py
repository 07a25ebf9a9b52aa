"""Two-player hands, exactly: equilibria, best responses and values."""

from .cfr import Solution, solve
from .responding import Response, best_response, exact_value, exploitability

__all__ = ["Response", "Solution", "best_response", "exact_value", "exploitability", "solve"]
