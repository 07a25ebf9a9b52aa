"""Exact methods: equilibria for two players, and best responses wherever deals can be listed."""

from .cfr import Solution, solve
from .response import Response, best_response, exact_value, exploitability, why_not_exact

__all__ = [
    "Response",
    "Solution",
    "best_response",
    "exact_value",
    "exploitability",
    "solve",
    "why_not_exact",
]
