"""How the engine is compiled and cached."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

from .pipeline import EngineCompiler

P = ParamSpec("P")
R = TypeVar("R")

_IMPORT = re.compile(r"^from (\S+) import (\([^)]*|.*)", re.MULTILINE)

# Compiled code allocates nothing, so it can do without reference counts on its arrays.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only other compiled functions call."""
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, **_options(function))
    return cast(Callable[P, R], jit(function))


def entry_point(function: Callable[..., R]) -> Callable[..., R]:
    """Compile a function that Python calls, and keep it on disk where there is room."""
    if not _has_file(function.__module__):  # as in a notebook: there is no source to hash
        return cast(Callable[..., R], numba.njit(nogil=True, **_OPTIONS)(function))
    # Numba notices edits to this function's file only, so the name carries all the others.
    function.__qualname__ += f"_{_sources_hash(function.__module__)}"
    return cached(function, **_options(function))


def cached(function: Callable[..., R], **options: Any) -> Callable[..., R]:
    """Compile a function that releases the GIL, with Numba's own disk cache."""
    try:
        compiled = numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder is writable: compile in every process instead
        compiled = numba.njit(nogil=True, **options)(function)
    return cast(Callable[..., R], compiled)


def _options(function: Callable[..., Any]) -> dict[str, Any]:
    ours = function.__module__.startswith("teenpatti_env.")
    return _OPTIONS | {"pipeline_class": EngineCompiler} if ours else _OPTIONS


def _has_file(module: str) -> bool:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "").is_file()


@cache
def _sources_hash(module: str) -> str:
    sources = sorted(_source(name) for name in sources_read(module))
    return hashlib.sha256("".join(sources).encode()).hexdigest()[:12]


def sources_read(module: str) -> set[str]:
    """A module, and those of its package and of ours that it imports names from, at any remove."""
    packages, found, waiting = {module.partition(".")[0], "teenpatti_env"}, set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name in sys.modules and name.partition(".")[0] in packages:
            found.add(name)
            for written, names in _IMPORT.findall(_source(name)):
                origin = resolve_name(written, sys.modules[name].__package__)
                inner = {f"{origin}.{each}" for each in re.findall(r"\w+", names)}
                waiting += [each if each in sys.modules else origin for each in inner] or [origin]
    return found


@cache
def _source(module: str) -> str:
    return Path(inspect.getfile(sys.modules[module])).read_text("utf-8")
