"""A hand history as the views that there are to show."""

from collections.abc import Iterator

from ..checks import whole_number
from ..game import Game
from ..history import History
from ..history.replaying import replay
from ..view import View


def latest_views(game: Game, told: int, seat: int, open_cards: bool = False) -> Iterator[View]:
    """The end of each hand after the first `told`, then the hand in play."""
    if game.hands_ended > told:
        yield from game.endings(seat, told, open_cards)
    if not game.over:
        yield game.view(seat, open_cards)


class Replay:
    """A view for each deal and each move of hands `first` to `last`; with no seat, cards open."""

    def __init__(
        self, history: History, seat: int | None = None, first: int = 1, last: int | None = None
    ) -> None:
        seats, hands = history.rules.players, len(history.hands)
        self.history = history
        self.seat = None if seat is None else whole_number("seat", seat, 0, seats - 1)
        self.first = whole_number("first", first, 1, hands)
        self.last = hands if last is None else whole_number("last", last, self.first, hands)

    def __len__(self) -> int:
        return sum(1 + len(hand.moves) for hand in self.history.hands[self.first - 1 : self.last])

    def __iter__(self) -> Iterator[View]:
        self.history.replay()  # a fault anywhere is reported before anything is shown
        told = self.first - 1
        for game in replay(self.history):
            if game.hands_ended < told:
                continue
            for view in latest_views(game, told, self.seat or 0, open_cards=self.seat is None):
                if view.hand > self.last:
                    return
                yield view
            told = game.hands_ended
