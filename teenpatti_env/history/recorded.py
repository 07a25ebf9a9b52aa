"""The parts of a hand history. None stands for whatever the file leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..actions import Action

FORMAT_VERSION = 1
MAX_BYTES = 8 << 20


class HistoryError(ValueError):
    """A hand history is damaged, or tells of something that the rules do not allow."""


class RecordedMove(NamedTuple):
    seat: int | None
    action: Action
    paid: int | None


class BlindBet(RecordedMove):
    """A bet that the file says was made blind, which the replay checks."""

    __slots__ = ()


class RecordedHand(NamedTuple):
    deal: str
    """With `??` for a card that was not recorded."""
    moves: tuple[RecordedMove, ...]
    net: tuple[int, ...] | None
    """Chips taken less chips paid, by seat."""


def check_names(names: object, players: int) -> tuple[str, ...]:
    if not isinstance(names, list | tuple) or len(names) != players:
        raise HistoryError(f"names must be a list of {players} names, one for each seat")
    for seat, name in enumerate(names):
        if not isinstance(name, str) or any("\ud800" <= char <= "\udfff" for char in name):
            raise HistoryError(f"names: the name of seat {seat} must be text")
    return tuple(names)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any complaint."""
    try:
        yield
    except ValueError as error:
        raise HistoryError(f"{place}: {error}") from None
