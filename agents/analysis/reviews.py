"""What a seat's decisions in a hand history cost, and how much of its result was luck."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import fsum, hypot
from os import PathLike

import teenpatti_env as tp
from teenpatti_env.checks import whole_number
from teenpatti_env.rendering.replay import Replay

from ..loading import Name
from ..ranges.beliefs import Rivals
from .advice import TRIFLE, Advice, Coach
from .rivals import named_rivals


@dataclass(frozen=True)
class ReviewedMove(Advice):
    """A move that was made, and the advice that the seat could have had."""

    hand: int
    """From 1."""
    move: int
    """Its place among the hand's moves, from 0."""
    cards: tuple[str, ...] | None
    """None while blind."""
    played: str
    cost: float
    """Against the best move."""
    cost_error: float
    gain: float
    """Against the likeliest sound move; 0 if this one is sound too."""
    gain_error: float
    mistake: bool
    """Whether the move is not sound, and worth less than all that are, beyond its error."""


@dataclass(frozen=True)
class ReviewedHand:
    """A hand that has ended, in boots: `result` is `par` plus `play` plus `luck`."""

    hand: int
    result: float
    par: float
    """What sound play expects, with the seat's own sound moves; the result, if it had no move."""
    play: float
    """The sum of its moves' gains."""
    play_error: float
    expected: float
    """Those two together."""
    luck: float
    """All that the cards and the rivals' draws changed from then on; 0 with no decision."""
    luck_error: float


@dataclass(frozen=True)
class Review:
    """`result` and its parts add up those of `hands`."""

    seat: int
    exact: bool
    assumes: str
    decisions: tuple[ReviewedMove, ...]
    hands: tuple[ReviewedHand, ...]
    result: float
    par: float
    play: float
    play_error: float
    expected: float
    luck: float
    luck_error: float
    unrecorded: tuple[int, ...]
    """The hands in which the seat looked at cards that the history leaves out. Its moves after
    looking are not valued there, and neither is its luck."""
    pending: Advice | None
    """For the move still to be made, if the history stops at the seat's turn."""

    def costliest(self, count: int | None = None) -> list[ReviewedMove]:
        """The mistakes, the worst first."""
        mistakes = (decision for decision in self.decisions if decision.mistake)
        return sorted(mistakes, key=lambda decision: -decision.cost)[:count]


def review(
    history: tp.History | str | PathLike[str],
    seat: int = 0,
    against: Rivals | Coach | None = None,
    adviser: tp.Agent | Name | None = None,
    *,
    first: int = 1,
    last: int | None = None,
    effort: float = 1.0,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Review:
    """Value a seat's decisions in hands `first` to `last`, from what it knew at each.

    `against`, `adviser`, `effort` and `seed` make a `Coach`, unless `against` is one already.
    By default each rival plays as the agent that it is named after, or else as `pretrained`.
    `progress` is told how many decisions are done, and out of how many.
    """
    if not isinstance(history, tp.History):
        history = tp.History.load(history)
    rules, seat = history.rules, whole_number("seat", seat, 0, history.rules.players - 1)
    replay = Replay(history, seat, first, last)
    if against is None:
        against = named_rivals(history, seat)
    if isinstance(against, Coach):
        coach = against
    else:
        coach = Coach(rules, against, adviser, effort=effort, seed=seed)
    turns = list(_turns(replay, seat))
    unrecorded = {view.hand for view, _ in turns if view.seen[seat] and not view.cards}
    turns = [(view, action) for view, action in turns if view.cards or not view.seen[seat]]

    made: dict[int, list[ReviewedMove]] = {}
    pending, exact = None, coach.exact
    for done, (view, action) in enumerate(turns, 1):
        advice = coach.advise(view)
        exact &= advice.exact
        if action is None:
            pending = advice
        else:
            made.setdefault(view.hand, []).append(_decision(advice, view, action))
        if progress:
            progress(done, len(turns))
    boots = {view.hand: view.paid[seat] / rules.boot for view, _ in reversed(turns)}
    hands = [
        _hand(
            number,
            hand.outcome.net[seat] / rules.boot,
            made.get(number, []),
            None if number in unrecorded else boots.get(number),
        )
        for number, hand in enumerate(replay.played, replay.first)
        if hand.outcome
    ]
    return Review(
        seat=seat,
        exact=exact,
        assumes=coach.assumption(exact),
        decisions=tuple(chain.from_iterable(made.values())),
        hands=tuple(hands),
        result=fsum(hand.result for hand in hands),
        par=fsum(hand.par for hand in hands),
        play=fsum(hand.play for hand in hands),
        play_error=hypot(*(hand.play_error for hand in hands)),
        expected=fsum(hand.expected for hand in hands),
        luck=fsum(hand.luck for hand in hands),
        luck_error=hypot(*(hand.luck_error for hand in hands)),
        unrecorded=tuple(sorted(unrecorded)),
        pending=pending,
    )


def _turns(replay: Replay, seat: int) -> Iterator[tuple[tp.View, tp.Action | None]]:
    """The seat's decisions and its moves there, with None for one that is still to be made."""
    before = None
    for view in replay:
        if before and before.legal and view.history[-1].seat == seat:  # not a look out of turn
            yield before, view.history[-1].action
        before = view
    if before and before.legal:
        yield before, None


def _decision(advice: Advice, view: tp.View, action: tp.Action) -> ReviewedMove:
    played = action.name.lower()
    cost, cost_error = advice.costs[played], advice.cost_errors[played]
    sound = played in advice.sound
    gain, gain_error = (0.0, 0.0) if sound else (advice.gains[played], advice.gain_errors[played])
    below_all = all(advice.values[move] > advice.values[played] for move in advice.sound)
    return ReviewedMove(
        **vars(advice),
        hand=view.hand,
        move=len(view.history),
        cards=view.cards,
        played=played,
        cost=cost,
        cost_error=cost_error,
        gain=gain,
        gain_error=gain_error,
        mistake=below_all and -gain > gain_error + TRIFLE and cost > cost_error,
    )


def _hand(
    number: int, result: float, moves: Sequence[ReviewedMove], paid: float | None
) -> ReviewedHand:
    """`paid` is what the seat had put in at its first decision; None if luck cannot be valued.

    Each later move adds its value less that of the play that was assumed. Every other change in
    the hand's worth has a mean of zero, if the rivals play as assumed, and is luck.
    """
    expected, luck_error = result, 0.0
    if paid is not None:
        first, *later = moves
        expected = first.values[first.played] - paid
        expected += sum(
            -move.cost if move.exact else move.advantages[move.played] for move in later
        )
        errors = (move.advantage_errors[move.played] for move in later)
        luck_error = hypot(first.errors[first.played], *errors)
    play = fsum(move.gain for move in moves)
    return ReviewedHand(
        hand=number,
        result=result,
        par=expected - play,
        play=play,
        play_error=hypot(*(move.gain_error for move in moves)),
        expected=expected,
        luck=result - expected,
        luck_error=luck_error,
    )
