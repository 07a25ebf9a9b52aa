"""Playing a history through the engine, and checking all that it claims."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.game import Game
from ..rules import Rules
from .recorded import HistoryError, RecordedHand, RecordedMove, located

if TYPE_CHECKING:
    from .history import History


def replay(history: "History") -> Iterator[Game]:
    """Yield one game, after the deal and again after each move."""
    # One move can set off a million hands that need no decision. A rehearsal that stops just
    # past the listed hands finds that out cheaply.
    enough = len(history.hands) + 1
    if history.rules.hands > enough:
        for _ in _play(history, replace(history.rules, hands=enough)):
            pass
    yield from _play(history, history.rules)


def _play(history: "History", rules: Rules) -> Iterator[Game]:
    game = Game(rules, seed=0)
    game.reset(deals=[hand.deal for hand in history.hands])
    yield game
    for index, hand in enumerate(history.hands):
        if index >= game.hands_ended and game.over:
            raise HistoryError(f"hand {index + 1}: the episode ended with hand {index}")
        if index > game.hands_ended:
            raise HistoryError(f"hand {index}: its moves stop before it ends, yet another follows")
        for number, move in enumerate(hand.moves, 1):
            with located(f"hand {index + 1}, move {number}"):
                if game.hands_ended > index:
                    raise HistoryError("the hand has already ended")
                _move(game, move)
            yield game
        with located(f"hand {index + 1}"):
            _check_net(game, index, hand)
    if game.hands_ended > len(history.hands):
        raise HistoryError(
            f"hand {len(history.hands) + 1}: it is missing, and needs no decision,"
            " so its deal must be listed"
        )
    with located("result"):
        _check_result(game, history)


def _move(game: Game, move: RecordedMove) -> None:
    if move.seat not in (None, game.seat):
        raise HistoryError(f"it is seat {game.seat}'s turn, not seat {move.seat}'s")
    price = game.price(move.action)
    game.step(move.action)
    if move.paid not in (None, price):
        raise HistoryError(f"this {move.action.name.lower()} costs {price}, not {move.paid}")


def _check_net(game: Game, index: int, hand: RecordedHand) -> None:
    if hand.net is None:
        return
    outcome = next(game.played(index)).outcome
    if outcome is None:
        raise HistoryError(f"it has a net result, but has not ended: seat {game.seat} is to act")
    _compare(hand.net, outcome.net)


def _check_result(game: Game, history: "History") -> None:
    if history.finished not in (None, game.over):
        state = "has ended" if game.over else f"goes on in hand {game.hands_ended + 1}"
        raise HistoryError(f"finished is {str(history.finished).lower()}, but the episode {state}")
    if history.net is not None:
        _compare(history.net, game.view(0).winnings)


def _compare(claimed: tuple[int, ...], actual: tuple[int, ...]) -> None:
    if claimed != actual:
        raise HistoryError(f"net is {list(claimed)}, but the play gives {list(actual)}")
