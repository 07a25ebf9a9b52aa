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


class RecordedHand(NamedTuple):
    deal: str
    moves: tuple[RecordedMove, ...]
    net: tuple[int, ...] | None
    """Chips taken less chips paid, by seat."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any complaint."""
    try:
        yield
    except ValueError as error:
        raise HistoryError(f"{place}: {error}") from None
