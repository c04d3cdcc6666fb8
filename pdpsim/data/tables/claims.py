"""The last column is the target only if no other has a claim. If one has, the user is asked."""

import re
from itertools import takewhile

from pdpsim.base.errors import PdpsimError, listed
from pdpsim.data.coding import Expected
from pdpsim.data.tables.classes import classes_of, input_fields, target_fields, whole_numbers
from pdpsim.data.tables.doubts import FEW_VALUES, columns_line, spec_names
from pdpsim.data.tables.headings import has_target_heading
from pdpsim.data.tables.table import Column, Table


def check_no_claim(
    table: Table, inputs: list[Column], targets: list[Column], expected: Expected
) -> None:
    """Refuse a table in which other columns than `targets` may as well be the targets."""
    usable = sorted(inputs + targets, key=lambda column: column.place)
    choices = [
        columns_line(targets=spec_names(rival))
        for rival in rivals(usable, targets, len(table))
        if suits_net(table, usable, rival, expected)
    ]
    alike = namesakes(usable, targets)
    if alike and suits_net(table, usable, alike + targets, expected):
        choices.append(columns_line(targets=spec_names(alike + targets)))
    elif alike and expected.inputs.is_auto:
        choices.append(columns_line(targets=spec_names(targets), ignore=spec_names(alike)))
    if choices:
        lines = listed([*choices, columns_line(targets=spec_names(targets))], "or")
        message = f"it is not clear which column is the target. Write {lines} in the spec."
        raise PdpsimError(message, table.where())


def rivals(usable: list[Column], targets: list[Column], rows: int) -> list[list[Column]]:
    """Return each other choice of targets that has a claim, by its heading or by its words."""
    if not all(has_target_heading(column, usable) for column in targets):
        first = usable[0]
        has_few_words = first.holds_words and len(classes_of(first)) <= min(FEW_VALUES, rows // 2)
        if has_few_words and first not in targets and holds_amounts(targets[-1]):
            return [[first]]
        return []
    if len(set(map(stem_of, targets))) > 1:  # such as `class` and `y`
        return [[column] for column in targets]
    leading = list(takewhile(targets.__contains__, usable))
    trailing = list(takewhile(targets.__contains__, reversed(usable)))
    is_in_middle = len(leading) + len(trailing) < len(targets)
    return [usable[-1:]] if is_in_middle else []


def namesakes(usable: list[Column], targets: list[Column]) -> list[Column]:
    """Return the inputs just before the last column that are headed like it, as y1 is like y2.

    If every column is headed so, as in `v1, v2, v3`, the headings say nothing.
    """
    last = usable[-1]
    if last not in targets or not stem_of(last) or has_target_heading(last, usable):
        return []
    count = len(list(takewhile(lambda column: stem_of(column) == stem_of(last), reversed(usable))))
    if count == len(usable):
        return []
    return [column for column in usable[-count:] if column not in targets]


def stem_of(column: Column) -> str:
    """Return the first word of a heading: `y` for y2, and `is` for is_rose or isRose."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.heading))
    return words[0].casefold() if words else ""


def holds_amounts(column: Column) -> bool:
    """True if a column holds numbers, and more than just two different whole ones."""
    return not column.holds_words and len(whole_numbers(column)) not in (1, 2)


def suits_net(
    table: Table, usable: list[Column], targets: list[Column], expected: Expected
) -> bool:
    """True if the net could take these columns as its targets, and the others as its inputs."""
    inputs = [column for column in usable if column not in targets]
    if not input_fields(table, inputs, expected, roles_are_stated=True):
        return False
    return bool(target_fields(table, targets, expected))
