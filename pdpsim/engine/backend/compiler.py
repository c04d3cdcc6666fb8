"""Compiler machinery: turning the loops into machine code.

The translations of a kernel's functions are joined into one module, which LLVM then optimises as a
whole.
"""

from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pdpsim.engine.backend.machine import ENTRY, target_machine
from pdpsim.engine.backend.machine_words import WORD_BYTES, as_words, size_of
from pdpsim.engine.backend.packs import ALIGNMENT
from pdpsim.engine.backend.processors import usable_processor
from pdpsim.engine.backend.records import WORD, StateType
from pdpsim.engine.backend.translations import Translations, Translator
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.loops.runs import train_runs
from pdpsim.engine.planning.plan import Plan, Work

MOST_STACKED_VALUES = 160  # in a lane. With more, the registers overflow, and the stack is slower
# These are the only functions outside itself that a kernel may call. The last is in the C library
# of macOS, and LLVM 20 calls it there in place of a loop that fills memory.
OUTSIDE_FUNCTIONS = {"pdpsim_gemm32", "pdpsim_gemm64", "exp", "sqrt", "memset_pattern16"}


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
        number = state.parts["memory"].number
        scratch = memory
        if plan:
            # As a constant, the plan lets LLVM unroll the loops for this very net.
            words = as_words(plan).tolist()
            table = cgutils.global_constant(builder, "plan", ir.ArrayType(WORD, len(words))(words))
            plan_words = builder.bitcast(table, plan_words.type)
        if plan and plan.size <= MOST_STACKED_VALUES and not plan.records:
            size = plan.size * variant.lanes
            scratch = on_stack(builder, number, size)
            cgutils.raw_memcpy(builder, scratch, memory, cgutils.intp_t(size), plan.bits // 8)
        parts = cgutils.create_struct_proxy(state)(context, builder)
        parts.plan = plan_words
        parts.work = work
        parts.memory = memory
        parts.scratch = scratch
        parts.subtotals = on_stack(builder, number, variant.lanes * variant.width**2)
        parts.patterns = patterns
        return parts._getvalue()

    # An intrinsic is a function that numba compiles by calling `emit`.
    return intrinsic(lambda typing, a, b, c, d: (state(a, b, c, d), emit))


def on_stack(builder: Any, number: Any, count: int) -> Any:
    """Emit room for so many numbers. No one else can see it, so LLVM may use registers instead."""
    address = cgutils.alloca_once(builder, number, count)
    address.align = ALIGNMENT
    return address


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
    translations = Translations(variant, translator)
    make_state = state_maker(variant)

    def entry(plan: int, work: int, memory: int, patterns: int) -> None:
        train_runs(make_state(plan, work, memory, patterns))

    translation = translations.new(entry, (types.int64,) * 4, inline=True)
    module = translations.linked(translation)
    module.get_function(translation.name).name = ENTRY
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
    # With the functions inlined first, a large kernel compiles in two thirds of the time.
    inlining = binding.create_new_module_pass_manager()
    inlining.add_always_inliner_pass()
    inlining.add_global_dead_code_eliminate_pass()
    inlining.run(module, passes)
    passes.getModulePassManager().run(module, passes)


def check_outside_calls(module: Any) -> None:
    """Check that a kernel calls no missing function, as loading it would then end the process."""
    for function in module.functions:
        is_provided = function.name in OUTSIDE_FUNCTIONS or function.name.startswith("llvm.")
        if function.is_declaration and not is_provided:
            raise RuntimeError(f"the kernel calls {function.name}")
