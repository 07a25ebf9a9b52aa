"""What a hand history holds. None stands for whatever the file leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from ..actions import Action
from ..rules import Rules

FORMAT_VERSION = 1
MAX_BYTES = 8 << 20


class HistoryError(ValueError):
    """A hand history is damaged, or tells of something that the rules do not allow."""


class RecordedMove(NamedTuple):
    seat: int | None
    action: Action
    paid: int | None


class RecordedHand(NamedTuple):
    deal: str
    moves: tuple[RecordedMove, ...]
    net: tuple[int, ...] | None
    """Chips taken less chips paid, by seat."""


@dataclass(frozen=True)
class Record:
    rules: Rules
    hands: tuple[RecordedHand, ...]
    names: tuple[str, ...] | None = None
    """The players' names, by seat."""
    net: tuple[int, ...] | None = None
    """Chips gained in the hands that have ended, by seat."""
    finished: bool | None = None
    """Whether the episode has ended."""

    def __post_init__(self) -> None:
        if self.names is None:
            return
        players = self.rules.players
        if not isinstance(self.names, list | tuple) or len(self.names) != players:
            raise HistoryError(f"names must be a list of {players} names, one for each seat")
        for seat, name in enumerate(self.names):
            if not isinstance(name, str) or any("\ud800" <= char <= "\udfff" for char in name):
                raise HistoryError(f"names: the name of seat {seat} must be text")
        object.__setattr__(self, "names", tuple(self.names))


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise HistoryError(f"a hand history may be at most {MAX_BYTES >> 20} MiB")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any complaint."""
    try:
        yield
    except ValueError as error:
        raise HistoryError(f"{place}: {error}") from None
