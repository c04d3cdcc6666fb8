"""Compiler machinery: the compiled twins of `pick`, `each`, `is_set` and `add_product`.

packs.py says what each of them does, and vectors.py explains twins.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, register_model, typeof_impl

from pdpsim.engine.backend import packs
from pdpsim.engine.backend.machine_words import size_of
from pdpsim.engine.backend.records import Rows, first_row, moved, word_at
from pdpsim.engine.backend.rewriting import with_count
from pdpsim.engine.backend.vectors import INT32, Call, nothing, twin


def signature_of(function: Any, *kinds: Any) -> Any:
    """Ask numba for a function's signature, when its arguments have these types."""
    plain = [types.unliteral(kind) for kind in kinds]  # a constant's type loses its value
    return cpu_target.typing_context.resolve_function_type(function, plain, {})


def emit_call(call: Call, function: Any, kinds: list[Any], values: list[Any]) -> Any:
    """Emit a call of a function with these types and values, and return its result."""
    signature = signature_of(function, *kinds)
    emit = call.context.get_function(function, signature)
    call.context.add_linking_libs(getattr(emit, "libs", ()))
    return emit(call.builder, values)


class ChoicesType(types.Dummy):
    """numba's type for a `Choices`. The type holds the functions, so the value is a dummy."""

    def __init__(self, choices: packs.Choices) -> None:
        self.choices = choices
        super().__init__(f"Choices({', '.join(function.__name__ for function in choices)})")

    def functions(self) -> list[Any]:
        """Return numba's type for each of the functions."""
        return [cpu_target.typing_context.resolve_value_type(choice) for choice in self.choices]


# These tell numba how to store a Choices, and how to find the type of one that a function names.
register_model(ChoicesType)(models.OpaqueModel)
typeof_impl.register(packs.Choices)(lambda choices, context: ChoicesType(choices))


def possible_choices(choices: Any, index: Any) -> dict[int, Any]:
    """Return the functions that `pick` might choose, by index.

    If the index is a constant there is only one, and the others need not be compiled.
    """
    functions = dict(enumerate(choices.functions()))
    if isinstance(index, types.IntegerLiteral):
        return {index.literal_value: functions[index.literal_value]}
    return functions


def picked_type(choices: Any, index: Any, *kinds: Any) -> Any:
    """Return the type of `pick`'s result, which is the same for every choice."""
    first_function, *_ = possible_choices(choices, index).values()
    return signature_of(first_function, *kinds).return_type


@twin(packs.pick, picked_type, literal=True)
def pick(call: Call) -> Any:
    """Emit a switch on the index, with a case that calls each function."""
    builder = call.builder
    result = cgutils.alloca_once(builder, call.context.get_value_type(call.result))
    done = builder.append_basic_block()
    switch = builder.switch(call.integer(1), done)
    for index, function in possible_choices(*call.types[:2]).items():
        case = builder.append_basic_block()
        switch.add_case(cgutils.intp_t(index), case)
        builder.position_at_end(case)
        builder.store(emit_call(call, function, call.types[2:], call.values[2:]), result)
        builder.branch(done)
    builder.position_at_end(done)
    return builder.load(result)


def visit_rows(call: Call, backwards: bool) -> None:
    """Emit `each(rows, function, *arguments)`, which calls the function on every row.

    A tailored kernel knows how many rows there are, and has a call written out for each.
    """
    builder = call.builder
    rows, function, *argument_types = call.types
    address, _, *arguments = call.values
    first = first_row(builder, address)
    row_words = size_of(rows.row.kind)

    def visit(index: Any) -> None:
        row = moved(builder, first, builder.mul(index, cgutils.intp_t(row_words)))
        emit_call(call, function, [rows.row, *argument_types], [row, *arguments])

    if rows.count is not None:
        indices = range(rows.count)
        for index in reversed(indices) if backwards else indices:
            visit(cgutils.intp_t(index))
        return
    count = word_at(builder, address)
    last = builder.sub(count, cgutils.intp_t(1))
    with cgutils.for_range(builder, count) as loop:
        visit(builder.sub(last, loop.index) if backwards else loop.index)


twin(with_count, lambda rows, count: Rows(rows.kind, count.literal_value), literal=True)(
    lambda call: call.values[0]
)
twin(packs.each, nothing)(lambda call: visit_rows(call, backwards=False))
twin(packs.each_backwards, nothing)(lambda call: visit_rows(call, backwards=True))


@twin(packs.is_set, lambda flag: types.boolean)
def is_set(call: Call) -> Any:
    """Emit a read of the flag. It is atomic, so that LLVM does not move it out of its loop."""
    builder = call.builder
    flag = builder.inttoptr(word_at(builder, call.values[0]), cgutils.int8_t.as_pointer())
    return cgutils.as_bool_bit(builder, builder.load_atomic(flag, "monotonic", 1))


@twin(packs.add_product, nothing)
def add_product(call: Call) -> None:
    """Emit a call of BLAS's gemm, which takes every argument by its address.

    BLAS is column-major, so it is asked for the transpose of the product: b comes before a.
    """
    builder = call.builder
    shape = call.types[0][0]  # the type of out.values

    def block(position: int) -> packs.Block:
        return packs.Block(*cgutils.unpack_tuple(builder, call.values[position]))

    out, a, b = block(0), block(1), block(3)
    transpose_a, transpose_b = call.cast(2, types.boolean), call.cast(4, types.boolean)

    def size(value: Any) -> Any:
        """Return the address of a copy of a number, as a 32-bit integer."""
        return cgutils.alloca_once_value(builder, builder.trunc(value, INT32))

    def letter(transpose: Any) -> Any:
        """Return the address of BLAS's letter for transposed (T) or not (N)."""
        chosen = builder.select(transpose, cgutils.int8_t(ord("T")), cgutils.int8_t(ord("N")))
        return cgutils.alloca_once_value(builder, chosen)

    one = cgutils.alloca_once_value(builder, shape.number(1.0))
    inner = builder.select(transpose_a, a.rows, a.columns)
    # These are gemm's arguments for out = 1 * (b by a) + 1 * out.
    arguments = [
        *(letter(transpose_b), letter(transpose_a), size(out.columns), size(out.rows), size(inner)),
        *(one, b.values, size(b.stride), a.values, size(a.stride)),
        *(one, out.values, size(out.stride)),
    ]
    prototype = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    gemm = cgutils.get_or_insert_function(builder.module, prototype, f"pdpsim_gemm{shape.bits}")
    builder.call(gemm, arguments)
