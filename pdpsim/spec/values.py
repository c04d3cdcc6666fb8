"""Readers for the values of a spec. Each takes text or a Python value, and returns what it means.

A reader raises ValueError with the rest of a sentence that begins with the key's name, such as
"must be a number". Some functions here make a reader: `between(0, 1)` is one.
"""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.errors import PdpsimError, listed, quoted, unknown
from pdpsim.base.notation import MINUS_SIGNS, doubtful_mark, read_number

Reader = Callable[[Any], Any]

LARGEST_WHOLE = 2**60
YES = ("true", "yes", "on")
NO = ("false", "no", "off")
NOTHING = ("", "~", "null", "none")
UNTIED = (*NOTHING, ".", "-")
RANDOM = "random"
NO_SELF = "no-self"
ONE_TO_ONE = "one-to-one"
AUTO = 0  # the size of a layer that takes as many units as the columns need
FURTHEST_POSITION = 1_000_000


def checked(name: object, read: Reader, value: Any, where: object = None) -> Any:
    """Return what `read` makes of a value, or raise its complaint as an error about `name`."""
    try:
        return read(value)
    except ValueError as error:
        sentence = f"{name} {error}"
        if not sentence.endswith("?"):
            sentence += "."
        raise PdpsimError(sentence, where) from None


def word(value: Any) -> str:
    """Return text, a bool or None as a lower-case word. Any other value gives `?`."""
    if isinstance(value, str | bool | np.bool_ | None):
        return str(value).strip().lower()
    return "?"


def is_nothing(value: Any) -> bool:
    """True if a value was left out, left empty, or written as `none`."""
    return word(value) in NOTHING


def is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range)


def shown(value: Any) -> str:
    """Return a value as an error names it. A list or a mapping may be too long to spell out."""
    if is_list(value):
        return "a list"
    if isinstance(value, dict):
        return "a mapping"
    return quoted(value)


def number(value: Any) -> float:
    """Read a finite number. Its decimals may follow a comma, unless that is ambiguous."""
    if isinstance(value, str) and doubtful_mark(value) == ",":
        forms = f"{value.replace(',', '.')} or {value.replace(',', '')}"
        raise ValueError(f"is ambiguous: write {forms}, not {value}")
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    parsed = read_number(str(value)) if isinstance(value, str) or is_real else None
    if parsed is None:
        raise ValueError(f"must be a number, not {shown(value)}")
    return parsed


def between(low: float, high: float = math.inf, without: float | None = None) -> Reader:
    """Make a reader of a number from `low` to `high`. `without` is an end that is not allowed."""

    def read(value: Any) -> float:
        parsed = number(value)
        if not low <= parsed <= high or parsed == without:
            bounds = [f"{'above' if without == low else 'at least'} {low:g}"]
            if high < math.inf:
                bounds.append(f"{'below' if without == high else 'at most'} {high:g}")
            raise ValueError(f"must be {listed(bounds)}, not {parsed:g}")
        return parsed

    return read


def whole(least: int) -> Reader:
    """Make a reader of a whole number of at least `least`. It may have commas, as in 10,000."""

    def read(value: Any) -> int:
        text = value.strip() if isinstance(value, str) else ""
        if doubtful_mark(text) == ".":
            raise ValueError(f"is ambiguous: write {quoted(text)} without the point")
        if re.fullmatch(r"\d{1,30}|[1-9]\d{0,2}(,\d{3}){1,9}", text, re.ASCII):
            value = int(text.replace(",", ""))
        is_integer = isinstance(value, Integral) and not isinstance(value, bool)
        parsed = value if is_integer else number(value)
        if parsed != int(parsed) or parsed < least:
            raise ValueError(f"must be a whole number of {least} or more, not {shown(value)}")
        if parsed > LARGEST_WHOLE:
            raise ValueError(f"must be at most {LARGEST_WHOLE:,}")
        return int(parsed)

    return read


def flag(value: Any) -> bool:
    """Read true or false, which may also be written as yes or no, on or off, 1 or 0."""
    written = word(value) if isinstance(value, str | bool | np.bool_) else str(value)
    if written in (*YES, "1", "1.0"):
        return True
    if written in (*NO, "0", "0.0"):
        return False
    raise ValueError(f"must be true or false, not {shown(value)}")


def flag_or(other: str) -> Reader:
    """Make a reader of true, false or one other word."""
    return lambda value: other if word(value) == other else flag(value)


def text(value: Any) -> str:
    if is_list(value) or isinstance(value, dict):
        raise ValueError(f"must be text, not {shown(value)}. Put quotes around it")
    return str(value).strip()


def one_of(choices: Iterable[str], **synonyms: str) -> Reader:
    """Make a reader of one of these words, in any letter case, or of a synonym for one."""
    names = list(choices)

    def read(value: Any) -> str:
        choice = re.sub(r"[_ ]", "-", text(value).lower().translate(MINUS_SIGNS))
        choice = synonyms.get(choice, choice)
        if choice not in names:
            raise ValueError(f"has an {unknown('value', value, names)}".removesuffix("."))
        return choice

    return read


def off_or(read: Reader) -> Reader:
    """Make a reader that returns None for `off`, `no` or `false`, and otherwise uses `read`."""
    return lambda value: None if word(value) in NO else read(value)


def auto_or(read: Reader) -> Reader:
    """Make a reader that takes the word `auto`, and otherwise uses `read`."""
    return lambda value: "auto" if word(value) == "auto" else read(value)


init_range = between(0, 1e30)
step_size = between(0, 1, without=0)  # of settling: the share of the way that is gone in a cycle
integrated = one_of(("net", "act"))  # what goes that share of the way


def update(value: Any) -> str | int:
    """Read when the weights change: by pattern, sequence or epoch, or after so many patterns."""
    if isinstance(value, str) and read_number(value) is None:
        return one_of(("pattern", "sequence", "epoch"), online="pattern", batch="epoch")(value)
    return whole(1)(value)


def size(value: Any) -> int:
    """Read a layer's size: a count of units, or `auto`."""
    return AUTO if word(value) == "auto" else whole(1)(value)


def epochs(value: Any) -> list[int]:
    """Read one epoch or several: a number, a list, or text such as 500,1000."""
    if is_list(value):
        given = value
    elif not isinstance(value, str):
        given = [value]
    elif re.fullmatch(r"\d{1,3}(,0\d\d)+", value):
        given = [value.replace(",", "")]  # 1,000 is one number, as no epoch begins with 0
    else:
        given = value.split(",")
    return [whole(0)(each) for each in given]


def shape(value: Any) -> tuple[int, int]:
    """Read a layer's rows and columns, from [5, 5] or from 5x5."""
    sides = re.split(r"\s*[x×]\s*", value) if isinstance(value, str) else value
    if not is_list(sides) or len(sides) != 2:
        raise ValueError("must be [rows, columns], such as [5, 5]")
    return whole(1)(sides[0]), whole(1)(sides[1])


def positions(value: Any) -> NDArray[np.float64]:
    """Read where a layer's units are drawn, as (unit, 2)."""
    places = np.atleast_2d(array_of(between(-FURTHEST_POSITION, FURTHEST_POSITION))(value))
    if places.shape[1] != 2:
        raise ValueError("must have an [x, y] for each unit, such as [[0, 0], [1, 0.5]]")
    return places


def scale(value: Any) -> str:
    """Read the kind of scaling, where `off` means `none`."""
    return "none" if word(value) in NO else one_of(("auto", "none", "standard", "range"))(value)


def fraction(value: Any) -> float:
    """Read a number, or a percentage such as 30%."""
    is_percent = isinstance(value, str) and value.strip().endswith("%")
    return number(value.strip()[:-1]) / 100 if is_percent else number(value)


def chance(value: Any) -> float:
    """Read a probability, from 0 to 1."""
    return between(0, 1)(fraction(value))


def share(value: Any) -> float:
    """Read a share of the patterns, from 0 to below 1."""
    parsed = fraction(value)
    if not 0 <= parsed < 1:
        raise ValueError(
            f"must be a share from 0 to below 1, such as 0.3 or 30%, not {shown(value)}"
        )
    return parsed


def texts(value: Any) -> tuple[str, ...]:
    """Read one text, or a list of them."""
    return tuple(map(text, value)) if is_list(value) else (text(value),)


def two_values(value: Any) -> tuple[float, float]:
    """Read a range, [min, max]. Either end may be `none`, and so may the whole, for no bound."""
    if value is False:
        return -math.inf, math.inf
    if is_list(value) and len(value) == 2:
        low = -math.inf if is_nothing(value[0]) else number(value[0])
        high = math.inf if is_nothing(value[1]) else number(value[1])
        if low < high:
            return low, high
    raise ValueError("must be [min, max], such as [-1, 1]")


def schedule(what: str, example: str) -> Reader:
    """Make a reader of values that change in time, from a mapping or text such as 0:2,20:0.5."""

    def read(value: Any) -> dict[int, float]:
        pairs: list[Any] = []
        if isinstance(value, dict):
            pairs = list(value.items())
        elif isinstance(value, str):
            pairs = [pair.split(":") for pair in re.split(r"[,;\s]+(?=\d+\s*:)", value.strip())]
        if not pairs or any(len(pair) != 2 for pair in pairs):
            raise ValueError(f"must give {what}, such as {example}")
        return dict(sorted((whole(0)(time), between(0)(amount)) for time, amount in pairs))

    return read


temperatures = schedule("temperatures by cycle", "{0: 2, 20: 0.5}")


def widths(value: Any) -> float | dict[int, float]:
    """Read the width of a map's neighbourhood: one number, or widths by epoch."""
    if is_list(value) or isinstance(value, dict) or ":" in str(value):
        return schedule("one width, or widths by epoch", "{1: 4, 20: 0.5}")(value)
    return between(0)(value)


def names(value: Any) -> tuple[str, ...]:
    """Read distinct names, from a list or from text with spaces or commas between them."""
    given = value if is_list(value) else re.findall(r"[^\s,]+", text(value))
    parsed = tuple(map(text, given))
    seen = set()
    for name in parsed:
        if name in seen or not name:
            raise ValueError(f"must be distinct names, but {quoted(name)} is empty or repeated")
        seen.add(name)
    return parsed


def array_of(read: Reader, dtype: type = float) -> Reader:
    """Make a reader of one value, a list of values or a list of rows, which returns an array."""

    def read_array(value: Any) -> NDArray[Any]:
        if isinstance(value, str) and "\n" in value:
            rows = [line.split() for line in value.splitlines() if line.strip()]
            check_rows(rows)
            # A large matrix often has only a few different values, so each is read only once.
            meanings = {word: read(word) for word in dict.fromkeys(value.split())}
            return np.array([[meanings[word] for word in row] for row in rows], dtype=dtype)
        value = split_at_spaces(value)
        if not is_list(value):
            return np.array(read(value), dtype=dtype)
        items = [split_at_spaces(item) for item in value]
        if not any(map(is_list, items)):
            return np.array([read(item) for item in items], dtype=dtype)
        check_rows(items)
        return np.array([[read(item) for item in row] for row in items], dtype=dtype)

    return read_array


def check_rows(rows: list[Any]) -> None:
    """Refuse the rows of a matrix unless all are lists of one length."""
    lengths = [len(row) if is_list(row) else 1 for row in rows]
    if len(set(lengths)) > 1 or not all(map(is_list, rows)):
        raise ValueError(f"must have rows of one length, in brackets, not {listed(lengths)}")


def codes(value: Any) -> dict[str, NDArray[np.float64]]:
    """Read a layer's codes: for each name, a value for every unit."""
    if not isinstance(value, dict) or not value:
        raise ValueError("must give names their values, such as {A: [1, 0], B: [0, 1]}")
    for name in value:
        if not re.fullmatch(r"[^\s,;]+", str(name)):
            raise ValueError(f"must each be named by one word, not {quoted(name)}")
    return {str(name): np.atleast_1d(array_of(number)(row)) for name, row in value.items()}


def split_at_spaces(value: Any) -> Any:
    """Return text of several words as a list of them, and any other value as it is."""
    if isinstance(value, str) and len(value.split()) > 1:
        return value.split()
    return value


def start_value(value: Any) -> float:
    """Read the start value of a weight. `random` gives NaN."""
    if type(value) is float and math.isfinite(value):
        return value
    return math.nan if word(value) == RANDOM else number(value)


def bias(value: Any) -> bool | NDArray[np.float64]:
    """Read whether a layer has biases, or else their start values."""
    # Only words count as true and false: `bias: 0` and `bias: 1` are start values.
    if word(value) in (*YES, *NO):
        return word(value) in YES
    return array_of(start_value)(value)


def links(value: Any) -> str | float | NDArray[np.bool_]:
    """Read which links a connection has: a named arrangement, a share, or a flag for each."""
    if is_share_of_links(value):
        share = fraction(value)
        if not 0 <= share <= 1:
            raise ValueError(f"must be a share from 0% to 100%, not {shown(value)}")
        return share
    return named_links(value) or array_of(link, bool)(value)


def is_share_of_links(value: Any) -> bool:
    """True for a percentage, or a number between 0 and 1. A plain 0 or 1 means none or all."""
    if is_list(value) or isinstance(value, dict):
        return False
    written = str(value).strip()
    return written.endswith("%") or 0 < (read_number(written) or 0) < 1


def named_links(value: Any) -> str | None:
    """Return the arrangement of links that a value names, or None if it names none."""
    name = re.sub(r"[_ ]", "-", word(value))
    return name if name in (ONE_TO_ONE, NO_SELF) else None


def link(value: Any) -> bool:
    """Read whether one link exists."""
    try:
        return flag(value)
    except ValueError:
        raise ValueError(
            f"must be {ONE_TO_ONE}, {NO_SELF}, a share such as 25%, or a row of 1s and 0s for each"
            f" receiving unit, such as [[1, 0], [1, 1]]; not {shown(value)}"
        ) from None


def label(value: Any) -> str:
    """Read the label by which a weight is tied to others. It is empty for an untied weight."""
    if text(value) == "0":
        raise ValueError("has the label 0, which is ambiguous. Write . for a weight that is untied")
    return "" if text(value).lower() in UNTIED else text(value)


def bounds(value: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Read the limits on weights, [min, max]. Each may be a number, an array, or `none`."""
    if not is_list(value) or len(value) != 2:
        raise ValueError("must be [min, max], such as [0, none] or [-1, 1]")
    return array_of(bound(-math.inf))(value[0]), array_of(bound(math.inf))(value[1])


def bound(unbounded: float) -> Reader:
    """Make a reader of one limit, which returns `unbounded` for `none` or for that infinity."""

    def read(value: Any) -> float:
        written = str(value).strip().lower().translate(MINUS_SIGNS).replace(".inf", "inf")
        if written in NOTHING or written.lstrip("+") == str(unbounded):
            return unbounded
        return number(value)

    return read
