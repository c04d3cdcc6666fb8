"""Compiler machinery: the compiled twins of `pick`, `each`, `is_set` and `add_product`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, register_model, typeof_impl

from pdpsim.engine.backend import packs
from pdpsim.engine.backend.machine_words import size_of
from pdpsim.engine.backend.records import first_row, moved, word_at
from pdpsim.engine.backend.vectors import INT32, Call, nothing, twin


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


def open_choices(choices: Any, index: Any) -> dict[int, Any]:
    """Where the kernel knows the index, no other function is compiled."""
    functions = dict(enumerate(choices.functions()))
    is_known = isinstance(index, types.IntegerLiteral)
    return {index.literal_value: functions[index.literal_value]} if is_known else functions


def picked_type(choices: Any, index: Any, *kinds: Any) -> Any:
    return signature_of(next(iter(open_choices(choices, index).values())), *kinds).return_type


@twin(packs.pick, picked_type, literal=True)
def pick(call: Call) -> Any:
    builder, kind = call.builder, call.context.get_value_type(call.result)
    result = cgutils.alloca_once(builder, kind)
    done = builder.append_basic_block()
    switch = builder.switch(call.integer(1), done)
    for index, function in open_choices(*call.types[:2]).items():
        case = builder.append_basic_block()
        switch.add_case(cgutils.intp_t(index), case)
        builder.position_at_end(case)
        builder.store(emit_call(call, function, call.types[2:], call.values[2:]), result)
        builder.branch(done)
    builder.position_at_end(done)
    return builder.load(result)


def visit_rows(call: Call, backwards: bool) -> None:
    """A tailored kernel knows how many rows there are, and has a call written out for each."""
    builder, rows, function = call.builder, call.types[0], call.types[1]
    first, size = first_row(builder, call.values[0]), size_of(rows.row.kind)

    def visit(index: Any) -> None:
        row = moved(builder, first, builder.mul(index, cgutils.intp_t(size)))
        emit_call(call, function, [rows.row, *call.types[2:]], [row, *call.values[2:]])

    if rows.counts:
        for index in range(dict(rows.counts)[rows.row.kind])[:: -1 if backwards else 1]:
            visit(cgutils.intp_t(index))
        return
    count = word_at(builder, call.values[0])
    last = builder.sub(count, cgutils.intp_t(1))
    with cgutils.for_range(builder, count) as loop:
        visit(builder.sub(last, loop.index) if backwards else loop.index)


twin(packs.each, nothing)(lambda call: visit_rows(call, backwards=False))
twin(packs.each_backwards, nothing)(lambda call: visit_rows(call, backwards=True))


@twin(packs.is_set, lambda flag: types.boolean)
def is_set(call: Call) -> Any:
    builder = call.builder
    flag = builder.inttoptr(word_at(builder, call.values[0]), cgutils.int8_t.as_pointer())
    return cgutils.as_bool_bit(builder, builder.load_atomic(flag, "monotonic", 1))


@twin(packs.add_product, nothing)
def add_product(call: Call) -> None:
    builder, shape = call.builder, call.types[0][0]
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
