"""The file in which a match is kept. A match cannot be made again, so it replaces no other."""

import glob
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self

import teenpatti_env as tp
from teenpatti_env.writing import is_stream


class MatchFile:
    """The file that was `wanted` or, if that is taken, the first of `NAME-2`, `NAME-3`, ..."""

    def __init__(self, wanted: Path) -> None:
        self.wanted = wanted
        self.path: Path | None = None
        """None until the first save."""
        self._saved = b""

    @classmethod
    def holding(cls, path: Path, history: tp.History) -> Self:
        """The file that this match was saved in, to go on with."""
        file = cls(path)
        file.path, file._saved = path, history.text().encode()
        return file

    def save(self, history: tp.History) -> None:
        if not (self.path and _holds(self.path, self._saved)):  # it may since have been moved
            self.path, self._saved = _claim(self.wanted), b""
        history.save(self.path)
        self._saved = history.text().encode()

    @property
    def whereabouts(self) -> str:
        taken = "" if self.path == self.wanted else f", because {self.wanted} exists already"
        return f"Saved in {self.path}{taken}"


def saved_as(wanted: Path) -> list[Path]:
    """Where the matches may be for which this file was wanted."""
    numbered = f"{glob.escape(wanted.stem)}-[0-9]*{glob.escape(wanted.suffix)}"
    return [wanted, *wanted.parent.glob(numbered)]


def latest_match(paths: Iterable[Path]) -> tuple[Path, tp.History] | None:
    """The newest of these files, if it is as it was saved: saving again would undo any typing."""
    with suppress(OSError, ValueError):
        path = max(filter(Path.is_file, paths), key=lambda each: each.stat().st_mtime_ns)
        history = tp.History.load(path)
        if history.names and history.net and _holds(path, history.text().encode()):
            return path, history
    return None


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _claim(wanted: Path) -> Path:
    """Make an empty file, in a step that only one of several processes can win."""
    if is_stream(wanted):
        return wanted
    wanted.parent.mkdir(parents=True, exist_ok=True)
    path, numbers = wanted, count(2)
    while True:
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
