"""Runs, summed up across their seeds."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields
from itertools import combinations
from typing import Any

import numpy as np

from ...evaluation.stats import Estimate, holm, welch
from ...storage.files import csv_bytes
from .protocol import Point, Protocol, Run, record_of


@dataclass(frozen=True)
class Mean(Point):
    low: float | None
    high: float | None
    """Student's 95% interval across the seeds, if there are several."""


@dataclass(frozen=True)
class Curve:
    algorithm: str
    runs: tuple[Run, ...]
    published: bool

    @property
    def name(self) -> str:
        return self.algorithm + " (published)" * self.published

    @property
    def uses_model(self) -> bool:
        return self.runs[0].points[0].steps is None

    @property
    def finals(self) -> list[float]:
        return [run.points[-1].exploitability for run in self.runs]

    @property
    def means(self) -> list[Mean]:
        return [_mean(points) for points in zip(*(run.points for run in self.runs), strict=True)]


@dataclass(frozen=True)
class Difference:
    """In final exploitability. The p-value is corrected for the number of pairs."""

    better: str
    worse: str
    by: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < 0.05


@dataclass(frozen=True)
class Results:
    protocol: Protocol
    runs: tuple[Run, ...]
    published: tuple[Run, ...] = ()
    """The runs that came with the package, if they followed the same protocol."""

    @property
    def curves(self) -> list[Curve]:
        return [
            Curve(name, tuple(run for run in runs if run.algorithm == name), published)
            for runs, published in ((self.runs, False), (self.published, True))
            for name in dict.fromkeys(run.algorithm for run in runs)
        ]

    @property
    def differences(self) -> list[Difference]:
        """For the pairs that had equal steps and several seeds, and are not both published."""
        curves = [each for each in self.curves if len(each.runs) > 1 and not each.uses_model]
        pairs = [
            (better.name, worse.name, better.finals, worse.finals)
            for better, worse in combinations(sorted(curves, key=lambda c: np.mean(c.finals)), 2)
            if not (self.runs and better.published and worse.published)
        ]
        p_values = holm([welch(low, high) for *_, low, high in pairs])
        return [
            Difference(better, worse, float(np.mean(high) - np.mean(low)), p_value)
            for (better, worse, low, high), p_value in zip(pairs, p_values, strict=True)
        ]

    def record(self) -> dict[str, Any]:
        return record_of(self.protocol, self.runs) | {
            "means": {each.name: list(map(asdict, each.means)) for each in self.curves},
            "differences": [
                asdict(each) | {"significant": each.significant} for each in self.differences
            ],
        }

    def points_csv(self) -> bytes:
        rows = ((r.algorithm, r.seed, *astuple(point)) for r in self.runs for point in r.points)
        return csv_bytes(["algorithm", "seed", *(each.name for each in fields(Point))], rows)

    def means_csv(self) -> bytes:
        rows = ((c.name, len(c.runs), *astuple(mean)) for c in self.curves for mean in c.means)
        return csv_bytes(["algorithm", "seeds", *(each.name for each in fields(Mean))], rows)


def _mean(points: Sequence[Point]) -> Mean:
    figures, seeds = np.array([each.exploitability for each in points]), len(points)
    low = high = None
    if seeds > 1:
        _, low, high = astuple(Estimate.around(figures.mean(), figures.var(ddof=1) / seeds, seeds))
    seconds, exact = np.mean([each.cpu_seconds for each in points]), all(p.exact for p in points)
    return Mean(points[0].steps, float(figures.mean()), float(seconds), exact, low, high)
