"""Writing many values at once, as JSON or as the cells that `csv_line` would give.

orjson writes numbers ten times as fast as Python does, and null for those that are not finite.
"""

import re
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notation import csv_line

# In texts that each follow a comma: one that a spreadsheet could take for a formula.
FORMULA = r", *[-=+@]"


def json_text(value: Any) -> str:
    """Return a value, which may hold NumPy arrays, as compact JSON."""
    import orjson

    try:
        text = orjson.dumps(value, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:
        # Converting is slow, so it is done only for a value that orjson refuses.
        text = orjson.dumps(jsonable(value))
    return text.decode()


def number_rows(matrix: Floats) -> list[str]:
    """Return each row of a matrix as cells of CSV. One that is not finite is left empty."""
    # A matrix in JSON, "[[1.0,null],[3.0,4.0]]", is CSV but for its brackets and its nulls.
    text = json_text(np.ascontiguousarray(matrix, dtype=float))
    return text.removeprefix("[[").removesuffix("]]").replace("null", "").split("],[")


def text_cells(values: list[Any]) -> list[str]:
    """Return the cell of CSV for each value, which is a text, a number or None."""
    kinds = set(map(type, values))
    if kinds == {int}:
        return list(map(str, values))
    if kinds <= {float, type(None)}:
        return number_rows(np.array(values, dtype=float)[:, None])
    if kinds <= {str, type(None)}:
        values = [value or "" for value in values]
        # Most columns have nothing to quote or to guard, and one look at them all shows that.
        together = "," + ",".join(values)
        has_own_commas = together.count(",") > len(values)
        is_odd = has_own_commas or '"' in together or not together.isprintable()
        if not (is_odd or re.search(FORMULA, together)):
            return values
    # A second cell keeps an empty one from being quoted, as it would be alone on its line.
    cells = {value: csv_line([value, 0]).removesuffix(",0\n") for value in set(values)}
    return [cells[value] for value in values]
