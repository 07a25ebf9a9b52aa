"""The policy gradient, from the values of every action with every bucket to the knots' logits."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records, entry_point, inlined

from ...ranges.buckets import BLEND, Buckets, spread
from ...ranges.hands import BUCKETS, KNOTS
from ...ranges.nodes import TINY, Decision
from ...ranges.vectors import Vector, total, vector, where_above
from ..settings import FEW_BLIND_BETS

RARE = 0.01
# How much a bucket counts in a decision: by the hero's range, by the deck, and all alike. Hands
# that seldom get to a node must learn too, or going there with them would look worse than it is.
BY_RANGE, BY_DECK, ALIKE = np.float32(0.4), np.float32(0.3), np.float32(0.3 / BUCKETS)

CLIP = 10  # times the median decision's gradient
LONG_RUN, IMPATIENCE = 40, 0.3  # chaals that the pot still has room for, and pots
BLIND_PACK = 1.0  # pots


class Pulls(NamedTuple):
    """The weights of what the policy is drawn to, besides winning."""

    entropy: float = 0.0
    magnet: float = 0.0
    barrier: float = 0.0
    largest_pot: float = math.inf
    """Beyond so many boots, the entropy and the barrier cost no more than they do there."""
    by_pot: float = 0.0
    """The power of the pot, above half of that, by which a decision counts."""
    rare: float = RARE
    """An action that is likelier than this learns as fast as any other."""
    patience: float = math.inf
    """Blind bets, after which it would `end_long_runs`."""
    looks_first: bool = False
    """Whether it would `shun_blind_packs`."""
    clipped: bool = False
    """Whether its gradients go through `clip`."""


@entry_point
def ascent(
    decisions: Sequence[Decision],
    logits: Any,
    magnet: Any,
    pulls: Pulls,
    buckets: Buckets,
    out: Any,
) -> None:
    """Fill `out` with the way that each logit should move. It uses up `logits`.

    The arrays have a network's outputs for each decision, and any padding. `out` may be `magnet`.
    The gradient is divided by the action's probability, as in a natural gradient. Otherwise a rare
    action would hardly learn, and nor would the ranges after it, which the replies depend on.
    """
    for row, decision in enumerate(decisions):
        share = min(1.0, pulls.largest_pot / decision.pot)
        _replace_with_pull(logits[row], magnet[row], share * pulls.entropy, pulls.magnet)
        out[row][:] = 0
        pull = logits[row, : ACTIONS * KNOTS].reshape(ACTIONS, KNOTS)
        slopes = out[row, : ACTIONS * KNOTS].reshape(ACTIONS, KNOTS)
        legal, seen = decision.legal, decision.seen
        weight, mean, drift, choices = _weigh(decision, buckets), vector(0), vector(0), 0
        weight *= max(1.0, 2 * decision.pot / pulls.largest_pot) ** pulls.by_pot
        for action in range(ACTIONS):
            if legal >> action & 1:
                choices += 1
                mean += decision.probabilities[action] * _worth(decision, action, pull)
        for action in range(ACTIONS):
            if legal >> action & 1:
                probability = vector(decision.probabilities[action])
                slope = probability * (_worth(decision, action, pull) - mean)
                slope += share * pulls.barrier * (1 - choices * probability)
                slope *= weight / (probability + pulls.rare)
                _gather(slope, seen, slopes[action])
                drift += slope
        for action in range(ACTIONS):
            if legal >> action & 1:  # moving all the logits together changes nothing
                _gather(drift * (-1 / choices), seen, slopes[action])


def end_long_runs(decisions: Records, observation: Floats, patience: float) -> None:
    """Lower the value of one more blind bet, where all could go on so until a deep pot is full.

    Whoever looks first pays for it, so good players would make hundreds of moves in every hand.
    Nobody would sit through that, and an attacker could pick any point of it to strike.
    """
    view = tp.fields(observation)
    long = tp.as_count(view.seats.blind_bets[:, 0]) >= patience
    long &= tp.as_count(view.rules.blind_limit) > FEW_BLIND_BETS
    long &= tp.as_boots(view.pot_room) > LONG_RUN * tp.as_boots(view.stake)
    long &= ~(view.seats.seen * view.seats.playing * (view.seats.all_in == 0)).any(axis=1)
    for action in (tp.Action.CHAAL, tp.Action.RAISE):
        decisions["values"][long, action] -= IMPATIENCE * decisions["pot"][long, None]


def shun_blind_packs(decisions: Records) -> None:
    """Looking first is free, yet a strong barrier would keep one blind move in a hundred a pack.

    Leaving that move out of the barrier instead lets its logit run away, and the network with it.
    """
    blind = decisions["seen"] == 0
    decisions["values"][blind, tp.Action.PACK] -= BLIND_PACK * decisions["pot"][blind, None]


def clip(slopes: Floats) -> None:
    """One long line that is played out can end in a pot that would outweigh the whole batch."""
    norms = np.linalg.norm(slopes, axis=1, keepdims=True)
    slopes /= np.maximum(1, norms / (CLIP * np.median(norms) + TINY))


@inlined
def _replace_with_pull(logits: Any, magnet: Any, to_mix: float, to_magnet: float) -> None:
    """Up to a constant, the slopes of the entropy and of the KL from the magnet, in pots."""
    entropy, drift = np.float32(to_mix), np.float32(to_magnet)
    for place in range(ACTIONS * KNOTS):
        logits[place] = entropy * logits[place] + drift * (logits[place] - magnet[place])


@inlined
def _worth(decision: Decision, action: int, pull: Any) -> Vector:
    return vector(decision.values[action]) / decision.pot - spread(pull[action], decision.seen)


@inlined
def _weigh(decision: Decision, buckets: Buckets) -> Vector:
    """A blind player's one move serves for all buckets, so there only the deck may count."""
    share = vector(buckets.share)
    if decision.seen:
        share = BY_RANGE * vector(decision.range) + where_above(
            share, 0, BY_DECK * share + ALIKE, 0
        )
    weight = share * decision.removal
    return weight / (total(weight) + TINY)


@inlined
def _gather(by_bucket: Vector, seen: int, knots: Any) -> None:
    """Add the gradient through `spread` to the knots."""
    if not seen:
        knots[0] += total(by_bucket)
        return
    for knot in range(KNOTS):
        knots[knot] += total(by_bucket * BLEND[knot])
