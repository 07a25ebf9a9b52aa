"""Protecting a folder's work from other processes, and from Ctrl-C in the middle of a step."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

DESCRIPTION, WEIGHTS = "agent.json", "agent.safetensors"
PLAN, CHECKPOINT = "run.json", "checkpoint.safetensors"
SOLVER_CHECKPOINT = "solver.safetensors"
RESERVED = (DESCRIPTION, WEIGHTS, PLAN, CHECKPOINT, SOLVER_CHECKPOINT)


def check_unused(folder: Path, advice: str = "choose another folder") -> None:
    if any((folder / name).exists() for name in RESERVED):
        raise ValueError(f"{folder} already holds a run or an agent: {advice}")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of the folder, and clear away what a killed one was writing."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ValueError(f"another process is working in {folder}") from None
    try:
        for draft in folder.glob(".*.draft"):
            draft.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM sets the event. A second one interrupts at once."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def note(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
