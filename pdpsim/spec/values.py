"""What a value in a spec may be. Each reader takes text or a Python value.

A reader raises ValueError with the rest of a sentence that begins with the key's name.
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
YES, NO = ("true", "yes", "on"), ("false", "no", "off")
NOTHING = ("", "~", "null", "none")
UNTIED = ("", "~", "null", "none", ".", "-")
RANDOM = "random"
NO_SELF = "no-self"
ONE_TO_ONE = "one-to-one"
AUTO = 0  # the size of a layer that takes as many units as the columns need


def checked(name: object, read: Reader, value: Any, where: object = None) -> Any:
    try:
        return read(value)
    except ValueError as error:
        sentence = f"{name} {error}"
        raise PdpsimError(sentence + "." * (sentence[-1] != "?"), where) from None


def word(value: Any) -> str:
    return str(value).strip().lower() if isinstance(value, str | bool | np.bool_ | None) else "?"


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def shown(value: Any) -> str:
    return "a list" if is_list(value) else "a mapping" if isinstance(value, dict) else quoted(value)


def number(value: Any) -> float:
    if isinstance(value, str) and doubtful_mark(value) == ",":
        forms = f"{value.replace(',', '.')} or {value.replace(',', '')}"
        raise ValueError(f"is ambiguous: write {forms}, not {value}")
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    parsed = read_number(str(value)) if isinstance(value, str) or is_real else None
    if parsed is None:
        raise ValueError(f"must be a number, not {shown(value)}")
    return parsed


def between(low: float, high: float = math.inf, without: float | None = None) -> Reader:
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
    def read(value: Any) -> int:
        text = value.strip() if isinstance(value, str) else ""
        if doubtful_mark(text) == ".":
            raise ValueError(f"is ambiguous: write {quoted(text)} without the point")
        if re.fullmatch(r"\d{1,30}|[1-9]\d{0,2}(,\d{3}){1,9}", text, re.ASCII):
            value = int(text.replace(",", ""))
        exact = isinstance(value, Integral) and not isinstance(value, bool)
        parsed = value if exact else number(value)
        if parsed != int(parsed) or parsed < least:
            raise ValueError(f"must be a whole number of {least} or more, not {shown(value)}")
        if parsed > LARGEST_WHOLE:
            raise ValueError(f"must be at most {LARGEST_WHOLE:,}")
        return int(parsed)

    return read


def flag(value: Any) -> bool:
    said = word(value) if isinstance(value, str | bool | np.bool_) else str(value)
    if said not in (*YES, *NO, "0", "1", "0.0", "1.0"):
        raise ValueError(f"must be true or false, not {shown(value)}")
    return said in (*YES, "1", "1.0")


def flag_or(other: str) -> Reader:
    return lambda value: other if word(value) == other else flag(value)


def text(value: Any) -> str:
    if is_list(value) or isinstance(value, dict):
        raise ValueError(f"must be text, not {shown(value)}. Put quotes around it")
    return str(value).strip()


def one_of(choices: Iterable[str], **synonyms: str) -> Reader:
    names = list(choices)

    def read(value: Any) -> str:
        said = re.sub(r"[_ ]", "-", text(value).lower().translate(MINUS_SIGNS))
        said = synonyms.get(said, said)
        if said not in names:
            raise ValueError(f"has an {unknown('value', value, names)}".removesuffix("."))
        return said

    return read


def off_or(read: Reader) -> Reader:
    return lambda value: None if word(value) in NO else read(value)


def update(value: Any) -> str | int:
    if isinstance(value, str) and read_number(value) is None:
        return one_of(("pattern", "sequence", "epoch"), online="pattern", batch="epoch")(value)
    return whole(1)(value)


def size(value: Any) -> int:
    return AUTO if word(value) == "auto" else whole(1)(value)


def epochs(value: Any) -> list[int]:
    """One, or several: a list, or text such as 500,1000."""
    given = value.split(",") if isinstance(value, str) else value if is_list(value) else [value]
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(,0\d\d)+", value):
        given = [value.replace(",", "")]  # 1,000 is one number, as no epoch begins with 0
    return [whole(0)(each) for each in given]


def shape(value: Any) -> tuple[int, int]:
    sides = re.split(r"\s*[x×]\s*", value) if isinstance(value, str) else value
    if not is_list(sides) or len(sides) != 2:
        raise ValueError("must be [rows, columns], such as [5, 5]")
    return whole(1)(sides[0]), whole(1)(sides[1])


def scale(value: Any) -> str:
    return "none" if word(value) in NO else one_of(("auto", "none", "standard", "range"))(value)


def fraction(value: Any) -> float:
    """A number, or a percentage."""
    is_percent = isinstance(value, str) and value.strip().endswith("%")
    return number(value.strip()[:-1]) / 100 if is_percent else number(value)


def chance(value: Any) -> float:
    return between(0, 1)(fraction(value))


def share(value: Any) -> float:
    parsed = fraction(value)
    if not 0 <= parsed < 1:
        raise ValueError(
            f"must be a share from 0 to below 1, such as 0.3 or 30%, not {shown(value)}"
        )
    return parsed


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, value)) if is_list(value) else (text(value),)


def two_values(value: Any) -> tuple[float, float]:
    """`none` is no bound."""
    given = ["none", "none"] if value is False else value
    if is_list(given) and len(given) == 2:
        low, high = (
            end if word(each) in NOTHING else number(each)
            for each, end in zip(given, (-math.inf, math.inf), strict=True)
        )
        if low < high:
            return low, high
    raise ValueError("must be [min, max], such as [-1, 1]")


def schedule(value: Any) -> dict[int, float]:
    """Temperatures by cycle: a mapping, or text such as 0:2,20:0.5."""
    pairs: list[Any] = list(value.items()) if isinstance(value, dict) else []
    if isinstance(value, str):
        pairs = [pair.split(":") for pair in re.split(r"[,;\s]+(?=\d+\s*:)", value.strip())]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise ValueError("must give temperatures by cycle, such as {0: 2, 20: 0.5}")
    return dict(sorted((whole(0)(cycle), between(0)(heat)) for cycle, heat in pairs))


def names(value: Any) -> tuple[str, ...]:
    given = value if is_list(value) else re.findall(r"[^\s,]+", text(value))
    parsed, seen = tuple(text(name) for name in given), set()
    for name in parsed:
        if name in seen or not name:
            raise ValueError(f"must be distinct names, but {quoted(name)} is empty or repeated")
        seen.add(name)
    return parsed


def array_of(read: Reader, dtype: type = float) -> Reader:
    """One value, a list of values, or a list of rows."""

    def cells(row: Any) -> Any:
        return row.split() if isinstance(row, str) and len(row.split()) > 1 else row

    def read_array(value: Any) -> NDArray[Any]:
        if isinstance(value, str) and "\n" in value:
            value = [line.split() for line in value.splitlines() if line.strip()]
        if not is_list(value := cells(value)):
            return np.array(read(value), dtype=dtype)
        rows = [cells(row) for row in value]
        if not any(map(is_list, rows)):
            return np.array([read(cell) for cell in rows], dtype=dtype)
        lengths = [len(row) if is_list(row) else 1 for row in rows]
        if len(set(lengths)) > 1 or not all(map(is_list, rows)):
            raise ValueError(f"must have rows of one length, in brackets, not {listed(lengths)}")
        return np.array([[read(cell) for cell in row] for row in rows], dtype=dtype)

    return read_array


def start_value(value: Any) -> float:
    """NaN stands for a random start."""
    if type(value) is float and math.isfinite(value):
        return value
    return math.nan if word(value) == RANDOM else number(value)


def bias(value: Any) -> bool | NDArray[np.float64]:
    # Only words count as true and false: `bias: 0` and `bias: 1` are start values.
    return word(value) in YES if word(value) in (*YES, *NO) else array_of(start_value)(value)


def links(value: Any) -> str | NDArray[np.bool_]:
    named = re.sub(r"[_ ]", "-", word(value))
    return named if named in (ONE_TO_ONE, NO_SELF) else array_of(flag, bool)(value)


def label(value: Any) -> str:
    if text(value) == "0":
        raise ValueError("has the label 0, which is ambiguous. Write . for a weight that is untied")
    return "" if text(value).lower() in UNTIED else text(value)


def bounds(value: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    def side(unbounded: float) -> Reader:
        def read(bound: Any) -> float:
            said = str(bound).strip().lower().translate(MINUS_SIGNS).replace(".inf", "inf")
            if said in NOTHING or said.lstrip("+") == str(unbounded):
                return unbounded
            return number(bound)

        return array_of(read)

    if not is_list(value) or len(value) != 2:
        raise ValueError("must be [min, max], such as [0, none] or [-1, 1]")
    return side(-math.inf)(value[0]), side(math.inf)(value[1])
