"""The observation: float32 fields with names, seen from outside as one vector."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..rules import MAX_PLAYERS
from .records import Stored, columns, dtype_of

OBSERVATION_VERSION = 1
RAISES_RECALLED = 8

_ONE = Stored(np.float32)
_BY_CARD = Stored(np.float32, (4, 13))
_BY_RAISE = Stored(np.float32, (RAISES_RECALLED,))

# How a field is scaled. The docs explain each.
FLAG, SHARE, AMOUNT, COUNT, CODE = "flag", "share", "amount", "count", "code"
OCTAVES = 8  # an amount is log2(1 + boots) / OCTAVES
HALF_COUNT = 4  # a count is n / (n + HALF_COUNT)
HALF_GAIN = 32  # a gain is boots / (|boots| + HALF_GAIN)
LOW, HIGH = -1.0, 4.0  # no field is ever outside these


class ObservedRules:
    players: Annotated[Any, _ONE, SHARE, "seats, out of 7"]
    pot_limit: Annotated[Any, _ONE, AMOUNT, "0 if there is none"]
    stake_limit: Annotated[Any, _ONE, AMOUNT, "0 if there is none"]
    blind_limit: Annotated[Any, _ONE, COUNT, "1 if there is none"]
    a23: Annotated[Any, _ONE, CODE, "0 lowest, 0.5 second, 1 highest"]
    caller_loses: Annotated[Any, _ONE, FLAG, "the caller loses a tie"]
    suits_break_ties: Annotated[Any, _ONE, FLAG, "suits break ties"]
    seen_can_show_blind: Annotated[Any, _ONE, FLAG, "seen may call a show against blind"]
    variant: Annotated[Any, _ONE, CODE, "the variant's number / 8"]
    hands: Annotated[Any, _ONE, AMOUNT, "hands in an episode"]
    chips: Annotated[Any, _ONE, AMOUNT, "starting chips; 0 if unlimited"]
    winner_takes_all: Annotated[Any, _ONE, FLAG, '`reward` is `"win"`']
    ranks: Annotated[Any, _ONE, SHARE, "ranks in the deck, out of 13"]


class ObservedSeat:
    playing: Annotated[Any, _ONE, FLAG, "dealt in and has not packed"]
    packed: Annotated[Any, _ONE, FLAG, "has packed, or lost a sideshow"]
    seen: Annotated[Any, _ONE, FLAG, "has looked"]
    dealer: Annotated[Any, _ONE, FLAG, "dealt this hand"]
    all_in: Annotated[Any, _ONE, SHARE, "of the pot that an all-in player can win; else 0"]
    paid: Annotated[Any, _ONE, SHARE, "of the pot paid by this seat"]
    paid_seen: Annotated[Any, _ONE, SHARE, "of the pot paid by this seat after looking"]
    blind_bets: Annotated[Any, _ONE, COUNT, "chaals and raises made blind"]
    seen_bets: Annotated[Any, _ONE, COUNT, "chaals, raises and sideshows made seen"]
    seen_raises: Annotated[Any, _ONE, COUNT, "raises made seen"]
    raised_last: Annotated[Any, _ONE, FLAG, "its latest bet was a raise"]
    looked_at: Annotated[Any, _ONE, COUNT, "`bets` when it looked"]
    sideshows_asked: Annotated[Any, _ONE, COUNT, "sideshows that it asked for"]
    sideshows_refused: Annotated[Any, _ONE, COUNT, "sideshows that it refused"]
    sideshows_won: Annotated[Any, _ONE, COUNT, "sideshows that it won"]
    strength: Annotated[Any, _ONE, SHARE, "of all hands that its own beats, if the observer knows"]
    chips: Annotated[Any, _ONE, AMOUNT, "its stack; 0 if chips are unlimited"]
    gained: Annotated[Any, _ONE, CODE, "g / (abs(g) + 32), for g boots won in earlier hands"]


class Observation:
    """What one seat knows. `seats` starts with the observer and goes clockwise."""

    cards: Annotated[Any, _BY_CARD, FLAG, "own cards once seen, by canonical suit and rank"]
    other_cards: Annotated[Any, _BY_CARD, FLAG, "cards learnt in sideshows, shown or turned up"]
    turn_up: Annotated[Any, _ONE, CODE, "the wild rank in `joker`, from 1/13 (twos) to 1; else 0"]
    strength: Annotated[Any, _ONE, SHARE, "of all hands that one's own beats; 0 while blind"]
    rarity: Annotated[Any, _ONE, CODE, "-log2(1 - `strength`) / 8: spreads out the best hands"]

    pot: Annotated[Any, _ONE, AMOUNT, "the pot"]
    stake: Annotated[Any, _ONE, AMOUNT, "the stake"]
    price: Annotated[Any, _ONE, AMOUNT, "what a chaal costs the observer"]
    pot_odds: Annotated[Any, _ONE, SHARE, "price / (pot + price)"]
    pot_room: Annotated[Any, _ONE, AMOUNT, "left below the pot limit, or outside the pot if none"]
    chaal_fills_pot: Annotated[Any, _ONE, FLAG, "a chaal would reach the pot limit"]
    raise_fills_pot: Annotated[Any, _ONE, FLAG, "a raise would reach the pot limit"]
    stake_used: Annotated[Any, _ONE, SHARE, "stake / stake limit; 0 if there is none"]
    blind_bets_left: Annotated[Any, _ONE, COUNT, "0 once seen; 1 if there is no limit"]
    bettors: Annotated[Any, _ONE, SHARE, "players neither out nor all-in, out of 7"]
    asked: Annotated[Any, _ONE, FLAG, "a sideshow is waiting for its answer"]
    bets: Annotated[Any, _ONE, COUNT, "chaals, raises and sideshows so far in this hand"]
    raised_at: Annotated[Any, _BY_RAISE, COUNT, "`bets` just after each of the first 8 raises"]
    hands_left: Annotated[Any, _ONE, AMOUNT, "hands to come after this one"]

    seats: Annotated[Any, Stored(ObservedSeat, (MAX_PLAYERS,))]
    rules: ObservedRules


OBSERVATION = dtype_of(Observation)
OBSERVATION_SIZE = OBSERVATION.itemsize // 4


def fields(observation: ArrayLike) -> Observation:
    """An observation, or a batch of them, by name: `fields(batch).pot`, `.seats.seen[:, 1]`.

    A contiguous float32 array is viewed, not copied.
    """
    vector = np.ascontiguousarray(observation, np.float32)
    if vector.shape[-1] != OBSERVATION_SIZE:
        raise ValueError(f"an observation has {OBSERVATION_SIZE} numbers, not {vector.shape[-1]}")
    return columns(vector.view(OBSERVATION)[..., 0], Observation)


def as_boots(amount: Any) -> Any:
    """The boots, or hands, that a field scaled as an amount stands for."""
    return np.exp2(OCTAVES * amount) - 1


def as_count(count: Any) -> Any:
    """The number that a field scaled as a count stands for. No limit gives a million or more."""
    return np.rint(HALF_COUNT * count / np.maximum(1 - count, 1e-7))
