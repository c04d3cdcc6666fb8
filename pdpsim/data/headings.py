"""Telling titles, the header and footnotes from the patterns. A mistyped pattern is never one."""

from collections import Counter

from pdpsim.data.cells import BAR, SAMPLE_ROWS, SPACE, Row, is_value, split, value_of
from pdpsim.data.patterns import Expected

NAME_HEADINGS = ("name", "names", "pattern", "pname")


def uncover_header(lines: list[str], separator: str, expected: Expected) -> None:
    """NumPy writes a header as a comment. One that names the input units is taken as meant."""
    names = {name.casefold() for name in expected.inputs.names}
    for index, line in enumerate(lines[:SAMPLE_ROWS] if names else ()):
        if line.strip() and not line.startswith("#"):
            return
        cells = [cell.casefold() for cell in split(line.lstrip("# "), separator)]
        if (
            names <= set(cells)
            and len(cells) <= expected.size + 2
            and not any(map(is_value, cells))
        ):
            lines[index] = line.lstrip("# ")


def split_heading(
    rows: list[Row], separator: str, expected: Expected
) -> tuple[list[Row], list[Row]]:
    """The rows above the patterns, and the patterns."""
    with_values = [row for row in rows[: 2 * SAMPLE_ROWS] if any(map(is_value, row.cells))]
    shapes = Counter(
        (len(r.cells), sum(map(is_value, r.cells))) for r in with_values[1:] or with_values
    )
    width, usual = shapes.most_common(1)[0][0] if shapes else (0, 0)

    def is_heading(index: int) -> bool:
        cells, below = rows[index].cells, rows[index + 1 :][:SAMPLE_ROWS]
        if not any(map(is_value, cells)):
            return True
        if any(len(row.cells) == width > 2 for row in rows[:index] if separator != SPACE):
            return False  # the header has been and gone
        names = expected.inputs.names
        if names and set(names) <= set(cells) and not all(map(is_value, cells)):
            return True
        if separator != SPACE and is_numbered_header(cells, below):
            return True
        wraps = (
            bool(below)
            and is_value(below[0].cells[0])
            and len(below[0].cells) < expected.inputs.size
        )
        return not wraps and is_title(cells, width, usual)

    count = next((index for index in range(len(rows)) if not is_heading(index)), len(rows))
    if separator == SPACE and 0 < count < len(rows) and len(rows[count - 1].cells) == 1:
        # A lone word above the values is a title, unless it names a pattern that wraps.
        count -= is_value(rows[count].cells[0]) and (
            len(rows[count].cells) < expected.inputs.size
            or any(len(row.cells) == 1 and not is_value(row.cells[0]) for row in rows[count:])
        )
    end = len(rows)
    while end > count + 1 and is_footnote(rows[end - 1].cells, width):
        end -= 1
    return rows[:count], rows[count:end]


def is_title(cells: list[str], width: int, usual: int) -> bool:
    """Words with a number among them, where patterns have `usual` values in `width` cells."""
    values = sum(map(is_value, cells))
    words = sum(bool(cell) and cell != BAR for cell in cells) - values
    begins_as_prose = len(cells[0]) > 2 and cells[0].replace(" ", "").isalpha()
    if values == 1 and usual > 2 and begins_as_prose:
        return True
    return len(cells) != width and values < words and (values == 1 < usual or values <= usual // 2)


def is_footnote(cells: list[str], width: int) -> bool:
    """Such as `Source: our survey`; but a name alone is a pattern that was cut short."""
    return len(cells) != width and " " in " ".join(cells).strip() and not any(map(is_value, cells))


def is_numbered_header(cells: list[str], below: list[Row]) -> bool:
    """pandas writes `0,1,2` above columns that have no names; people write `name,400,500,out`."""
    numbers = {k: value for k, cell in enumerate(cells) if (value := value_of(cell)) is not None}
    rising = list(numbers.values())
    if len(rising) < 2 or not below or rising != sorted(set(rising)):
        return False

    def column(index: int) -> list[float | None]:
        return [value_of(row.cells[index]) for row in below if index < len(row.cells)]

    counts_up = rising == list(range(len(rising)))
    if cells[0].lower() in NAME_HEADINGS:
        return True
    if counts_up and not cells[0] and all(row.cells[0] for row in below):
        return True
    stands_out = rising[-1] > 1 and all(abs(value or 0) <= 1 for value in column(max(numbers)))
    word_over_values = any(k not in numbers and None not in column(k) for k in range(len(cells)))
    return (
        stands_out
        and len(below) > 2
        and (word_over_values or (counts_up and len(rising) == len(cells)))
    )


def find_header(
    heading: list[Row], body: list[Row], separator: str, expected: Expected
) -> list[str]:
    widths = [len(row.cells) - row.cells.count(BAR) for row in body]
    for row in reversed(heading):
        cells = [cell for cell in row.cells if cell != BAR]
        # In a spreadsheet, the last cells of a row may be empty.
        if len(cells) == max(widths) or (len(cells) > max(widths) and separator != SPACE):
            return cells
        has_names = max(widths) != expected.size or not is_value(body[0].cells[0])
        if len(cells) == max(widths) - 1 > 1 and has_names:
            return ["", *cells]  # R writes no heading above the names
    return []
