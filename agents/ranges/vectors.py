"""A number for each bucket as one value in compiled code, which the processor works on at once.

Numba's array expressions allocate, and its loops this short are mostly left scalar. A vector
takes `+`, `-`, `*` and `/` with another, with a number, or with an array of `BUCKETS` float32s.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from teenpatti_env.compiled import inlined

from .hands import BUCKETS

Vector = Any

_LANES = ir.VectorType(ir.FloatType(), BUCKETS)
_FIRST = ir.Constant(ir.VectorType(cgutils.int32_t, BUCKETS), None)
_INSTRUCTIONS = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
}


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("Vector")


@register_model(_VectorType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LANES)


def _is_row(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array)
    return is_array and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 1, "C")


def _fit(*kinds: Any) -> bool:
    return all(x == _VECTOR or isinstance(x, types.Number) or _is_row(x) for x in kinds)


def _address(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _LANES.as_pointer())


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments as vectors: an array is loaded, and a number repeated."""
    vectors = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if _is_row(kind):
            value = builder.load(_address(context, builder, kind, value), align=4)
        elif kind != _VECTOR:
            number = context.cast(builder, value, kind, types.float32)
            value = builder.insert_element(_LANES(None), number, cgutils.int32_t(0))
            value = builder.shuffle_vector(value, value, _FIRST)
        vectors.append(value)
    return vectors


def _define(function: Callable[..., Any], instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return _VECTOR if _VECTOR in (left, right) and _fit(left, right) else None

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        operands = _operands(context, builder, *call)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    type_callable(function)(lambda context: result)
    for other in (_VectorType, types.Number, types.Array):
        for kinds in {(_VectorType, other), (other, _VectorType)}:
            lower_builtin(function, *kinds)(generate)


for _instruction, _functions in _INSTRUCTIONS.items():
    for _function in _functions:
        _define(_function, _instruction)


def _vector(context: Any, value: Any) -> Any:
    """An array or a number as a vector."""
    return (_VECTOR(value), lambda *call: _operands(*call)[0]) if _fit(value) else None


def _put(context: Any, array: Any, value: Any) -> Any:
    """Store a vector in an array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        stored = _operands(context, builder, signature, arguments)[1]
        builder.store(stored, _address(context, builder, array, arguments[0]), align=4)

    return (types.void(array, value), generate) if _is_row(array) and _fit(value) else None


def _total(context: Any, value: Any) -> Any:
    """The sum over the buckets."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        kind = ir.FunctionType(_LANES.element, [_LANES.element, _LANES])
        name = f"llvm.vector.reduce.fadd.v{BUCKETS}f32"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        numbers = [_LANES.element(-0.0), *_operands(context, builder, *call)]
        return builder.call(add, numbers, fastmath=["reassoc"])

    return (types.float32(value), generate) if _fit(value) else None


def _where_above(context: Any, value: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(value > bound, then, otherwise)`."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        left, right, *choices = _operands(context, builder, *call)
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    kinds = value, bound, then, otherwise
    return (_VECTOR(*kinds), generate) if _fit(*kinds) else None


vector: Callable[[Any], Vector] = intrinsic(_vector)
put: Callable[[Any, Any], None] = intrinsic(_put)
total: Callable[[Any], Any] = intrinsic(_total)
where_above: Callable[[Any, Any, Any, Any], Vector] = intrinsic(_where_above)


@inlined
def larger(one: Any, other: Any) -> Vector:
    return where_above(one, other, one, other)
