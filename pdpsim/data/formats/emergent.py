"""A table as Emergent saves it: `_H:` before the headings, and `_D:` before each row.

A heading begins with a sign for its type. The cells of a layer are headed as in `%Input[2:0,1]`.
"""

import csv
import re
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.coding import IGNORE, INPUTS, NAME, TARGETS, Expected
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.notes import skipped_note
from pdpsim.data.tables.table import Row, Table, text_column

HEADER_SIGN = "_H:"
ROW_SIGN = "_D:"
SIGN = re.compile(r'"?_[HD]:"? *([\t,;]?)', re.IGNORECASE)  # The group is the separator.
TEXT_TYPE = "$"
# The groups are the type, the name, and the place within a layer. The layer's size may follow.
HEADING = re.compile(r"([$%#|@^&]?)(.*?)(?:\[\d+:([\d,]+)\])?(?:<[\d:,]+>)?")
OUTPUT_NAME = re.compile(r"(?:out|output|target)s?[ _]?\d*", re.IGNORECASE)
FIRST_PLACE = 2  # Column 1 has the signs.


class Heading(NamedTuple):
    """What a heading declares."""

    type: str  # its sign, or ""
    name: str  # of the column, or of the layer that it is one cell of
    cell: str  # its place in that layer, or ""

    def __str__(self) -> str:
        return f"{self.name}[{self.cell}]" if self.cell else self.name


def read_emergent(text: str, expected: Expected, source: str) -> Table:
    """Return the table of a text in Emergent's format."""
    signed, titles = signed_rows(text, source)
    if len(signed) < 2:
        message = f"there are no patterns here. Add rows that begin with `{ROW_SIGN}`."
        raise PdpsimError(message, f"{source}:1")
    header, *rows = signed
    limits.check(len(rows) * len(header.cells), limits.PATTERN_VALUES, "values", source)
    for row in rows:
        if len(row.cells) != len(header.cells):
            wanted = f"expected {counted(len(header.cells), 'value')}, one for each heading"
            message = f"{wanted}, but found {len(row.cells)}. Mend the row."
            raise PdpsimError(message, f"{source}:{row.line}")
    headings = [read_heading(cell) for cell in header.cells]
    roles = roles_of(headings, expected)
    if expected.outputs.is_auto:
        roles = with_last_layer_as_targets(headings, roles)
    columns = []
    for place, k in enumerate(in_order_of_layers(headings, expected), FIRST_PLACE):
        cells = [row.cells[k] for row in rows]
        is_numeric = headings[k].type not in ("", TEXT_TYPE)
        columns.append(
            text_column(place, str(headings[k]), cells, role=roles[k], is_numeric=is_numeric)
        )
    lines = [row.line for row in rows]
    resets = np.zeros(len(rows), dtype=bool)
    notes = ("Emergent", skipped_note(titles)) if titles else ("Emergent",)
    return Table(source, columns, lines, resets, notes=notes, separator="\t")


def signed_rows(text: str, source: str) -> tuple[list[Row], list[Row]]:
    """Return the header and the rows, without their signs; and any lines of title above them."""
    rows: list[Row] = []
    titles = []
    separator = SPACE
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip().lstrip(",;")
        if not line or line.startswith("#"):
            continue
        where = f"{source}:{number}"
        limits.check(len(line), limits.LINE_LENGTH, "characters in one line", where)
        if not rows:
            if not (match := SIGN.match(line)):
                titles.append(Row(number, [line]))
                continue
            separator = match[1] or SPACE
        cut = csv.reader([line.rstrip(separator)], delimiter=separator, skipinitialspace=True)
        sign, *cells = (cell.strip() for cell in next(cut))
        wanted = ROW_SIGN if rows else HEADER_SIGN
        if sign.upper() != wanted:
            raise PdpsimError(f"expected a row whose first cell is `{wanted}`. Mend it.", where)
        rows.append(Row(number, cells))
    return rows, titles


def read_heading(cell: str) -> Heading:
    match = HEADING.fullmatch(cell)
    assert match
    return Heading(*match.groups(""))


def roles_of(headings: list[Heading], expected: Expected) -> list[str]:
    """Return the role that each heading declares, or "" where it leaves that open."""
    input_layers = {name.casefold() for name in expected.inputs.layers}
    output_layers = {name.casefold() for name in expected.outputs.layers}
    has_input_layers = input_layers <= {heading.name.casefold() for heading in headings}
    roles: list[str] = []
    for heading in headings:
        name = heading.name.casefold()
        if heading.type == TEXT_TYPE:
            roles.append(NAME if name == "name" and NAME not in roles else IGNORE)
        elif name in input_layers and has_input_layers:
            roles.append(INPUTS)
        elif name in output_layers or OUTPUT_NAME.fullmatch(name):
            roles.append(TARGETS if output_layers else IGNORE)
        else:
            roles.append("")
    return roles


def with_last_layer_as_targets(headings: list[Heading], roles: list[str]) -> list[str]:
    """Return the roles, in which the last layer's cells are the targets if no others are.

    A layer is one column to Emergent, so the table's last column is all of these cells.
    """
    last = headings[-1]
    if TARGETS in roles or roles[-1] or not last.cell:
        return roles
    pairs = zip(headings, roles, strict=True)
    return [TARGETS if heading.name == last.name else role for heading, role in pairs]


def in_order_of_layers(headings: list[Heading], expected: Expected) -> list[int]:
    """Return the columns' indexes, with those that are named for the net's layers in its order."""
    layers = [name.casefold() for name in (*expected.inputs.layers, *expected.outputs.layers)]
    names = [heading.name.casefold() for heading in headings]
    named = [k for k, name in enumerate(names) if name in layers]
    moved = dict(zip(named, sorted(named, key=lambda k: layers.index(names[k])), strict=True))
    return [moved.get(k, k) for k in range(len(headings))]
