"""What a compiled kernel is good for."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pdpsim.engine.planning.plan import HIDDEN, OUTPUT, Plan

# A general kernel serves any net, but only with these parts of its plan. Each of them decides on
# so much code that it is quicker to compile a kernel for each case than one for them all.
FIXED_IN_GENERAL = (
    *("optimizer", "settles", "unrolled", "competes"),
    *("at_random", "has_dynamics", "has_external", "associates"),
)


def alike(name: str, rows: Sequence[Any]) -> dict[str, Any]:
    columns = zip(rows[0]._fields, zip(*rows, strict=True), strict=True) if rows else ()
    return {
        f"{name}.{field}": values[0]
        for field, values in columns
        if type(values[0]) is bool and len(set(values)) == 1
    }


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
        known |= {} if tailored else {"pairs": False}
        known |= {"blas": plan.blas}  # which is slow to import
        self.constants: dict[str, Any] = {f"plan.{name}": value for name, value in known.items()}
        self.constants |= {"width": plan.width, "lanes": lanes}
        self.key = (self.bits, self.plan, *self.constants.items())

    @cached_property
    def known(self) -> dict[str, Any]:
        """The constants; and in a tailored kernel, what all layers or connections have alike."""
        if not self.plan:
            return self.constants
        computed = [layer for layer in self.plan.layers if layer.role in (HIDDEN, OUTPUT)]
        found = alike("layer", self.plan.layers) | alike("c", self.plan.connections)
        if len(activations := {layer.activation for layer in computed}) == 1:
            found["layer.activation"] = activations.pop()
        return self.constants | found

    @property
    def may_use_blas(self) -> bool:
        return self.constants["plan.blas"]

    @cached_property
    def name(self) -> str:
        return hashlib.sha256(repr(self.key).encode()).hexdigest()[:24]
