"""Compiler machinery: reading the words of machine_words.py by name, and a kernel's State."""

import operator
from typing import Any, get_args

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, models, register_model

from pdpsim.engine.backend.machine_words import element_of, fields_of, is_record, is_rows, size_of
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.backend.vectors import Call, Packs, nothing, numbers_scope, twin
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.planning.plan import Plan, Work
from pdpsim.engine.planning.state import SCRATCH, Number, pieces_of

WORD = ir.IntType(64)
SCALARS = {int: types.int64, bool: types.boolean, float: types.float64}


class Words(types.Type):
    """The address of a record, of a tuple of rows or of an array: whichever `kind` annotates."""

    def __init__(self, kind: Any, counts: tuple[tuple[type, int], ...] = ()) -> None:
        self.kind, self.counts = kind, counts  # of each kind of row, if the kernel is tailored
        name = kind.__name__ if is_record(kind) else repr(kind)
        super().__init__(f"{name}{[count for _, count in counts] or ''}")


class Rows(Words):
    @property
    def row(self) -> Words:
        return Words(get_args(self.kind)[0])


class Table(Words):
    @property
    def element(self) -> Any:
        return from_dtype(np.dtype(element_of(self.kind)))


class StateType(types.Type):
    def __init__(self, variant: Variant) -> None:
        self.variant, plan = variant, variant.plan
        self.pieces = pieces_of(
            list(OPTIMIZERS.values())[variant.constants["plan.optimizer"]].state
        )
        rows = (plan.layers, plan.connections) if plan else ()
        self.parts: dict[str, Any] = {
            "plan": Words(Plan, tuple((type(each[0]), len(each)) for each in rows)),
            "work": Words(Work),
            "memory": Packs(variant.bits, variant.lanes, variant.width),
            "scratch": Packs(variant.bits, variant.lanes, variant.width),
            "patterns": Packs(variant.bits, 1, variant.width),
        }
        super().__init__(f"State{variant.name}")


@register_model(Words)
@register_model(Rows)
@register_model(Table)
class WordsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@register_model(StateType)
class StateModel(models.StructModel):
    def __init__(self, manager: Any, state: StateType) -> None:
        super().__init__(manager, state, list(state.parts.items()))


def moved(builder: Any, address: Any, words: Any) -> Any:
    return builder.gep(address, [WORD(words) if isinstance(words, int) else words], inbounds=True)


def word_at(builder: Any, address: Any, index: int = 0) -> Any:
    """No word changes while a kernel runs. Told so, LLVM reads each once and not in every loop."""
    value = builder.load(moved(builder, address, index), align=8)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def first_row(builder: Any, rows: Any) -> Any:
    return moved(builder, rows, word_at(builder, rows, 1))


@infer_getattr
class Fields(AttributeTemplate):
    key = Words

    def generic_resolve(self, record: Words, name: str) -> Any:
        kind = fields_of(record.kind)[name][1]
        if is_rows(kind):
            return Rows(kind, record.counts)
        return SCALARS.get(kind) or (Words if is_record(kind) else Table)(kind)


@lower_getattr_generic(Words)
def field(context: Any, builder: Any, record: Words, address: Any, name: str) -> Any:
    first, kind = fields_of(record.kind)[name]
    if kind not in SCALARS:
        return moved(builder, address, first)
    value = word_at(builder, address, first)
    if kind is float:
        return builder.bitcast(value, ir.DoubleType())
    return builder.icmp_unsigned("!=", value, WORD(0)) if kind is bool else value


def element_address(call: Call) -> Any:
    builder, table, index = call.builder, call.values[0], call.types[1]
    if isinstance(index, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, call.values[1]), index, strict=True)
        *outer, offset = (call.context.cast(builder, *part, types.int64) for part in parts)
        for axis, place in enumerate(outer):
            offset = builder.add(offset, builder.mul(place, word_at(builder, table, 2 + axis)))
    else:
        offset = call.integer(1)
    stored = call.context.get_data_type(call.types[0].element)
    return builder.gep(builder.inttoptr(word_at(builder, table), stored.as_pointer()), [offset])


@twin(operator.getitem, lambda table, index: table.element, (Table, types.Type))
def element(call: Call) -> Any:
    return call.context.unpack_value(call.builder, call.result, element_address(call))


@twin(operator.setitem, nothing, (Table, types.Type, types.Type))
def set_element(call: Call) -> None:
    kind = call.types[0].element
    call.context.pack_value(call.builder, kind, call.cast(2, kind), element_address(call))


twin(len, lambda table: types.int64, (Table,))(lambda c: word_at(c.builder, c.values[0], 1))


@infer_getattr
class Pieces(AttributeTemplate):
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:
        if name in state.parts:
            return state.parts[name]
        memory = state.parts["memory"]
        return memory.pack(width=1) if isinstance(state.pieces[name], Number) else memory


def piece_address(builder: Any, state: StateType, value: Any, name: str) -> Any:
    parts = dict(
        zip(state.parts, cgutils.unpack_tuple(builder, value, len(state.parts)), strict=True)
    )
    if name in parts:
        return parts[name]
    index = list(state.pieces).index(name)
    start = word_at(builder, parts["plan"], size_of(Plan) + index)  # its first rows are the starts
    piece = state.pieces[name]
    memory = parts["scratch" if piece.kind == SCRATCH else "memory"]
    address = moved(builder, memory, builder.mul(start, WORD(state.variant.lanes)))
    if isinstance(piece, Number):
        return builder.bitcast(address, state.parts["memory"].pack(width=1).llvm().as_pointer())
    return address


@lower_getattr_generic(StateType)
def get_piece(context: Any, builder: Any, state: StateType, value: Any, name: str) -> Any:
    address = piece_address(builder, state, value, name)
    if not isinstance(state.pieces.get(name), Number):
        return address
    number = builder.load(address, align=state.variant.bits // 8)
    number.set_metadata("alias.scope", numbers_scope(builder.module))
    return number


@lower_setattr_generic(StateType)
def set_piece(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    state = signature.args[0]
    address = piece_address(builder, state, values[0], name)
    builder.store(values[1], address, align=state.variant.bits // 8)
