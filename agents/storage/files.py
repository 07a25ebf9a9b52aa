"""Versioned files that are either written whole or not at all, and checked when read."""

import csv
import errno
import hashlib
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from teenpatti_env.rules import UnknownVariant
from teenpatti_env.writing import drafting, write_atomically

from ..policies.network import Tensors

MAX_JSON_BYTES = 64 << 20


def unreadable(path: Path, error: Exception) -> ValueError:
    state = "cannot be used yet" if isinstance(error, UnknownVariant) else "is damaged"
    return ValueError(f"{path} {state}: {error}")


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, (json.dumps(content, indent=2, allow_nan=False) + "\n").encode())


def csv_bytes(header: list[str], rows: Iterable[tuple[Any, ...]]) -> bytes:
    """Each row starts with a name, which a spreadsheet must not take for a formula."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(header)
    writer.writerows((name if name[:1].isalnum() else f"'{name}", *rest) for name, *rest in rows)
    return text.getvalue().encode()


def read_json(path: Path, what: str, version: int) -> dict[str, Any]:
    """A JSON object whose `format` is `what` and whose `version` is at most this one."""
    if not path.is_file():
        raise ValueError(f"{path} is missing")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_JSON_BYTES >> 20} MB")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise unreadable(path, error) from None
    return _of_format(content, path, what, version)


def write_tensors(path: Path, tensors: Tensors, header: dict[str, Any]) -> None:
    """A safetensors file that also holds a JSON header and a checksum of both."""
    tensors = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    text = json.dumps(header)
    # One entry only: safetensors writes several in no fixed order.
    metadata = {"teenpatti": checksum(tensors, text) + text}
    with drafting(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode
        try:  # straight to the file: the solver's tables are too big to copy
            safetensors.numpy.save_file(tensors, draft, metadata)
        except safetensors.SafetensorError as error:
            raise OSError(errno.EIO, str(error)) from None
        draft.chmod(mode)  # it would leave the file for its owner alone to read


def read_tensors(path: Path, what: str, version: int) -> tuple[Tensors, dict[str, Any]]:
    if not path.is_file():
        raise ValueError(f"{path} is missing")
    try:
        with safetensors.safe_open(path, "np") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            stamped = (file.metadata() or {}).get("teenpatti", "")
    except (safetensors.SafetensorError, TypeError) as error:
        raise unreadable(path, error) from None
    stamp, text = stamped[:64], stamped[64:]
    if stamp != checksum(tensors, text):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    return tensors, _of_format(json.loads(text), path, what, version)


def checksum(tensors: Tensors, text: str = "") -> str:
    digest = hashlib.sha256(text.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
        digest.update(np.ascontiguousarray(tensor).data)
    return digest.hexdigest()


def _of_format(content: Any, path: Path, what: str, version: int) -> dict[str, Any]:
    if not isinstance(content, dict) or content.get("format") != what:
        raise ValueError(f"{path} is not a {what} file")
    if content.get("version") not in range(1, version + 1):
        raise ValueError(
            f"{path} has format version {content.get('version')!r},"
            f" and this release reads up to {version}"
        )
    return content
