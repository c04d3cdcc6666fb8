"""Variants of the compiled kernel: what each takes as constant, and so which jobs it serves."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pdpsim.engine.planning.plan import HIDDEN, OUTPUT, Plan

# A general kernel serves any net whose plan has the same values for these. Each of them decides on
# so much code that it is quicker to compile a kernel for each case than one for them all.
FIXED_IN_GENERAL = (
    *("optimizer", "settles", "unrolled", "contrasts", "competes", "maps"),
    *("in_random_order", "has_dynamics", "has_net_noise", "has_external", "holds", "associates"),
)
# A tailored kernel is translated with these numbers, and its flags, as constants. It leaves sizes
# and counts for LLVM to fill in, so that nets of other sizes can share its translations.
FIXED_IN_TAILORED = ("rule", "optimizer", "order", "block")


class Variant:
    """A description of one compiled kernel. Jobs whose variants have equal keys can share it."""

    def __init__(self, plan: Plan, lanes: int, tailored: bool) -> None:
        self.bits = plan.bits
        self.width = plan.width
        self.lanes = lanes
        self.plan = plan if tailored else None  # a general kernel is given its plan when it runs
        fixed = fixed_fields(plan, tailored)
        # The constants are named as the loops name them, for rewriting.py to put in their values.
        self.constants: dict[str, Any] = {f"plan.{name}": value for name, value in fixed.items()}
        self.constants |= {"width": plan.width, "lanes": lanes}
        self.key = (self.bits, self.plan, *self.constants.items())

    @cached_property
    def known(self) -> dict[str, Any]:
        """The constants, and what a tailored kernel knows of its layers and its connections.

        That is how many they are, and what they all have in common. The latter takes effect where
        the loops call a layer `layer`, and a connection `c`.
        """
        if not self.plan:
            return self.constants
        layers = self.plan.layers
        common = common_flags("layer", layers) | common_flags("c", self.plan.connections)
        activations = {layer.activation for layer in layers if layer.role in (HIDDEN, OUTPUT)}
        if len(activations) == 1:
            common["layer.activation"] = activations.pop()
        counts = {
            "len(plan.layers)": len(layers),
            "len(plan.connections)": len(self.plan.connections),
        }
        return self.constants | counts | common

    @property
    def may_use_blas(self) -> bool:
        return self.constants["plan.blas"]

    @cached_property
    def name(self) -> str:
        """A short digest of the key, which is the same in every process."""
        return hashlib.sha256(repr(self.key).encode()).hexdigest()[:24]


def fixed_fields(plan: Plan, tailored: bool) -> dict[str, Any]:
    """Return the fields of a plan that a kernel is compiled for, by name, as in `uses.noise`."""
    if tailored:
        fixed = {name: getattr(plan, name) for name in FIXED_IN_TAILORED}
        fixed |= flags_of(plan, "") | flags_of(plan.uses, "uses.")
        fixed |= flags_of(plan.settling, "settling.")
    else:
        fixed = {name: getattr(plan, name) for name in FIXED_IN_GENERAL}
        if plan.block == 1:
            fixed["block"] = 1
        fixed["pairs"] = False
    fixed["blas"] = plan.blas  # BLAS is slow to import, so only kernels that need it may call it
    return fixed


def flags_of(record: Any, prefix: str) -> dict[str, bool]:
    """Return the fields of a record that are true or false, with a prefix to their names."""
    return {prefix + name: value for name, value in record._asdict().items() if type(value) is bool}


def common_flags(name: str, rows: Sequence[Any]) -> dict[str, Any]:
    """Return each flag that is the same in all the rows, under the key `name.flag`."""
    if not rows:
        return {}
    first, *others = (flags_of(row, f"{name}.") for row in rows)
    return {key: flag for key, flag in first.items() if all(row[key] == flag for row in others)}
