"""Players with one idea each."""

from collections.abc import Sequence
from typing import Any

from teenpatti_env.actions import Action
from teenpatti_env.engine.compiling import entry_point
from teenpatti_env.engine.fields import Observation

from .scripted import raise_or_stay, stay_in

# The share of classic hands below a pair. Other variants and decks play the same share.
BELOW_A_PAIR = 16_440 / 22_100


@entry_point
def caller(views: Sequence[Observation], masks: Any, chances: Any) -> None:
    """Looks, then always chaals. Accepts sideshows."""
    for row, view in enumerate(views):
        action = Action.LOOK if masks[row, Action.LOOK] else Action.CHAAL
        chances[row, Action.ACCEPT if view.asked else action] = 1


@entry_point
def raiser(views: Sequence[Observation], masks: Any, chances: Any) -> None:
    """Raises whenever it may, and looks only when it must. Refuses sideshows."""
    for row, view in enumerate(views):
        chances[row, Action.REFUSE.value if view.asked else raise_or_stay(masks[row])] = 1


@entry_point
def blind(views: Sequence[Observation], masks: Any, chances: Any) -> None:
    """Chaals blind as long as allowed, then goes on with the better half of hands."""
    for row, view in enumerate(views):
        weak = view.seats[0].seen and view.strength < 0.5
        action = Action.PACK.value if weak else stay_in(masks[row])
        chances[row, Action.ACCEPT.value if view.asked else action] = 1


@entry_point
def tight(views: Sequence[Observation], masks: Any, chances: Any) -> None:
    """Looks, and chaals with a pair or better. Accepts sideshows."""
    for row, view in enumerate(views):
        action = Action.CHAAL if view.strength > BELOW_A_PAIR else Action.PACK
        action = Action.LOOK if masks[row, Action.LOOK] else action
        chances[row, Action.ACCEPT if view.asked else action] = 1
