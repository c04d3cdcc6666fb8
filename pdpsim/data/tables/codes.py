"""Inputs that are given by name, to a net whose input layers have `codes`."""

import re
from dataclasses import replace

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, quoted
from pdpsim.data.coding import IGNORE, INPUTS, NAME, Side
from pdpsim.data.tables.headings import CODED_HEADING, NAME_HEADINGS
from pdpsim.data.tables.table import Table, number_column


def words_in(text: str) -> list[str]:
    """Split a typed row at its spaces, commas and semicolons, and drop any brackets around it."""
    return re.findall(r"[^\s,;]+", text.strip("[] "))


def code_names(text: str, count: int) -> list[str]:
    """Return the names in a text that is to name so many codes.

    If every name is a single character, they need no spaces between them, as in WORK.
    """
    names = words_in(text)
    if len(names) == 1 and len(names[0]) == count:
        return list(names[0])
    return names


def coded_input(text: str, inputs: Side, where: object) -> Floats:
    """Return the input units' values, from a text that names one code for each layer."""
    count = len(inputs.codes)
    names = code_names(text, count)
    if len(names) != count:
        fault = f"{quoted(text)} does not name {counted(count, 'code')}"
        raise PdpsimError(f"{fault}. Give one for each of {listed(inputs.layers)}.", where)
    pairs = zip(names, inputs.codes, strict=True)
    return np.concatenate([codes[find_name("code", name, codes, where)] for name, codes in pairs])


def with_codes_spelt_out(table: Table, inputs: Side) -> Table:
    """Give a table a column for each input unit, if it has one that names their codes.

    That column is headed `input`. It also names the patterns, unless another does so.
    """
    coded = next((column for column in table.columns if column.key == CODED_HEADING), None)
    if not inputs.codes or coded is None:
        return table
    limits.check(len(table) * inputs.size, limits.PATTERN_VALUES, "values", table.source)
    texts, text_of_row = coded.levels
    _, first_rows = np.unique(text_of_row, return_index=True)
    distinct_inputs = [
        coded_input(text, inputs, table.where(row))
        for text, row in zip(texts, first_rows.tolist(), strict=True)
    ]
    values = np.array(distinct_inputs)[text_of_row]

    has_names = any(column.key in NAME_HEADINGS for column in table.columns)
    role = IGNORE if has_names else NAME
    columns = [
        replace(column, role=role, has_codes=True) if column is coded else column
        for column in table.columns
    ]
    headings = [f"{name}.{k + 1}" for name, size in inputs.layers.items() for k in range(size)]
    first_place = table.columns[-1].place + 1
    for place, (heading, numbers) in enumerate(zip(headings, values.T, strict=True), first_place):
        columns.append(number_column(place, heading, numbers, role=INPUTS, is_numeric=True))
    return replace(table, columns=columns)
