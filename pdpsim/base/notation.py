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
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=1 << 16)
def read_number(text: str) -> float | None:
    """The value, with a point or a comma for decimals; None if the text is no finite number."""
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
    """The comma of 1,234 or the point of 1.234, which may mark decimals or thousands."""
    match = THOUSAND_OR_DECIMAL.fullmatch(text.strip().translate(MINUS_SIGNS))
    return match[1] if match else None


def shortest(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    return repr(float(value) + 0.0).removesuffix(".0")


def exact_text(value: Any) -> str:
    """A value that never was text, written so that it cannot be misread: 1.234 is 1.2340."""
    if not isinstance(value, Real) or isinstance(value, Integral):
        return str(value)
    text = shortest(float(value))
    return f"{text}0" if doubtful_mark(text) else text


def visible(text: str) -> str:
    """Control characters written out, so that a name cannot steer a terminal."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def typed_word(text: str) -> str:
    """As one word of a command. Double quotes are the only kind that every shell knows."""
    if re.fullmatch(r"[\w%+=:,./-]+", text):
        return text
    if os.name == "nt":
        return '"' + re.sub(r'(\\*)("|\Z)', lambda m: m[1] * 2 + '\\"' * len(m[2]), text) + '"'
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = visible(text)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) and not DECIMAL.fullmatch(text)
    return f"'{text}" if runs else text


def csv_line(row: Iterable[Any]) -> str:
    """What is missing or not finite is left empty."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else ""
        return spreadsheet_text(value) if isinstance(value, str) else value

    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(cell, row))
    return line.getvalue()
