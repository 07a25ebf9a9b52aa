"""Advice, reviews and spots as lines for a terminal."""

from collections.abc import Sequence

import teenpatti_env as tp
from teenpatti_env.core.view import betting_text
from teenpatti_env.rendering.ansi import aligned
from teenpatti_env.text.phrases import seat_names, with_symbols

from .advice import Advice
from .explaining import explain
from .reviews import Review, ReviewedMove
from .rivals import DEFAULT
from .spots import BLIND, HandGroup, Spot

_NO_SUCH_MOVE = "A move was made that its agent would never make, so trust these values less."
_MOVES_TOLD = 8


def advice_lines(advice: Advice, names: Sequence[str]) -> list[str]:
    """What sound play does and why, then every move's value, the likeliest first."""
    rows = [
        [f"  {move}", _amount(advice.values[move], advice.errors[move])]
        for move in sorted(advice.values, key=lambda move: -advice.probabilities[move])
    ]
    return [
        *filter(None, explain(advice, names, _boots)),
        f"Worth in boots from here on against these rivals, {_precision(advice.exact)}:",
        *aligned(rows),
        *[_NO_SUCH_MOVE] * bool(advice.unexplained),
    ]


def review_lines(
    review: Review, history: tp.History, count: int, assumed: Sequence[str] = ()
) -> list[str]:
    """The result and its parts, the `count` worst mistakes, and any rivals `assumed`."""
    names = seat_names(history.rules, history.names)
    mistakes = sorted(review.costliest(), key=lambda decision: decision.gain)
    lines = [
        f"{names[review.seat]} (seat {review.seat}): {_count(len(review.decisions), 'decision')},"
        f" {_count(len(mistakes), 'clear mistake')}.",
        review.assumes,
    ]
    if set(assumed) - {DEFAULT}:
        rivals = [name for seat, name in enumerate(names) if seat != review.seat]
        taken = ", ".join(map("{} as {}".format, rivals, assumed))
        lines.append(f"Going by their names: {taken}. To choose others, give --against.")
    if review.hands:
        lines += _result_lines(review)
    if review.unrecorded:
        hands = ", ".join(map(str, review.unrecorded))
        lines.append(
            f"Your cards are not recorded in hand {hands}: only your blind moves are valued there,"
            " and no luck is counted."
        )
    game = history.replay()

    def section(headline: str, advice: Advice, moves: Sequence[tp.Move]) -> list[str]:
        details = [*_after(moves, names), *advice_lines(advice, names)]
        return ["", headline, *(f"  {line}" for line in details)]

    for decision in mistakes[:count]:
        moves = next(game.played(decision.hand - 1)).moves[: decision.move]
        lines += section(_headline(decision), decision, moves)
    if review.pending:
        view = game.view(review.seat)
        headline = f"Hand {view.hand} stops at your turn, {_holding(view.cards)}."
        lines += section(headline, review.pending, view.history)
    return lines


def spot_lines(spot: Spot, view: tp.View, names: Sequence[str]) -> list[str]:
    """A row for each group of hands. Rivals' ranges stand beside them, or below a blind seat's."""
    moves, blind = list(spot.hands[0].values), spot.hands[0].name == BLIND
    rivals = [names[seat] for seat in spot.ranges]
    ranges = {
        group: [f"{shares[group]:6.1%}" for shares in spot.ranges.values()]
        for group in next(iter(spot.ranges.values()))
    }
    own = {hand.name: _cells(hand) for hand in spot.hands}
    rows = [["  hand", " share", *(move.center(11) for move in moves), *([] if blind else rivals)]]
    for name in own if blind else ranges:  # a rival may hold what the seat cannot
        mark = ">" if name == spot.held and not blind else " "
        cells = own.get(name, [""] * (1 + len(moves)))
        rows.append([f"{mark} {name}", *cells, *ranges.get(name, [])])
    held = [["  hand", *rivals], *([f"  {name}", *shares] for name, shares in ranges.items())]
    typical = sum(hand.share * max(hand.errors.values()) for hand in spot.hands)
    return [
        f"{names[spot.seat]} (seat {spot.seat}) to act in hand {view.hand},"
        f" for a pot of {_boots(view.pot / view.rules.boot)}.",
        *_after(view.history, names),
        spot.assumes,
        "Under each move: how often it is made, and its worth in boots from here on,"
        + (" exactly." if spot.exact else f" within about {typical:.2f}."),
        "Under each rival: its range, as each group's share of what it holds.",
        *[_NO_SUCH_MOVE] * bool(spot.unexplained),
        "",
        *aligned(rows),
        *(["", *aligned(held)] if blind else []),
    ]


def _cells(hand: HandGroup) -> list[str]:
    moves = (f"{hand.probabilities[move]:4.0%} {hand.values[move]:+z6.2f}" for move in hand.values)
    return [f"{hand.share:6.1%}", *moves]


def _result_lines(review: Review) -> list[str]:
    ended = {hand.hand for hand in review.hands}
    mistakes = sum(move.gain for move in review.costliest() if move.hand in ended)
    result, par, play = (round(each, 2) for each in (review.result, review.par, review.play))
    luck = result - par - play  # so that the figures add up as they are shown
    rows = [
        ["  par", _amount(review.par, 0), "what sound play expects from your seat"],
        [
            "  play",
            _amount(review.play, review.play_error),
            f"what leaving sound play gained: mistakes {_amount(mistakes, 0)},"
            f" the rest {_amount(review.play - mistakes, 0)}",
        ],
        ["  luck", _amount(luck, review.luck_error), "the cards, and the rivals' choices"],
    ]
    total = f"Result of {_count(len(review.hands), 'hand')}: {review.result:+.2f} boots, of which"
    return [total, *aligned(rows)]


def _after(moves: Sequence[tp.Move], names: Sequence[str]) -> list[str]:
    return [f"After: {betting_text(moves, names, _MOVES_TOLD)}"] if moves else []


def _headline(decision: ReviewedMove) -> str:
    cost = _amount(-decision.gain, decision.gain_error).removeprefix("+")
    bluff = ", a bluff," * (decision.played in decision.bluffs)
    return (
        f"Hand {decision.hand}, move {decision.move + 1}, {_holding(decision.cards)},"
        f" pot {_boots(decision.pot)}: {decision.played}{bluff} cost {cost} against sound play."
    )


def _holding(cards: tuple[str, ...] | None) -> str:
    return f"with {with_symbols(cards)}" if cards else "blind"


def _boots(boots: float) -> str:
    return f"{round(boots, 2):,.15g} boot{'s' * (boots != 1)}"


def _amount(boots: float, error: float) -> str:
    return f"{boots:+z.2f}" + (f" +/- {error:.2f}" if error >= 0.005 else "")


def _precision(exact: bool) -> str:
    return "exactly" if exact else "with 95% intervals"


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
