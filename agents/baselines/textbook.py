"""The player that guides to the game describe."""

from collections.abc import Sequence
from typing import Any

from teenpatti_env.actions import Action
from teenpatti_env.compiled import Observation, entry_point, inlined
from teenpatti_env.rules import MAX_PLAYERS

from .scripted import boots, raise_or_stay, rivals, stay_in

CHEAP_STAKE = 1.5  # in boots: stay blind below this stake
CHEAP_POT = 1.4  # and while the pot is below this many boots for each player still in

# The numbers were tuned by random search against the other baselines, at 2, 4 and 6 players.
# Strengths against one rival who has not looked; more rivals, or seen ones, need more.
PLAYABLE = 0.52
STRONG = 0.85
SEEN_RIVAL = 1.1  # a rival who has looked and bet counts as this many more
SEEN_RAISE = 8.0  # and as this many more again, if that was a raise

# With this many boots in the pot, allow for bluffs, or anyone could raise it off its hands.
COMMITTED, BLUFFS = 8, 0.6


@entry_point
def play(views: Sequence[Observation], masks: Any, probabilities: Any) -> None:
    for row, view in enumerate(views):
        action = _seen(view, masks[row]) if view.seats[0].seen else _blind(view, masks[row])
        probabilities[row, action] = 1


@inlined
def _blind(view: Observation, legal: Any) -> int:
    cheap = boots(view.stake) < CHEAP_STAKE and boots(view.pot) < CHEAP_POT * (rivals(view) + 1)
    return stay_in(legal) if cheap and not view.chaal_fills_pot else Action.LOOK.value


@inlined
def _seen(view: Observation, legal: Any) -> int:
    opposition = _opposition(view)
    # A hand that is good enough against one player needs its nth root against n.
    standing = view.strength**opposition
    if boots(view.pot) * view.seats[0].paid > COMMITTED:
        standing = max(standing, BLUFFS * view.strength ** rivals(view))
    if view.asked:
        return Action.REFUSE.value if standing > STRONG else Action.ACCEPT.value
    if standing > STRONG:
        # A chaal that fills the pot gets the same show for half the price.
        return Action.CHAAL.value if view.chaal_fills_pot else raise_or_stay(legal)
    ends_the_hand = legal[Action.SHOW.value] or view.chaal_fills_pot
    if ends_the_hand and standing > view.pot_odds:
        return Action.SHOW.value if legal[Action.SHOW.value] else Action.CHAAL.value
    if standing < PLAYABLE / rivals(view) ** 0.5:
        return Action.PACK.value
    if legal[Action.SHOW.value]:
        return Action.SHOW.value
    return Action.SIDESHOW.value if legal[Action.SIDESHOW.value] else Action.CHAAL.value


@inlined
def _opposition(view: Observation) -> float:
    """The players still in, counted as so many random hands."""
    hands = 0.0
    for place in range(1, MAX_PLAYERS):
        rival = view.seats[place]
        if rival.playing:
            hands += 1 + SEEN_RIVAL * (rival.seen_bets > 0) + SEEN_RAISE * (rival.seen_raises > 0)
    return hands
