"""Running the loops: in the interpreter, or compiled by numba and LLVM."""
