"""Solving any table, and exact best responses wherever the deals can be listed.

solving.py    `solve`, which picks one of the three methods
subgame.py    what is solved: from the deal or a spot, with any locks
cfr.py        the exact method, for two players
mccfr.py      Monte Carlo CFR, for small pots, spots and locks, with descent.py and regrets.py
selfplay.py   a network, for large pots
solution.py   the result, and how exploitable it is
"""

from ..exact.response import Response, best_response, exact_value, exploitability, why_not_exact
from .solution import Solution
from .solving import solve

__all__ = [
    "Response",
    "Solution",
    "best_response",
    "exact_value",
    "exploitability",
    "solve",
    "why_not_exact",
]
