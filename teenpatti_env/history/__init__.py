"""Hand histories: an episode as a text file that people can read and type."""

from .history import History
from .recorded import FORMAT_VERSION, MAX_BYTES, HistoryError, RecordedHand, RecordedMove

__all__ = ["FORMAT_VERSION", "MAX_BYTES", "History", "HistoryError", "RecordedHand", "RecordedMove"]
