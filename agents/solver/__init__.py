"""Solving a table, and exact best responses."""

from ..exact.cfr import Solution, solve
from ..exact.response import Response, best_response, exact_value, exploitability, why_not_exact

__all__ = [
    "Response",
    "Solution",
    "best_response",
    "exact_value",
    "exploitability",
    "solve",
    "why_not_exact",
]
