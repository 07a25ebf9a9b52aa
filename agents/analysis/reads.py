"""What the betting says of each rival, and how often a bet makes them all pack."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Rows
from teenpatti_env.compiled import strength_name
from teenpatti_env.core.view import latest_asker, sideshows
from teenpatti_env.seeds import Seed, substream

from ..ranges.beliefs import Beliefs
from .rollouts import in_batches, play_out, rivals_in, work_of_drawing

_SHARE = 0.2  # of the work that a decision's values take
_RULED_OUT = 0.5  # betting tells something once it makes some hand this much less likely


@dataclass(frozen=True)
class Read:
    """Of a rival that is still in the hand."""

    seat: int
    at_least: str | None
    """It holds this hand or a better one three times in four. None if its moves tell nothing."""
    beaten: float
    """The chance that the seat's hand is no worse than its."""
    asks: bool
    """Whether it is asking the seat for a sideshow."""


def read_rivals(
    beliefs: Beliefs, seed: Seed, work: float
) -> tuple[tuple[Read, ...], dict[str, float]]:
    """And for each bet that is legal, how often all pack before the seat's next decision."""
    view = beliefs.view
    bets = [action for action in view.legal if action in (tp.Action.CHAAL, tp.Action.RAISE)]
    batches = in_batches(partial(_batch, beliefs, bets), seed, _SHARE * work)
    strength, all_packed = map(np.concatenate, zip(*(each for _, each in batches), strict=True))
    asker = latest_asker(view.history) if tp.Action.ACCEPT in view.legal else None
    quartiles = np.quantile(strength, 0.25, axis=0, method="lower").tolist()
    reads = tuple(
        Read(
            seat,
            strength_name(quartiles[seat], view.rules) if _tells(beliefs, seat) else None,
            float((strength[:, view.seat] >= strength[:, seat]).mean()),
            seat == asker,
        )
        for seat in rivals_in(view)
    )
    names = (bet.name.lower() for bet in bets)
    return reads, dict(zip(names, all_packed.mean(axis=0).tolist(), strict=True))


def _tells(beliefs: Beliefs, seat: int) -> bool:
    """A blind rival does not, nor one that would have bet so with any hand."""
    likelihood = beliefs.likelihood.get(seat, np.ones(1))
    won = any(duel.winner == seat for duel in sideshows(beliefs.view.history))
    return won or bool(likelihood[likelihood > 0].min() < _RULED_OUT)


def _batch(
    beliefs: Beliefs, bets: Sequence[tp.Action], count: int, seed: np.random.SeedSequence
) -> tuple[tuple[Rows, Bools], float]:
    deals, work = beliefs.deals(count, substream(seed, 0)), work_of_drawing(beliefs, count)
    strength = beliefs.hands(deals).strength.astype(np.int64)
    if not bets:
        return (strength, np.zeros((count, 0), np.bool_)), work
    rng = np.random.default_rng(seed)
    played = play_out(beliefs, deals, bets, beliefs.agents, rng, one_round=True)
    return (strength, played.all_packed), work + played.work
