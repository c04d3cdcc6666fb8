"""Loading a kernel's machine code. It takes only LLVM, which imports far faster than numba."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding

from pdpsim.engine.backend.processors import Processor, generic_processor

ENTRY = "pdpsim_kernel"
# As numba has it: room for a result and for an exception, and then the arguments.
PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 6)


def target_machine(processor: Processor) -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    triple, name, features = processor
    target = binding.Target.from_triple(triple)
    placing = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, 3, placing, "jitdefault", jit=True)


def load(code: bytes) -> Callable[[int, int, int, int], None]:
    """The kernel, as a function of addresses. Other threads may run while it does."""
    binding.check_jit_execution()  # else LLVM would say nothing, and the first call would crash
    machine = target_machine(generic_processor())  # the code is made already, so any will do
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    entry = PROTOTYPE(engine.get_function_address(ENTRY))

    def call(*addresses: int, owner: Any = engine) -> None:  # the engine owns the code's memory
        room = (ctypes.c_void_p * 2)()
        entry(ctypes.addressof(room), ctypes.addressof(room) + 8, *addresses)

    return call


@cache
def link_blas() -> None:
    """Tell LLVM where the matrix products are."""
    from pdpsim.engine.backend.blas import gemm_address

    for bits in (32, 64):
        binding.add_symbol(f"pdpsim_gemm{bits}", gemm_address(bits))
