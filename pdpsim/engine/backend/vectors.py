"""Compiler machinery: numba's types for packs, and compiled twins of the operations on them.

A *twin* is how one function of packs.py, or one operator, is compiled. It runs while the kernel is
being made, and computes nothing itself: it *emits* LLVM instructions through a `builder`, and
returns LLVM's name for their result.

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
# These give the layout of an IEEE float, by its size in bits.
FRACTION_BITS = {32: 23, 64: 52}
EXPONENT_BIAS = {32: 127, 64: 1023}
# These give LLVM's names for the functions of Python's `operator` module.
INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
SYMBOLS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class Shaped(types.Type):
    """The base of numba's types for `lanes` runs by `width` units. One of the two is 1."""

    def __init__(self, bits: int, lanes: int, width: int) -> None:
        self.bits = bits
        self.lanes = lanes
        self.width = width
        self.count = lanes * width
        self.number = ir.DoubleType() if bits == 64 else ir.FloatType()
        super().__init__(f"{type(self).__name__}{bits}x{lanes}x{width}")

    def of(self, element: Any) -> Any:
        """Return LLVM's type for a vector of `count` such elements, or for the only one."""
        return ir.VectorType(element, self.count) if self.count > 1 else element

    def pack(self, width: int | None = None) -> "Pack":
        """Return the type of a pack of this shape, or with another width."""
        return Pack(self.bits, self.lanes, width or self.width)

    def mask(self) -> "Mask":
        """Return the type of a mask of this shape."""
        return Mask(self.bits, self.lanes, self.width)


class Pack(Shaped):
    """numba's type for a pack of floats."""

    def llvm(self) -> Any:
        return self.of(self.number)


class Mask(Shaped):
    """numba's type for the result of comparing packs: a bit for each of their values."""

    def llvm(self) -> Any:
        return self.of(ir.IntType(1))


class Packs(Shaped):
    """numba's type for memory that gives packs. It is the address of the first float."""

    def llvm(self) -> Any:
        return self.number.as_pointer()


@register_model(Pack)
@register_model(Mask)
@register_model(Packs)
class ShapedModel(models.PrimitiveModel):
    """The model that tells numba to store each of these types as its `llvm` method says."""

    def __init__(self, manager: Any, shaped: Any) -> None:
        super().__init__(manager, shaped, shaped.llvm())


class Call:
    """One call that is being compiled: its arguments, and the means to emit instructions.

    The methods that take a `position` work on the argument there.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context = context  # numba's knowledge of types and functions
        self.builder = builder  # each of its methods emits an instruction
        self.values = values  # the arguments, as LLVM values
        self.types = signature.args  # numba's types for the arguments
        self.result = signature.return_type  # numba's type for the result

    def integer(self, position: int) -> Any:
        """Emit an argument as an integer."""
        return self.cast(position, types.intp)

    def cast(self, position: int, to: Any) -> Any:
        """Emit an argument, converted to one of numba's types."""
        return self.context.cast(self.builder, self.values[position], self.types[position], to)

    def pack(self, position: int, shape: Shaped) -> Any:
        """Emit an argument as a pack of this shape. A single number is repeated to fill it."""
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
        """Emit a new vector, of the values at these places in a vector."""
        indices = ir.Constant(ir.VectorType(INT32, len(places)), places)
        return self.builder.shuffle_vector(vector, vector, indices)

    def address(self, lane: Any = None) -> Any:
        """Emit the address of `memory[index]`, which are the first two arguments.

        In memory, each unit has a value for every lane before the next unit begins.
        """
        offset = self.builder.mul(self.integer(1), cgutils.intp_t(self.types[0].lanes))
        if lane is not None:
            offset = self.builder.add(offset, lane)
        return self.builder.gep(self.values[0], [offset], inbounds=True)

    def load(self) -> Any:
        """Emit a read of `memory[index]`, as a pack of the result's shape."""
        pointer = self.builder.bitcast(self.address(), self.result.llvm().as_pointer())
        return self.builder.load(pointer, align=self.result.bits // 8)

    def store(self, shape: Pack) -> None:
        """Emit `memory[index] = value`, for a call whose three arguments are those, in order."""
        pointer = self.builder.bitcast(self.address(), shape.llvm().as_pointer())
        store = self.builder.store(self.pack(2, shape), pointer, align=shape.bits // 8)
        # This tells LLVM that the write cannot change a setting, which it may keep in a register.
        store.set_metadata("noalias", numbers_scope(self.builder.module))


def numbers_scope(module: Any) -> Any:
    """Return the label for the pieces of state that are single numbers, such as the settings.

    Reads of those carry the label, and stores of packs are marked as touching nothing that has it.
    So LLVM may read each setting once, outside the loop.
    """
    domain = module.add_metadata(["pdpsim"])
    return module.add_metadata([module.add_metadata(["numbers", domain])])


def twin(
    function: Any, result: Callable[..., Any], *signatures: tuple[Any, ...], literal: bool = False
) -> Callable[[Callable[[Call], Any]], Any]:
    """Return a decorator that registers its function as the way to compile calls of `function`.

    `result` maps the types of the arguments to the type of the result. If any `signatures` are
    given, the twin serves only calls whose arguments have the types in one of them. With `literal`,
    the type of an argument that is a constant holds its value.
    """
    accepted = signatures or ((types.VarArg(types.Any),),)

    class Template(AbstractTemplate):
        """The rule by which numba finds the type of a call."""

        key = function
        prefer_literal = literal

        def generic(self, kinds: Any, keywords: Any) -> Any:
            matches = (all(map(isinstance, kinds, signature)) for signature in signatures)
            if signatures and not any(matches):
                return None
            result_type = result(*kinds)
            return result_type(*kinds)  # calling one of numba's types makes a signature

    def register(emit: Callable[[Call], Any]) -> Any:
        """Tell numba the type of the function's calls, and that `emit` compiles them."""

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            """Emit the instructions for one call, which numba calls lowering it."""
            value = emit(Call(context, builder, signature, values))
            return context.get_dummy_value() if value is None else value

        infer_global(function, types.Function(Template))
        for signature in accepted:
            lower_builtin(function, *signature)(lower)
        return emit

    return register


def widest(*kinds: Any) -> Pack:
    """Return the type of a pack as large as the largest of these types."""
    shapes = [kind for kind in kinds if isinstance(kind, Shaped)]
    return max(shapes, key=lambda shape: shape.count).pack()


def nothing(*kinds: Any) -> Any:
    """Return numba's type for None, the result of a function that returns nothing."""
    return types.none


def define_operators() -> None:
    """Register the twins of arithmetic and comparisons on packs, and of & and | on masks."""
    pairs = ((Pack, Pack), (Pack, types.Number), (types.Number, Pack))

    def operands(call: Call) -> tuple[Any, Any]:
        return call.pack(0, call.result), call.pack(1, call.result)

    def arithmetic(function: Any, instruction: str) -> None:
        @twin(function, widest, *pairs)
        def emit(call: Call) -> Any:
            return getattr(call.builder, instruction)(*operands(call))

    def comparison(function: Any, symbol: str) -> None:
        @twin(function, lambda *kinds: widest(*kinds).mask(), *pairs)
        def emit(call: Call) -> Any:
            # As in Python, != is the only comparison that is true of NaN.
            compare = call.builder.fcmp_unordered if symbol == "!=" else call.builder.fcmp_ordered
            return compare(symbol, *operands(call))

    for name, instruction in INSTRUCTIONS.items():
        arithmetic(getattr(operator, name), instruction)
        arithmetic(getattr(operator, f"i{name}"), instruction)  # += and the like
    for name, symbol in SYMBOLS.items():
        comparison(getattr(operator, name), symbol)
    twin(operator.neg, widest, (Pack,))(lambda call: call.builder.fneg(*call.values))
    twin(operator.and_, lambda a, b: a, (Mask, Mask))(lambda call: call.builder.and_(*call.values))
    twin(operator.or_, lambda a, b: a, (Mask, Mask))(lambda call: call.builder.or_(*call.values))


define_operators()

# Each of these reads: twin(the function, its result's type, its arguments' types)(what to emit).
twin(operator.getitem, widest, (Packs, types.Integer))(Call.load)
twin(packs.unit, lambda memory, index: memory.pack(width=1))(Call.load)
twin(operator.setitem, nothing, (Packs, types.Integer, Pack), (Packs, types.Integer, types.Number))(
    lambda call: call.store(call.types[0].pack())
)
twin(packs.set_unit, nothing)(lambda call: call.store(call.types[0].pack(width=1)))
twin(packs.view, lambda memory, start: memory)(Call.address)
twin(packs.is_single, lambda pack: types.boolean)(
    lambda call: cgutils.bool_t(call.types[0].bits == 32)
)
twin(packs.like, widest)(lambda call: call.pack(1, call.result))
twin(packs.word, lambda number: types.uint64)(lambda call: call.cast(0, types.uint64))


def by_llvm(name: str, order: tuple[int, ...] = (0,)) -> Callable[[Call], Any]:
    """Return a twin that calls one of LLVM's built-in functions, on arguments in this order."""

    def emit(call: Call) -> Any:
        shape = call.result
        suffix = f"v{shape.count}f{shape.bits}" if shape.count > 1 else f"f{shape.bits}"
        prototype = ir.FunctionType(shape.llvm(), [shape.llvm()] * len(order))
        function = cgutils.get_or_insert_function(
            call.builder.module, prototype, f"llvm.{name}.{suffix}"
        )
        return call.builder.call(function, [call.pack(position, shape) for position in order])

    return emit


twin(abs, widest, (Pack,))(by_llvm("fabs"))
twin(packs.sqrt, widest, (Pack,))(by_llvm("sqrt"))
twin(packs.add_exact_product, widest)(by_llvm("fmuladd", order=(1, 2, 0)))


@twin(packs.where, widest)
def where(call: Call) -> Any:
    """Emit a choice between two packs, value by value."""
    return call.builder.select(call.values[0], call.pack(1, call.result), call.pack(2, call.result))


@twin(packs.lane_value, lambda *kinds: types.float64)
def lane_value(call: Call) -> Any:
    """Emit a read of one unit in one lane, as a float64."""
    value = call.builder.load(call.address(lane=call.integer(2)))
    return value if call.types[0].bits == 64 else call.builder.fpext(value, ir.DoubleType())


@twin(packs.set_lane_value, nothing)
def set_lane_value(call: Call) -> None:
    """Emit a write to one unit in one lane."""
    value = call.pack(3, Pack(call.types[0].bits, 1, 1))
    call.builder.store(value, call.address(lane=call.integer(2)))


@twin(packs.in_lane, lambda *kinds: types.float64)
def in_lane(call: Call) -> Any:
    """Emit the value in one lane of a pack, as a float64."""
    shape = call.types[0]
    value = call.values[0]
    if shape.count > 1:
        value = call.builder.extract_element(value, call.integer(1))
    return value if shape.bits == 64 else call.builder.fpext(value, ir.DoubleType())


@twin(packs.with_lane, lambda pack, lane, value: pack)
def with_lane(call: Call) -> Any:
    """Emit a copy of a pack, with another value in one lane."""
    value = call.pack(2, Pack(call.result.bits, 1, 1))
    if call.result.count == 1:
        return value
    return call.builder.insert_element(call.values[0], value, call.integer(1))


@twin(packs.total, lambda pack: pack.pack(width=1))
def total(call: Call) -> Any:
    """Emit the sum over a pack's units, by adding its two halves until one value is left."""
    vector = call.values[0]
    count = call.types[0].width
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
    """Emit a pack of the totals of `width` packs, each added in the same order as by `total`.

    Each round adds the two halves of every sum that is left, which makes two vectors into one.
    """
    builder = call.builder
    width = call.result.width
    first = builder.bitcast(call.values[0], call.result.llvm().as_pointer())
    addresses = (builder.gep(first, [INT32(k)]) for k in range(width))
    vectors = [builder.load(address, align=call.result.bits // 8) for address in addresses]
    while len(vectors) > 1:
        # Two vectors, end to end, hold sums that each have 2 * half terms left to add.
        half = len(vectors) // 2
        lower = [place for place in range(2 * width) if place % (2 * half) < half]
        upper = [place + half for place in lower]
        halves = [ir.VectorType(INT32, width)(places) for places in (lower, upper)]
        vectors = [
            builder.fadd(*(builder.shuffle_vector(a, b, places) for places in halves))
            for a, b in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


@twin(packs.any_unit, lambda mask: types.boolean)
@twin(packs.any_lane, lambda mask: types.boolean)
def any_lane(call: Call) -> Any:
    """Emit a test of whether any bit of a mask is set."""
    bits = ir.IntType(call.types[0].count)
    return call.builder.icmp_unsigned("!=", call.builder.bitcast(call.values[0], bits), bits(0))


@twin(packs.two_to, widest)
def two_to(call: Call) -> Any:
    """Emit a power of 2, by shifting the biased power into the exponent's bits of a float."""
    builder = call.builder
    shape = call.result
    integers = shape.of(ir.IntType(shape.bits))
    fraction_bits = integers(FRACTION_BITS[shape.bits])
    exponent = builder.shl(builder.bitcast(call.values[1], integers), fraction_bits)
    return builder.bitcast(exponent, shape.llvm())


@twin(packs.exponent_of, widest)
def exponent_of(call: Call) -> Any:
    """Emit the exponent of a float, by shifting its fraction away and taking off the bias."""
    builder = call.builder
    shape = call.result
    integers = shape.of(ir.IntType(shape.bits))
    bits = builder.bitcast(call.values[0], integers)
    biased = builder.lshr(bits, integers(FRACTION_BITS[shape.bits]))
    exponent = builder.sub(biased, integers(EXPONENT_BIAS[shape.bits]))
    return builder.sitofp(exponent, shape.llvm())
