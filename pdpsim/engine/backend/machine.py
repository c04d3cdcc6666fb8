"""Loading a kernel's machine code. That needs only LLVM, which imports far faster than numba."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding

from pdpsim.engine.backend.processors import Processor, generic_processor

ENTRY = "pdpsim_kernel"  # the name of the kernel's function in its object file
# A function that numba has compiled takes the addresses of room for its result and for an
# exception, and then its own arguments, of which a kernel has four.
PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 6)
POINTER_BYTES = 8


def target_machine(processor: Processor) -> Any:
    """Return LLVM's object for making and loading the machine code of a processor."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor
    target = binding.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def load(code: bytes) -> Callable[[int, int, int, int], None]:
    """Load an object file, and return its kernel as a function of four addresses.

    Other threads may run while the kernel does.
    """
    # Where memory may not be executed, LLVM would say nothing, and the first call would crash.
    binding.check_jit_execution()
    machine = target_machine(generic_processor())  # the code is made already, so any will do
    loader = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    loader.add_object_file(binding.ObjectFileRef.from_data(code))
    loader.finalize_object()
    entry = PROTOTYPE(loader.get_function_address(ENTRY))

    # LLVM's loader owns the code's memory, and the default argument keeps it alive.
    def call(*addresses: int, owner: Any = loader) -> None:
        room = (ctypes.c_void_p * 2)()  # for the result, and for an exception
        start = ctypes.addressof(room)
        entry(start, start + POINTER_BYTES, *addresses)

    return call


@cache
def link_blas() -> None:
    """Tell LLVM the addresses of BLAS's matrix products, so that a kernel can call them."""
    from pdpsim.engine.backend.blas import gemm_address

    for bits in (32, 64):
        binding.add_symbol(f"pdpsim_gemm{bits}", gemm_address(bits))
