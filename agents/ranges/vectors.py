"""A number for each bucket as one value in compiled code, which the processor works on at once.

Numba's array expressions allocate, and its loops this short are mostly left scalar. A vector
takes `+`, `-`, `*` and `/` with another, with a number, or with an array of `BUCKETS` float32s.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from teenpatti_env.compiled import dtype_of, inlined

from .hands import BUCKETS

Vector = Any

# In parts, because LLVM breaks a vector whose length is no power of two into single numbers.
_LANES, _CACHE_LINE = 16, 64
_PART = ir.VectorType(ir.FloatType(), _LANES)
_PARTS = ir.ArrayType(_PART, BUCKETS // _LANES)
_INSTRUCTIONS = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
}


def aligned(
    shape: tuple[int, ...], dtype: DTypeLike = np.float32, make: Any = np.empty
) -> NDArray[Any]:
    """An array from the start of a cache line, since a vector across two loads more slowly."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory: NDArray[np.uint8] = make(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def padded(record: type) -> np.dtype[np.void]:
    """`dtype_of`, in whole cache lines. Its vectors should come first."""
    dtype = dtype_of(record)
    formats, offsets = zip(*(dtype.fields or {}).values(), strict=True)
    layout: Any = {"names": dtype.names, "formats": formats, "offsets": offsets}
    size = dtype.itemsize + -dtype.itemsize % _CACHE_LINE
    whole: np.dtype[np.void] = np.dtype(layout | {"itemsize": size}, align=True)
    return whole


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("Vector")


@register_model(_VectorType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _PARTS)


def _is_row(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array)
    return is_array and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 1, "C")


def _fit(*kinds: Any) -> bool:
    return all(x == _VECTOR or isinstance(x, types.Number) or _is_row(x) for x in kinds)


def _addresses(context: Any, builder: Any, kind: Any, array: Any) -> list[Any]:
    first = builder.bitcast(
        context.make_array(kind)(context, builder, array).data, _PART.as_pointer()
    )
    return [builder.gep(first, [cgutils.intp_t(part)]) for part in range(_PARTS.count)]


def repeated(builder: Any, kind: Any, number: Any) -> Any:
    """The code for an LLVM vector of this kind, with the number in every lane."""
    first = builder.insert_element(kind(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, kind.count)(None))


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[list[Any]]:
    """Each argument's parts: an array is loaded, and a number repeated."""
    operands = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if kind == _VECTOR:
            operands.append(cgutils.unpack_tuple(builder, value, _PARTS.count))
        elif _is_row(kind):
            addresses = _addresses(context, builder, kind, value)
            operands.append([builder.load(each, align=4) for each in addresses])
        else:
            number = context.cast(builder, value, kind, types.float32)
            operands.append([repeated(builder, _PART, number)] * _PARTS.count)
    return operands


def _part_by_part(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The code for an operation, which takes the builder and a part of each operand."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        parts = zip(*_operands(context, builder, *call), strict=True)
        return cgutils.pack_array(builder, [operation(builder, *each) for each in parts])

    return generate


def _define(function: Callable[..., Any], instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return _VECTOR if _VECTOR in (left, right) and _fit(left, right) else None

    generate = _part_by_part(partial(getattr(ir.IRBuilder, instruction), flags=["contract"]))
    type_callable(function)(lambda context: result)
    for other in (_VectorType, types.Number, types.Array):
        for kinds in {(_VectorType, other), (other, _VectorType)}:
            lower_builtin(function, *kinds)(generate)


for _instruction, _functions in _INSTRUCTIONS.items():
    for _function in _functions:
        _define(_function, _instruction)


def _vector(context: Any, value: Any) -> Any:
    """An array or a number as a vector."""
    return (_VECTOR(value), _part_by_part(lambda builder, part: part)) if _fit(value) else None


def _put(context: Any, array: Any, value: Any) -> Any:
    """Store a vector in an array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        parts = _operands(context, builder, signature, arguments)[1]
        for part, address in zip(
            parts, _addresses(context, builder, array, arguments[0]), strict=True
        ):
            builder.store(part, address, align=4)

    return (types.void(array, value), generate) if _is_row(array) and _fit(value) else None


def _total(context: Any, value: Any) -> Any:
    """The sum over the buckets."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        kind = ir.FunctionType(_PART.element, [_PART.element, _PART])
        name = f"llvm.vector.reduce.fadd.v{_LANES}f32"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        numbers = [_PART.element(-0.0), reduce(builder.fadd, *_operands(context, builder, *call))]
        return builder.call(add, numbers, fastmath=["reassoc"])

    return (types.float32(value), generate) if _fit(value) else None


def _where_above(context: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(value > bound, then, otherwise)`."""

    def choose(builder: Any, left: Any, right: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    kinds = value, bound, then, otherwise
    return (_VECTOR(*kinds), _part_by_part(choose)) if _fit(*kinds) else None


vector: Callable[[Any], Vector] = intrinsic(_vector)
put: Callable[[Any, Any], None] = intrinsic(_put)
total: Callable[[Any], Any] = intrinsic(_total)
where_above: Callable[[Any, Any, Any, Any], Vector] = intrinsic(_where_above)


@inlined
def larger(one: Any, other: Any) -> Vector:
    return where_above(one, other, one, other)
