"""Looking into play: what the betting says about the cards, and what each move is worth."""

from .advice import Advice, Coach, advise
from .beliefs import Beliefs
from .reviews import Review, ReviewedHand, ReviewedMove, review

__all__ = [
    "Advice",
    "Beliefs",
    "Coach",
    "Review",
    "ReviewedHand",
    "ReviewedMove",
    "advise",
    "review",
]
