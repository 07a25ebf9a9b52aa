"""The public face of hand histories."""

import copy
from collections import deque
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..core.game import Game
from ..writing import write_atomically
from .reading import read
from .record import MAX_BYTES, Record, RecordedHand, RecordedMove, located
from .replaying import replay
from .syntax import decode
from .writing import write


class History(Record):
    """An episode, finished or not, with all its cards open."""

    @classmethod
    def of(cls, source: Any, names: Sequence[str] | None = None) -> Self:
        """Record an AEC or Gymnasium environment, wrapped or not, or a game that is followed."""
        game = getattr(getattr(source, "unwrapped", source), "game", source)
        if not isinstance(game, Game):
            raise ValueError(
                "a history is made from a Teen Patti environment or from one game of"
                f" Tables.follow(), not from {type(source).__name__}"
            )
        hands = tuple(
            RecordedHand(
                hand.deal,
                tuple(RecordedMove(m.seat, m.action, m.paid or None) for m in hand.moves),
                hand.outcome.net if hand.outcome else None,
            )
            for hand in game.played()
        )
        given: Any = names  # `Record` checks them and makes the tuple
        return cls(game.rules, hands, given, game.view(0).winnings, game.over)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a history's text. Only `replay` and `steps` check the play."""
        return cls(**vars(read(text)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        with located(str(path)):
            return cls.parse(decode(data))

    def text(self) -> str:
        return write(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole file or leave it as it was. Refuses what `load` would refuse."""
        text = self.text()
        read(text)
        write_atomically(Path(path), text.encode())

    def replay(self) -> Game:
        """Play it through the engine, checking every move and result. Returns the last position."""
        return deque(replay(self), maxlen=1)[0]

    def steps(self) -> Iterator[Game]:
        """Replay, yielding a copy of the game after the deal and after each move."""
        return map(copy.deepcopy, replay(self))
