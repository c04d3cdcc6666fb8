"""Time series: under `columns.ahead`, a row's targets are those of a later row."""

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, counted


def targets_ahead(targets: Floats, resets: Flags, ahead: int) -> tuple[Floats, Flags]:
    """Return the targets of the row `ahead` later, and for each row whether there is no such row.

    There is none at the end of the file, or of a sequence. The targets are NaN there.
    """
    sequence = np.cumsum(resets)
    is_at_end = np.ones(len(targets), dtype=bool)
    is_at_end[:-ahead] = sequence[:-ahead] != sequence[ahead:]
    moved = np.empty_like(targets)
    moved[:-ahead] = targets[ahead:]
    moved[is_at_end] = np.nan
    return moved, is_at_end


def ahead_note(ahead: int, is_at_end: Flags) -> str:
    """Return the note that says where the targets come from, and how many rows are without."""
    lacking = counted(int(is_at_end.sum()), "row")
    return f"targets from {counted(ahead, 'row')} later, so none for {lacking}"


def too_short_error(ahead: int, where: str) -> PdpsimError:
    """Return the error for a series in which no row has a target."""
    return PdpsimError(
        f"no row has another {counted(ahead, 'row')} later in its sequence, so none has a target."
        " Give `ahead` a smaller number, or add rows.",
        where,
    )
