"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Make an `OSError` name this file. A failed write names none, or only a draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once all has gone well.

    It lies in a folder of its own, which also catches a library's temporary files. If this
    process is killed, the next write beside `path` removes that folder.
    """
    target = path.resolve()
    with naming(path):
        _remove_abandoned_drafts(target.parent)
        owner = f".{_HOST}-{os.getpid()}-"
        with tempfile.TemporaryDirectory(".draft", owner, target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)


def write_atomically(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        with naming(path):
            path.write_bytes(content)
        return
    with drafting(path) as draft:
        draft.write_bytes(content)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f".{_HOST}-*-*.draft"):
        writer = draft.name.split("-")[1]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            shutil.rmtree(draft, ignore_errors=True)
