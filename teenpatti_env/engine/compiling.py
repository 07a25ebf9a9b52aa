"""How the engine is compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import cgutils, types
from numba.extending import intrinsic

P = ParamSpec("P")
R = TypeVar("R")

# Compiled code allocates nothing, so it can do without reference counts on its arrays.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only other compiled functions call."""
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Callable[P, R], jit(function))


def entry_point(function: Callable[..., R]) -> Callable[..., R]:
    """Compile a function that Python calls, and keep it on disk where there is room."""
    # Numba notices edits to this function's file only, so the name carries all the others.
    function.__qualname__ += f"_{_sources_hash(Path(function.__code__.co_filename).parent)}"
    return cached(function, **_OPTIONS)


def cached(function: Callable[..., R], **options: Any) -> Callable[..., R]:
    """Compile a function that releases the GIL, with Numba's own disk cache."""
    try:
        compiled = numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder is writable: compile in every process instead
        compiled = numba.njit(nogil=True, **options)(function)
    return cast(Callable[..., R], compiled)


@cache
def _sources_hash(folder: Path) -> str:
    """Of the engine, the constants that it uses, and the folder of the function that calls it."""
    engine = Path(__file__).parent
    constants = [engine.parent / name for name in ("actions.py", "cards.py", "rules.py")]
    paths = sorted({*engine.glob("*.py"), *constants, *folder.glob("*.py")})
    sources = b"".join(path.read_bytes() for path in paths)
    return hashlib.sha256(sources).hexdigest()[:12]


# Numba copies a record byte by byte, which is slow to compile and to run.
def _copy(context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, context.get_constant(types.intp, target.size), 1)

    return (types.void(target, source), generate) if target == source else None


def _clear(context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)

    return types.void(record), generate


copy = cast(Callable[[Any, Any], None], intrinsic(_copy))
clear = cast(Callable[[Any], None], intrinsic(_clear))
