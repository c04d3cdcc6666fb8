"""Running the engine's loops, either in Python's interpreter or as machine code.

A *kernel* is the loops in a form that can be called. Two tools compile one: numba works out the
type of every value and translates Python into LLVM's language, and LLVM turns that into machine
code. Only packs.py is needed to read the loops.

packs.py           the values that the loops work on, and the operations on them
tiers.py           whether to interpret a job or to compile it
kernels.py         making a kernel in either way
variants.py        which jobs one compiled kernel serves
cache.py           compiled kernels on disk
snapshot.py        the engine's source, read once
rewriting.py       changes to a function's source, before it is run or compiled
translations.py    each function in LLVM's language; fragments.py is its quick way through numba
compiler.py        making machine code of those
vectors.py         how packs are compiled
records.py         how the Plan, the Work and the State are read in compiled code
calls.py           how calls of other functions are compiled
machine_words.py   how records are handed to a kernel
machine.py         loading machine code
processors.py      which processor it is made for
blas.py            the library that multiplies large matrices
"""
