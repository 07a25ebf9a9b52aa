"""Numba's compiler, without the work that the engine's own functions do not need.

Two things differ for them: a negative index does not count from the end, and there are no closures,
exceptions or array expressions. Everyone else's functions get Numba's usual compiler.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, compiler, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower


class _Lower(Lower):  # type: ignore[misc]
    """Writes less for LLVM to undo. Numba takes dozens of instructions to reach into an array."""

    def post_lower(self) -> None:
        """Have LLVM leave loops alone, unless the function has one of a fixed length.

        Going round a table takes a few turns. Unrolled or vectorised, it is slower and far longer.
        """
        super().post_lower()
        if any(map(self._is_fixed_range, self.fndesc.calltypes)):
            return
        module = self.module
        hints = ["llvm.loop.unroll.disable"], ["llvm.loop.isvectorized", cgutils.int32_t(1)]
        loop = ir.MDValue(module, [], str(len(module.metadata)))
        loop.operands = (loop, *map(module.add_metadata, hints))  # LLVM wants it to hold itself
        for block in self.function.blocks:
            if block.is_terminated and block.terminator.opname == "br":
                block.terminator.set_metadata("llvm.loop", loop)

    def _is_fixed_range(self, call: Any) -> bool:
        return (
            getattr(call, "op", None) == "call"
            and getattr(self.typeof(call.func.name), "typing_key", None) is range
            and all(isinstance(self.typeof(each.name), types.Literal) for each in call.args)
        )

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
        """Where an element is, if these are its indices. A negative one does not count back."""
        kind, given = self.typeof(array.name), self.typeof(index.name)
        kinds = list(given) if isinstance(given, types.BaseTuple) else [given]
        plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.ndim == len(kinds)
        whole = all(isinstance(each, types.Integer) for each in kinds)
        if not plain or not whole or self.context.enable_boundscheck:
            return None
        builder, value, indices = self.builder, self.loadvar(array.name), self.loadvar(index.name)
        field = self.context.data_model_manager[kind].get_field_position
        place = None
        for axis, each in enumerate(kinds):
            along = indices if each is given else builder.extract_value(indices, axis)
            along = self.context.cast(builder, along, each, types.intp)
            if axis:
                length = builder.extract_value(value, [field("shape"), axis])
                along = builder.add(builder.mul(place, length), along)
            place = along
        return builder.gep(builder.extract_value(value, field("data")), [place], inbounds=True)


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
