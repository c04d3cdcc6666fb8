"""What the patterns of a file look like, so that other rows can be told from them."""

from collections import Counter
from collections.abc import Iterable

from pdpsim.data.coding import INPUTS, Expected
from pdpsim.data.tables.cells import class_key, is_gap, is_value, is_word

SPARE_ROWS_OF_WORDS = 8  # Rows of only words may outnumber the others by this, and yet be titles.
WORDS_PER_VALUE = 3  # A spreadsheet's full row with so many words for each value is no pattern.


class Shape:
    """What most patterns look like, as a sample of rows from both ends of the file shows them.

    `spaced` is True if white space separates the cells.
    """

    def __init__(self, sample: list[list[str]], spaced: bool, expected: Expected) -> None:
        self.spaced = spaced
        inputs = expected.coding.having(INPUTS) if expected.coding else []
        self.trained_words = {class_key(word) for field in inputs for word in field.classes}
        counts = [sum(map(is_value, cells)) for cells in sample]
        self.value_count = usual_value_count(counts)  # 0 for a table of words
        self.typical_rows = [
            cells
            for cells, count in zip(sample, counts, strict=True)
            if 2 * count > self.value_count or not self.value_count
        ]
        self.width = usual_width(self.typical_rows, expected.size)
        columns = [self.column(k) for k in range(self.width)]
        self.used_columns = [k for k, cells in enumerate(columns) if any(cells)]
        self.word_columns = {k for k, cells in enumerate(columns) if is_mostly_words(cells)}

    def column(self, k: int) -> list[str]:
        """Return the cells that the typical rows have at index `k`."""
        return [cells[k] for cells in self.typical_rows if k < len(cells)]

    def could_be_pattern(self, cells: list[str]) -> bool:
        """True if a row has enough values, in the places where patterns have them, to be one."""
        if not self.value_count:  # In a table of words, only a row's width can tell.
            is_half_full = self.width > 2 and 2 * len(cells) >= self.width
            return len(cells) >= self.width or is_half_full
        if 2 * len(self.shared_words(cells)) > self.width:
            return True  # It is a row such as `low,more,yes`, among others such as `low,2,yes`.
        judged = [cell for k, cell in enumerate(cells) if cell and self.is_judged(k)]
        if judged and all(cells) and all(map(self.is_trained_word, judged)):
            return True
        values = sum(map(is_value, judged))
        if not values:
            return bool(judged) and all(map(is_gap, judged))
        word_cells = list(filter(is_word, judged))
        if not self.spaced and len(cells) == self.width:
            return len(word_cells) < WORDS_PER_VALUE * values
        # A single letter may be a slip, such as O for 0, so it does not count as a word.
        words = sum(len(word) > 1 for cell in word_cells for word in cell.split())
        if self.spaced and len(cells) < self.width:
            return words < values
        return words <= values

    def is_trained_word(self, cell: str) -> bool:
        """True if a cell of a later file is a word that the training file has as an input."""
        return is_word(cell) and class_key(cell) in self.trained_words

    def is_judged(self, k: int) -> bool:
        """True if a word at index `k` tells against a pattern. A remark at its end does not."""
        return k not in self.word_columns and (self.spaced or k < self.width)

    def rows_other_than(self, cells: list[str]) -> list[list[str]]:
        """Return the typical rows, less the first that has these cells."""
        others = list(self.typical_rows)
        if cells in others:
            others.remove(cells)
        return others

    def shared_words(self, cells: list[str]) -> set[int]:
        """Return the indexes of a row's words that another typical row has in the same place."""
        others = self.rows_other_than(cells)
        return {
            k
            for k, cell in enumerate(cells)
            if is_word(cell) and any(other[k : k + 1] == [cell] for other in others)
        }

    def has_most_values(self, cells: list[str]) -> bool:
        """True if a row has more than half as many values as a typical pattern has."""
        return 2 * sum(map(is_value, cells)) > self.value_count

    def as_header(self, cells: list[str]) -> list[str]:
        """Return a row as a heading for each column; or [] if it is too short, as a title is."""
        if len(cells) > 1 and len(cells) == self.width - 1 and self.has_row_names:
            return ["", *cells]  # R writes no heading above the names.
        headed = len([k for k in self.used_columns if k < len(cells) and cells[k]])
        lacks_at_most_one = headed >= len(self.used_columns) - 1
        if self.spaced or sum(map(bool, cells)) < 2:
            is_long_enough = lacks_at_most_one and len(cells) == self.width
        else:
            is_long_enough = lacks_at_most_one or len(cells) >= self.width
        if not is_long_enough:
            return []
        return cells + [""] * (self.width - len(cells))

    @property
    def has_row_names(self) -> bool:
        """True if the first column holds words, or counts the rows from 1."""
        first = self.column(0)
        counts_rows = all(map(str.isdecimal, first)) and first[:2] == ["1", "2"]
        return 0 in self.word_columns or counts_rows


def usual_value_count(counts: list[int]) -> int:
    """Return the median number of values in the rows that have any; or 0 for a table of words."""
    with_values = sorted(count for count in counts if count)
    without_values = len(counts) - len(with_values)
    # A table of words may have a few values too, as in a title with a date.
    if not with_values or without_values > len(with_values) + SPARE_ROWS_OF_WORDS:
        return 0
    return with_values[len(with_values) // 2]


def usual_width(rows: Iterable[list[str]], size: int) -> int:
    """Return the commonest number of cells in a row.

    A tie goes to the width that suits a pattern of `size` values and perhaps a name, and then to
    the greater width.
    """
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width in (size, size + 1), width))


def is_mostly_words(cells: list[str]) -> bool:
    return sum(map(is_word, cells)) > sum(map(is_value, cells))
