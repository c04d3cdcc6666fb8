"""The freedoms of a text file: a pattern may wrap over lines, lack a name, or have a bar in it."""

from collections.abc import Sequence

from pdpsim.base.errors import PdpsimError
from pdpsim.data.plan import Expected
from pdpsim.data.tables.cells import is_value, is_word
from pdpsim.data.tables.lines import BAR
from pdpsim.data.tables.table import Row


def is_named(row: Row) -> bool:
    return not is_value(row.cells[0]) and row.cells[0] != BAR


def length(row: Row) -> int:
    return len(row.cells) - row.cells.count(BAR)


def wrapped_size(rows: Sequence[Row], expected: Expected) -> int:
    """The values in a pattern: as the net has it, or else as many as follow the last name."""
    names = [k for k, row in enumerate(rows) if is_named(row)]
    if expected.size or not names:
        return expected.size
    sizes = [sum(map(length, rows[a:b])) - 1 for a, b in zip(names, names[1:], strict=False)]
    last = sum(map(length, rows[names[-1] :])) - 1
    return last if last in sizes else 0


def unwrapped(rows: Sequence[Row], expected: Expected) -> list[Row]:
    """A named pattern that is short goes on in the unnamed lines below it."""
    size, joined, missing = wrapped_size(rows, expected), list[Row](), 0
    numbered = len(rows) > 1 and len(rows[0].cells) == 1 < len(rows[1].cells) < size
    lone_names = sum(len(row.cells) == 1 and is_named(row) for row in rows)
    for row in rows:
        count = length(row)
        named = is_named(row) or (numbered and not missing and count == 1)
        # The only lone word in a file is its title, if whole patterns follow it.
        below_title = missing == size and lone_names == 1 and count >= expected.inputs.size
        if missing >= max(count, 1) and not (named or row.reset or below_title):
            joined[-1].cells.extend(row.cells)
            missing -= count
        else:
            joined.append(row._replace(cells=list(row.cells)))
            labelled = count > 1 and is_word(row.cells[-1]) and row.cells[-1] != BAR
            missing = size + 1 - count if named and not labelled else 0
    return joined


def named_alike(body: list[Row], expected: Expected) -> list[Row]:
    """Where only some patterns have names, the others get an empty one."""
    lengths = {len(row.cells) for row in body if is_named(row)}
    if not lengths or len({len(row.cells) for row in body}) == 1:
        return body
    lengths -= {expected.size}  # that is a whole pattern with no name
    return [
        # A row as long as the named ones has a name too, such as 010.
        row if is_named(row) or len(row.cells) in lengths else row._replace(cells=["", *row.cells])
        for row in body
    ]


def without_bars(row: Row) -> Row:
    if BAR not in row.cells:
        return row
    return row._replace(cells=[cell for cell in row.cells if cell != BAR] or [""])


def targets_after_bar(row: Row, expected: Expected, source: str) -> int | None:
    """How many cells follow the bar that ends a row's inputs; None if it has no such bar."""
    if row.cells.count(BAR) != 1:  # several bars only rule the columns
        return None
    place, named = row.cells.index(BAR), is_named(row)
    after = row.cells[place + 1 :]
    if named and place == 1:
        return None
    labelled = len(after) == 1 and not is_value(after[0])
    fits = place - expected.inputs.size in ((1,) if named else (0, 1))
    if expected.size and not (fits and (labelled or len(after) in (0, expected.outputs.size))):
        found = f"{place - named} before the | and {len(after)} after it"
        message = f"expected {expected}, but found {found}. Mend the row, or the layer sizes."
        raise PdpsimError(message, f"{source}:{row.line}")
    return len(after)
