"""Networks in compiled code, forwards and backwards.

A tree's level has some tens of nodes. At that size NumPy's calls would cost as much as the
arithmetic, and threads would queue for the GIL between them. Numba reaches BLAS only through SciPy.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import entry_point, inlined

from ..policies.network import Network
from .vectors import aligned, repeated

# A product is made in tiles that stay in eight vector registers. No result depends on their size.
_ROWS, _COLUMNS = 4, 32 if get_host_cpu_features().get("avx512f") else 16

_ZERO, _NO_FLOOR = np.float32(0), np.float32(-np.inf)


class Networks(NamedTuple):
    """Some networks, padded with zeros to one shape."""

    weights: Floats
    """`(networks, layers, inputs, outputs)`. The biases are the weights of one more input, of 1."""
    widths: Rows
    """`(networks, layers + 1)`: of the inputs, and then of each layer."""
    depths: Rows
    """0 in the place of an agent that is not here."""
    inputs: Rows
    """`(networks, inputs)`: their places in an observation."""

    @classmethod
    def of(cls, networks: Sequence[Network | None]) -> "Networks":
        present = [(number, each) for number, each in enumerate(networks) if each]
        depths = np.array([len(each.layers) if each else 0 for each in networks])
        widths = np.zeros((len(networks), depths.max() + 1), np.int64)
        for number, each in present:
            own = len(each.inputs), *each.widths, ACTIONS * each.knots
            widths[number, : len(own)] = own
        size = (int(widths.max()) // _COLUMNS + 1) * _COLUMNS
        weights = aligned((len(networks), depths.max(), size, size))
        inputs = np.zeros((len(networks), size), np.int64)
        for number, each in present:
            inputs[number, : len(each.inputs)], weights[number] = each.inputs, 0
            for padded, (weight, bias) in zip(weights[number], each.layers, strict=False):
                count, outputs = weight.shape
                padded[:count, :outputs], padded[count, :outputs] = weight, bias
        return cls(weights, widths, depths, inputs)

    def room(self, rows: int) -> Floats:
        """For the values that go into each layer, and out of the last."""
        return aligned((self.weights.shape[1] + 1, rows, self.weights.shape[3]))


@entry_point
def forward(networks: Networks, number: int, observation: Any, rows: Any, values: Any) -> Any:
    """Fill `values`, a `room`, for these rows of the observations. The logits come last."""
    widths, depth, inputs = (
        networks.widths[number],
        networks.depths[number],
        networks.inputs[number],
    )
    for place, row in enumerate(rows):
        for column in range(widths[0]):
            values[0, place, column] = observation[row, inputs[column]]
    for layer in range(depth):
        for place in range(len(rows)):
            values[layer, place, widths[layer]] = 1
        shape = len(rows), widths[layer] + 1, widths[layer + 1]
        floor = _ZERO if layer < depth - 1 else _NO_FLOOR  # ReLU
        _multiply(values[layer], networks.weights[number, layer], shape, floor, values[layer + 1])


@entry_point
def backward(transposed: Any, widths: Any, values: Any, slopes: Any, out: Any) -> None:
    """Fill `out`, shaped as a network's weights, with their gradient.

    `values` is from `forward`. `slopes` is a `room` whose last part has the logits' gradient.
    """
    rows = values.shape[1]
    for layer in range(len(widths) - 2, -1, -1):
        inputs, outputs, later = widths[layer], widths[layer + 1], slopes[layer + 1]
        _multiply(values[layer].T, later, (inputs + 1, rows, outputs), _NO_FLOOR, out[layer])
        if layer:
            _multiply(later, transposed[layer], (rows, outputs, inputs), _NO_FLOOR, slopes[layer])
            for row in range(rows):
                value, slope = values[layer, row], slopes[layer, row]
                for column in range(inputs):
                    slope[column] = slope[column] if value[column] > 0 else _ZERO


@inlined
def _multiply(left: Any, right: Any, shape: tuple[int, int, int], floor: Any, out: Any) -> None:
    """`out = max(left @ right, floor)`, of so many rows, terms and columns, in whole tiles."""
    rows, terms, columns = shape
    for column in range(0, columns, _COLUMNS):
        for row in range(0, rows, _ROWS):
            _tile(left, right, out, row, rows - 1, column, terms, floor)


@intrinsic  # type: ignore[untyped-decorator]
def _tile(
    context: Any,
    left: Any,
    right: Any,
    out: Any,
    row: Any,
    last_row: Any,
    column: Any,
    terms: Any,
    floor: Any,
) -> Any:
    """Written for LLVM, since from loops it would keep the sums in memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row, last_row, column, terms, floor = arguments[3:]
        vector = ir.VectorType(ir.FloatType(), _COLUMNS)
        kind, name = ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{_COLUMNS}f32"
        multiply_add = cgutils.get_or_insert_function(builder.module, kind, name)

        def address(matrix: int, *place: Any) -> Any:
            array = context.make_array(signature.args[matrix])(context, builder, arguments[matrix])
            return cgutils.get_item_pointer(context, builder, signature.args[matrix], array, place)

        def vector_at(matrix: int, row: Any) -> Any:
            return builder.bitcast(address(matrix, row, column), vector.as_pointer())

        rows = [builder.add(row, row.type(step)) for step in range(_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", x, last_row), x, last_row) for x in rows]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, terms) as term:
            factors = builder.load(vector_at(1, term.index), align=4)
            for own, total in zip(rows, sums, strict=True):
                factor = repeated(builder, vector, builder.load(address(0, own, term.index)))
                builder.store(
                    builder.call(multiply_add, [factor, factors, builder.load(total)]), total
                )
        least = repeated(builder, vector, floor)
        for own, total in zip(rows, map(builder.load, sums), strict=True):
            below = builder.fcmp_ordered("<", total, least)
            builder.store(builder.select(below, least, total), vector_at(2, own), align=4)

    return types.void(left, right, out, *[types.intp] * 4, floor), generate
