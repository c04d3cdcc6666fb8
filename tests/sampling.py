"""How many cases the common checks run: a few by default, or as many as PDPSIM_CHECKS says."""

import hashlib
import os


def sampled(cases, usual):
    """Return a fixed sample of the cases, in their own order.

    Cases are ranked by a hash of their text. So every machine runs the same ones, a larger sample
    holds a smaller one, and a new case pushes out no more than one other.
    """
    cases = list(cases)
    count = int(os.environ.get("PDPSIM_CHECKS") or usual)
    ranks = [hashlib.sha256(str(case).encode()).digest() for case in cases]
    chosen = set(sorted(ranks)[:count])
    return [case for case, rank in zip(cases, ranks, strict=True) if rank in chosen]
