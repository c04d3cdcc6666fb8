"""Items: a row of CSV for each run, test, repeat and pattern, which R or pandas reads as it is."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.notation import csv_line, without_guard
from pdpsim.base.notebook import pandas_module
from pdpsim.base.quick_text import number_rows, text_cells
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.model.model import Model
from pdpsim.spec.tests import HELD_OUT, TRAINING
from pdpsim.testing.labels import condition_columns, labels_of
from pdpsim.testing.scores import Scorer
from pdpsim.testing.tester import Scored, Tester

WHICH_ITEM = ("test", "repeat", "pattern")
ITEM_SCORES = ("correct", "pss", "cross_entropy", "rt")
RESULTS = ("expected", "response", *ITEM_SCORES)
NUMBER = r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?"
AMOUNT = r"-?\d+(\.\d+|(\.\d+)?e[-+]?\d+)"  # unlike a class such as 7, it has a point or a power
CORRECT_CELLS = np.array([",0,", ",1,", ",,"], dtype=object)  # the last is for one not judged


class ItemSet(NamedTuple):
    """Some patterns of one test of one net, and a function that gives each repeat's scores."""

    name: str
    tester: Tester
    rows: Ints
    batches: Callable[[], Iterator[Scored]]


def rows_by_test(scorer: Scorer, trained_model: Model, rows: Ints) -> dict[str, Ints]:
    """Return these rows by what the items' `test` column calls them, where no listed test does.

    That is the name of their held-out set, or "training", or else the name of their file.
    """
    patterns = scorer.patterns
    held_out = scorer.model.held_out
    if held_out and held_out.sets and SET_COLUMN in patterns.unused:
        sets = patterns.unused[SET_COLUMN][rows]
        return {name: rows[sets == name] for name in dict.fromkeys(sets.tolist())}
    if patterns is held_out:
        return {HELD_OUT: rows}
    return {TRAINING if patterns is trained_model.patterns else patterns.source: rows}


def condition_headings(sets: Iterable[tuple[Model, Patterns]]) -> list[str]:
    """Return the heading of each condition that any of these patterns have, in order."""
    return list(dict.fromkeys(heading for each in sets for heading in condition_columns(*each)))


def beside(conditions: Sequence[str], other_headings: Sequence[str]) -> list[str]:
    """Return the headings of some conditions, with `condition.` before any that another has."""
    taken = set(map(str.casefold, other_headings))
    return [f"condition.{each}" if each.casefold() in taken else each for each in conditions]


def items_header(run_headings: Sequence[str], conditions: Sequence[str]) -> str:
    first = [*run_headings, *WHICH_ITEM]
    return csv_line([*first, *beside(conditions, [*first, *RESULTS]), *RESULTS])


def check_item_count(count: int) -> None:
    remedy = "Use fewer seeds, repeats or patterns."
    limits.check(count, limits.ITEM_ROWS, "rows of items", "--items", remedy)


@dataclass(frozen=True, eq=False, repr=False)
class ItemWriter:
    """What turns the scores of one test into lines, for any net."""

    test: str
    scorer: Scorer
    rows: Ints  # of the patterns to write
    conditions: Sequence[str]  # their headings

    @cached_property
    def described(self) -> Any:
        """For each pattern, the cells that are the same in every repeat: up to its response."""
        patterns = self.scorer.patterns
        columns = condition_columns(self.scorer.model, patterns)
        by_pattern = [patterns.names]
        by_pattern += [labels_of(columns, heading, len(patterns)) for heading in self.conditions]
        texts = [np.array(each, dtype=object)[self.rows].tolist() for each in by_pattern]
        texts.append(self.scorer.expected_texts(self.rows))
        rows = zip(*map(text_cells, texts), strict=True)
        return np.array([",".join(row) + "," for row in rows], dtype=object)

    def lines_by_net(self, scored: Scored, run_cells: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Yield each net of a batch with its lines. `run_cells` has each net's first cells."""
        nets, repeats = scored.batch
        scores = {
            name: each[:, self.rows] for name, each in scored.scores.items() if each.ndim == 2
        }
        shape = scores["pss"].shape
        (test,) = text_cells([self.test])
        starts = [
            f"{run_cells[net]},{test},{repeat + 1},"
            for net, repeat in zip(nets.tolist(), repeats.tolist(), strict=True)
        ]
        responses = self.scorer.response_texts(scored.responses, (slice(None), self.rows))
        errors = np.stack([scores["pss"], scores.get("cross_entropy", np.full(shape, np.nan))], -1)
        errors[:, ~self.scorer.has_error[self.rows]] = np.nan

        # Each line is six pieces of text, and all the pieces are joined at one go.
        pieces = np.empty((*shape, 6), dtype=object)
        pieces[..., 0] = np.array(starts, dtype=object)[:, None]
        pieces[..., 1] = self.described
        by_line = pieces.reshape(-1, 6)
        by_line[:, 2] = text_cells(responses)
        pieces[..., 3] = CORRECT_CELLS[np.nan_to_num(scores["correct"], nan=2).astype(int)]
        by_line[:, 4] = number_rows(errors.reshape(-1, 2))
        pieces[..., 5] = time_cells(scores["rt"]) if "rt" in scores else ",\n"
        for net in np.unique(nets).tolist():
            yield net, "".join(pieces[slice(*nets.searchsorted([net, net + 1]))].ravel().tolist())


def time_cells(times: Any) -> Any:
    """Return the end of each line, from its reaction time, which is 0 if it has none."""
    cycles = times.astype(int)
    endings = [",\n", *(f",{cycle}\n" for cycle in range(1, cycles.max() + 1))]
    return np.array(endings, dtype=object)[cycles]


def items_of_one_net(sets: Sequence[ItemSet]) -> Iterator[str]:
    """Yield the text of a file of items, a piece at a time."""
    check_item_count(sum(len(each.tester.repeats) * len(each.rows) for each in sets))
    conditions = condition_headings(
        (each.tester.model, each.tester.scorer.patterns) for each in sets
    )
    yield items_header(["seed"], conditions)
    for each in sets:
        writer = ItemWriter(each.name, each.tester.scorer, each.rows, conditions)
        for scored in each.batches():
            for _, lines in writer.lines_by_net(scored, [str(each.tester.nets.seeds[0])]):
                yield lines


def items_frame(text: str) -> Any:
    """Return a file of items as a DataFrame. Names stay text, even such as `NA` and `007`."""
    pandas = pandas_module("items()")
    frame = pandas.read_csv(io.StringIO(text), dtype=object, keep_default_na=False, na_values=[""])
    for heading in frame:
        cells = frame[heading]
        is_response = heading in ("expected", "response")
        if heading in ITEM_SCORES or (is_response and are_all(AMOUNT, cells)):
            frame[heading] = cells.astype(float)
        elif is_response or heading in ("test", "pattern") or not are_all(NUMBER, cells):
            frame[heading] = cells.map(without_guard, na_action="ignore").astype(object)
        else:
            frame[heading] = pandas.to_numeric(cells)
    return frame


def are_all(form: str, cells: Any) -> bool:
    """True if some cells are filled, and all of those have this form."""
    texts = cells.dropna().unique()
    return len(texts) > 0 and all(re.fullmatch(form, text) for text in texts)
