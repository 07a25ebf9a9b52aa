"""Looking into play: how beatable an agent is, what its betting says, what each move is worth."""

from .advice import Advice, Coach, advise
from .beliefs import Beliefs
from .exploiting import Exploitation, exploit
from .reviews import Review, ReviewedHand, ReviewedMove, review

__all__ = [
    "Advice",
    "Beliefs",
    "Coach",
    "Exploitation",
    "Review",
    "ReviewedHand",
    "ReviewedMove",
    "advise",
    "exploit",
    "review",
]
