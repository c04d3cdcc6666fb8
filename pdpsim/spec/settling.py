"""The settling section, and what may go with it or with error that goes back in time."""

from dataclasses import replace

from pdpsim import limits
from pdpsim.engine import CONTEXT
from pdpsim.errors import PdpsimError
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Settling, Spec

EXAMPLE = "`settling: {cycles: 10}`"


def settling_from(given: dict[str, object], document: Document) -> Settling | None:
    if not given and "settling" not in document.content:
        return None
    settling = Settling(**given)  # type: ignore[arg-type]
    if not settling.cycles:
        where = document.where("settling", *list(given)[:1])
        raise PdpsimError(f"settling needs `cycles`. Give --cycles, or write {EXAMPLE}.", where)
    limits.check(settling.cycles, limits.CYCLES, "cycles", document.where("settling", "cycles"))
    by_option = [
        document.where("settling", k).startswith("--") for k in ("cycles", "scored_cycles")
    ]
    if by_option == [True, False]:  # a test with fewer cycles should need no second option
        settling = replace(settling, scored_cycles=min(settling.scored_cycles, settling.cycles))
    if settling.scored_cycles > settling.cycles:
        message = (
            f"scored_cycles is more than the {settling.cycles} cycles that there are. Lower it."
        )
        raise PdpsimError(message, document.where("settling", "scored_cycles"))
    return settling


def check_time(spec: Spec, document: Document) -> None:
    where = document.where("training", "through_time")
    if spec.training.through_time and spec.settling and spec.having(CONTEXT):
        remedy = "Connect the layer to itself in place of the context, or remove through_time."
        raise PdpsimError(
            f"in settling, error goes back through cycles, not context. {remedy}", where
        )
    if spec.training.through_time and not spec.has_memory:
        remedy = "Add a layer such as `context: {copy: hidden}`, or remove through_time."
        raise PdpsimError(f"this net has no context for error to go back through. {remedy}", where)
    for layer in spec.layers.values():
        if layer.rest is not None and not spec.settling:
            message = f"`rest` is where a unit starts to settle. Remove it, or add {EXAMPLE}."
            raise PdpsimError(message, document.where("layers", layer.name, "rest"))
