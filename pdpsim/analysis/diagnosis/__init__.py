"""Why a net fails, and what to try.

findings.py puts the checks of a run in order. Most checks take the run's `Evidence`, and return a
`Cause` or a `Finding` if they find their fault, or else None. A check that cannot put a figure on
its fault is also given `unexplained`, the tss that no earlier cause accounts for, and claims that.
"""
