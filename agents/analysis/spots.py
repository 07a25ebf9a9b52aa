"""One decision with every hand: how each plays, what its moves are worth, and what rivals hold.

Only the betting counts, not the cards that the seat really has. Where values are not exact:

    draw deals as an onlooker would, by how every seat has bet
    for each group of hands, give the seat one of them in place of its own, on every deal
    weigh that by the group's probability given the others' cards    # importance sampling
    play each move out, with the same random draws for every group
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles, Rows
from teenpatti_env.cards import parse_cards
from teenpatti_env.seeds import substream

from ..loading import Name, Solution
from ..ranges.beliefs import Beliefs, Rivals, policy_of
from ..ranges.hands import bits_of
from ..ranges.policy import ONLY, by_hand
from . import rollouts
from .advice import Coach
from .groups import Groups, groups_of

BLIND = "any hand"

_WORK = 12 * rollouts.WORK
_A_HAND = 0.002  # the work of trying one hand against one deal
_BATCHES = 64, 512  # deals, the fewest and the most; each is played with every group
_FOR_RANGES = 512  # deals


@dataclass(frozen=True)
class HandGroup:
    """Hands of much the same strength. Moves are named in lower case, and values are in boots."""

    name: str
    share: float
    """Of what the seat holds here, if it has bet as its agent does."""
    probabilities: dict[str, float]
    values: dict[str, float]
    """What the seat can expect to take from the pot, less what it pays from now."""
    errors: dict[str, float]
    """Half the width of each value's 95% interval."""


@dataclass(frozen=True)
class Spot:
    seat: int
    hands: tuple[HandGroup, ...]
    """Weakest first, without those that the seat cannot hold. A blind seat has only one."""
    held: str | None
    """The name of the group that has the view's own cards, if it gives them."""
    ranges: dict[int, dict[str, float]]
    """For each rival still in, by seat and by a group's name: its share of what that seat holds."""
    unexplained: tuple[int, ...]
    """The places in the hand's moves of those that their agents would never make."""
    exact: bool
    assumes: str
    """The play that the values assume, as a sentence."""


class _Samples(NamedTuple):
    """Hands of the seat's, a row each. The last two have a column for each legal move."""

    group: Rows
    weight: Doubles
    probabilities: Doubles
    values: Doubles


def spot(
    agent: tp.Agent | Name | Solution,
    view: tp.View,
    against: Rivals | None = None,
    *,
    effort: float = 1.0,
    seed: int = 0,
) -> Spot:
    """How an agent plays the decision of this view with every hand, and what each move is worth.

    Rivals play as the agent too, or as `against`. That, `effort` and `seed` are as in a `Coach`.
    """
    if not isinstance(view, tp.View):
        raise ValueError(f"a spot is made from a View, not from {type(view).__name__}")
    if not view.legal:
        raise ValueError(f"seat {view.seat} has no move to make: {view.objections[0]}")
    own = policy_of(agent, view.rules)
    rivals = own if against is None else against
    return spot_by(Coach(view.rules, rivals, own, effort=effort, seed=seed), view)


def spot_by(coach: Coach, view: tp.View) -> Spot:
    """With the coach's adviser in the seat."""
    with coach.working_on(view):
        beliefs, seed = Beliefs(view, coach.rivals, coach.adviser), coach.seed_for(view)
        groups = groups_of(view.rules, view.turn_up)
        ranges = _ranges(beliefs, groups, substream(seed, 1, 1))
        shares = ranges.pop(view.seat)
        if not view.seen[view.seat]:
            advice = coach.advise(view)
            hands = [HandGroup(BLIND, 1.0, advice.probabilities, advice.values, advice.errors)]
        elif coach.is_exact(view):
            hands = _grouped(view, groups, _every_hand(coach, beliefs, groups), None)
        else:
            samples = _sampled(beliefs, groups, substream(seed, 1, 0), coach.effort * _WORK)
            hands = _grouped(view, groups, samples, shares)
    held = None if view.seen[view.seat] else BLIND
    if view.cards and view.seen[view.seat]:
        place = beliefs.classes.find(bits_of(parse_cards(view.cards)))
        held = groups.names[int(np.searchsorted(groups.edges[1:], place, side="right"))]
    return Spot(
        seat=view.seat,
        hands=tuple(hands),
        held=held,
        ranges={seat: _named(groups.names, each) for seat, each in ranges.items()},
        unexplained=beliefs.unexplained,
        exact=coach.is_exact(view),
        assumes=coach.assumption(coach.is_exact(view)),
    )


def _ranges(beliefs: Beliefs, groups: Groups, seed: np.random.SeedSequence) -> dict[int, Doubles]:
    """Each group's share, for every seat that is still in. Those that told nothing are alike."""
    deals, rng = beliefs.deals(_FOR_RANGES, substream(seed, 0)), np.random.default_rng(seed)
    seats = [beliefs.view.seat, *rollouts.rivals_in(beliefs.view)]
    untold = [seat for seat in seats if seat not in beliefs.likelihood]
    shares = {
        seat: beliefs.redrawn(deals, seat, groups.edges, rng, playable=False)[1].mean(axis=1)
        for seat in seats
        if seat not in untold[1:]
    }
    return {seat: shares[untold[0] if seat in untold else seat] for seat in seats}


def _every_hand(coach: Coach, beliefs: Beliefs, groups: Groups) -> _Samples:
    view, classes, of = beliefs.view, beliefs.classes, coach.exact_values.game.hands.of
    values, outcomes = coach.exact_values.by_class(beliefs)
    rival = outcomes.sum(axis=0, dtype=np.float64)[of]  # its reach, without each hand's cards
    answers = by_hand(coach.adviser, beliefs.node(), ONLY, classes.examples)[0]
    return _Samples(
        np.arange(len(groups.names)).repeat(np.diff(groups.edges)),
        rival.clip(0) * beliefs.likelihood.get(view.seat, 1),
        answers[list(view.legal)].T[classes.of].astype(np.float64),
        values.T[of] / np.where(rival > 0, rival, np.inf)[:, None],
    )


def _sampled(
    beliefs: Beliefs, groups: Groups, seed: np.random.SeedSequence, work: float
) -> _Samples:
    batches = rollouts.in_batches(partial(_batch, beliefs, groups), seed, work, _BATCHES)
    return _Samples(*map(np.concatenate, zip(*(each for _, each in batches), strict=True)))


def _batch(
    beliefs: Beliefs, groups: Groups, count: int, seed: np.random.SeedSequence
) -> tuple[_Samples, float]:
    view, rng = beliefs.view, np.random.default_rng(seed)
    drawn = beliefs.deals(count, substream(seed, 0))
    deals, weights = beliefs.redrawn(drawn, view.seat, groups.edges, rng)
    group, deal = fitting = np.nonzero(weights)
    dealt, legal = beliefs.hands(deals[fitting]), np.array(view.legal)
    hands = {seat: dealt.picked((slice(None), seat)) for seat in beliefs.agents}
    answers = by_hand(beliefs.agents[view.seat], beliefs.node(), ONLY, hands[view.seat], hands)[0]

    values, stays = np.zeros((len(deal), len(legal))), legal != tp.Action.PACK
    moves = list(map(tp.Action, legal[stays]))
    played = rollouts.play_out(beliefs, deals[fitting], moves, beliefs.agents, rng, alike=deal)
    values[:, stays] = played.boots
    samples = _Samples(group, weights[fitting], answers[legal].T.astype(np.float64), values)
    drawing = rollouts.work_of_drawing(beliefs, count) + _A_HAND * count * int(groups.edges[-1])
    return samples, played.work + drawing


def _grouped(
    view: tp.View, groups: Groups, samples: _Samples, shares: Doubles | None
) -> list[HandGroup]:
    """Without `shares` the samples are all the hands that there are, and give them exactly."""
    moves, hands = [action.name.lower() for action in view.legal], []
    totals = np.bincount(samples.group, samples.weight, len(groups.names))
    exact, held = shares is None, (totals if shares is None else shares) * (totals > 0)
    for group in np.flatnonzero(totals).tolist():
        rows = samples.group == group
        weights, values = samples.weight[rows] / totals[group], samples.values[rows]
        mean = weights @ values
        # As if one more deal had differed by the pot, so that a few equal results prove little.
        unseen = (view.pot / view.rules.boot * weights @ weights) ** 2
        variance = weights**2 @ (values - mean) ** 2 + unseen * np.not_equal(moves, "pack")
        figures = (
            weights @ samples.probabilities[rows],
            mean,
            rollouts.error(variance) * (not exact),
        )
        named = (_named(moves, each) for each in figures)
        share = float(held[group] / held.sum())
        hands.append(HandGroup(groups.names[group], share, *named))
    return hands


def _named(names: list[str], numbers: Doubles) -> dict[str, float]:
    return dict(zip(names, numbers.tolist(), strict=True))
