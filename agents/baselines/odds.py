"""A player who weighs the chance of winning against the price."""

from collections.abc import Sequence
from typing import Any

from teenpatti_env.actions import Action
from teenpatti_env.compiled import Observation, ObservedSeat, entry_point, inlined
from teenpatti_env.rules import MAX_PLAYERS

from .scripted import boots, count, raise_or_stay, rivals, sideshow_partner, stay_in

# A rival who has looked and still bets is taken to hold one of the best hands: the share that is
# left shrinks by these factors. Some rivals bet on anything, though.
FIRST_BET, LATER_BET, RAISE, SIDESHOW_WON = 0.35, 0.9, 0.6, 0.6
BETS_ON_ANYTHING = 0.15
COMMITTED, BLUFFS = 8, 0.5  # and more, once it has so many boots in the pot to be bluffed out of

ROUNDS_AHEAD = 3.0  # bets that it expects to pay for, when it cannot end the hand
BLIND_ODDS = 1.6  # stay blind while the chance of winning is this many times the pot odds
BLIND_STAKE = 2.5  # and the stake is below this many boots
BLIND_BETS = 4  # but for no more bets than this, or its copies would bet blind until all-in
RAISE_EDGE = 0.6  # raise when this share of the way from an even chance to a sure win


@entry_point
def play(views: Sequence[Observation], masks: Any, probabilities: Any) -> None:
    for row, view in enumerate(views):
        action = _seen(view, masks[row]) if view.seats[0].seen else _blind(view, masks[row])
        probabilities[row, action] = 1


@inlined
def _blind(view: Observation, legal: Any) -> int:
    random_hands = 1.0  # its own, and each rival's as the best of so many
    for place in range(1, MAX_PLAYERS):
        if view.seats[place].playing:
            random_hands += 2 / _range(view.seats[place]) - 1
    worth_it = 1 / random_hands > BLIND_ODDS * view.pot_odds / rivals(view) ** 0.5
    cheap = boots(view.stake) < BLIND_STAKE and count(view.seats[0].blind_bets) < BLIND_BETS
    return stay_in(legal) if worth_it and cheap else Action.LOOK.value


@inlined
def _seen(view: Observation, legal: Any) -> int:
    chance, players = 1.0, rivals(view) + 1
    for place in range(1, MAX_PLAYERS):
        if view.seats[place].playing:
            chance *= _beats(view, view.seats[place])
    if chance > (1 + RAISE_EDGE * (players - 1)) / players:
        if view.asked:
            return Action.REFUSE.value  # the asker will pay more by staying
        return Action.CHAAL.value if view.chaal_fills_pot else raise_or_stay(legal)
    if view.asked:
        return Action.ACCEPT.value

    if legal[Action.SHOW.value] or view.chaal_fills_pot:
        if chance < view.pot_odds:
            return Action.PACK.value
        return Action.SHOW.value if legal[Action.SHOW.value] else Action.CHAAL.value
    price = boots(view.price)
    to_pay = max(price, min(ROUNDS_AHEAD * price, boots(view.pot_room) / players))
    if chance * (boots(view.pot) + 2 * to_pay) < to_pay:
        return Action.PACK.value
    if legal[Action.SIDESHOW.value] and _beats(view, view.seats[sideshow_partner(view)]) < 0.9:
        return Action.SIDESHOW.value
    return Action.CHAAL.value


@inlined
def _range(rival: ObservedSeat) -> float:
    """The share of the best hands among which a rival's probably lies."""
    if not rival.seen_bets:
        return 1.0
    share: float = FIRST_BET * LATER_BET ** (count(rival.seen_bets) - 1)
    share *= RAISE ** count(rival.seen_raises) * SIDESHOW_WON ** count(rival.sideshows_won)
    return max(share, 0.02)


@inlined
def _beats(view: Observation, rival: ObservedSeat) -> float:
    share = _range(rival)
    strength: float = view.strength
    within_range = max(0.0, (strength - 1 + share) / share)
    loose = BLUFFS if boots(view.pot) * view.seats[0].paid > COMMITTED else BETS_ON_ANYTHING
    return loose * strength + (1 - loose) * within_range
