"""Reading the settling section of a spec."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.spec.document import Document
from pdpsim.spec.schema import LayerSpec, Settling

SETTLING_EXAMPLE = "`settling: {cycles: 10}`"


def settling_from(given: dict[str, Any], document: Document) -> Settling | None:
    """Return the settling that these keys ask for, or None if the net does not settle."""
    if not given and "settling" not in document.content:
        return None
    settling = Settling(**given)
    if not settling.cycles:
        message = f"settling needs `cycles`. Give --cycles, or write {SETTLING_EXAMPLE}."
        raise PdpsimError(message, document.where("settling", *list(given)[:1]))
    check_limits(settling, document)
    if settling.scored_cycles <= settling.cycles:
        return settling
    # A test with fewer cycles than the spec has should need no second option.
    cycles_is_option = document.origin("settling", "cycles").is_option
    if cycles_is_option and not document.origin("settling", "scored_cycles").is_option:
        return replace(settling, scored_cycles=settling.cycles)
    message = f"scored_cycles is more than the {settling.cycles} cycles that there are. Lower it."
    raise PdpsimError(message, document.where("settling", "scored_cycles"))


def check_limits(settling: Settling, document: Document) -> None:
    """Refuse more cycles, or more updates of single units, than one pattern may take."""
    limits.check(settling.cycles, limits.CYCLES, "cycles", document.where("settling", "cycles"))
    if settling.anneal:
        last_cycle = max(settling.anneal)
        limits.check(last_cycle, limits.CYCLES, "cycles", document.where("settling", "anneal"))
    if settling.updates:
        updates = settling.cycles * settling.updates
        limits.check(updates, limits.UPDATES, "updates", document.where("settling", "updates"))


def for_contrast(
    settling: Settling, given: dict[str, Any], layers: Iterable[LayerSpec]
) -> Settling:
    """Return the settling with the defaults of contrastive learning, for the keys not given.

    Graded units swing to and fro at a dt of 1, so they get 0.5. Binary units keep a dt of 1, as
    half a step would leave them between their two values.
    """
    if any(layer.kind.fires or layer.kind.is_step for layer in layers):
        return settling
    return replace(settling, dt=given.get("dt", 0.5), integrate=given.get("integrate", "act"))
