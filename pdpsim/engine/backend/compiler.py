"""Compiler machinery: turning the loops into machine code.

numba translates each function to LLVM's language, once for each set of argument types (`kinds`).
The translations are joined into one module, which LLVM then optimises as a whole.
"""

import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pdpsim.engine.backend import calls  # noqa: F401  (it defines twins)
from pdpsim.engine.backend.machine import ENTRY, target_machine
from pdpsim.engine.backend.machine_words import WORD_BYTES, as_words, size_of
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

MOST_STACKED_VALUES = 10_000  # so many must fit the smallest stack that a thread is given
# These are the only functions outside itself that a kernel may call. The last is in the C library
# of macOS, and LLVM 20 calls it there in place of a loop that fills memory.
OUTSIDE_FUNCTIONS = {"pdpsim_gemm32", "pdpsim_gemm64", "exp", "sqrt", "memset_pattern16"}

# Other functions are inlined: copied into each of their callers. These are large, and are called
# from several places. In the general kernel one copy of them is nearly as fast as many, and takes
# a fraction of the time to optimise.
OUT_OF_LINE = {test_patterns, update_units}

# A translator takes a function, the types of its arguments and whether to inline it. It returns
# numba's CompileResult, which holds the function's signature and its LLVM code.
Translator = Callable[[Callable[..., Any], tuple[Any, ...], bool], Any]


def translate_privately(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """Translate a function in the quick way, which builds on numba's private classes."""
    from pdpsim.engine.backend.fragments import translate

    return translate(function, kinds, inline)


def translate_publicly(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """Translate a function by numba's public interface, which is several times slower."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    jit = numba.njit([kinds], _nrt=False, error_model="numpy", **options)
    return jit(function).overloads[kinds]


class Translations:
    """The functions that have been translated in this process, for all its kernels to share."""

    translator: Translator = translate_privately
    done: dict[Any, Any] = {}  # by (translator, function, kinds)
    allowed: set[Any] = set()  # the functions that compiled code may call

    @classmethod
    def of(cls, function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
        """Return a function's translation for these types of argument, making it if need be."""
        kinds = tuple(types.unliteral(kind) for kind in kinds)
        key = (cls.translator, function, kinds)
        if key not in cls.done:
            # A function that is given the State belongs to one variant. The rest serve them all.
            variant = next((kind.variant for kind in kinds if isinstance(kind, StateType)), None)
            is_tailored = variant is not None and variant.plan is not None
            inline = is_tailored or function not in OUT_OF_LINE
            function = rewritten(function, variant.known if variant else {})
            cls.done[key] = cls.translator(function, kinds, inline)
        return cls.done[key]


def allow_calls_to(function: Callable[..., Any]) -> None:
    """Let compiled code call a plain Python function, which is translated when first called."""
    Translations.allowed.add(function)

    @twin(function, lambda *kinds: Translations.of(function, kinds).signature.return_type)
    def emit(call: Call) -> Any:
        """Emit a call of the function's translation."""
        result = Translations.of(function, call.types)
        if Translations.translator is translate_publicly:  # numba then needs each caller whole
            call.context.add_linking_libs([result.library])
        # The arithmetic raises no exceptions, so the status of the call needs no test.
        _status, value = call.context.call_internal_no_propagate(
            call.builder, result.fndesc, result.signature, call.values
        )
        return value


def allow_calls_to_arithmetic() -> None:
    """Let compiled code call every function of the equations and the loops."""
    modules = [module for name, module in sys.modules.items() if name.startswith(ARITHMETIC)]
    for module in modules:
        for function in functions_of(module):
            if function not in Translations.allowed:
                allow_calls_to(function)


def functions_of(module: ModuleType) -> list[Callable[..., Any]]:
    """Return the functions that a module defines, and those in any `Choices` that it has."""
    functions: list[Callable[..., Any]] = []
    for value in vars(module).values():
        if inspect.isfunction(value) and value.__module__ == module.__name__:
            functions.append(value)
        elif isinstance(value, Choices):
            functions.extend(value)
    return functions


def state_maker(variant: Variant) -> Any:
    """Return a function, for compiled code only, that makes the State from four addresses.

    They are the addresses that the kernel is called with: of its plan, work, memory and patterns.
    """
    state = StateType(variant)
    plan = variant.plan

    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        """Emit the State, as a structure of pointers."""
        names = ("plan", "work", "memory", "patterns")
        pointer_types = [context.get_value_type(state.parts[name]) for name in names]
        plan_words, work, memory, patterns = map(builder.inttoptr, addresses, pointer_types)
        mark_as_readable(builder, plan_words, size_of(Plan) + len(state.pieces))
        mark_as_readable(builder, work, size_of(Work))
        scratch = memory
        if plan:
            # As a constant, the plan lets LLVM unroll the loops for this very net.
            words = as_words(plan).tolist()
            table = cgutils.global_constant(builder, "plan", ir.ArrayType(WORD, len(words))(words))
            plan_words = builder.bitcast(table, plan_words.type)
        if plan and plan.size * variant.lanes <= MOST_STACKED_VALUES and not plan.records:
            # No one else can see a copy on the stack, so LLVM may keep its values in registers.
            size = plan.size * variant.lanes
            scratch = cgutils.alloca_once(builder, state.parts["memory"].number, size)
            scratch.align = ALIGNMENT
            cgutils.raw_memcpy(builder, scratch, memory, cgutils.intp_t(size), plan.bits // 8)
        parts = cgutils.create_struct_proxy(state)(context, builder)
        parts.plan = plan_words
        parts.work = work
        parts.memory = memory
        parts.scratch = scratch
        parts.patterns = patterns
        return parts._getvalue()

    # An intrinsic is a function that numba compiles by calling `emit`.
    return intrinsic(lambda typing, a, b, c, d: (state(a, b, c, d), emit))


def mark_as_readable(builder: Any, address: Any, words: int) -> None:
    """Tell LLVM that so many words exist, so it may read them ahead of loops and branches."""
    address.set_metadata("dereferenceable", builder.module.add_metadata([WORD(WORD_BYTES * words)]))


def machine_code(variant: Variant, translator: Translator) -> bytes:
    """Compile a kernel, and return an object file that machine.py can load without numba."""
    processor = usable_processor()
    if numba.config.CPU_NAME is not None:  # numba would hand it to LLVM unchecked
        numba.config.CPU_NAME = processor.name
        numba.config.CPU_FEATURES = processor.features
    machine = target_machine(processor)
    return machine.emit_object(kernel_module(variant, translator, machine))


def kernel_module(variant: Variant, translator: Translator, machine: Any) -> Any:
    """Return a kernel in LLVM's language, optimised for this machine."""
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
            each.linkage = "internal"  # so that LLVM may drop it, once it has been inlined
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    optimise(module, machine, variant)
    check_outside_calls(module)
    return module


def optimise(module: Any, machine: Any, variant: Variant) -> None:
    """Run LLVM's optimiser on a kernel's module."""
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    # A loop of unknown length is most often a short one, and most packs are vectors already.
    is_tailored = variant.plan is not None
    tuning.loop_unrolling = is_tailored
    tuning.loop_vectorization = is_tailored and variant.lanes == variant.width == 1
    tuning.slp_vectorization = False
    tuning.loop_interleaving = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)


def check_outside_calls(module: Any) -> None:
    """Check that a kernel calls no missing function, as loading it would then end the process."""
    for function in module.functions:
        is_provided = function.name in OUTSIDE_FUNCTIONS or function.name.startswith("llvm.")
        if function.is_declaration and not is_provided:
            raise RuntimeError(f"the kernel calls {function.name}")


def linked(entry: Any) -> Any:
    """Return one LLVM module that has a translated function and all that it calls."""
    translated = {result.fndesc.mangled_name: result for result in Translations.done.values()}
    module = binding.parse_assembly(entry.library.get_llvm_str())
    while True:
        # A declaration is a function that the module calls, but whose code it lacks.
        declared = [function.name for function in module.functions if function.is_declaration]
        missing = [translated[name] for name in declared if name in translated]
        if not missing:
            return module
        for result in missing:
            module.link_in(binding.parse_assembly(result.library.get_llvm_str()))
