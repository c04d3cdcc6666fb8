"""Compiler machinery: the numba types for packs, and a compiled twin of all in packs.py.

A pack is an LLVM vector, and each operator on it is one strict IEEE instruction. A Python number
takes the precision of the pack that it meets, as it does in NumPy.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from pdpsim.engine.backend import packs

INT32 = ir.IntType(32)
FRACTION_BITS, EXPONENT_BIAS = {32: 23, 64: 52}, {32: 127, 64: 1023}
INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
SYMBOLS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class Shaped(types.Type):
    """`lanes` runs by `width` units of floats; one of the two is 1."""

    def __init__(self, bits: int, lanes: int, width: int) -> None:
        self.bits, self.lanes, self.width = bits, lanes, width
        self.count = lanes * width
        self.number = ir.DoubleType() if bits == 64 else ir.FloatType()
        super().__init__(f"{type(self).__name__}{bits}x{lanes}x{width}")

    def of(self, element: Any) -> Any:
        return ir.VectorType(element, self.count) if self.count > 1 else element

    def pack(self, width: int | None = None) -> "Pack":
        return Pack(self.bits, self.lanes, width or self.width)

    def mask(self) -> "Mask":
        return Mask(self.bits, self.lanes, self.width)


class Pack(Shaped):
    def llvm(self) -> Any:
        return self.of(self.number)


class Mask(Shaped):
    def llvm(self) -> Any:
        return self.of(ir.IntType(1))


class Packs(Shaped):
    def llvm(self) -> Any:
        return self.number.as_pointer()


@register_model(Pack)
@register_model(Mask)
@register_model(Packs)
class ShapedModel(models.PrimitiveModel):
    def __init__(self, manager: Any, shaped: Any) -> None:
        super().__init__(manager, shaped, shaped.llvm())


class Call:
    """One call that is being compiled: its arguments, and the means to emit instructions."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def integer(self, position: int) -> Any:
        return self.cast(position, types.intp)

    def cast(self, position: int, to: Any) -> Any:
        return self.context.cast(self.builder, self.values[position], self.types[position], to)

    def pack(self, position: int, shape: Shaped) -> Any:
        """An argument, as a pack of this shape."""
        kind, value = self.types[position], self.values[position]
        if not isinstance(kind, Pack):
            value = self.cast(position, types.float64 if shape.bits == 64 else types.float32)
        elif kind.count > 1:
            return value
        if shape.count == 1:
            return value
        vector = self.builder.insert_element(shape.pack().llvm()(None), value, INT32(0))
        return self.shuffle(vector, [0] * shape.count)

    def shuffle(self, vector: Any, places: list[int]) -> Any:
        indices = ir.Constant(ir.VectorType(INT32, len(places)), places)
        return self.builder.shuffle_vector(vector, vector, indices)

    def address(self, lane: Any = None) -> Any:
        """Of the unit that the second argument names, in the memory that is the first."""
        offset = self.builder.mul(self.integer(1), cgutils.intp_t(self.types[0].lanes))
        offset = offset if lane is None else self.builder.add(offset, lane)
        return self.builder.gep(self.values[0], [offset], inbounds=True)

    def load(self) -> Any:
        pointer = self.builder.bitcast(self.address(), self.result.llvm().as_pointer())
        return self.builder.load(pointer, align=self.result.bits // 8)

    def store(self, shape: Pack) -> None:
        pointer = self.builder.bitcast(self.address(), shape.llvm().as_pointer())
        store = self.builder.store(self.pack(2, shape), pointer, align=shape.bits // 8)
        store.set_metadata("noalias", numbers_scope(self.builder.module))


def numbers_scope(module: Any) -> Any:
    """Tells LLVM that storing a pack changes no setting, so that it reads each outside the loop."""
    domain = module.add_metadata(["pdpsim"])
    return module.add_metadata([module.add_metadata(["numbers", domain])])


def twin(
    function: Any, result: Callable[..., Any], *signatures: tuple[Any, ...], literal: bool = False
) -> Callable[[Callable[[Call], Any]], Any]:
    """Register how a function is compiled. `result` maps argument types to the result's type.

    With `literal`, the type of an argument that is a constant holds its value.
    """
    accepted = signatures or ((types.VarArg(types.Any),),)

    class Template(AbstractTemplate):
        key, prefer_literal = function, literal

        def generic(self, kinds: Any, keywords: Any) -> Any:
            fits = (all(map(isinstance, kinds, signature)) for signature in signatures)
            return result(*kinds)(*kinds) if not signatures or any(fits) else None

    def register(emit: Callable[[Call], Any]) -> Any:
        def lower(context: Any, *rest: Any) -> Any:
            value = emit(Call(context, *rest))
            return context.get_dummy_value() if value is None else value

        infer_global(function, types.Function(Template))
        for signature in accepted:
            lower_builtin(function, *signature)(lower)
        return emit

    return register


def widest(*kinds: Any) -> Pack:
    shapes = [kind for kind in kinds if isinstance(kind, Shaped)]
    return max(shapes, key=lambda shape: shape.count).pack()


def nothing(*kinds: Any) -> Any:
    return types.none


def define_operators() -> None:
    pairs = ((Pack, Pack), (Pack, types.Number), (types.Number, Pack))

    def operands(call: Call) -> tuple[Any, Any]:
        return call.pack(0, call.result), call.pack(1, call.result)

    def arithmetic(function: Any, instruction: str) -> None:
        twin(function, widest, *pairs)(lambda c: getattr(c.builder, instruction)(*operands(c)))

    def comparison(function: Any, symbol: str) -> None:
        instruction = "fcmp_unordered" if symbol == "!=" else "fcmp_ordered"  # as Python treats NaN
        register = twin(function, lambda *kinds: widest(*kinds).mask(), *pairs)
        register(lambda c: getattr(c.builder, instruction)(symbol, *operands(c)))

    for name, instruction in INSTRUCTIONS.items():
        arithmetic(getattr(operator, name), instruction)
        arithmetic(getattr(operator, f"i{name}"), instruction)
    for name, symbol in SYMBOLS.items():
        comparison(getattr(operator, name), symbol)
    twin(operator.neg, widest, (Pack,))(lambda c: c.builder.fneg(*c.values))
    twin(operator.and_, lambda a, b: a, (Mask, Mask))(lambda c: c.builder.and_(*c.values))
    twin(operator.or_, lambda a, b: a, (Mask, Mask))(lambda c: c.builder.or_(*c.values))


define_operators()

twin(operator.getitem, widest, (Packs, types.Integer))(Call.load)
twin(packs.unit, lambda memory, index: memory.pack(width=1))(Call.load)
twin(operator.setitem, nothing, (Packs, types.Integer, Pack), (Packs, types.Integer, types.Number))(
    lambda c: c.store(c.types[0].pack())
)
twin(packs.set_unit, nothing)(lambda c: c.store(c.types[0].pack(width=1)))
twin(packs.view, lambda memory, start: memory)(Call.address)
twin(packs.is_single, lambda pack: types.boolean)(lambda c: cgutils.bool_t(c.types[0].bits == 32))
twin(packs.like, widest)(lambda c: c.pack(1, c.result))
twin(packs.word, lambda number: types.uint64)(lambda c: c.cast(0, types.uint64))


def by_llvm(name: str) -> Callable[[Call], Any]:
    def emit(call: Call) -> Any:
        shape = call.result
        suffix = f"v{shape.count}" * (shape.count > 1) + f"f{shape.bits}"
        prototype = ir.FunctionType(shape.llvm(), [shape.llvm()])
        function = cgutils.get_or_insert_function(
            call.builder.module, prototype, f"llvm.{name}.{suffix}"
        )
        return call.builder.call(function, call.values)

    return emit


twin(abs, widest, (Pack,))(by_llvm("fabs"))
twin(packs.sqrt, widest, (Pack,))(by_llvm("sqrt"))


@twin(packs.where, widest)
def where(call: Call) -> Any:
    return call.builder.select(call.values[0], call.pack(1, call.result), call.pack(2, call.result))


@twin(packs.cell, lambda *kinds: types.float64)
def cell(call: Call) -> Any:
    value = call.builder.load(call.address(lane=call.integer(2)))
    return value if call.types[0].bits == 64 else call.builder.fpext(value, ir.DoubleType())


@twin(packs.set_cell, nothing)
def set_cell(call: Call) -> None:
    value = call.pack(3, Pack(call.types[0].bits, 1, 1))
    call.builder.store(value, call.address(lane=call.integer(2)))


@twin(packs.in_lane, lambda *kinds: types.float64)
def in_lane(call: Call) -> Any:
    shape, value = call.types[0], call.values[0]
    value = call.builder.extract_element(value, call.integer(1)) if shape.count > 1 else value
    return value if shape.bits == 64 else call.builder.fpext(value, ir.DoubleType())


@twin(packs.with_lane, lambda pack, lane, value: pack)
def with_lane(call: Call) -> Any:
    value = call.pack(2, Pack(call.result.bits, 1, 1))
    if call.result.count == 1:
        return value
    return call.builder.insert_element(call.values[0], value, call.integer(1))


@twin(packs.total, lambda pack: pack.pack(width=1))
def total(call: Call) -> Any:
    vector, count = call.values[0], call.types[0].width
    if count == 1:
        return vector
    while count > 1:
        places = list(range(count))
        count //= 2
        halves = call.shuffle(vector, places[:count]), call.shuffle(vector, places[count:])
        vector = call.builder.fadd(*halves)
    return call.builder.extract_element(vector, INT32(0))


@twin(packs.totals, widest)
def totals(call: Call) -> Any:
    """Each step adds the halves of every total that is left, and packs two vectors into one."""
    builder, width = call.builder, call.result.width
    first = builder.bitcast(call.values[0], call.result.llvm().as_pointer())
    addresses = (builder.gep(first, [INT32(k)]) for k in range(width))
    vectors = [builder.load(address, align=call.result.bits // 8) for address in addresses]
    while half := len(vectors) // 2:
        lower = [k for k in range(2 * width) if k % (2 * half) < half]
        halves = [ir.VectorType(INT32, width)([k + more for k in lower]) for more in (0, half)]
        vectors = [
            builder.fadd(*(builder.shuffle_vector(a, b, places) for places in halves))
            for a, b in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


@twin(packs.any_lane, lambda mask: types.boolean)
def any_lane(call: Call) -> Any:
    bits = ir.IntType(call.types[0].count)
    return call.builder.icmp_unsigned("!=", call.builder.bitcast(call.values[0], bits), bits(0))


@twin(packs.two_to, widest)
def two_to(call: Call) -> Any:
    shape, builder = call.result, call.builder
    integers = shape.of(ir.IntType(shape.bits))
    fraction_bits = integers(FRACTION_BITS[shape.bits])
    exponent = builder.shl(builder.bitcast(call.values[1], integers), fraction_bits)
    return builder.bitcast(exponent, shape.llvm())


@twin(packs.exponent_of, widest)
def exponent_of(call: Call) -> Any:
    shape, builder = call.result, call.builder
    integers = shape.of(ir.IntType(shape.bits))
    stored = builder.lshr(
        builder.bitcast(call.values[0], integers), integers(FRACTION_BITS[shape.bits])
    )
    return builder.sitofp(builder.sub(stored, integers(EXPONENT_BIAS[shape.bits])), shape.llvm())
