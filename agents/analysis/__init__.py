"""Looking into play: how beatable an agent is, what its betting says, what each move is worth."""

from ..ranges.beliefs import Beliefs
from .advice import Advice, Coach, advise
from .attack import Exploitation
from .exploiting import exploit
from .reviews import Review, ReviewedHand, ReviewedMove, review
from .spots import HandGroup, Spot, spot

__all__ = [
    "Advice",
    "Beliefs",
    "Coach",
    "Exploitation",
    "HandGroup",
    "Review",
    "ReviewedHand",
    "ReviewedMove",
    "Spot",
    "advise",
    "exploit",
    "review",
    "spot",
]
