"""Opponents by difficulty. The weaker two have the faults of weak people."""

from .script import Habits, Script

# Loves to play blind, pays to see almost any hand, seldom raises and never bluffs.
_BEGINNER = Habits(
    blind=0.75,
    nerve=0.8,
    blind_raises=0.05,
    blind_shows=0.3,
    packs=0.2,
    fears_bets=0.2,
    fears_raises=0.15,
    commitment=0.5,
    margin=0.7,
    raises=0.3,
    bluffs=0.0,
    shows=0.6,
    sideshows=0.4,
    accepts=0.95,
    blur=1.0,
)
# Packs bad hands and heeds the betting, but goes too far with fair ones, and seldom bluffs.
_REGULAR = Habits(
    blind=0.6,
    nerve=0.5,
    blind_raises=0.05,
    blind_shows=0.3,
    packs=0.52,
    fears_bets=0.55,
    fears_raises=0.5,
    commitment=0.35,
    margin=0.45,
    raises=0.7,
    bluffs=0.03,
    shows=0.8,
    sideshows=0.7,
    accepts=0.85,
    blur=0.6,
)

LEVELS: dict[str, Script | str] = {
    "easy": Script("easy", _BEGINNER),
    "medium": Script("medium", _REGULAR),
    "hard": "pretrained",
}
"""Weakest first: a script, or the name of the shipped agent that plays."""
