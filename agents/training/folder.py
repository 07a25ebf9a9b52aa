"""A run's folder: its settings, its latest checkpoint and its agent."""

import shlex
import time
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import teenpatti_env as tp
from teenpatti_env.rules import differences, resolve

from ..files import read_json, read_tensors, write_json, write_tensors
from ..folders import CHECKPOINT, PLAN, WEIGHTS
from ..loading import RUNS
from ..network import Network, Tensors
from ..saved import save_agent
from .settings import Settings

PLAN_FORMAT, CHECKPOINT_FORMAT, VERSION = "teenpatti run", "teenpatti checkpoint", 2


@dataclass
class Progress:
    """How far a run has come."""

    updates: int = 0
    steps: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    """`steps`, `seconds` and the algorithm's figures, at intervals that grow with the run."""


def new_folder(algo: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{algo}"
    for attempt in count(1):
        folder = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not folder.is_dir():
                raise
        else:
            break
    return folder


def latest_folder() -> Path:
    plans = list(RUNS.glob(f"*/{PLAN}"))
    if not plans:
        raise ValueError(f"there is no run under {RUNS}/ to resume")
    return max(plans, key=lambda plan: plan.parent.stat().st_mtime_ns).parent


def write_plan(folder: Path, rules: tp.Rules, settings: Settings) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plan = {"rules": asdict(rules), "settings": asdict(settings)}
    write_json(folder / PLAN, {"format": PLAN_FORMAT, "version": VERSION} | plan)


def read_plan(folder: Path) -> tuple[tp.Rules, Settings]:
    if not (folder / PLAN).exists():
        raise ValueError(f"{folder} holds no run to resume")
    plan = read_json(folder / PLAN, PLAN_FORMAT, VERSION)
    try:
        earlier = {"method": "ppo"} if plan["version"] == 1 else {}
        return resolve(None, plan["rules"]), Settings(**plan["settings"] | earlier)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{folder / PLAN} is damaged: {error}") from None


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


def write_agent(
    folder: Path, agent: Network, rules: tp.Rules, settings: Settings, progress: Progress
) -> None:
    made = {"seed": settings.seed, "command": command(rules, settings, progress.steps)}
    save_agent(folder, agent, rules, settings=asdict(settings), **made, **asdict(progress))


def command(rules: tp.Rules, settings: Settings, steps: int) -> str:
    """The command that trains the same agent again."""
    defaults = asdict(Settings()) | {"algo": None, "seed": None}
    chosen = asdict(settings) | {"minutes": None, "steps": steps}
    flags: dict[str, Any] = differences(rules)
    flags |= {name: value for name, value in chosen.items() if value != defaults[name]}
    words = ["teenpatti", "train"]
    for name, value in flags.items():
        values = value if isinstance(value, tuple) else [] if value is True else [value]
        words += [f"--{name.replace('_', '-')}", *map(str, values)]
    return shlex.join(words)
