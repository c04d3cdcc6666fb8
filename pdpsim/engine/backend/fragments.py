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
    """The LLVM code of one function, which is not run by itself but is linked into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        """Do little more than turn variables into registers, which shrinks the code greatly."""
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        module.data_layout = self._codegen._data_layout
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        """Do nothing, as the whole kernel is optimised later."""

    def _finalize_final_module(self) -> None:
        """Mark the code as finished, without making machine code of it."""
        self._finalized = True


class Pipeline(compiler.CompilerBase):
    """numba's stages of translation, without those for closures, arrays and the like.

    The loops do not use such things.
    """

    def define_pipelines(self) -> list[Any]:
        """Return the stages, which read the bytecode, infer the types and emit LLVM code."""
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
    """Translate a function for these types of argument, and return numba's CompileResult."""
    flags = compiler.Flags()
    flags.no_compile = True  # make no machine code
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True  # only compiled code calls it
    flags.no_rewrites = True
    flags.forceinline = inline
    flags.nrt = False  # the loops allocate nothing, so they need no run-time support from numba
    flags.error_model = "numpy"  # dividing by 0 gives inf or NaN, and raises no exception
    typing = cpu_target.typing_context
    target = cpu_target.target_context
    library = Fragment(target.codegen(), function.__name__)
    result = compiler.compile_extra(
        typing, target, function, kinds, None, flags, {}, library, Pipeline
    )
    library.finalize()
    return result
