"""Whether a game will fit in memory, known before any is taken."""

from contextlib import suppress
from pathlib import Path

import psutil

import teenpatti_env as tp

from .tree import MAX_DEPTH, measure

_BYTES_A_POINT = 8_000  # while the tree is built
_BYTES_BESIDES = 250e6  # Python, the compiler and the hands


class TooBig(ValueError):
    """The game does not fit."""


def check(rules: tp.Rules, hands: int, tables: float) -> float:
    """The bytes that this many float32 tables of the game need, or `TooBig`."""
    free = available()
    size = measure(rules, most=4 * free / hands)
    numbers = size.seen_actions * hands + size.blind_actions
    needed = 4 * tables * numbers + _BYTES_A_POINT * size.points + _BYTES_BESIDES
    if needed > free:
        about = "about" if size.complete else "more than"
        raise TooBig(
            f"this game has {about} {size.points:,.0f} decision points and needs {about}"
            f" {needed / 1e9:,.1f} GB of memory, but {free / 1e9:.1f} GB is free:"
            " lower pot_limit or ranks"
        )
    if not size.complete:
        raise TooBig(f"a hand can last over {MAX_DEPTH:,} moves here: lower pot_limit")
    return needed


def available() -> float:
    free = float(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        free = min(free, float(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free
