"""Annotated classes as NumPy records, so that compiled code reads fields by name."""

from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Stored(NamedTuple):
    """How a field is stored. Goes second in its `Annotated`."""

    kind: type  # a NumPy number, or an annotated class
    shape: tuple[int, ...] = ()


@cache
def dtype_of(record: type) -> np.dtype[np.void]:
    """Fields are `Annotated[..., Stored(...)]`, or another such class."""
    fields = []
    for name, hint in record.__annotations__.items():
        kind, shape = hint.__metadata__[0] if hasattr(hint, "__metadata__") else Stored(hint)
        fields.append((name, kind if issubclass(kind, np.generic) else dtype_of(kind), shape))
    return np.dtype(fields, align=True)


def bytes_of(record: np.dtype[np.void], name: str) -> slice:
    """Where a field is among a record's bytes."""
    places: Any = record.fields
    kind, start = places[name]
    return slice(start, start + kind.itemsize)


class _Columns:
    __slots__ = ("_records",)

    def __init__(self, records: NDArray[np.void]) -> None:
        object.__setattr__(self, "_records", records)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (self._records.dtype.fields or ()):
            raise AttributeError(f"there is no field called {name!r}")
        column = self._records[name]
        return _Columns(column) if column.dtype.names else column

    def __setattr__(self, name: str, value: Any) -> None:
        self._records[name] = value

    def __dir__(self) -> list[str]:
        return list(self._records.dtype.names or ())


def columns(records: Any, record: type[T]) -> T:
    """Records from Python: each attribute is that field of them all, not a copy."""
    return cast(T, _Columns(records))
