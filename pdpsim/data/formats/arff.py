"""A table from a file in Weka's ARFF format, dense or sparse. What its header declares is believed.

SciPy's reader is not used: it refuses strings, sparse rows and all but ASCII, lets a row that is
too long pass, and gives no line numbers.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, listed, quoted
from pdpsim.base.notation import read_number
from pdpsim.data.coding import FREQUENCY
from pdpsim.data.tables.notes import skipped_note
from pdpsim.data.tables.table import Column, Row, Table, number_column, text_column

# A token is quoted text, a comment, a mark, or a bare word. A lone quote is one that is not closed.
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|['"{},]|[^\s{},%]+""")
NEEDS_TOKENS = re.compile(r"""['"{}%\s]""")  # A row with none of these is just cut at its commas.
ESCAPE = re.compile(r"\\(u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)")
WHITE_SPACE = {"n": " ", "r": " ", "t": " "}  # by its escape: a label is shown on one line
QUOTES = ("'", '"')
MISSING = "?"
WEIGHT_HEADING = "{weight}"
NOMINAL = "nominal"
NUMERIC = "numeric"
STRING = "string"
KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": STRING, "date": "date"}

NumberedLines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    """What an @attribute line declares."""

    name: str
    kind: str  # NOMINAL, or one of KINDS
    labels: tuple[str, ...] = ()  # if it is nominal


class Data(NamedTuple):
    """The rows below @data."""

    lines: list[int]  # by row: its line in the file
    tokens: list[str]  # of all the cells, row by row, with their quotes
    weights: list[float]  # by row


def read_arff(text: str, source: str) -> Table:
    """Return the table that an ARFF file holds: a column for each @attribute, and any weights."""
    lines = filled_lines(normalize("NFC", text))
    attributes, skipped = read_header(lines, source)
    data = read_data(lines, attributes, source)
    if not data.tokens:
        raise PdpsimError("there are no patterns here. Add rows below @data.", f"{source}:1")
    columns = [column_of(attributes, index, data, source) for index in range(len(attributes))]
    weights = np.array(data.weights)
    if (weights != 1).any():
        columns.append(number_column(len(columns) + 1, WEIGHT_HEADING, weights, role=FREQUENCY))
    notes = ("ARFF", skipped_note(skipped)) if skipped else ("ARFF",)
    resets = np.zeros(len(data.lines), dtype=bool)
    return Table(source, columns, data.lines, resets, notes=notes, separator=",")


def filled_lines(text: str) -> NumberedLines:
    """Yield the number and the text of each line that is neither blank nor a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(", \t")[:1] not in ("", "%"):
            yield number, line.strip()


def tokens_of(line: str, where: str) -> list[str]:
    """Return the tokens of a line, less its comment and any commas at its end."""
    tokens = TOKEN.findall(line)
    while tokens and tokens[-1][0] in "%,":
        tokens.pop()
    if any(quote in tokens for quote in QUOTES):
        raise PdpsimError("a quote is not closed. Close it; inside quotes, write \\'.", where)
    return tokens


def text_of(token: str) -> str:
    """Return what a token says, without its quotes and its escapes."""

    def unescaped(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else WHITE_SPACE.get(code, code)

    if not token.startswith(QUOTES):
        return token
    return ESCAPE.sub(unescaped, token[1:-1]).strip()


def between_commas(tokens: list[str]) -> list[str]:
    """Return a token for each stretch between commas, so that bare `New York` is one value."""
    stretches: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            stretches.append([])
        else:
            stretches[-1].append(token)
    return [" ".join(stretch) for stretch in stretches]


def read_header(lines: NumberedLines, source: str) -> tuple[list[Attribute], list[Row]]:
    """Take the lines up to @data. Return the attributes, and the lines that declare nothing."""
    attributes = []
    skipped = []
    for number, line in lines:
        keyword = line.lower()
        if keyword.startswith("@data"):
            break
        if keyword.startswith("@attribute"):
            where = f"{source}:{number}"
            attributes.append(read_attribute(tokens_of(line, where)[1:], where))
        elif not keyword.startswith("@relation"):
            skipped.append(Row(number, [line]))
    return attributes, skipped


def read_attribute(tokens: list[str], where: str) -> Attribute:
    """Return the attribute that the tokens after `@attribute` declare."""
    name, kind, *rest = tokens if len(tokens) > 1 else ["", ""]
    if kind == "{" and "}" in rest[1:]:
        inside = rest[: rest.index("}")]
        written = between_commas(inside) if "," in inside else inside
        labels = [token for token in written if token not in ("", MISSING)]
        if distinct := tuple(dict.fromkeys(map(text_of, labels))):
            return Attribute(text_of(name), NOMINAL, distinct)
    kind = kind.lower().partition("[")[0]  # Some programs add a range, as in `real[0,1]`.
    if kind not in KINDS:
        types = "numeric, string, date, or labels such as {yes,no}"
        message = f"after @attribute, write a name and then {types}."
        raise PdpsimError(f"{message} A name with spaces needs quotes.", where)
    return Attribute(text_of(name), KINDS[kind])


def read_data(lines: NumberedLines, attributes: list[Attribute], source: str) -> Data:
    """Read the lines below @data."""
    width = len(attributes)
    defaults = [default_token(attribute) for attribute in attributes]
    data = Data([], [], [])
    for number, line in lines:
        # The limits are compared here first, to save two calls for every line.
        if len(line) > limits.LINE_LENGTH or len(data.tokens) + width > limits.PATTERN_VALUES:
            limits.check(len(line), limits.LINE_LENGTH, "characters in one line", source)
            limits.check(len(data.tokens) + width, limits.PATTERN_VALUES, "values", source)
        if NEEDS_TOKENS.search(line):
            row, weight = read_row(line, defaults, f"{source}:{number}")
        else:
            row = line.rstrip(",").split(",")
            weight = 1.0
        if len(row) != width:
            wanted = f"expected {counted(width, 'value')}, one for each @attribute"
            remedy = "Mend the row; a missing value is ?."
            raise PdpsimError(f"{wanted}, but found {len(row)}. {remedy}", f"{source}:{number}")
        data.lines.append(number)
        data.tokens.extend(row)
        data.weights.append(weight)
    return data


def default_token(attribute: Attribute) -> str:
    """Return the token for a cell that a sparse row leaves out: the first label, or else 0."""
    if not attribute.labels:
        return "0"
    escaped = attribute.labels[0].replace("\\", "\\\\")
    return f"'{escaped}'"


def read_row(line: str, defaults: list[str], where: str) -> tuple[list[str], float]:
    """Return the token of each cell of a row, and its weight, which is written last, as {5}."""
    tokens = tokens_of(line, where)
    weight: float | None = 1.0
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight = read_number(tokens[-2])
        tokens = tokens[:-4] if tokens[-4] == "," else tokens[:-3]
    if weight is None or weight < 0:
        raise PdpsimError("a row's weight is a number from 0, such as {5}. Mend it.", where)
    values = [token for token in tokens if token != ","]
    if values[:1] == ["{"]:
        return sparse_row(values, defaults, where), weight
    if len(values) != len(defaults) and "," in tokens:
        values = between_commas(tokens)
    return values, weight


def sparse_row(tokens: list[str], defaults: list[str], where: str) -> list[str]:
    """Return the token of every cell of a sparse row, such as {0 1, 2 a}."""
    places = tokens[1:-1:2]
    values = tokens[2:-1:2]
    are_places = all(re.fullmatch(r"\d{1,9}", k) and int(k) < len(defaults) for k in places)
    if tokens[-1] != "}" or len(places) != len(values) or not are_places:
        remedy = f"Each pair is a column from 0 to {len(defaults) - 1} and its value: {{0 1, 2 a}}."
        raise PdpsimError(f"this sparse row is faulty. {remedy}", where)
    row = list(defaults)
    for place, value in zip(places, values, strict=True):
        row[int(place)] = value
    return row


def column_of(attributes: list[Attribute], index: int, data: Data, source: str) -> Column:
    """Return the column of one attribute. Refuse a label that the attribute does not declare."""
    name, kind, labels = attributes[index]
    tokens = data.tokens[index :: len(attributes)]
    cell_of = {token: text_of(token) for token in dict.fromkeys(tokens)}
    if kind == STRING:
        labels = tuple(
            cell for cell in dict.fromkeys(cell_of.values()) if cell not in ("", MISSING)
        )
    elif kind == NOMINAL:
        allowed = {*labels, "", MISSING}
        for token, cell in cell_of.items():
            if cell not in allowed:
                found = f"column {index + 1} is {quoted(cell)} (under {name})"
                declared = f"its @attribute line has only {listed(map(quoted, labels), most=8)}"
                where = f"{source}:{data.lines[tokens.index(token)]}"
                raise PdpsimError(f"{found}, but {declared}. Respell it, or add it there.", where)
    if MISSING in labels:  # In quotes it is that label, and only a bare one is missing.
        cell_of[MISSING] = ""
    cells = [cell_of[token] for token in tokens]
    is_numeric = kind == NUMERIC
    return text_column(
        index + 1, name, cells, nominal=kind == NOMINAL, is_numeric=is_numeric, declared=labels
    )
