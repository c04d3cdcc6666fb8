"""What one cell holds: a value, a word, or a gap, which is a mark for a value that is missing."""

import math
import re
from functools import lru_cache
from unicodedata import normalize

from pdpsim.base.notation import MINUS_SIGNS, read_number, shortest

IGNORED = "*"  # a target that is not scored
SHORTHANDS = {"+": 1.0, "-": -1.0, ".": 0.0, IGNORED: math.nan, "true": 1.0, "false": 0.0}
DASH_AND_DOT = ("-", ".")  # These are -1 and 0 in a set of such values, and gaps in measurements.
GAPS_AMONG_WORDS = ("", "na", "n/a", "#n/a", "#nv", "nan", "null", "?", "<na>", ".")
GAPS_AMONG_NUMBERS = (*GAPS_AMONG_WORDS, "-", "none", "nd", "n.a.", "missing")
PLAIN_NUMBER = re.compile(r"-?\d{1,30}(\.\d{0,30})?", re.ASCII)
SHEET_ERROR = re.compile(r"#[A-ZÄÖÜ/0_]+[!?]|Err:\d+")  # such as #DIV/0!
CURRENCY = re.compile(r"^(-?)[$£€¥₹] ?(?=[-\d.])|(?<=\d) ?[$£€¥₹]$")
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula whose result a workbook does not hold


def normalized(cell: str) -> str:
    """Return the cell in lower case, with every kind of minus sign written as a hyphen."""
    return cell.translate(MINUS_SIGNS).lower()


def without_currency(cell: str) -> str:
    return CURRENCY.sub(r"\1", cell)


def value_of(cell: str) -> float | None:
    """Return the number that a cell stands for: NaN for `*`, and None if it stands for none."""
    return float(cell) if PLAIN_NUMBER.fullmatch(cell) else spelled_value(cell)


@lru_cache(maxsize=1 << 16)
def spelled_value(cell: str) -> float | None:
    """Return the value of a cell that is not a plain number, such as `+`, `50%`, `$5` or `0,5`."""
    text = normalized(cell)
    if text in SHORTHANDS:
        return SHORTHANDS[text]
    if text.endswith("%"):
        percent = read_number(text[:-1])
        return None if percent is None else percent / 100
    # A spreadsheet puts an apostrophe before a number that it stores as text.
    return read_number(without_currency(text.removeprefix("'")))


def is_value(cell: str) -> bool:
    """True if the cell is a number, or a shorthand such as `+` or `*`."""
    return value_of(cell) is not None


def is_gap(cell: str) -> bool:
    """True if the cell says that its value is missing, as an empty one, `NA` or `#DIV/0!` does."""
    return normalized(cell) in GAPS_AMONG_NUMBERS or bool(SHEET_ERROR.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_gap(cell)


def label_of(cell: str, among_words: bool) -> str | None:
    """Return the class that a cell names, or None if the class is missing.

    `among_words` is True if the cell's column holds words. In a column of numbers, 1.0 and 1 name
    the same class.
    """
    if among_words or cell == IGNORED or SHEET_ERROR.fullmatch(cell):
        return None if cell.lower() in GAPS_AMONG_WORDS else cell
    value = None if cell == "." else value_of(cell)
    if value is not None:
        return shortest(value)
    return None if is_gap(cell) else cell


def folded(name: str) -> str:
    """Return a heading in a spelling that does not depend on its letter case or its spacing."""
    return re.sub(r"[\s_]+", " ", normalize("NFKC", name).strip().casefold())


def class_key(label: str) -> str:
    """Return the spelling by which labels of the same class are recognised as one.

    A final full stop is dropped, since a row may end in one, as a sentence does.
    """
    return folded(label).rstrip(". ") or label
