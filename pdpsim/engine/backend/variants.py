"""What a compiled kernel is good for."""

import hashlib
from functools import cached_property
from typing import Any

from pdpsim.engine.build.plan import Plan

# A general kernel serves any net, but only with these parts of its plan. Each of them decides on
# so much code that it is quicker to compile a kernel for each case than one for them all.
FIXED_IN_GENERAL = (
    *("optimizer", "settles", "unrolled", "competes"),
    *("at_random", "has_dynamics", "has_external", "associates"),
)


class Variant:
    def __init__(self, plan: Plan, lanes: int, tailored: bool) -> None:
        self.bits, self.width, self.lanes = plan.bits, plan.width, lanes
        self.plan = plan if tailored else None
        numbers = {
            name: value for name, value in plan._asdict().items() if type(value) in (int, bool)
        }
        numbers |= {f"uses.{name}": value for name, value in plan.uses._asdict().items()}
        numbers |= {f"settling.{name}": value for name, value in plan.settling._asdict().items()}
        known = numbers if tailored else {name: numbers[name] for name in FIXED_IN_GENERAL}
        known |= {"block": 1} if plan.block == 1 else {}
        known |= {"blas": plan.blas}  # which is slow to import
        self.constants: dict[str, Any] = {f"plan.{name}": value for name, value in known.items()}
        self.constants |= {"width": plan.width, "lanes": lanes}
        self.key = (self.bits, self.plan, *self.constants.items())

    @property
    def may_use_blas(self) -> bool:
        return self.constants["plan.blas"]

    @cached_property
    def name(self) -> str:
        return hashlib.sha256(repr(self.key).encode()).hexdigest()[:24]
