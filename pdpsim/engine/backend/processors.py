"""Choosing the processor to compile for: this one, or another that NUMBA_CPU_NAME names."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import llvmlite
from llvmlite import binding

from pdpsim.base.errors import quoted, warn

GENERIC = "generic"  # LLVM's name for what all the processors of one architecture can do
THIS_MACHINE = ("", "host", "native")  # other compilers take these names, but LLVM does not
# This script compiles an empty function for the processor that its arguments describe.
TRIAL = """
import sys
folder, triple, name, features = sys.argv[1:]
sys.path.append(folder)
from llvmlite import binding
binding.initialize_native_target()
binding.initialize_native_asmprinter()
machine = binding.Target.from_triple(triple).create_target_machine(name, features)
machine.emit_object(binding.parse_assembly("define void @f() { ret void }"))
"""


class Processor(NamedTuple):
    """A processor, as LLVM describes one."""

    triple: str  # the architecture and the system, such as x86_64-unknown-linux-gnu
    name: str
    features: str  # the extra instructions that it has or lacks, such as +avx2,-avx512f


def this_processor() -> Processor:
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # on some systems LLVM cannot list the features
        features = ""
    return Processor(binding.get_process_triple(), binding.get_host_cpu_name(), features)


def generic_processor() -> Processor:
    return Processor(binding.get_process_triple(), GENERIC, "")


@cache
def wanted_processor() -> Processor:
    """Return the processor that the environment asks for, which LLVM may not know."""
    name = os.environ.get("NUMBA_CPU_NAME", "")
    if name.lower() in THIS_MACHINE:
        return this_processor()
    return Processor(binding.get_process_triple(), name, os.environ.get("NUMBA_CPU_FEATURES", ""))


@cache
def usable_processor() -> Processor:
    """Return the processor to compile for: the wanted one, or a generic one if that is unknown.

    This machine's own could not stand in, as other machines may share the wanted one's kernels.
    """
    wanted = wanted_processor()
    if wanted in (this_processor(), generic_processor()) or is_known(wanted):
        return wanted
    asked = f"NUMBA_CPU_NAME={quoted(wanted.name)}"
    if wanted.features:
        asked += f" with NUMBA_CPU_FEATURES={quoted(wanted.features)}"
    warn(
        f"The compiler cannot use {asked}, so pdpsim is compiling for a generic processor, which is"
        " slower. Unset NUMBA_CPU_NAME to compile for this machine."
    )
    return generic_processor()


def is_known(processor: Processor) -> bool:
    """True if LLVM can compile for a processor.

    Another process makes the trial, because LLVM may end the process in which it fails.
    """
    import subprocess

    folder = str(Path(llvmlite.__file__).parents[1])
    trial = subprocess.run(
        [sys.executable, "-P", "-c", TRIAL, folder, *processor],
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return trial.returncode == 0 and b"not a recognized" not in trial.stderr
