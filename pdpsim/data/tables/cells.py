"""What one cell holds: a number, a word, or a mark for a value that is missing."""

import math
import re
from functools import lru_cache
from unicodedata import normalize

from pdpsim.base.notation import MINUS_SIGNS, read_number, shortest

IGNORED = "*"
SHORTHANDS = {"+": 1.0, "-": -1.0, ".": 0.0, IGNORED: math.nan, "true": 1.0, "false": 0.0}
DASH_AND_DOT = ("-", ".")  # -1 and 0 in a set of such values; among measurements, missing
NO_WORD = ("", "na", "n/a", "#n/a", "#nv", "nan", "null", "?", "<na>", ".")
NO_NUMBER = (*NO_WORD, "-", "none", "nd", "n.a.", "missing")
PLAIN_NUMBER = re.compile(r"-?\d{1,30}(\.\d{0,30})?", re.ASCII)
SHEET_ERROR = re.compile(r"#[A-ZÄÖÜ/0_]+[!?]|Err:\d+")  # such as #DIV/0!
CURRENCY = re.compile(r"^(-?)[$£€¥₹] ?(?=[-\d.])|(?<=\d) ?[$£€¥₹]$")
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula whose result a workbook does not hold


def plain(cell: str) -> str:
    return cell.translate(MINUS_SIGNS).lower()


def without_currency(cell: str) -> str:
    return CURRENCY.sub(r"\1", cell)


def value_of(cell: str) -> float | None:
    """NaN for `*`; None if the cell is no value."""
    return float(cell) if PLAIN_NUMBER.fullmatch(cell) else spelled_value(cell)


@lru_cache(maxsize=1 << 16)
def spelled_value(cell: str) -> float | None:
    text = plain(cell)
    if text in SHORTHANDS:
        return SHORTHANDS[text]
    if text.endswith("%"):
        percent = read_number(text[:-1])
        return None if percent is None else percent / 100
    return read_number(without_currency(text.removeprefix("'")))  # a spreadsheet's mark for text


def is_value(cell: str) -> bool:
    return value_of(cell) is not None


def is_gap(cell: str) -> bool:
    """Does it stand where a value should be, and say that there is none?"""
    return plain(cell) in NO_NUMBER or bool(SHEET_ERROR.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_gap(cell)


def label_of(cell: str, among_words: bool) -> str | None:
    """The class that a cell names, with 1.0 and 1 as one; None if it is missing."""
    if among_words or cell == IGNORED or SHEET_ERROR.fullmatch(cell):
        return None if cell.lower() in NO_WORD else cell
    value = None if cell == "." else value_of(cell)
    return (None if is_gap(cell) else cell) if value is None else shortest(value)


def folded(name: str) -> str:
    """One spelling for a heading, whatever its letter case and spacing."""
    return re.sub(r"[\s_]+", " ", normalize("NFKC", name).strip().casefold())


def class_key(label: str) -> str:
    """One spelling for a class. A row may end in a full stop, as a sentence does."""
    return folded(label).rstrip(". ") or label
