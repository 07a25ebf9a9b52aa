"""Two-player hands, exactly: equilibria, best responses and values."""

from .cfr import Solution, solve
from .response import Response, best_response, exact_value, exploitability

__all__ = ["Response", "Solution", "best_response", "exact_value", "exploitability", "solve"]
