"""A trace of one cycle of settling: a row for each unit that is updated."""

from collections.abc import Iterator
from typing import Any

from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Table, text_column
from pdpsim.display.trace.changes import numbers
from pdpsim.display.trace.conventions import settling_conventions
from pdpsim.testing.trace_cycle import Cycle, Update

MOST_UPDATES, DIGITS = 30, 4
FIGURES = Update._fields[2:]


def cycle_page(cycle: Cycle) -> Page:
    updates, page = (
        cycle.updates,
        [Paragraph(""), Paragraph(" ".join(settling_conventions(cycle.model)))],
    )
    is_long = len(updates) > MOST_UPDATES and not cycle.model.spec.settles_at_random
    updates = merged(updates) if is_long else updates
    moves = [abs(update.after - update.before) for update in updates]
    kept = sorted(sorted(range(len(updates)), key=lambda k: -moves[k])[:MOST_UPDATES])
    shown = [updates[k] for k in kept]
    splits = any(update.inhibition is not None for update in shown)
    columns = [text_column("unit", (update.unit for update in shown))]
    for name in FIGURES:
        values = [getattr(update, name) for update in shown]
        heading = (
            {"internal": "positive", "inhibition": "negative"}.get(name, name) if splits else name
        )
        columns += [numbers(heading, values, "signed", DIGITS)] * any(v is not None for v in values)
    rest = (
        f"These moved most, of {len(cycle.updates):,} updates: --format csv or json has them all."
    )
    return [
        *page,
        Paragraph(""),
        Paragraph(f"Cycle {cycle.cycle:,} of {cycle.pattern}", STRONG),
        Table("", columns),
        *[Paragraph(rest, QUIET)] * (len(shown) < len(updates)),
    ]


def merged(updates: list[Update]) -> list[Update]:
    """Units of a layer that have the same figures share a row."""
    alike: dict[Update, list[Update]] = {}
    for update in updates:
        alike.setdefault(update._replace(unit=""), []).append(update)
    return [
        first._replace(unit=first.unit + f" and {len(others)} more" * bool(others))
        for first, *others in alike.values()
    ]


def cycle_rows(cycle: Cycle) -> Iterator[tuple[Any, ...]]:
    yield Update._fields
    yield from cycle.updates
