"""A study and its findings as JSON, with all that is needed to run it again."""

import hashlib
import json
import platform
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numba
import numpy as np

import teenpatti_env as tp
from teenpatti_env.compiled import SHUFFLE_VERSION
from teenpatti_env.rules import resolve

from ..loading import defining_file
from ..storage.files import read_json
from .effort import Effort
from .study import Findings, Study

FORMAT, VERSION = "teenpatti evaluation", 1
METHOD_VERSION = 1  # of how a seed becomes blocks, seats and draws

Record = dict[str, Any]


def record_of(study: Study, findings: Findings) -> Record:
    joint = [
        {"opponent": each.results[0].opponent} | asdict(each.estimate) for each in findings.joint
    ]
    extras = {
        "differences" if study.command == "compare" else "across_runs": joint,
        "ranking": [asdict(standing) for standing in findings.ranking],
        "styles": [asdict(style) for style in findings.styles],
    }
    record = {
        "format": FORMAT,
        "version": VERSION,
        "command": study.command,
        "agents": study.agents,
        "against": study.against,
        "rules": asdict(study.rules),
        **asdict(study.effort),
        "versions": versions(),
        "checksums": {name: _checksum(defining_file(name, study.rules)) for name in study.names},
        "results": [asdict(result) for result in findings.results],
    } | {name: extra for name, extra in extras.items() if extra}
    return dict(json.loads(json.dumps(record)))  # as it will be when read back


def versions() -> dict[str, Any]:
    return {
        "teenpatti": tp.__version__,
        "method": METHOD_VERSION,
        "shuffle": SHUFFLE_VERSION,
        "observation": tp.OBSERVATION_VERSION,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
    }


def read_record(path: Path) -> tuple[Study, Record]:
    record = read_json(path, FORMAT, VERSION)
    try:
        effort = Effort(**{name: record[name] for name in asdict(Effort())})
        names = _names(record["agents"]), _names(record["against"])
        rules = resolve(None, dict(record["rules"]))
        for name in ("versions", "checksums"):
            record[name] = dict(record[name])
        _numbers(record)
        return Study(record["command"], *names, rules, effort, "styles" in record), record
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error}") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def same_numbers(old: Record, new: Record) -> bool:
    """To a millionth of a boot: another processor may add up in another order."""
    before, after = _numbers(old), _numbers(new)
    return len(before) == len(after) and np.allclose(before, after, rtol=0, atol=1e-6)


def changes(old: Record, new: Record) -> Iterator[str]:
    for name, checksum in new["checksums"].items():
        if old["checksums"].get(name) != checksum:
            yield f"agent {name} has changed"
    for name, version in new["versions"].items():
        if old["versions"].get(name) != version:
            yield f"{name} was version {old['versions'].get(name)} and is {version}"


def _numbers(record: Record) -> list[float]:
    keys = ("mean", "low", "high", "deals")
    return [float(result[key]) for result in record["results"] for key in keys]


def _names(names: Any) -> tuple[str, ...]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("agents and opponents must be lists of names")
    return tuple(names)


def _checksum(path: Path | None) -> str | None:
    if path is None or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
