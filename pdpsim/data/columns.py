"""From a table's columns to patterns: numbers, class labels and sequences."""

import re

import numpy as np

from pdpsim.data.cells import SPACE, is_value, value_of
from pdpsim.data.patterns import Expected, Patterns, Side, make_patterns, no_targets
from pdpsim.data.roles import CLASS_HEADINGS, find_roles, folded, misfit
from pdpsim.data.table import Table
from pdpsim.engine.packs import Flags, Floats
from pdpsim.errors import PdpsimError, counted, find_name, listed, quoted
from pdpsim.notation import doubtful_mark

MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "inf", "-inf")


def read_columns(table: Table, expected: Expected) -> Patterns:
    notes = ["header"] if table.header else []
    inputs, outputs, name, sequence, frequency = find_roles(table, expected, notes)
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
        raise misfit(table, expected, len(inputs) + len(outputs))
    return make_patterns(
        values_of(table, inputs),
        targets,
        table.resets if sequence is None else table.resets | changes(table.texts(sequence)),
        None if frequency is None else values_of(table, [frequency])[:, 0],
        given_names=() if name is None else table.columns[name],
        source=table.source,
        notes=tuple(notes),
        input_names=tuple(table.header[k] for k in inputs) if named else (),
        target_names=target_names,
    )


def changes(labels: list[str]) -> Flags:
    """Where a label differs from the one above. A blank means "as above"."""
    given = np.array(labels)
    filled = given[np.maximum.accumulate(np.where(given != "", np.arange(len(given)), 0))]
    return np.append(True, filled[1:] != filled[:-1])


def values_of(table: Table, indices: list[int], may_ignore: bool = False) -> Floats:
    values = np.empty((len(table.resets), len(indices)))
    for place, index in enumerate(indices):
        column = table.columns[index]
        if not table.is_read(index):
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
    texts = [index for index in indices if not table.is_read(index)]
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
    if not table.holds_values(index):
        labels = {label.casefold() for label in table.texts(index)} - set(MISSING)
        return bool(labels) and (
            outputs > 1 or (len(labels) == 2 and not any(map(is_value, labels)))
        )
    if outputs == 1:
        return False
    labels = set(table.texts(index))
    headed = bool(table.header) and folded(table.header[index]) in CLASS_HEADINGS
    return headed or (all(map(str.isdecimal, labels)) and len(labels) == outputs > 2)


def one_unit_per_class(
    table: Table, index: int, outputs: Side, notes: list[str]
) -> tuple[Floats, tuple[str, ...]]:
    labels = table.texts(index)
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
