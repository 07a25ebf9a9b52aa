"""Opponents by difficulty. The weaker two have the faults of weak people."""

from .script import Habits, Script

# Both were picked by random search, so that the order also holds in a tournament: a medium that
# raised more would take more from easy than hard does.

# Loves to play blind, pays to see almost any hand, seldom raises and never bluffs.
_BEGINNER = Habits(
    blind=0.7,
    nerve=0.85,
    blind_raises=0.05,
    blind_shows=0.45,
    packs=0.1,
    fears_bets=0.2,
    fears_raises=0.4,
    commitment=0.05,
    margin=0.8,
    raises=0.2,
    bluffs=0.0,
    shows=0.85,
    sideshows=0.8,
    accepts=0.9,
    blur=0.85,
)
# Packs bad hands and heeds the betting, but goes too far with fair ones, and raises too little.
_REGULAR = Habits(
    blind=0.7,
    nerve=0.45,
    blind_raises=0.05,
    blind_shows=0.35,
    packs=0.35,
    fears_bets=0.3,
    fears_raises=0.3,
    commitment=0.3,
    margin=0.7,
    raises=0.3,
    bluffs=0.03,
    shows=0.95,
    sideshows=0.9,
    accepts=0.85,
    blur=0.75,
)

LEVELS: dict[str, Script | str] = {
    "easy": Script("easy", _BEGINNER),
    "medium": Script("medium", _REGULAR),
    "hard": "pretrained",
}
"""Weakest first: a script, or the name of the shipped agent that plays."""
