"""The trace of one cycle of settling, with a row for each unit that is updated."""

from collections.abc import Iterator
from typing import Any

from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Table, text_column
from pdpsim.display.trace.changes import number_column
from pdpsim.display.trace.conventions import settling_conventions
from pdpsim.testing.trace_cycle import Cycle, Update

MOST_UPDATES = 30
DIGITS = 4
FIGURES = [field for field in Update._fields if field not in ("layer", "unit")]
# These headings take over where units sum their positive and negative input separately.
SPLIT_HEADINGS = {"internal": "positive", "inhibition": "negative"}


def cycle_page(cycle: Cycle) -> Page:
    """Return the equations of a cycle, and a table of its updates, or of those that moved most."""
    updates = cycle.updates
    if len(updates) > MOST_UPDATES and not cycle.model.spec.settles_at_random:
        updates = merged(updates)
    shown = greatest_moves(updates)
    page: Page = [
        Paragraph(""),
        Paragraph(" ".join(settling_conventions(cycle.model))),
        Paragraph(""),
        Paragraph(f"Cycle {cycle.cycle:,} of {cycle.pattern}", STRONG),
        updates_table(shown),
    ]
    if len(shown) < len(updates):
        count = len(cycle.updates)
        notice = f"These moved most, of {count:,} updates: --format csv or json has them all."
        page.append(Paragraph(notice, QUIET))
    return page


def merged(updates: list[Update]) -> list[Update]:
    """Merge the updates of a layer's units that have the same figures, as "u1 and 3 more"."""
    alike: dict[Update, list[Update]] = {}
    for update in updates:
        alike.setdefault(update._replace(unit=""), []).append(update)
    rows = []
    for first, *others in alike.values():
        name = f"{first.unit} and {len(others)} more" if others else first.unit
        rows.append(first._replace(unit=name))
    return rows


def greatest_moves(updates: list[Update]) -> list[Update]:
    """Return the MOST_UPDATES updates that moved their units furthest, in their original order."""
    moves = [abs(update.after - update.before) for update in updates]
    ranking = sorted(range(len(updates)), key=lambda index: -moves[index])
    return [updates[index] for index in sorted(ranking[:MOST_UPDATES])]


def updates_table(updates: list[Update]) -> Table:
    """Return a table with a row for each update, and a column for each figure that any has."""
    is_split = any(update.inhibition is not None for update in updates)
    columns = [text_column("unit", (update.unit for update in updates))]
    for figure in FIGURES:
        values = [getattr(update, figure) for update in updates]
        if any(value is not None for value in values):
            heading = SPLIT_HEADINGS.get(figure, figure) if is_split else figure
            columns.append(number_column(heading, values, "signed", DIGITS))
    return Table("", columns)


def cycle_rows(cycle: Cycle) -> Iterator[tuple[Any, ...]]:
    """Yield the CSV of a cycle, with a row for every update."""
    yield Update._fields
    yield from cycle.updates
