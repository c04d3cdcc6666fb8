"""Choosing the patterns of a test: the model's own, its held-out ones, or probes.

A probe is an input with no target, which the user types or gives as an array.
"""

import re
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, warn_unused
from pdpsim.data.coding import INPUTS, Coding, Field
from pdpsim.data.formats.arrays import from_arrays, is_pandas
from pdpsim.data.formats.sentences import read_sentences
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.tables.cells import IGNORED, is_value, value_of
from pdpsim.data.tables.codes import code_names, coded_input, words_in
from pdpsim.data.tables.lines import SPACE, split
from pdpsim.data.tables.table import Table, text_column
from pdpsim.data.tables.to_patterns import patterns_by
from pdpsim.engine import INPUT
from pdpsim.model.dataset import filled
from pdpsim.model.model import Model

NO_INPUT = "no input"
TYPED = "typed input"
PROBE_SOURCES = (TYPED, "inputs", NO_INPUT)  # what messages call patterns that are in no set

# A file may write one number as `100 110` or `100,110,117`. Typed, these are two and three.
SEVERAL_NUMBERS = re.compile(r"\d[,;]?\s+[-+.]?\d|\d,[-+\d]+,[-+\d]+$")


def chosen_patterns(model: Model, inputs: Any, held_out: bool | str) -> Patterns:
    """Return the probes in `inputs`, if any; else the held-out or the training patterns.

    `held_out` is True for all the held-out patterns, or else the name of one set of them.
    """
    if inputs is not None:
        if held_out:
            warn_unused("--held-out", "--input gives the patterns")
        return filled(probes(model, inputs), model.scaling)
    if held_out and model.held_out is None:
        remedy = "Train with --holdout 0.3, or give --test-patterns FILE."
        raise PdpsimError(f"there are no held-out patterns. {remedy}", model.name)
    if isinstance(held_out, str) and model.held_out:
        return model.held_out.named(held_out)
    if held_out and model.held_out:
        return model.held_out
    return model.need_patterns()


def patterns_to_settle(model: Model, inputs: Any, held_out: bool | str) -> Patterns:
    """Choose patterns as for a test. If there are none at all, return one with no input."""
    if model.patterns or held_out or inputs is not None:
        return chosen_patterns(model, inputs, held_out)
    targets = no_targets(1, model.expected)
    return make_patterns(model.no_input[None], targets, given_names=[NO_INPUT], source=NO_INPUT)


def probes(model: Model, inputs: Any) -> Patterns:
    """Make patterns from an array, a DataFrame or typed rows, all in the file's units."""
    texts = [inputs] if isinstance(inputs, str) else inputs
    if isinstance(texts, list | tuple) and texts and all(isinstance(text, str) for text in texts):
        return typed_probes(model, list(texts))
    is_series = is_pandas(inputs) and inputs.ndim == 1
    if is_series and len(model.units_having(INPUT)) > 1:  # then it is one row, and not a column
        inputs = inputs.to_frame().T.infer_objects()
    return from_arrays({"inputs": inputs}, model.expected, "inputs")


def typed_probes(model: Model, texts: list[str]) -> Patterns:
    """Make a pattern from each text; or for a net that reads sentences, one from each word."""
    if model.coding.is_sentences:
        return read_sentences("\n\n".join(texts), model.expected, TYPED, first_line=0)
    rows = np.array([typed_row(model, text) for text in texts])
    names = []
    for number, text in enumerate(texts, 1):
        # A cue that only names units is its own best name.
        is_cue = model.spec.has_external and not any(map(is_value, text.split()))
        names.append(text if is_cue or names_codes(model, text) else f"probe{number}")
    count = len(rows)
    targets = no_targets(count, model.expected)
    resets = np.zeros(count, dtype=bool)
    return Patterns(rows, targets, resets, np.ones(count), names, TYPED)


def typed_row(model: Model, text: str) -> Floats:
    """Return the value of each input unit, from one typed row.

    The row has a cell for each input column of the training file, or a value for each unit, or the
    names of the units to turn on. Those three readings are tried in that order, unless the row
    names codes.
    """
    if names_codes(model, text):
        return coded_input(text, model.expected.inputs, "--input")
    units = model.units_having(INPUT)
    file_fields = model.coding.having(INPUTS)
    unit_fields = [Field(INPUTS, place, name) for place, name in enumerate(units, 1)]
    text = text.strip("[] ")
    if text == IGNORED and model.spec.holds_inputs:  # one star leaves every unit free
        return model.no_input
    splits = [split_at(text, separator) for separator in (SPACE, ";", ",")]
    for fields in (file_fields, unit_fields):
        cells = next((cells for cells in splits if is_cell_for_each(fields, cells)), [])
        if cells and are_cells_for(fields, cells, units):
            return row_from_cells(model, fields, cells)
    words = words_in(text)
    if words and not any(map(is_value, words)):
        return row_from_names(model, words)
    has_headings = file_fields and file_fields[0].heading
    wanted = [field.heading for field in file_fields] if has_headings else units
    # Beside spaces, a comma is a decimal comma, unless the count would then be right.
    count = len(splits[0]) if " " in text and len(splits[0]) != len(wanted) else len(words)
    message = f"the net has {counted(len(wanted), 'input')}, not {count}."
    remedy = f"Give {listed(wanted, most=6)}{', in order' if len(wanted) > 1 else ''}."
    if model.expected.has_context and count > len(wanted):
        remedy += " For a sequence, give --input once for each step."
    raise PdpsimError(f"{message} {remedy}", "--input")


def names_codes(model: Model, text: str) -> bool:
    """True if the input layers have codes, and a typed row is neither values nor units' names."""
    layers = model.spec.side(INPUT)
    if not layers or not layers[0].codes:
        return False
    codes = {name.casefold() for layer in layers for name in layer.codes or ()}
    names = code_names(text.casefold(), len(layers))
    if len(names) == len(layers) and codes.issuperset(names):
        return True
    words = words_in(text.casefold())
    units = set(map(str.casefold, model.units_having(INPUT) + full_unit_names(model)))
    are_values = len(words) > len(layers) and all(map(is_value, words))
    are_units = all(name_and_value(word, units)[0] in units for word in words)
    return not (are_values or are_units or words == [IGNORED])


def full_unit_names(model: Model) -> list[str]:
    """Return the name of each input unit, in the form LAYER.NAME."""
    layers = model.spec.side(INPUT)
    return [f"{layer.name}.{unit}" for layer in layers for unit in model.unit_names[layer.name]]


def is_cell_for_each(fields: list[Field], cells: list[str]) -> bool:
    """True if there is a cell for each field, and none of them is several numbers run together."""
    if len(cells) != len(fields):
        return False
    pairs = zip(fields, cells, strict=True)
    return not any(SEVERAL_NUMBERS.search(cell) for field, cell in pairs if not field.words)


def split_at(text: str, separator: str) -> list[str]:
    """Split a typed row into cells, with no commas or semicolons at their ends."""
    return [cell.strip(",;") for cell in split(text, separator)]


def are_cells_for(fields: list[Field], cells: list[str], units: list[str]) -> bool:
    """True if typed cells are numbers or classes for these fields, rather than names of units."""
    if any(map(is_value, cells)):
        return True
    all_name_units = set(map(str.casefold, cells)) <= set(map(str.casefold, units))
    return any(field.classes for field in fields) and not all_name_units


def row_from_cells(model: Model, fields: list[Field], cells: list[str]) -> Floats:
    """Return the input units' values, by reading the cells as a table of one row."""
    fields = [field._replace(place=place) for place, field in enumerate(fields, 1)]
    columns = [
        text_column(field.place, field.heading, [cell])
        for field, cell in zip(fields, cells, strict=True)
    ]
    table = Table("--input", columns, None, np.zeros(1, dtype=bool), separator=SPACE)
    return patterns_by(table, Coding(tuple(fields)), model.expected).inputs[0]


def row_from_names(model: Model, words: list[str]) -> Floats:
    """Return the input units' values, with the named units on, and no input to the others.

    Each word is NAME or LAYER.NAME. It may end in =VALUE, for another value than 1.
    """
    units = model.units_having(INPUT)
    full_names = full_unit_names(model)
    short_names = set(map(str.casefold, units))
    known = short_names | set(map(str.casefold, full_names))
    row = model.no_input
    for word in words:
        name, value = name_and_value(word, known)
        is_full_name = name.casefold() in known and name.casefold() not in short_names
        names = full_names if is_full_name else units
        row[np.array(names) == find_name("input unit", name, names, "--input")] = value
    return row


def name_and_value(word: str, known: set[str]) -> tuple[str, float]:
    """Split NAME=VALUE. Any other word is a name with the value 1.

    A unit's own name may have an equals sign, so a word that is among the `known` names (which are
    in lower case) is not split.
    """
    name, _, amount = word.rpartition("=")
    if name and word.casefold() not in known:
        value = value_of(amount)
        if value is not None and not np.isnan(value):
            return name, value
    return word, 1.0
