"""Which column of a table is the name, an input, a target, the sequence or the frequency."""

import re
from typing import NamedTuple
from unicodedata import normalize

from pdpsim.data.cells import SPACE, is_value
from pdpsim.data.headings import NAME_HEADINGS
from pdpsim.data.patterns import Expected, Side
from pdpsim.data.table import Table
from pdpsim.errors import PdpsimError, listed, quoted

TARGET_HEADING = re.compile(r"(target|output|out)s? ?\d*")
INDEX_HEADINGS = ("", "unnamed: 0", "index", "id", "#")
CLASS_HEADINGS = ("class", "label", "category", "species", "digit", "target")


class Roles(NamedTuple):
    inputs: list[int]
    outputs: list[int]  # none, one for each unit, or one of class labels
    name: int | None
    sequence: int | None
    frequency: int | None


def folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", normalize("NFKC", name).strip().casefold())


def find_roles(table: Table, expected: Expected, notes: list[str]) -> Roles:
    headings = [folded(name) for name in table.header]
    units = {folded(name) for name in expected.inputs.names + expected.outputs.names}
    left = list(range(len(table.columns)))

    def take(*names: str) -> int | None:
        """The column with one of these headings, unless the net needs it for a unit."""
        for index in left if headings else ():
            needed = len(left) == expected.size and table.holds_values(index)
            if headings[index] in names and headings[index] not in units and not needed:
                left.remove(index)
                return index
        return None

    sequence, frequency = take("sequence", "seq"), take("frequency", "freq")
    if frequency is not None:
        notes.append(f"column {table.header[frequency]} weights the patterns")
    name = take(*NAME_HEADINGS)
    first_is_unit = bool(headings and left) and headings[left[0]] in units
    if left and not first_is_unit and is_name_column(table, left, expected):
        first = left.pop(0)
        name = first if name is None else name
        notes += ["first column taken as names"] if table.holds_values(first) else []
    inputs, outputs = assign(table, left, expected, notes)
    if not any(table.is_read(k) or any(table.columns[k]) for k in outputs):
        outputs = []  # a heading with nothing under it
    return Roles(inputs, outputs, name, sequence, frequency)


def misfit(table: Table, expected: Expected, found: int) -> PdpsimError:
    message = f"expected {expected.size} values ({expected}), but found {found}."
    return PdpsimError(f"{message} Mend the file, or the layer sizes.", table.at(0))


def is_name_column(table: Table, left: list[int], expected: Expected) -> bool:
    first, heading = left[0], folded(table.header[left[0]]) if table.header else None
    if not table.holds_values(first):
        if len(left) != expected.inputs.size + 1:
            return True
        labels = table.texts(first)
        repeats = 1 < len(set(labels)) == expected.outputs.size <= len(labels) // 2
        return not (heading in CLASS_HEADINGS or repeats)
    labelled = not table.holds_values(left[-1])
    spare = len(left) == (expected.inputs.size + 2 if labelled else expected.size + 1)
    if heading in INDEX_HEADINGS:
        return spare or (table.separator != SPACE and len(left) > expected.inputs.size)
    if not spare:
        return False
    # Numbers are names only where they plainly are. Else a file for a wider net would be misread.
    cells = table.texts(first)
    if not all(map(is_value, cells)):
        return True
    whole = all(re.fullmatch(r"\d+(e\d+)?", cell) for cell in cells)
    return whole and len(set(cells)) == len(cells) > 1 and not set(cells) <= {"0", "1"}


def assign(
    table: Table, left: list[int], expected: Expected, notes: list[str]
) -> tuple[list[int], list[int]]:
    """The input and the target columns: by name where the header has the units', else in order."""
    inputs, outputs = (by_name(table, left, side) for side in expected)
    if inputs and outputs and set(inputs) & set(outputs):  # an autoencoder, with one set of names
        outputs = by_name(table, [k for k in left if k not in inputs], expected.outputs) or outputs
    rest = [k for k in left if k not in inputs and k not in outputs]
    headed = [k for k in rest if table.header and TARGET_HEADING.fullmatch(folded(table.header[k]))]
    if not outputs and len(headed) == expected.outputs.size == len(left) - expected.inputs.size:
        outputs, rest = headed, [k for k in rest if k not in headed]
    classes = [k for k in rest if table.header and folded(table.header[k]) in CLASS_HEADINGS]
    classes = classes or [k for k in rest if not table.holds_values(k)]
    if not outputs and len(classes) == 1 and (inputs or len(rest) == expected.inputs.size + 1):
        outputs = classes
        rest.remove(classes[0])
    if not inputs:
        size = len(rest) if outputs else expected.inputs.size
        inputs, rest = rest[:size], rest[size:]
    if len(inputs) != expected.inputs.size:
        raise misfit(table, expected, len(left))
    if outputs and rest:
        notes.append(f"left out: {listed((table.header[k] for k in rest), most=4)}")
    outputs = outputs or rest
    check_names_agree(table, inputs + outputs, expected)
    return inputs, outputs


def by_name(table: Table, left: list[int], side: Side) -> list[int]:
    for spelling in (str, folded) if table.header else ():
        places = {spelling(table.header[k]): k for k in reversed(left)}
        found = [places.get(spelling(name), -1) for name in side.names]
        if found and -1 not in found and len(set(found)) == len(found):
            return found
    return []


def check_names_agree(table: Table, columns: list[int], expected: Expected) -> None:
    """A header that names only some of the units must not put them elsewhere."""
    units = [folded(name) for side in expected for name in side.names or [""] * side.size]
    for index, unit in zip(columns if table.header else (), units, strict=False):
        heading = folded(table.header[index])
        if heading and heading != unit and heading in units and table.holds_values(index):
            absent = [name for name in units if name and name not in map(folded, table.header)]
            remedy = (
                f"Add or respell {listed(absent)}." if absent else "Name every unit in the spec."
            )
            message = f"the header has {quoted(table.header[index])} out of place. {remedy}"
            raise PdpsimError(message, table.at(0))
