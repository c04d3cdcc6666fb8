"""Numbers and text as people write them, and as they should be shown."""

import csv
import io
import math
import os
import re
import shlex
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

MINUS_SIGNS = str.maketrans("\u2212\u2013\u2010\u2011", "----")
FULL_WIDTH = str.maketrans("０１２３４５６７８９．－＋", "0123456789.-+")
DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
# 1,234.5 and 1.234,5 and 1 234 and 1,234,567: the grouping leaves no doubt.
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.' _])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", re.ASCII)
THOUSAND_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


@lru_cache(maxsize=1 << 16)
def read_number(text: str) -> float | None:
    """Return the number in a text, whose decimals follow a point or a comma; else None."""
    text = text.strip().translate(MINUS_SIGNS).translate(FULL_WIDTH)
    if len(text) > 400:
        return None
    if not DECIMAL.fullmatch(text):
        grouped = GROUPED.fullmatch(text)
        if not grouped:
            return None
        text = text.replace(grouped[1], "")
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def doubtful_mark(text: str) -> str | None:
    """Return the comma of 1,234 or the point of 1.234, which may mark decimals or thousands.

    Any other text gives None.
    """
    match = THOUSAND_OR_DECIMAL.fullmatch(text.strip().translate(MINUS_SIGNS))
    return match[1] if match else None


def shortest(value: float) -> str:
    """Return the shortest text that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


def exact_text(value: Any) -> str:
    """Return a Python value as text that cannot be misread, so that 1.234 is written 1.2340."""
    if not isinstance(value, Real) or isinstance(value, Integral):
        return str(value)
    text = shortest(float(value))
    return f"{text}0" if doubtful_mark(text) else text


def visible(text: str) -> str:
    """Return text with its control characters written out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(CONTROLS, lambda match: ascii(match[0])[1:-1], text)


def typed_word(text: str) -> str:
    """Return text as one word of a command, in quotes if it needs them.

    They are double quotes where possible, as those are the only kind that every shell knows.
    """
    if re.fullmatch(r"[\w%+=:,./-]+", text):
        return text
    if os.name == "nt":
        # Windows needs backslashes doubled before any quote, the closing one included.
        text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '\\"')
        return f'"{text}"'
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def spreadsheet_text(text: str) -> str:
    """Return text for a CSV file. If a spreadsheet would run it, an apostrophe goes before it."""
    text = visible(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not DECIMAL.fullmatch(text)
    return f"'{text}" if is_formula else text


def without_guard(cell: str) -> str:
    """Undo `spreadsheet_text`, by taking away the apostrophe before a formula."""
    return cell[1:] if cell.startswith("'") and spreadsheet_text(cell[1:]) == cell else cell


def csv_line(row: Iterable[Any]) -> str:
    """Return a row as a line of CSV. A value that is missing or not finite is left empty."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else ""
        return spreadsheet_text(value) if isinstance(value, str) else value

    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(cell, row))
    return line.getvalue()
