"""A run's folder: its settings, its latest checkpoint and its agent."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import teenpatti_env as tp
from teenpatti_env.rules import resolve

from ..policies.network import Tensors
from .files import read_json, read_tensors, unreadable, write_json, write_tensors
from .folders import CHECKPOINT, DESCRIPTION, PLAN, WEIGHTS

T = TypeVar("T")

RUNS = Path("runs")
PLAN_FORMAT, CHECKPOINT_FORMAT, VERSION = "teenpatti run", "teenpatti checkpoint", 4
# In a curve, before an opponent's name: the agent's boots a hand, and half their 95% interval.
WINS, MARGIN = "wins/", "margin/"
# How runs were trained before each of these could be set.
EARLIER_SETTINGS = {"method": "ppo", "small_pots": False, "tree_budget": None}


@dataclass
class Progress:
    """How far a run has come."""

    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    """`steps`, `seconds` and figures, at intervals that grow with the run."""


def new_folder(algo: str) -> Path:
    RUNS.mkdir(exist_ok=True)
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{algo}"
    for attempt in count(1):
        folder = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):  # another run began in the same second
            folder.mkdir()
            break
    return folder


def latest_run(resuming: bool = False) -> Path:
    """The run under `runs/` that was started or saved last.

    It must have an agent or, for `resuming`, a plan, which a run writes as it starts.
    """

    def written(folder: Path) -> int:
        files = folder / PLAN, folder / DESCRIPTION
        return max(file.stat().st_mtime_ns for file in files if file.exists())

    if folders := [file.parent for file in RUNS.glob(f"*/{PLAN if resuming else DESCRIPTION}")]:
        return max(folders, key=written)
    advice = " to resume" if resuming else ": train one, or name an agent"
    raise ValueError(f"there is no run under {RUNS}/{advice}")


def write_plan(folder: Path, rules: tp.Rules, settings: dict[str, Any]) -> None:
    plan = {"rules": asdict(rules), "settings": settings}
    write_json(folder / PLAN, {"format": PLAN_FORMAT, "version": VERSION} | plan)


def read_plan(folder: Path, settings: Callable[..., T]) -> tuple[tp.Rules, T]:
    """The rules, and `settings` called with the stored ones."""
    if not (folder / PLAN).exists():
        raise ValueError(f"{folder} holds no run to resume")
    plan = read_json(folder / PLAN, PLAN_FORMAT, VERSION)
    try:
        return resolve(None, plan["rules"]), settings(**EARLIER_SETTINGS | plan["settings"])
    except (KeyError, TypeError, ValueError) as error:
        raise unreadable(folder / PLAN, error) from None


def write_checkpoint(folder: Path, state: Tensors, progress: Progress) -> None:
    header = {"format": CHECKPOINT_FORMAT, "version": VERSION, "progress": asdict(progress)}
    write_tensors(folder / CHECKPOINT, state, header)


def read_checkpoint(folder: Path) -> tuple[Tensors, Progress]:
    """Nothing, if the run was stopped before its first checkpoint."""
    if not (folder / CHECKPOINT).exists():
        if (folder / WEIGHTS).exists():  # starting again would overwrite that agent
            raise ValueError(f"{folder / CHECKPOINT} is missing, so this run cannot be resumed")
        return {}, Progress()
    state, header = read_tensors(folder / CHECKPOINT, CHECKPOINT_FORMAT, VERSION)
    return state, Progress(**header["progress"])
