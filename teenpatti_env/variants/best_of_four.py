"""Best of four: four cards each, and the best three count."""

from . import classic
from .variant import Variant

VARIANT = Variant(
    "best_of_four",
    4,
    classic.strength,
    classic.describe,
    cards=4,
    summary="the best three of four cards count",
)
