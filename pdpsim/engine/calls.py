"""Compiler machinery: the compiled twins of `pick`, `each` and `add_product`, which make calls."""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import get_cython_function_address, models, register_model, typeof_impl

from pdpsim.engine import packs
from pdpsim.engine.vectors import INT32, Call, nothing, twin


def signature_of(function: Any, *kinds: Any) -> Any:
    plain = [types.unliteral(kind) for kind in kinds]
    return cpu_target.typing_context.resolve_function_type(function, plain, {})


def emit_call(call: Call, function: Any, kinds: list[Any], values: list[Any]) -> Any:
    signature = signature_of(function, *kinds)
    emit = call.context.get_function(function, signature)
    call.context.add_linking_libs(getattr(emit, "libs", ()))
    return emit(call.builder, values)


class ChoicesType(types.Dummy):
    def __init__(self, choices: packs.Choices) -> None:
        self.choices = choices
        super().__init__(f"Choices({', '.join(function.__name__ for function in choices)})")

    def functions(self) -> list[Any]:
        return [cpu_target.typing_context.resolve_value_type(choice) for choice in self.choices]


register_model(ChoicesType)(models.OpaqueModel)
typeof_impl.register(packs.Choices)(lambda choices, context: ChoicesType(choices))


def picked_type(choices: Any, index: Any, *kinds: Any) -> Any:
    return [signature_of(function, *kinds) for function in choices.functions()][0].return_type


@twin(packs.pick, picked_type)
def pick(call: Call) -> Any:
    builder = call.builder
    result = cgutils.alloca_once(builder, call.result.llvm())
    done = builder.append_basic_block()
    switch = builder.switch(call.integer(1), done)
    for index, function in enumerate(call.types[0].functions()):
        case = builder.append_basic_block()
        switch.add_case(cgutils.intp_t(index), case)
        builder.position_at_end(case)
        builder.store(emit_call(call, function, call.types[2:], call.values[2:]), result)
        builder.branch(done)
    builder.position_at_end(done)
    return builder.load(result)


def visit_type(table: Any, function: Any, *kinds: Any) -> Any:
    return signature_of(function, table.dtype, *kinds).return_type


def visit_rows(call: Call, backwards: bool) -> None:
    """A tuple of rows is written out call by call; an array of them is a loop."""
    builder, table, function = call.builder, call.types[0], call.types[1]

    def visit(row: Any) -> None:
        emit_call(call, function, [table.dtype, *call.types[2:]], [row, *call.values[2:]])

    if isinstance(table, types.UniTuple):
        for row in cgutils.unpack_tuple(builder, call.values[0])[:: -1 if backwards else 1]:
            visit(row)
        return
    array = call.context.make_array(table)(call.context, builder, call.values[0])
    last = builder.sub(array.nitems, cgutils.intp_t(1))
    with cgutils.for_range(builder, array.nitems) as loop:
        index = builder.sub(last, loop.index) if backwards else loop.index
        visit(builder.gep(array.data, [index]))


twin(packs.each, visit_type)(lambda call: visit_rows(call, backwards=False))
twin(packs.each_backwards, visit_type)(lambda call: visit_rows(call, backwards=True))


def link_blas() -> None:
    """Name SciPy's matrix products, so that a cached kernel finds them in any process."""
    for bits, name in ((32, "sgemm"), (64, "dgemm")):
        address = get_cython_function_address("scipy.linalg.cython_blas", name)
        binding.add_symbol(f"pdpsim_gemm{bits}", address)


@twin(packs.add_product, nothing)
def add_product(call: Call) -> None:
    builder, shape = call.builder, call.types[0][0]
    if shape.width == 1:  # only wide nets go through in blocks
        return
    out, a, b = (packs.Block(*cgutils.unpack_tuple(builder, call.values[k])) for k in (0, 1, 3))
    transpose_a, transpose_b = call.cast(2, types.boolean), call.cast(4, types.boolean)

    def size(value: Any) -> Any:
        return cgutils.alloca_once_value(builder, builder.trunc(value, INT32))

    def letter(transpose: Any) -> Any:
        chosen = builder.select(transpose, cgutils.int8_t(ord("T")), cgutils.int8_t(ord("N")))
        return cgutils.alloca_once_value(builder, chosen)

    one = cgutils.alloca_once_value(builder, shape.number(1.0))
    inner = builder.select(transpose_a, a.rows, a.columns)
    arguments = [
        *(letter(transpose_b), letter(transpose_a), size(out.columns), size(out.rows), size(inner)),
        *(one, b.values, size(b.stride), a.values, size(a.stride)),
        *(one, out.values, size(out.stride)),
    ]
    prototype = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    gemm = cgutils.get_or_insert_function(builder.module, prototype, f"pdpsim_gemm{shape.bits}")
    builder.call(gemm, arguments)
