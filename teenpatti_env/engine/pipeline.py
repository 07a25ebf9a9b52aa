"""Numba's compiler, without the work that the engine's own functions do not need.

It gives the same code in half the time. Everyone else's functions get Numba's usual one.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, compiler, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower


class _Lower(Lower):  # type: ignore[misc]
    """Reaches into a record's arrays in a few instructions, where Numba takes nearly a hundred."""

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op != "getattr" or not isinstance(kind, types.NestedArray):
            return super().lower_expr(kind, expression)
        record = expression.value.name
        model = self.context.data_model_manager[kind]
        data = cgutils.get_record_member(
            self.builder,
            self.loadvar(record),
            self.typeof(record).offset(expression.attr),
            self.context.get_data_type(kind.dtype),
        )
        members: list[Any] = [None] * model.field_count
        known = {
            "nitems": kind.nitems,
            "itemsize": kind.size // kind.nitems,
            "shape": kind.shape,
            "strides": kind.strides,
        }
        for name, value in known.items():
            members[model.get_field_position(name)] = value
        array = ir.Constant(model.get_value_type(), members)
        return self.builder.insert_value(array, data, model.get_field_position("data"))

    def lower_getitem(
        self, kind: Any, expression: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        address = self._address(array, index)
        if address is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        element = self.context.unpack_value(self.builder, signature.return_type, address)
        return self.context.cast(self.builder, element, signature.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        address = self._address(array, index)
        if address is None:
            super().lower_setitem(array, index, value, signature)
        else:
            stored = self.typeof(array.name).dtype
            self.context.pack_value(self.builder, stored, self._cast_var(value, stored), address)

    def _address(self, array: Any, index: Any) -> Any:
        """Where an element of a flat array is. A negative index does not count from the end."""
        kind = self.typeof(array.name)
        flat = isinstance(kind, types.Array) and kind.ndim == 1 and kind.layout == "C"
        whole = isinstance(self.typeof(index.name), types.Integer)
        if not flat or not whole or self.context.enable_boundscheck:
            return None
        place = self.context.data_model_manager[kind].get_field_position("data")
        data = self.builder.extract_value(self.loadvar(array.name), place)
        return self.builder.gep(data, [self._cast_var(index, types.intp)], inbounds=True)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "teenpatti_lowering"
    lowering_class = _Lower


_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    """An inlined function's code. Only its callers optimise it and make machine code of it."""

    def _optimize_final_module(self) -> None:
        pass

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """Asked of `codegen`. There is no machine code to give an environment to."""


class EngineCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state, pipeline = self.state, PassManager("teenpatti")
        if state.flags.no_cpython_wrapper:
            state.library = _ForLinking(state.targetctx.codegen(), state.func_id.func_qualname)
        for each in _PASSES:
            pipeline.add_pass(each)
        pipeline.finalize()
        return [pipeline]
