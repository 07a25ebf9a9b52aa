"""How widely a learner explores and how fast it cools, for each thing that it may be learning."""

from typing import NamedTuple

from ...ranges.expand import Breadth
from ...ranges.traversal import Sampling


class Recipe(NamedTuple):
    cooling_steps: float
    """The learning rate, the bonuses and the league have their time in these."""
    memory: float
    """About how much of the run the agent is an average over."""
    entropy: float
    """At the start, unless the settings say otherwise."""
    barrier: float
    """At the start: the weight of the legal actions' log probabilities."""
    barrier_fading: float
    """The power of the run's age that divides it."""
    sampling: Sampling


TWO_PLAYERS = Recipe(
    cooling_steps=2e6,
    memory=0.15,
    entropy=0.0075,
    barrier=0.002,
    barrier_fading=0.75,
    sampling=Sampling(
        Breadth(rival=0.1, blind_wanderer=0.1, hero=0.25, blind_hero=0.5, likely=0.5), wide=16
    ),
)

# The game is far larger, so the learner stays warm for longer. And an attacker is one player, so
# the lines that matter are those where one rival strays, not several.
MORE_PLAYERS = TWO_PLAYERS._replace(
    cooling_steps=4e6,
    barrier=0.003,
    barrier_fading=0.4,
    sampling=Sampling(
        Breadth(rival=0.06, blind_wanderer=0.4, hero=0.25, blind_hero=0.5, likely=0.5), wide=16
    ),
)

# A trained agent's faults lie behind long runs of blind bets, so those are tried widely. The
# barrier's own blunders, made in large pots, would hide them if values were not greedy.
ATTACK = Recipe(
    cooling_steps=4e6,
    memory=0.05,
    entropy=0.002,
    barrier=0.004,
    barrier_fading=0.75,
    sampling=Sampling(
        Breadth(rival=0.1, blind_wanderer=0.1, hero=0.25, blind_hero=1.0, likely=0.5),
        wide=32,
        greedy=True,
    ),
)
