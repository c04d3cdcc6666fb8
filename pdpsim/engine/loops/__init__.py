"""The loops that apply the equations. From the inside out: steps, trials, epochs and runs.

They are plain Python, and are also what numba compiles. So that they can be, they use only the
operations of backend/packs.py, and `each(layers, function, ...)` in place of a loop over layers or
connections. A test such as `if state.plan.settles:` costs a compiled kernel nothing where the plan
decides it, provided that the names are `plan`, `layer` and `c`: see backend/rewriting.py.
"""
