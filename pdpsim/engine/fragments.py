"""Compiler machinery: letting a kernel call plain Python functions.

This does what numba's `register_jitable` does, except that a function is only translated. numba
would also optimise it and make machine code, once for each level of callers above it, which takes
several times as long as optimising the whole kernel once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from pdpsim.engine.vectors import Call, twin


class Fragment(JITCodeLibrary):
    """LLVM code that is only ever linked into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        """Only turn variables into registers, which shrinks the code many times over."""
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        module.data_layout = self._codegen._data_layout
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def translate(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = flags.no_rewrites = True
    flags.nrt, flags.error_model = False, "numpy"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = Fragment(target.codegen(), function.__name__)
    return compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library)


def allow_calls_to(function: Callable[..., Any]) -> None:
    def translated(kinds: tuple[Any, ...]) -> Any:
        return translate(function, tuple(types.unliteral(kind) for kind in kinds))

    @twin(function, lambda *kinds: translated(kinds).signature.return_type)
    def emit(call: Call) -> Any:
        result = translated(call.types)
        call.context.add_linking_libs([result.library])
        # The arithmetic raises no exceptions, so the status of the call needs no test.
        arguments = call.builder, result.fndesc, result.signature, call.values
        return call.context.call_internal_no_propagate(*arguments)[1]
