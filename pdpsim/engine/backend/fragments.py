"""Compiler machinery: translating one function to LLVM's language, and no further.

numba's public way would also optimise it and make machine code, once for each level of callers
above it. That takes several times as long as optimising the whole kernel once. This file alone
builds on numba's private classes, and compiler.py does without it if they have changed.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target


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


class Pipeline(compiler.CompilerBase):
    """Without numba's passes for closures, arrays and the like, which the loops do not use."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("fragment")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.AnnotateTypes,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(each)
        manager.finalize()
        return [manager]


@global_compiler_lock
def translate(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline, flags.no_rewrites = inline, True
    flags.nrt, flags.error_model = False, "numpy"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = Fragment(target.codegen(), function.__name__)
    result = compiler.compile_extra(
        typing, target, function, kinds, None, flags, {}, library, Pipeline
    )
    library.finalize()
    return result
