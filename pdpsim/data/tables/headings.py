"""The headings that say what a column is for, in the spelling that `folded` gives."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pdpsim.data.coding import FREQUENCY, NAME, SEQUENCE, Expected
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.table import Column

CODED_HEADING = "input"  # of a column that names the codes of the input layers
NAME_HEADINGS = ("name", "names", "pattern", "pname", "id")
INDEX_HEADINGS = ("", "unnamed: 0", "index", "#", "rownames")  # only above the first column
ROLE_OF_HEADING = {
    **dict.fromkeys(NAME_HEADINGS, NAME),
    **dict.fromkeys(("sequence", "seq"), SEQUENCE),
    **dict.fromkeys(("frequency", "freq"), FREQUENCY),
}
TARGET_HEADING = re.compile(r"(target|output|out)s? ?\d*|class|label|y")
# Numbers under these headings stand for classes, and are not amounts.
CLASS_HEADINGS = ("class", "label", "category", "species", "digit")
# This one is matched against the heading as it is written, such as `userId` or `Case No.`.
NUMBERING_HEADING = re.compile(r".*[a-z]I[Dd]|(?i:(.*[ _.])?(id|no|nr|row|case|subject|obs)\.?)")


def expected_headings(expected: Expected) -> set[str]:
    """Return the headings that the spec mentions or that the training file has, folded."""
    columns = expected.columns
    names = [*expected.inputs.names, *expected.outputs.names]
    names += [*columns.inputs, *columns.targets, *columns.name, *columns.ignore, *columns.classes]
    if expected.coding:
        names += [field.heading for field in expected.coding.fields]
    return {folded(name) for name in names if name and not name.isdecimal()}


def columns_headed(columns: list[Column], names: Sequence[str]) -> dict[int, Column]:
    """Return the column that each name heads, by the name's index, for those that head one.

    Exact spellings are matched first. Two names share a column only if no other has that heading.
    """
    found: dict[int, Column] = {}
    used = set()
    for spelling in (str, folded):
        by_heading = defaultdict(list)
        for column in columns:
            by_heading[spelling(column.heading)].append(column)
        for k, name in enumerate(names):
            if name and k not in found and (alike := by_heading[spelling(name)]):
                found[k] = next((column for column in alike if column not in used), alike[0])
                used.add(found[k])
    return dict(sorted(found.items()))


def is_role_heading(heading: str) -> bool:
    """True if a folded heading says what its column is for, as `name` and `target` do."""
    return heading in (*ROLE_OF_HEADING, *CLASS_HEADINGS) or bool(TARGET_HEADING.fullmatch(heading))


def without_measure(heading: str) -> str:
    """Return a heading without the unit of measurement in brackets after it: `x (m)` gives `x`."""
    return re.sub(r" ?[(\[].*", "", heading)


def has_target_heading(column: Column, columns: list[Column]) -> bool:
    """True if a column's heading marks it as a target.

    Where one of `columns` is headed x, y is a coordinate; except if the header is just `y, x`.
    """
    if column.key != "y":
        return bool(TARGET_HEADING.fullmatch(column.key))
    keys = [without_measure(each.key) for each in columns]
    return "x" not in keys or keys == ["y", "x"]
