"""The observation's layout as a Markdown table: `python -m teenpatti_env.layout`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .engine.fields import Observation
from .engine.records import dtype_of


def layout_table() -> str:
    rows = ["| field | starts at | shape | scale | meaning |", "|---|---|---|---|---|"]
    return "\n".join([*rows, *_rows(Observation, "", 0, ())])


def _rows(record: type, prefix: str, offset: int, outer: tuple[int, ...]) -> Iterator[str]:
    places: Any = dtype_of(record).fields
    for name, hint in record.__annotations__.items():
        (kind, shape), *told = getattr(hint, "__metadata__", [(hint, ())])
        start = offset + places[name][1] // 4
        if issubclass(kind, np.generic):
            size = " x ".join(map(str, outer + shape))
            yield f"| `{prefix}{name}` | {start} | {size} | {' | '.join(told)} |"
        else:
            yield from _rows(kind, f"{name}.", start, shape)


if __name__ == "__main__":
    print(layout_table())
