"""The pattern files of FANN, SNNS and Mesh. Each says for itself where the inputs end."""

import re
import shlex

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.data.coding import IGNORE, INPUTS, NAME, TARGETS
from pdpsim.data.formats.signs import FANN_COUNTS, SIGN_LENGTH
from pdpsim.data.tables.cells import IGNORED
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.table import Column, Table, text_column

SNNS_COUNT = re.compile(r"No\. of ([a-z ]{1,40}?) *: *(\d{1,9})", re.IGNORECASE | re.ASCII)
MESH_EVENT = re.compile(r"input\s(.*?)(?:\btarget\b(.*))?", re.IGNORECASE)
MESH_COMMENT = re.compile(r'("[^"]*")|(?<!\S)%.*')  # Quoted text is matched so that it can be kept.

MeshItem = dict[str, str]  # its "name" and its "meta"
MeshEvent = tuple[int, int, list[str], list[str]]  # its line, item (from 0), inputs and targets


def read_fann(text: str, source: str) -> Table:
    """Return the table of a text that `is_fann` has accepted."""
    match = FANN_COUNTS.match(text)
    assert match
    count, inputs, outputs = map(int, match.groups())
    return counted_table(text, match.end(), count, (inputs, outputs), "FANN", source)


def read_snns(text: str, source: str) -> Table:
    """Return the table of an SNNS pattern file, whose patterns must all be of one size."""
    text = re.sub(r"#[^\n]*", "", text)
    found = list(SNNS_COUNT.finditer(text, 0, SIGN_LENGTH))
    counts = {" ".join(match[1].lower().split()): int(match[2]) for match in found}
    if unsupported := [key for key in counts if "variable" in key or "classes" in key]:
        remedy = "Save the set with patterns of one size, and no classes."
        raise PdpsimError(f"SNNS sets with {unsupported[0]} are not read. {remedy}", f"{source}:1")
    if not (counts.get("patterns") and counts.get("input units")):
        remedy = "Add lines such as `No. of patterns : 4` and `No. of input units : 2`."
        raise PdpsimError(f"this SNNS set does not give its counts. {remedy}", f"{source}:1")
    sizes = counts["input units"], counts.get("output units", 0)
    return counted_table(text, found[-1].end(), counts["patterns"], sizes, "SNNS", source)


def counted_table(
    text: str, start: int, count: int, sizes: tuple[int, int], simulator: str, source: str
) -> Table:
    """Return a table of `count` patterns, from numbers that run on over any lines from `start`.

    `sizes` are the numbers of inputs and of targets in a pattern.
    """
    width = sum(sizes)
    needed = count * width
    limits.check(needed, limits.PATTERN_VALUES, "values", source, "Split the file.")
    first_line = text.count("\n", 0, start) + 1
    running_total = np.cumsum([len(line.split()) for line in text[start:].split("\n")])  # by line
    total = running_total[-1]
    if total != needed:
        promised = f"{counted(count, 'pattern')} of {width} values, {needed:,} in all"
        message = f"this {simulator} set promises {promised}, but has {total:,}."
        # The error is at the last value, or at the first that is one too many.
        line = first_line + int(np.searchsorted(running_total, min(total, needed + 1)))
        raise PdpsimError(f"{message} Mend the counts, or the patterns.", f"{source}:{line}")
    cells = np.array(text[start:].split(), dtype=object).reshape(count, width)
    lines = first_line + np.searchsorted(running_total, np.arange(count) * width, side="right")
    resets = np.zeros(count, dtype=bool)
    columns = value_columns(cells, sizes[0])
    return Table(source, columns, lines, resets, notes=(simulator,), separator=SPACE)


def value_columns(cells: np.ndarray, inputs: int) -> list[Column]:
    """Return the columns of cells shaped (pattern, unit). Those after `inputs` are targets."""
    return [
        text_column(k + 1, "", column, role=INPUTS if k < inputs else TARGETS, is_numeric=True)
        for k, column in enumerate(cells.T)
    ]


def read_mesh(text: str, source: str) -> Table:
    """Return the table of a Mesh set, in which each item is a sequence and each event a pattern.

    An item's `Meta` text becomes a column to group results by.
    """
    items, events = parse_mesh(text, source)
    inputs, outputs = mesh_sizes(events, source)
    lines = np.array([line for line, _, _, _ in events])
    owners = [item for _, item, _, _ in events]
    steps = np.arange(len(events)) - np.searchsorted(owners, owners)  # within the item, from 0
    no_targets = [IGNORED] * outputs
    rows = [given + (targets or no_targets) for _, _, given, targets in events]
    columns = value_columns(np.array(rows, dtype=object), inputs)
    names = mesh_names(items, owners, steps.tolist())
    columns.append(text_column(len(columns) + 1, "", names, role=NAME))
    if any(item["meta"] for item in items):
        metas = [items[owner]["meta"] for owner in owners]
        columns.append(text_column(len(columns) + 1, "meta", metas, role=IGNORE))
    return Table(source, columns, lines, resets=steps == 0, notes=("Mesh",), separator=SPACE)


def parse_mesh(text: str, source: str) -> tuple[list[MeshItem], list[MeshEvent]]:
    """Return the items of a Mesh set, and the events of them all."""
    items: list[MeshItem] = []
    events: list[MeshEvent] = []
    for number, line in enumerate(text.split("\n"), 1):
        keyword, _, rest = " ".join(MESH_COMMENT.sub(r"\1", line).split()).partition(" ")
        keyword = keyword.lower()
        where = f"{source}:{number}"
        if keyword in ("beginitem", "item"):
            # The full form is `Item "name" 2 "meta"`, and any of the three may be missing.
            name, _, meta, *_ = [*words_of(rest, where), "", "", ""]
            items.append({"name": name, "meta": meta})
        elif keyword in ("name", "meta") and items:
            items[-1][keyword] = " ".join(words_of(rest, where))
        elif items and (event := MESH_EVENT.fullmatch(f"{keyword} {rest}")):
            events.append((number, len(items) - 1, event[1].split(), (event[2] or "").split()))
        elif keyword not in ("", "enditem", "name", "dimensions") and keyword[0] != "#":
            message = f"expected a line such as `Input 0 1 Target 1`, but found {quoted(line)}."
            raise PdpsimError(f"{message} Mend it, or begin it with %.", where)
    if not events:
        raise PdpsimError("there are no patterns here. Add `Input` lines.", f"{source}:1")
    return items, events


def mesh_sizes(events: list[MeshEvent], source: str) -> tuple[int, int]:
    """Return the numbers of inputs and of targets, and check that every event has as many.

    An event may also have no targets.
    """
    _, _, first_inputs, _ = events[0]
    inputs = len(first_inputs)
    outputs = next((len(targets) for _, _, _, targets in events if targets), 0)
    limits.check(len(events) * (inputs + outputs), limits.PATTERN_VALUES, "values", source)
    for line, _, given, targets in events:
        if len(given) != inputs or not given or len(targets) not in (0, outputs):
            sizes = f"{counted(inputs, 'input')} and {counted(outputs, 'target')}"
            message = f"expected {sizes}, as above, but found {len(given)} and {len(targets)}."
            raise PdpsimError(f"{message} Mend the line.", f"{source}:{line}")
    return inputs, outputs


def mesh_names(items: list[MeshItem], owners: list[int], steps: list[int]) -> list[str]:
    """Return a name for each event: its item's, followed by .1, .2, ... if the item has several."""
    lengths = np.bincount(owners)
    names = []
    for owner, step in zip(owners, steps, strict=True):
        name = items[owner]["name"]
        names.append(f"{name}.{step + 1}" if name and lengths[owner] > 1 else name)
    return names


def words_of(text: str, where: str) -> list[str]:
    """Split text into words, keeping together what is in double quotes."""
    # An apostrophe is made curly, so that it is not taken for a quote.
    try:
        return shlex.split(re.sub("[“”]", '"', text).replace("'", "’"))
    except ValueError:
        raise PdpsimError("a quote is not closed. Close it.", where) from None


READERS = {"FANN": read_fann, "SNNS": read_snns, "Mesh": read_mesh}
