"""Reading a sweep's seeds, and the values that a varied key takes, from lists, ranges and text."""

import re
from decimal import Decimal
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import MINUS_SIGNS, read_number
from pdpsim.spec import values
from pdpsim.spec.parsing import parse_yaml
from pdpsim.spec.to_yaml import flow, plain

NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e-?\d{1,3})?"
WHOLE_RANGE = re.compile(r"(\d{1,18}) ?(?:-|\.\.) ?(\d{1,18})", re.ASCII)  # 2-8 or 2..8
STEPPED_RANGE = re.compile(rf"({NUMBER}):({NUMBER})(?::({NUMBER}))?", re.ASCII)  # first:last:step
ROUND_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,000)+")  # 10,000 is a count, and not two seeds
LARGEST_COUNT_SHOWN = 1e30  # a range may have more values than a float can count


def read_choices(given: Any, where: str, most: int = limits.SWEEP_COMBINATIONS) -> list[Any]:
    """Return the values in a list, or in text such as `0.1,0.5,1`, `2-8` or `0.1:1:0.1`.

    There must be from one to `most` of them, all different.
    """
    if isinstance(given, str):
        given = split_items(given, where)
    items = given if values.is_list(given) else [given]
    limits.check(len(items), most, "values", where)
    choices: list[Any] = []
    for item in items:
        if isinstance(item, str):
            choices += values_in_item(item.strip(), where, most)
        else:
            choices.append(item)
        limits.check(len(choices), most, "values", where)
    choices = [choice.item() if isinstance(choice, np.generic) else choice for choice in choices]

    remedy = "List each once, with a point for decimals: 0.1,0.5,1."
    if not choices:
        raise PdpsimError(f"there are no values. {remedy}", where)
    distinct_texts = {flow(plain(choice)) for choice in choices}
    if len(distinct_texts) < len(choices):
        raise PdpsimError(f"a value is repeated. {remedy}", where)
    return choices


def split_items(text: str, where: str) -> Any:
    """Split text into a list: at its semicolons if it has any, and otherwise at its commas."""
    text = text.translate(MINUS_SIGNS).strip()
    items = text.split(";") if ";" in text else parse_yaml(f"[{text}]", where)
    had_own_brackets = len(items) == 1 and isinstance(items[0], list)
    return items[0] if had_own_brackets else items


def values_in_item(text: str, where: str, most: int) -> list[Any]:
    """Return every value of a range; or, if the text is not a range, its one value."""
    match = WHOLE_RANGE.fullmatch(text) or STEPPED_RANGE.fullmatch(text)
    if not match:
        return [typed_value(text)]
    # Decimals are exact, so three steps of 0.1 come to 0.3.
    first, last = Decimal(match[1]), Decimal(match[2])
    has_step = match.re is STEPPED_RANGE and match[3]
    step = Decimal(match[3] if has_step else 1)
    if step <= 0 or last < first:
        message = f"the range {quoted(text)} is empty. Write first:last:step, rising."
        raise PdpsimError(message, where)
    steps = (last - first) / step
    limits.check(min(float(steps + 1), LARGEST_COUNT_SHOWN), most, "values", where)
    return [typed_value(str(first + k * step)) for k in range(int(steps) + 1)]


def typed_value(text: str) -> Any:
    """Return text as an int, a float or a bool if it is one, so that JSON shows it as such.

    The schema checks the value later.
    """
    if re.fullmatch(r"-?\d{1,18}", text, re.ASCII):
        return int(text)
    number = read_number(text)
    if number is not None:
        return number
    return {"true": True, "false": False}.get(text.lower(), text)


def read_seeds(given: Any, where: str) -> Ints:
    """Return the seeds that are given as a count N (for 1 to N), a range like `5-20`, or a list."""
    text = given.translate(MINUS_SIGNS).strip() if isinstance(given, str) else ""
    if match := WHOLE_RANGE.fullmatch(text):
        given = range(int(match[1]), int(match[2]) + 1)
    elif "," in text and not ROUND_THOUSANDS.fullmatch(text):
        given = read_choices(text, where, limits.SWEEP_RUNS)
    elif not values.is_list(given):
        count = values.checked("seeds", values.whole(1), given, where)
        given = range(1, count + 1)
    limits.check(len(given), limits.SWEEP_RUNS, "seeds", where)

    # A range may hold millions of seeds, so only its ends are checked.
    if isinstance(given, range) and given and min(given[0], given[-1]) >= 0:
        values.checked("a seed", values.whole(0), max(given[0], given[-1]), where)
        return np.arange(given.start, given.stop, given.step)
    seeds = [values.checked("a seed", values.whole(0), seed, where) for seed in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise PdpsimError("give a count, a rising range such as 5-20, or distinct seeds.", where)
    return np.array(seeds)
