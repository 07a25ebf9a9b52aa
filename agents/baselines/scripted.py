"""What turns a script into an agent, and what scripts have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teenpatti_env.actions import Action
from teenpatti_env.engine import fields
from teenpatti_env.engine.compiling import inlined
from teenpatti_env.engine.fields import OBSERVATION, Observation
from teenpatti_env.rules import MAX_PLAYERS
from teenpatti_env.tables import Floats

from ..batches import checked_batch


@dataclass(frozen=True)
class Baseline:
    name: str
    script: Callable[[Any, Any, Any], None]
    """Compiled. Takes observations as records and masks, and fills in zeroed probabilities."""

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        chances = np.zeros(action_mask.shape, np.float32)
        self.script(np.frombuffer(observation, OBSERVATION), action_mask, chances)
        return chances

    def __reduce__(self) -> tuple[Any, ...]:
        return _by_name, (self.name,)  # a pickled script would be compiled again


def _by_name(name: str) -> Any:
    from . import BASELINES

    return BASELINES[name]


class Uniform:
    name = "random"

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        legal = checked_batch(observation, action_mask)[1].astype(np.float32)
        chances: Floats = legal / legal.sum(axis=1, keepdims=True)
        return chances


boots = inlined(fields.as_boots)
count = inlined(fields.as_count)


@inlined
def stay_in(legal: Any) -> int:
    """A chaal, or the look that the blind limit demands."""
    return Action.CHAAL.value if legal[Action.CHAAL] else Action.LOOK.value


@inlined
def raise_or_stay(legal: Any) -> int:
    return Action.RAISE.value if legal[Action.RAISE] else stay_in(legal)


@inlined
def rivals(view: Observation) -> int:
    """How many other players are still in the hand."""
    playing = 0
    for place in range(1, MAX_PLAYERS):
        playing += view.seats[place].playing > 0
    return playing


@inlined
def sideshow_partner(view: Observation) -> int:
    """The place of the player who asked for a sideshow, or else of the one who would be asked."""
    partner = 0
    for place in range(1, MAX_PLAYERS):
        if view.seats[place].playing and not view.seats[place].all_in:
            partner = place
            if view.asked:
                break
    return partner
