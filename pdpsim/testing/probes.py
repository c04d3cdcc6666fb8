"""Which patterns a test is to use: the model's own, its held-out set, or a typed probe."""

import re
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name, listed, warn_unused
from pdpsim.data.formats.arrays import from_arrays, is_pandas
from pdpsim.data.formats.sentences import read_sentences
from pdpsim.data.patterns import Patterns, no_targets
from pdpsim.data.plan import INPUTS, Field, Plan
from pdpsim.data.tables.cells import is_value, value_of
from pdpsim.data.tables.lines import SPACE, split
from pdpsim.data.tables.table import Table, text_column
from pdpsim.data.tables.values import patterns_by
from pdpsim.engine import INPUT
from pdpsim.model.dataset import filled
from pdpsim.model.model import Model


def chosen_patterns(model: Model, inputs: Any, held_out: bool | str) -> Patterns:
    if inputs is not None:
        if held_out:
            warn_unused("--held-out", "--input gives the patterns")
        return filled(probes(model, inputs), model.scaling)
    if held_out and model.held_out is None:
        remedy = "Train with --holdout 0.3, or give --test-patterns FILE."
        raise PdpsimError(f"there are no held-out patterns. {remedy}", model.name)
    if isinstance(held_out, str) and model.held_out:
        return model.held_out.named(held_out)
    return model.held_out if held_out and model.held_out else model.need_patterns()


def probes(model: Model, inputs: Any) -> Patterns:
    """In the file's units: an array, a DataFrame, or typed rows."""
    typed = [inputs] if isinstance(inputs, str) else inputs
    if not (isinstance(typed, list | tuple) and typed and all(isinstance(t, str) for t in typed)):
        is_one_row = is_pandas(inputs) and inputs.ndim == 1 < len(model.units_having(INPUT))
        given = inputs.to_frame().T.infer_objects() if is_one_row else inputs
        return from_arrays({"inputs": given}, model.expected, "inputs")
    if model.coding.is_text:
        return read_sentences("\n".join(typed), model.expected, "typed input", first_line=0)
    rows = np.array([typed_row(model, text) for text in typed])
    count = len(rows)
    names = [f"probe{k + 1}" for k in range(count)]
    if model.spec.has_external:  # a cue is its own best name
        names = [
            n if any(map(is_value, t.split())) else t for n, t in zip(names, typed, strict=True)
        ]
    targets, resets = no_targets(count, model.expected), np.zeros(count, dtype=bool)
    return Patterns(rows, targets, resets, np.ones(count), names, "typed input")


def typed_row(model: Model, text: str) -> Floats:
    """A cell for each input column, a value for each unit, or the names of the units to turn on."""
    units, fields = model.units_having(INPUT), model.coding.having(INPUTS)
    text = text.strip("[] ")
    cuts = [[cell.strip(",;") for cell in split(text, mark)] for mark in (SPACE, ";", ",")]
    words = re.findall(r"[^\s,;]+", text)
    by_unit = [Field(INPUTS, k + 1, name) for k, name in enumerate(units)]
    for layout in (fields, by_unit):
        cells = next((cells for cells in cuts if len(cells) == len(layout) > 0), [])
        names_units = set(map(str.casefold, cells)) <= set(map(str.casefold, units))
        takes_words = any(field.classes for field in layout) and not names_units
        if cells and (takes_words or any(map(is_value, cells))):
            columns = [
                text_column(k, f.heading, [c])
                for k, (f, c) in enumerate(zip(layout, cells, strict=True), 1)
            ]
            table = Table("--input", columns, None, np.zeros(1, dtype=bool), separator=SPACE)
            plan = Plan(tuple(f._replace(place=k) for k, f in enumerate(layout, 1)))
            return patterns_by(table, plan, model.expected).inputs[0]
    if words and not any(map(is_value, words)):
        return named_row(model, words)
    wanted = [field.heading for field in fields] if fields and fields[0].heading else units
    message = (
        f"the net has {len(wanted)} inputs, not {len(cuts[0]) if ' ' in text else len(words)}."
    )
    raise PdpsimError(f"{message} Give {listed(wanted, most=6)}, in order.", "--input")


def named_row(model: Model, words: list[str]) -> Floats:
    """Each word is a unit to turn on, as NAME or LAYER.NAME, and perhaps with =VALUE."""
    units, layers = model.units_having(INPUT), model.spec.side(INPUT)
    in_full = [f"{layer.name}.{unit}" for layer in layers for unit in model.unit_names[layer.name]]
    row, known = np.zeros(len(units)), set(map(str.casefold, units + in_full))
    for word in words:
        name, _, amount = word.rpartition("=")
        value = value_of(amount) if name and word.casefold() not in known else None
        name, value = (word, 1.0) if value is None or np.isnan(value) else (name, value)
        is_full = name.casefold() not in map(str.casefold, units) and name.casefold() in known
        names = in_full if is_full else units
        row[np.array(names) == find_name("input unit", name, names, "--input")] = value
    return row
