"""Compiler machinery: letting compiled code read records by name, as in `state.plan.layers`.

In a kernel, a record is only the address of the words that machine_words.py laid out, and the State
is a few addresses. For each, numba is told three things: its type; its *model*, which is how LLVM
stores it; and the type of each attribute, with the instructions that fetch it.
"""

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
# These are positions among the words of an array, and of a tuple of rows.
ARRAY_LENGTH = 1
ARRAY_STRIDES = 2
ROWS_DISTANCE = 1


class MachineWords(types.Type):
    """numba's type for the address of a record. `kind` is the record's Python type."""

    def __init__(self, kind: Any, count: int | None = None) -> None:
        self.kind = kind
        self.count = count  # of a tuple's rows, if the kernel knows it
        # numba tells types apart by their names.
        name = kind.__name__ if is_record(kind) else repr(kind)
        super().__init__(f"{name}{'' if count is None else count}")


class Rows(MachineWords):
    """numba's type for the address of a tuple of records, such as a plan's layers."""

    @property
    def row(self) -> MachineWords:
        """The type of one row."""
        return MachineWords(get_args(self.kind)[0])


class Table(MachineWords):
    """numba's type for the address of the words that describe an array."""

    @property
    def element(self) -> Any:
        """The type of the array's numbers."""
        return from_dtype(np.dtype(element_of(self.kind)))


class StateType(types.Type):
    """numba's type for the State.

    Variants with the same bits, lanes, width and optimizer share this type, and so can share
    translations. Anything else that is stored here must go into its name.
    """

    def __init__(self, variant: Variant) -> None:
        self.bits = variant.bits
        self.lanes = variant.lanes
        optimizer = variant.constants["plan.optimizer"]
        self.pieces = pieces_of(list(OPTIMIZERS.values())[optimizer].state)
        # `scratch` is `memory` itself, or a copy of it on the stack, for the scratch pieces.
        # The piece `subtotals` is always on the stack, so that it need never be written out.
        self.parts: dict[str, Any] = {
            "plan": MachineWords(Plan),
            "work": MachineWords(Work),
            "memory": Packs(variant.bits, variant.lanes, variant.width),
            "scratch": Packs(variant.bits, variant.lanes, variant.width),
            "subtotals": Packs(variant.bits, variant.lanes, variant.width),
            "patterns": Packs(variant.bits, 1, variant.width),
        }
        super().__init__(f"State{optimizer}_{variant.bits}x{variant.lanes}x{variant.width}")


@register_model(MachineWords)
@register_model(Rows)
@register_model(Table)
class WordsModel(models.PrimitiveModel):
    """The model that stores a record, rows or an array as a pointer to words."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@register_model(StateType)
class StateModel(models.StructModel):
    """The model that stores a State as a structure of its parts."""

    def __init__(self, manager: Any, state: StateType) -> None:
        super().__init__(manager, state, list(state.parts.items()))


def moved(builder: Any, address: Any, count: Any) -> Any:
    """Emit the address that is `count` items beyond another, as `address + count` does in C."""
    offset = WORD(count) if isinstance(count, int) else count
    return builder.gep(address, [offset], inbounds=True)


def word_at(builder: Any, address: Any, index: int = 0) -> Any:
    """Emit a read of the word at `index` from an address.

    LLVM is told that no word changes while a kernel runs, so it can read each outside the loops.
    """
    value = builder.load(moved(builder, address, index), align=8)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def first_row(builder: Any, rows: Any) -> Any:
    """Emit the address of the first row of a tuple of rows."""
    return moved(builder, rows, word_at(builder, rows, ROWS_DISTANCE))


@infer_getattr
class Fields(AttributeTemplate):
    """The rule by which numba finds the type of `record.name`."""

    key = MachineWords

    def generic_resolve(self, record: MachineWords, name: str) -> Any:
        kind = fields_of(record.kind)[name][1]
        if is_rows(kind):
            return Rows(kind)
        if kind in SCALARS:
            return SCALARS[kind]
        return MachineWords(kind) if is_record(kind) else Table(kind)


@lower_getattr_generic(MachineWords)
def field(context: Any, builder: Any, record: MachineWords, address: Any, name: str) -> Any:
    """Emit `record.name`: the value of a number, or the address of anything else."""
    first, kind = fields_of(record.kind)[name]
    if kind not in SCALARS:
        return moved(builder, address, first)
    value = word_at(builder, address, first)
    if kind is float:
        return builder.bitcast(value, ir.DoubleType())
    if kind is bool:
        return builder.icmp_unsigned("!=", value, WORD(0))
    return value


def element_address(call: Call) -> Any:
    """Emit the address of `array[index]`, where the index is a number or a tuple of them."""
    builder = call.builder
    table = call.values[0]
    index_type = call.types[1]
    if isinstance(index_type, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, call.values[1]), index_type, strict=True)
        indices = [call.context.cast(builder, part, kind, types.int64) for part, kind in parts]
        offset = indices[-1]  # the last axis has a stride of 1
        for axis, index in enumerate(indices[:-1]):
            stride = word_at(builder, table, ARRAY_STRIDES + axis)
            offset = builder.add(offset, builder.mul(index, stride))
    else:
        offset = call.integer(1)
    stored = call.context.get_data_type(call.types[0].element)
    first_element = builder.inttoptr(word_at(builder, table), stored.as_pointer())
    return builder.gep(first_element, [offset])


@twin(operator.getitem, lambda table, index: table.element, (Table, types.Type))
def element(call: Call) -> Any:
    """Emit a read of `array[index]`."""
    return call.context.unpack_value(call.builder, call.result, element_address(call))


@twin(operator.setitem, nothing, (Table, types.Type, types.Type))
def set_element(call: Call) -> None:
    """Emit `array[index] = value`."""
    kind = call.types[0].element
    call.context.pack_value(call.builder, kind, call.cast(2, kind), element_address(call))


@twin(len, lambda table: types.int64, (Table,))
def length(call: Call) -> Any:
    """Emit `len(array)`."""
    return word_at(call.builder, call.values[0], ARRAY_LENGTH)


@infer_getattr
class Pieces(AttributeTemplate):
    """The rule by which numba finds the type of `state.name`."""

    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:
        if name in state.parts:
            return state.parts[name]
        memory = state.parts["memory"]
        return memory.pack(width=1) if isinstance(state.pieces[name], Number) else memory


def piece_address(builder: Any, state: StateType, value: Any, name: str) -> Any:
    """Emit the address of `state.name`, which is a part of the State or a piece in memory."""
    addresses = cgutils.unpack_tuple(builder, value, len(state.parts))
    parts = dict(zip(state.parts, addresses, strict=True))
    if name in parts:
        return parts[name]
    index = list(state.pieces).index(name)
    # The first rows that follow the plan's own words are `plan.starts`, one for each piece.
    start = word_at(builder, parts["plan"], size_of(Plan) + index)
    piece = state.pieces[name]
    memory = parts["scratch" if piece.kind == SCRATCH else "memory"]
    address = moved(builder, memory, builder.mul(start, WORD(state.lanes)))
    if isinstance(piece, Number):
        return builder.bitcast(address, state.parts["memory"].pack(width=1).llvm().as_pointer())
    return address


@lower_getattr_generic(StateType)
def get_piece(context: Any, builder: Any, state: StateType, value: Any, name: str) -> Any:
    """Emit `state.name`: the value of a piece that is one number, and otherwise an address."""
    address = piece_address(builder, state, value, name)
    if not isinstance(state.pieces.get(name), Number):
        return address
    number = builder.load(address, align=state.bits // 8)
    number.set_metadata("alias.scope", numbers_scope(builder.module))
    return number


@lower_setattr_generic(StateType)
def set_piece(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    """Emit `state.name = value`, for a piece that is one number."""
    state = signature.args[0]
    address = piece_address(builder, state, values[0], name)
    builder.store(values[1], address, align=state.bits // 8)
