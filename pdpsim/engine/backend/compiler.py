"""Compiler machinery: turning the loops into machine code.

numba translates each function to LLVM's language, and LLVM then optimises the whole.
"""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pdpsim.engine.backend import calls  # noqa: F401  (it defines twins)
from pdpsim.engine.backend.machine import ENTRY, target_machine
from pdpsim.engine.backend.machine_words import as_words, size_of
from pdpsim.engine.backend.packs import ALIGNMENT, Choices
from pdpsim.engine.backend.processors import usable_processor
from pdpsim.engine.backend.records import WORD, StateType
from pdpsim.engine.backend.rewriting import rewritten
from pdpsim.engine.backend.snapshot import ARITHMETIC
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.backend.vectors import Call, twin
from pdpsim.engine.loops.epochs import test_patterns
from pdpsim.engine.loops.forward import update_units
from pdpsim.engine.loops.runs import train_runs
from pdpsim.engine.planning.plan import Plan, Work

MOST_STACKED_VALUES = 10_000  # it must fit the smallest stack that a thread is given
OUTSIDE = {"pdpsim_gemm32", "pdpsim_gemm64", "exp", "sqrt"}  # all that a kernel may call

# Large, and called from several places. In the general kernel one copy is nearly as fast as many,
# and takes a fraction of the time to optimise.
OUT_OF_LINE = {test_patterns, update_units}

# From a function, its arguments' types and whether to inline it, to numba's CompileResult.
Translator = Callable[[Callable[..., Any], tuple[Any, ...], bool], Any]


def translate_privately(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    from pdpsim.engine.backend.fragments import translate

    return translate(function, kinds, inline)


def translate_publicly(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    jit = numba.njit([kinds], _nrt=False, error_model="numpy", **options)
    return jit(function).overloads[kinds]


class Translations:
    """Of the functions that a kernel calls, each for the types of its arguments."""

    translator: Translator = translate_privately
    done: dict[Any, Any] = {}  # noqa: RUF012
    callable: set[Any] = set()  # noqa: RUF012

    @classmethod
    def of(cls, function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
        kinds = tuple(types.unliteral(kind) for kind in kinds)
        if (key := (cls.translator, function, kinds)) not in cls.done:
            variant = next((kind.variant for kind in kinds if isinstance(kind, StateType)), None)
            inline = function not in OUT_OF_LINE or bool(variant and variant.plan)
            function = rewritten(function, variant.known if variant else {})
            cls.done[key] = cls.translator(function, kinds, inline)
        return cls.done[key]


def allow_calls_to(function: Callable[..., Any]) -> None:
    Translations.callable.add(function)

    @twin(function, lambda *kinds: Translations.of(function, kinds).signature.return_type)
    def emit(call: Call) -> Any:
        result = Translations.of(function, call.types)
        if Translations.translator is translate_publicly:  # numba then needs each caller whole
            call.context.add_linking_libs([result.library])
        # The arithmetic raises no exceptions, so the status of the call needs no test.
        arguments = call.builder, result.fndesc, result.signature, call.values
        return call.context.call_internal_no_propagate(*arguments)[1]


def allow_calls_to_arithmetic() -> None:
    for module in [module for name, module in sys.modules.items() if name.startswith(ARITHMETIC)]:
        found: list[Any] = [each for each in vars(module).values() if inspect.isfunction(each)]
        found = [each for each in found if each.__module__ == module.__name__]
        found += [f for each in vars(module).values() if isinstance(each, Choices) for f in each]
        for function in dict.fromkeys(found):
            if function not in Translations.callable:
                allow_calls_to(function)


def state_maker(variant: Variant) -> Any:
    """Gives a kernel its State, from the addresses that it is called with."""
    state, plan = StateType(variant), variant.plan

    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        kinds = [
            context.get_value_type(state.parts[k]) for k in ("plan", "work", "memory", "patterns")
        ]
        words, work, memory, patterns = map(builder.inttoptr, addresses, kinds)
        scratch = memory
        # Known to be there, these words may be read ahead of the loops and branches that use them.
        for address, count in ((words, size_of(Plan) + len(state.pieces)), (work, size_of(Work))):
            address.set_metadata("dereferenceable", builder.module.add_metadata([WORD(8 * count)]))
        if plan:
            # As a constant, the plan lets LLVM unroll the loops for this very net.
            table = ir.ArrayType(WORD, len(as_words(plan)))(as_words(plan).tolist())
            words = builder.bitcast(cgutils.global_constant(builder, "plan", table), words.type)
        if plan and plan.size * variant.lanes <= MOST_STACKED_VALUES and not plan.records:
            # No one else can see a copy on the stack, so LLVM may keep its values in registers.
            size = plan.size * variant.lanes
            scratch = cgutils.alloca_once(builder, state.parts["memory"].number, size)
            scratch.align = ALIGNMENT
            cgutils.raw_memcpy(builder, scratch, memory, cgutils.intp_t(size), plan.bits // 8)
        parts = cgutils.create_struct_proxy(state)(context, builder)
        for name, value in zip(state.parts, (words, work, memory, scratch, patterns), strict=True):
            setattr(parts, name, value)
        return parts._getvalue()

    return intrinsic(lambda typing, a, b, c, d: (state(a, b, c, d), emit))


def machine_code(variant: Variant, translator: Translator) -> bytes:
    """An object file, which machine.py can load with no help from numba."""
    processor = usable_processor()
    if numba.config.CPU_NAME is not None:  # numba would hand it to LLVM unchecked
        numba.config.CPU_NAME = processor.name
        numba.config.CPU_FEATURES = processor.features
    Translations.translator = translator
    allow_calls_to_arithmetic()
    make_state = state_maker(variant)

    def entry(plan: int, work: int, memory: int, patterns: int) -> None:
        train_runs(make_state(plan, work, memory, patterns))

    result = translator(entry, (types.int64,) * 4, True)
    module = linked(result)
    module.get_function(result.fndesc.mangled_name).name = ENTRY
    for each in (*module.functions, *module.global_variables):
        if each.name != ENTRY and not each.is_declaration:
            each.linkage = "internal"
    machine = target_machine(processor)
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    # A loop of unknown length is most often a short one, and most packs are vectors already.
    tuning.loop_unrolling = variant.plan is not None
    tuning.loop_vectorization = tuning.loop_unrolling and variant.lanes == variant.width == 1
    tuning.slp_vectorization = tuning.loop_interleaving = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    wanted = {each.name for each in module.functions if each.is_declaration}
    if strays := [name for name in wanted - OUTSIDE if not name.startswith("llvm.")]:
        raise RuntimeError(f"the kernel calls {strays[0]}")  # loading it would end the process
    return machine.emit_object(module)


def linked(entry: Any) -> Any:
    """One LLVM module, of this function and all that it calls."""
    known = {result.fndesc.mangled_name: result for result in Translations.done.values()}
    module, wanted = binding.parse_assembly(entry.library.get_llvm_str()), [entry]
    while wanted:
        wanted = [known[f.name] for f in module.functions if f.is_declaration and f.name in known]
        for result in wanted:
            module.link_in(binding.parse_assembly(result.library.get_llvm_str()))
    return module
