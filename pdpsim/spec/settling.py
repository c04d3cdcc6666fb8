"""The settling section."""

from dataclasses import replace

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Settling

EXAMPLE = "`settling: {cycles: 10}`"


def settling_from(given: dict[str, object], document: Document) -> Settling | None:
    if not given and "settling" not in document.content:
        return None
    settling = Settling(**given)  # type: ignore[arg-type]
    if not settling.cycles:
        where = document.where("settling", *list(given)[:1])
        raise PdpsimError(f"settling needs `cycles`. Give --cycles, or write {EXAMPLE}.", where)
    limits.check(settling.cycles, limits.CYCLES, "cycles", document.where("settling", "cycles"))
    last = max(settling.anneal or [0])
    limits.check(last, limits.CYCLES, "cycles", document.where("settling", "anneal"))
    updates = settling.cycles * (settling.updates or 0)
    limits.check(updates, limits.UPDATES, "updates", document.where("settling", "updates"))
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
