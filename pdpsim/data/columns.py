"""From a table to patterns: which column is the name, an input, a target or a class."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np

from pdpsim.data.cells import SPACE, is_value, value_of
from pdpsim.data.headings import NAME_HEADINGS
from pdpsim.data.patterns import Expected, Patterns, Side, make_patterns, no_targets
from pdpsim.data.table import Table
from pdpsim.engine.packs import Floats
from pdpsim.errors import PdpsimError, counted, find_name, listed, quoted
from pdpsim.notation import doubtful_mark, shortest

TARGET_HEADING = re.compile(r"(target|output|out)s? ?\d*")
INDEX_HEADINGS = ("", "unnamed: 0", "index", "id", "#")
CLASS_HEADINGS = ("class", "label", "category", "species", "digit", "target")
MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "inf", "-inf")


def folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", normalize("NFKC", name).strip().casefold())


def read_columns(table: Table, expected: Expected) -> Patterns:
    headings = [folded(name) for name in table.header]
    units = {folded(name) for name in expected.inputs.names + expected.outputs.names}
    left, notes = list(range(len(table.columns))), ["header"] if headings else []

    def take(*names: str) -> int | None:
        """The column with one of these headings, unless the net needs it for a unit."""
        for index in left if headings else ():
            needed = len(left) == expected.size and holds_values(table, index)
            if headings[index] in names and headings[index] not in units and not needed:
                left.remove(index)
                return index
        return None

    sequence, frequency = take("sequence", "seq"), take("frequency", "freq")
    notes += [
        f"column {table.header[k]} weights the patterns" for k in (frequency,) if k is not None
    ]
    name = take(*NAME_HEADINGS)
    if (
        left
        and is_name_column(table, left, expected)
        and (not headings or headings[left[0]] not in units)
    ):
        first = left.pop(0)
        name = first if name is None else name
        notes += ["first column taken as names"] if holds_values(table, first) else []
    inputs, outputs = assign(table, left, expected, notes)
    outputs = (
        outputs if any(is_read(table.columns[k]) or any(table.columns[k]) for k in outputs) else []
    )
    check_decimal_marks(table, inputs + outputs, notes)

    named = bool(table.header) and table.separator != SPACE
    target_names = tuple(table.header[k] for k in outputs) if named else ()
    if len(outputs) == 1 and is_class_column(table, outputs[0], expected.outputs.size):
        targets, target_names = one_unit_per_class(table, outputs[0], expected.outputs, notes)
    elif len(outputs) == expected.outputs.size:
        targets = values_of(table, outputs, may_ignore=True)
    elif not outputs:
        targets = no_targets(len(table.resets), expected)
    else:
        found = len(inputs) + len(outputs)
        message = f"expected {expected.size} values ({expected}), but found {found}."
        raise PdpsimError(f"{message} Mend the file, or the layer sizes.", table.at(0))
    resets = table.resets
    if sequence is not None:
        labels = texts_of(table, sequence)
        for row in range(1, len(labels)):
            labels[row] = labels[row] or labels[row - 1]  # a blank means "as above"
        resets = resets | np.append(True, np.array(labels[1:]) != np.array(labels[:-1]))
    return make_patterns(
        values_of(table, inputs),
        targets,
        resets,
        None if frequency is None else values_of(table, [frequency])[:, 0],
        given_names=() if name is None else table.columns[name],
        source=table.source,
        notes=tuple(notes),
        input_names=tuple(table.header[k] for k in inputs) if named else (),
        target_names=target_names,
    )


def is_read(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype == float


def texts_of(table: Table, index: int) -> list[str]:
    column = table.columns[index]
    return [
        shortest(cell) if is_read(column) else normalize("NFC", cell.strip()) for cell in column
    ]


def holds_values(table: Table, index: int) -> bool:
    """Mostly: one mistyped number does not make a column of names."""
    column = table.columns[index]
    sample = [] if is_read(column) else [cell.strip() for cell in column[:: len(column) // 200 + 1]]
    return is_read(column) or 2 * sum(map(is_value, sample)) > len(sample)


def is_name_column(table: Table, left: list[int], expected: Expected) -> bool:
    first, heading = left[0], folded(table.header[left[0]]) if table.header else None
    if not holds_values(table, first):
        if len(left) != expected.inputs.size + 1:
            return True
        labels = texts_of(table, first)
        repeats = 1 < len(set(labels)) == expected.outputs.size <= len(labels) // 2
        return not (heading in CLASS_HEADINGS or repeats)
    labelled = not holds_values(table, left[-1])
    spare = len(left) == (expected.inputs.size + 2 if labelled else expected.size + 1)
    if heading in INDEX_HEADINGS and len(left) != expected.size:
        return len(left) > expected.inputs.size and (spare or table.separator != SPACE)
    if not spare:
        return False
    # Numbers are names only where they plainly are. Else a file for a wider net would be misread.
    cells = texts_of(table, first)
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
    classes = classes or [k for k in rest if not holds_values(table, k)]
    if not outputs and len(classes) == 1 and (inputs or len(rest) == expected.inputs.size + 1):
        outputs = classes
        rest.remove(classes[0])
    if not inputs:
        size = len(rest) if outputs else expected.inputs.size
        inputs, rest = rest[:size], rest[size:]
    if len(inputs) != expected.inputs.size:
        message = f"expected {expected.size} values ({expected}), but found {len(left)}."
        raise PdpsimError(f"{message} Mend the file, or the layer sizes.", table.at(0))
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
        if heading and heading != unit and heading in units and holds_values(table, index):
            absent = [name for name in units if name and name not in map(folded, table.header)]
            remedy = (
                f"Add or respell {listed(absent)}." if absent else "Name every unit in the spec."
            )
            message = f"the header has {quoted(table.header[index])} out of place. {remedy}"
            raise PdpsimError(message, table.at(0))


def values_of(table: Table, indices: list[int], may_ignore: bool = False) -> Floats:
    values = np.empty((len(table.resets), len(indices)))
    for place, index in enumerate(indices):
        column = table.columns[index]
        if not is_read(column):
            known = {cell: value_of(cell.strip()) for cell in dict.fromkeys(column)}
            for cell, value in known.items():
                if value is None or (value != value and not may_ignore):
                    found = f"is {quoted(cell)}, not a number" if cell else "is empty"
                    remedy = "Give it a number" + ", or * to ignore the target" * may_ignore
                    where = table.at(list(column).index(cell))
                    raise PdpsimError(f"column {table.places[index]} {found}. {remedy}.", where)
            column = [known[cell] for cell in column]
        values[:, place] = column
    return values


def check_decimal_marks(table: Table, indices: list[int], notes: list[str]) -> None:
    """1,234 and 1.234 are decimals, unless the rest of the file leaves that in doubt."""
    texts = [index for index in indices if not is_read(table.columns[index])]
    cells = {cell for index in texts for cell in set(table.columns[index]) if is_value(cell)}
    if not any("," in cell for cell in cells):
        return
    if any(np.any(table.columns[index] % 1) for index in indices if index not in texts):
        raise PdpsimError("decimal points and commas are mixed. Use one.", table.source)
    plain = (
        re.search(r"([.,])\d+(e.*|%)?$", cell, re.I) for cell in cells if not doubtful_mark(cell)
    )
    marks = {match[1] for match in plain if match} or ({","} if table.separator == ";" else set())
    for index in texts:
        for cell in dict.fromkeys(table.columns[index]):
            mark = doubtful_mark(cell)
            if mark and mark not in marks:  # it would be read as decimals
                forms = f"{cell.replace(mark, '')} or {cell.replace(',', '.')}0"
                message = f"{cell} in column {table.places[index]} is ambiguous. Write {forms}."
                raise PdpsimError(message, table.at(list(table.columns[index]).index(cell)))
    notes += ["decimal commas"] if "," in marks else []


def is_class_column(table: Table, index: int, outputs: int) -> bool:
    if not holds_values(table, index):
        labels = {label.casefold() for label in texts_of(table, index)} - set(MISSING)
        return bool(labels) and (
            outputs > 1 or (len(labels) == 2 and not any(map(is_value, labels)))
        )
    if outputs == 1:
        return False
    labels = set(texts_of(table, index))
    headed = bool(table.header) and folded(table.header[index]) in CLASS_HEADINGS
    return headed or (all(map(str.isdecimal, labels)) and len(labels) == outputs > 2)


def one_unit_per_class(
    table: Table, index: int, outputs: Side, notes: list[str]
) -> tuple[Floats, tuple[str, ...]]:
    labels = texts_of(table, index)
    distinct = [label for label in dict.fromkeys(labels) if label != "*"]
    if "" in distinct:
        message = f"column {table.places[index]} is empty. Give it a class, or * to ignore it."
        raise PdpsimError(message, table.at(labels.index("")))
    classes = list(outputs.names) if outputs.size > 1 else []
    if not classes or not set(map(folded, classes)) & set(map(folded, distinct)):
        if len(distinct) != max(outputs.size, 2):  # then perhaps some differ only in case
            distinct = list({label.casefold(): label for label in reversed(distinct)}.values())
        classes = sorted(distinct, key=lambda label: (value_of(label) or 0, label.casefold()))
    if len(classes) != max(outputs.size, 2):
        found = f"{len(classes)} ({listed(map(quoted, classes), most=6)})"
        message = f"the net has {counted(outputs.size, 'output')}, but the classes number {found}."
        raise PdpsimError(f"{message} Give the output layer a unit for each.", table.at(0))
    units = {"*": -1}
    for label in dict.fromkeys(labels).keys() - units.keys():
        where = None if label in classes else table.at(labels.index(label))
        units[label] = classes.index(find_name("class", label, classes, where))
    chosen = np.array([units[label] for label in labels])
    targets = np.where(chosen[:, None] < 0, np.nan, chosen[:, None] == np.arange(len(classes)))
    single = outputs.size == 1
    notes.append(f"{classes[1]} is 1, {classes[0]} is 0" if single else "one unit per class")
    return targets[:, -outputs.size :], tuple(classes[-outputs.size :])
