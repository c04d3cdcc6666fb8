"""The pattern files of FANN, SNNS and Mesh. Each says for itself where the inputs end."""

import re
import shlex

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.data.plan import IGNORE, INPUTS, NAME, TARGETS, Expected
from pdpsim.data.tables.cells import IGNORED
from pdpsim.data.tables.table import Column, Table, text_column

FANN_COUNTS = re.compile(r"\s*+(\d{1,9})[ \t]+(\d{1,9})[ \t]+(\d{1,9})[ \t]*\n", re.ASCII)
SNNS_SIGN = re.compile(r"(?:\s|#[^\n]*\n)*+SNNS pattern definition file", re.IGNORECASE)
SNNS_COUNT = re.compile(r"No\. of ([a-z ]{1,40}?) *: *(\d{1,9})", re.IGNORECASE | re.ASCII)
MESH_SIGN = re.compile(r"(?:BeginItem|Item \S+[^\n]*)[ \t]*\n(?:[^\n]*\n){0,5}?[ \t]*Input\s", re.I)
MESH_EVENT = re.compile(r"input\s(.*?)(?:\btarget\b(.*))?", re.IGNORECASE)
SIGN_LENGTH = 100_000  # of the text in which a format is recognised


def is_fann(text: str, expected: Expected) -> bool:
    """Three counts, and then in turn a line of inputs and a line of targets."""
    if not (match := FANN_COUNTS.match(text)):
        return False
    count, inputs, outputs = map(int, match.groups())
    lengths = (len(line.split()) for line in text[match.end() :].split("\n", 12)[:12])
    first = [length for length in lengths if length][:2]
    if not count or not (first == [inputs, outputs] or first[:1] == [inputs + outputs] != [3]):
        return False
    # Rows of three numbers could as well be a plain file.
    return first != [3, 3] or (expected.size != 3 and len(text.split()) == 3 + 6 * count)


def read_fann(text: str, source: str) -> Table:
    match = FANN_COUNTS.match(text)
    assert match
    count, inputs, outputs = map(int, match.groups())
    return counted_table(text, match.end(), count, (inputs, outputs), "FANN", source)


def read_snns(text: str, source: str) -> Table:
    text = re.sub(r"#[^\n]*", "", text)
    found = list(SNNS_COUNT.finditer(text, 0, SIGN_LENGTH))
    counts = {" ".join(match[1].lower().split()): int(match[2]) for match in found}
    if others := [key for key in counts if "variable" in key or "classes" in key]:
        remedy = "Save the set with patterns of one size, and no classes."
        raise PdpsimError(f"SNNS sets with {others[0]} are not read. {remedy}", f"{source}:1")
    if not (counts.get("patterns") and counts.get("input units")):
        remedy = "Add lines such as `No. of patterns : 4` and `No. of input units : 2`."
        raise PdpsimError(f"this SNNS set does not give its counts. {remedy}", f"{source}:1")
    sizes = counts["input units"], counts.get("output units", 0)
    return counted_table(text, found[-1].end(), counts["patterns"], sizes, "SNNS", source)


def counted_table(
    text: str, start: int, count: int, sizes: tuple[int, int], kind: str, source: str
) -> Table:
    """Numbers that run on over any lines, from `start`."""
    width, first_line = sum(sizes), text.count("\n", 0, start) + 1
    limits.check(count * width, limits.PATTERN_CELLS, "values", source, "Split the file.")
    ends = np.cumsum([len(line.split()) for line in text[start:].split("\n")])
    if ends[-1] != count * width:
        promised = f"{counted(count, 'pattern')} of {width} values, {count * width:,} in all"
        line = first_line + int(np.searchsorted(ends, min(ends[-1], count * width + 1)))
        message = f"this {kind} set promises {promised}, but has {ends[-1]:,}."
        raise PdpsimError(f"{message} Mend the counts, or the patterns.", f"{source}:{line}")
    cells = np.array(text[start:].split(), dtype=object).reshape(count, width)
    lines = first_line + np.searchsorted(ends, np.arange(count) * width, side="right")
    resets = np.zeros(count, dtype=bool)
    return Table(source, value_columns(cells, sizes[0]), lines, resets, (kind,), " ")


def value_columns(cells: np.ndarray, inputs: int) -> list[Column]:
    return [
        text_column(k + 1, "", column, role=INPUTS if k < inputs else TARGETS, is_numeric=True)
        for k, column in enumerate(cells.T)
    ]


def is_mesh(text: str) -> bool:
    return bool(MESH_SIGN.search(text, 0, SIGN_LENGTH))


def read_mesh(text: str, source: str) -> Table:
    """An item is a sequence of events. Its `Meta` text becomes a column to group results by."""
    events: list[tuple[int, int, list[str], list[str]]] = []  # line, item, inputs, targets
    items: list[dict[str, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        word, _, rest = " ".join(line.split()).partition(" ")
        word, where = word.lower(), f"{source}:{number}"
        if word in ("beginitem", "item"):  # Item "name" 2 "meta"
            name, _, meta, *_ = [*words_of(rest, where), "", "", ""]
            items.append({"name": name, "meta": meta})
        elif word in ("name", "meta") and items:
            items[-1][word] = " ".join(words_of(rest, where))
        elif items and (event := MESH_EVENT.fullmatch(f"{word} {rest}")):
            events.append((number, len(items) - 1, event[1].split(), (event[2] or "").split()))
        elif word not in ("", "enditem", "name", "dimensions") and word[0] != "#":
            message = f"expected a line such as `Input 0 1 Target 1`, but found {quoted(line)}."
            raise PdpsimError(f"{message} Mend it, or begin it with #.", where)
    if not events:
        raise PdpsimError("there are no patterns here. Add `Input` lines.", f"{source}:1")
    inputs, outputs = len(events[0][2]), next((len(e[3]) for e in events if e[3]), 0)
    limits.check(len(events) * (inputs + outputs), limits.PATTERN_CELLS, "values", source)
    for number, _, given, wanted in events:
        if len(given) != inputs or not given or len(wanted) not in (0, outputs):
            first = f"{counted(inputs, 'input')} and {counted(outputs, 'target')}"
            message = f"expected {first}, as above, but found {len(given)} and {len(wanted)}."
            raise PdpsimError(f"{message} Mend the line.", f"{source}:{number}")
    lines, owners = np.array([event[:2] for event in events]).T
    cells = np.array([e[2] + (e[3] or [IGNORED] * outputs) for e in events], dtype=object)
    steps, lengths = np.arange(len(owners)) - np.searchsorted(owners, owners), np.bincount(owners)
    names = [
        items[k]["name"] + f".{step + 1}" * bool(items[k]["name"] and lengths[k] > 1)
        for k, step in zip(owners.tolist(), steps.tolist(), strict=True)
    ]
    columns = [*value_columns(cells, inputs), text_column(cells.shape[1] + 1, "", names, role=NAME)]
    if any(item["meta"] for item in items):
        metas = [items[k]["meta"] for k in owners]
        columns.append(text_column(len(columns) + 1, "meta", metas, role=IGNORE))
    return Table(source, columns, lines, steps == 0, ("Mesh",), " ")


def words_of(text: str, where: str) -> list[str]:
    try:
        return shlex.split(re.sub("[“”]", '"', text).replace("'", "’"))
    except ValueError:
        raise PdpsimError("a quote is not closed. Close it.", where) from None
