"""Kernels compile for Macs and for Windows, and call only what those systems have.

LLVM can make any system's machine code on Linux.
"""

import re
import sys

import pytest
from helpers import narrow_and_wide_nets, net, random_patterns
from llvmlite import binding
from sampling import sampled

import pdpsim
from pdpsim.engine import Job
from pdpsim.engine.backend import compiler
from pdpsim.engine.backend.machine import target_machine
from pdpsim.engine.backend.processors import Processor
from pdpsim.engine.backend.tiers import has_lanes
from pdpsim.engine.backend.translations import translate_privately
from pdpsim.engine.backend.variants import Variant

# pdpsim provides the first two, and every C library has the rest.
EVERYWHERE = {"pdpsim_gemm32", "pdpsim_gemm64", "exp", "sqrt", "memcpy", "memmove", "memset"}
ON_MACS = {"memset_pattern16", "bzero", "__bzero", "___chkstk_darwin"}
# On Windows, llvmlite asks for object files in the ELF format.
SYSTEMS = {
    Processor("x86_64-apple-darwin21.6.0", "skylake", ""): ON_MACS,
    Processor("arm64-apple-darwin23.0.0", "apple-m1", ""): ON_MACS,
    Processor("x86_64-pc-windows-msvc-elf", "znver3", ""): {"__chkstk"},
    Processor("aarch64-pc-windows-msvc-elf", "generic", ""): {"__chkstk"},
}

NETS = narrow_and_wide_nets()
NETS["blocks"] = net(70, 37, 9, patterns=random_patterns(100, 70, 9), update="epoch")
KINDS = [
    (name, precision, tier, lanes)
    for name in NETS
    for precision in ("float64", "float32")
    for tier in ("compiled", "tailored")
    for lanes in (1, 8)
    if lanes == 1 or name.startswith("narrow")
]
# LLVM 20 turns the loops that fill memory in this one into calls, on a Mac.
FILLING = ("wide elman", "float64", "tailored", 1)


def outside_names(assembly, processor):
    """The names that some instruction refers to, but that the kernel does not define."""
    defined = set(re.findall(r"^([\w.$]+):", assembly, re.MULTILINE))
    called = set(re.findall(r"^\t(?:bl|b|callq|jmp)\t([\w.$]+)", assembly, re.MULTILINE))
    # In the large code model, a function's address is put in a register first.
    addressed = re.findall(r"movabsq\t\$([A-Za-z_][\w.$]*)|adrp\t\w+, ([\w.$]+)", assembly)
    names = (called | {name for pair in addressed for name in pair if name}) - defined
    if "darwin" in processor.triple:  # there, each name of C has an underscore before it
        return {name.removeprefix("_") for name in names}
    return names


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' LLVM may lack these targets")
@pytest.mark.parametrize(("name", "precision", "tier", "lanes"), [FILLING, *sampled(KINDS, 1)])
def test_a_kernel_calls_only_what_each_system_has(name, precision, tier, lanes):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    model = pdpsim.load(NETS[name], precision=precision).model
    plan = Job(model.problem(model.patterns)).plan
    variant = Variant(plan, lanes if has_lanes(plan) else 1, tier == "tailored")
    for processor, provided in SYSTEMS.items():
        machine = target_machine(processor)
        module = compiler.kernel_module(variant, translate_privately, machine)
        names = outside_names(machine.emit_assembly(module), processor)
        assert names <= EVERYWHERE | provided, processor
        if (name, precision, tier, lanes) == FILLING:
            assert "memcpy" in names  # so the assembly was read aright
