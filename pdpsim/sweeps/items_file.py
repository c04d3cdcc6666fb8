"""The items of a sweep: written as its runs end, and read again to go on after a stop.

The file has no fingerprint, so that it is just what a user would analyse. Instead, a run that it
has is known by its count of rows, and by giving the same rows if it is made again.
"""

import csv
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import IO

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike, explained, is_stream
from pdpsim.base.notation import csv_line
from pdpsim.base.safe_writing import ANY, check_output
from pdpsim.sweeps.examining import Examiner, Examiners, Sums
from pdpsim.sweeps.runs_file import first_headings, lock, setting_cells, write_all
from pdpsim.sweeps.sweep import Sweep
from pdpsim.sweeps.working import Finished
from pdpsim.testing.items import ITEM_SCORES, items_header
from pdpsim.testing.passes import Nets
from pdpsim.training.jobs import rows_by_combination

LINES_AT_ONCE = 50_000
OTHER_EXPERIMENT = "this file has items from a different experiment, or has been edited"


def refusal(reason: str, path: object) -> PdpsimError:
    return PdpsimError(f"{reason}, so it is left as it is. Give another --items.", path)


class ItemsFile:
    """A file of items that is open for more runs. Each array is shaped (combination, seed)."""

    def __init__(self, file: IO[bytes], sweep: Sweep, name: PathLike) -> None:
        assert sweep.grid.design
        self.file = file
        self.sweep = sweep
        self.name = name
        self.design = sweep.grid.design
        self.examiners = Examiners(dict(enumerate(sweep.grid.last_models)), self.design)
        self.is_whole = np.zeros(sweep.outcomes.shape, dtype=bool)
        # How many bytes of each run the file had when it was opened, and their checksum.
        self.sizes = np.zeros(sweep.outcomes.shape, dtype=np.int64)
        self.checksums = np.zeros(sweep.outcomes.shape, dtype=np.uint32)
        self.end = 0  # the count of bytes up to the end of the file's last whole line

    @property
    def header(self) -> str:
        return items_header(first_headings(self.sweep, with_epochs=True), self.design.conditions)

    @property
    def is_begun(self) -> Flags:
        return self.sizes > 0

    def add_task(self, finished: Finished) -> Floats:
        """Test a task's nets, write the items that the file lacks, and return their figures."""
        task = finished.task
        assert finished.weights is not None
        by_combination = []
        for index, rows in rows_by_combination(task.combinations).items():
            examiner = self.examiners[index]
            nets = Nets(finished.weights[rows], task.seeds[rows])
            after_seed = setting_cells(self.sweep, index, with_epochs=True)
            run_cells = [f"{seed}{after_seed}" for seed in nets.seeds.tolist()]
            by_combination.append(examiner.no_figures(len(rows)))
            pieces = examiner.examine(nets, by_combination[-1], run_cells)
            for net, own in groupby(pieces, key=lambda piece: piece[0]):
                self.add_run((index, int(task.places[rows[net]])), (lines for _, lines in own))
        return np.concatenate(by_combination)  # a task's runs are in the order of combinations

    def add_run(self, run: tuple[int, int], pieces: Iterable[str]) -> None:
        """Write those of a run's lines that the file lacks, once those that it has are found alike.

        If they differ, or the writing is stopped, the file is put back as it was before this run.
        """
        to_check = int(self.sizes[run])
        checksum = 0
        start = self.end
        try:
            for text in pieces:
                data = text.encode(errors="replace")
                old, new = data[:to_check], data[to_check:]
                to_check -= len(old)
                checksum = zlib.crc32(old, checksum)
                if not to_check and checksum != self.checksums[run]:
                    raise refusal(OTHER_EXPERIMENT, self.name)
                if new and self.is_whole[run]:
                    raise refusal(OTHER_EXPERIMENT, self.name)
                if new:
                    self.append(new)
            if to_check:
                raise refusal(OTHER_EXPERIMENT, self.name)
        except BaseException:
            if self.end > start and self.file.seekable():
                self.file.truncate(start)
            raise

    def append(self, data: bytes) -> None:
        if self.file.seekable():
            self.file.truncate(self.end)  # a stop may have left half a line
        write_all(self.file, data, self.name)
        self.end += len(data)

    def read_runs(self, reader: IO[bytes]) -> None:
        """Find which runs the file has, and enter in the sweep the figures that they give."""
        header = self.header.encode(errors="replace")
        first_line = reader.readline(len(header) + 1)  # there may be a carriage return too
        if first_line.replace(b"\r", b"") != header:
            if header.startswith(first_line):  # the file is empty, or was cut short
                return
            raise refusal("this file is not from this experiment: its columns differ", self.name)
        self.end = len(first_line)
        grid = self.sweep.grid
        places = {str(seed): place for place, seed in enumerate(grid.seeds.tolist())}
        indexes = {
            setting_cells(self.sweep, index, with_epochs=True): index
            for index in range(len(grid.combinations))
        }
        cell_count = len(first_headings(self.sweep, with_epochs=True))
        while (line := reader.readline()).endswith(b"\n"):
            seed, *settings = next(csv.reader([line.decode(errors="replace")]))[:cell_count] or [""]
            after_seed = csv_line(["", *settings]).rstrip("\n") if settings else ""
            if seed not in places or after_seed not in indexes:
                raise refusal("this file has runs that this sweep has not", self.name)
            run = indexes[after_seed], places[seed]
            if self.sizes[run]:
                raise refusal(OTHER_EXPERIMENT, self.name)
            reader.seek(self.end)
            try:
                self.read_run(reader, run, f"{seed}{after_seed},".encode(errors="replace"))
            except ValueError:
                raise refusal(OTHER_EXPERIMENT, self.name) from None

    def read_run(self, reader: IO[bytes], run: tuple[int, int], start_of_line: bytes) -> None:
        """Read as much of one run as the file has. Raise ValueError if a line is wrong."""
        examiner: Examiner = self.examiners[run[0]]
        figures = examiner.no_figures(1)
        for number, test in enumerate(examiner.tests):
            sums = Sums(test, 1)
            repeats, count = test.procedure.repeats, len(test.patterns)
            step = max(1, LINES_AT_ONCE // count)
            for first in range(0, repeats, step):
                passes = min(step, repeats - first)
                lines = self.next_lines(reader, run, passes * count)
                if not all(line.startswith(start_of_line) for line in lines):
                    raise ValueError("a run has too few rows")
                if len(lines) < passes * count:
                    return
                sums.add(np.zeros(passes, dtype=int), scores_in(lines, passes))
            examiner.fill_in(number, sums, figures)
        self.is_whole[run] = True
        self.sweep.test_figures[run] = figures[0]

    def next_lines(self, reader: IO[bytes], run: tuple[int, int], count: int) -> list[bytes]:
        """Read up to so many whole lines, and count them as this run's."""
        lines = [line for line in islice(reader, count) if line.endswith(b"\n")]
        data = b"".join(lines)
        self.end += len(data)
        data = data.replace(b"\r", b"")
        self.sizes[run] += len(data)
        self.checksums[run] = zlib.crc32(data, int(self.checksums[run]))
        return lines


def scores_in(lines: list[bytes], passes: int) -> dict[str, Floats]:
    """Return the scores that the lines of some passes end with, each as (pass, pattern)."""
    # Lines are split from the right, because a name may have commas in it.
    cells = [cell for line in lines for cell in line.rstrip().rsplit(b",", len(ITEM_SCORES))[1:]]
    table = np.array([float(cell or b"nan") for cell in cells]).reshape(
        passes, -1, len(ITEM_SCORES)
    )
    correct, pss, _, rt = np.moveaxis(table, -1, 0)
    return {
        "correct": correct,
        "pss": pss,
        "rt": np.nan_to_num(rt),
        "responded": 1.0 - np.isnan(rt),
    }


@contextmanager
def continuing(path: Path, sweep: Sweep) -> Iterator[ItemsFile]:
    """Open a file of items for more runs, once it is known which it has."""
    check_output(path, ANY, sweep.grid.paths)  # `read_runs` refuses any other kind of file
    with explained(path, "write"):
        file = path.open("ab" if is_stream(path) else "a+b", buffering=0)
    with file:
        items = ItemsFile(file, sweep, path)
        if not is_stream(path):
            lock(file, "--items")
            with explained(path, "write"), open(file.fileno(), "rb", closefd=False) as reader:
                reader.seek(0)
                items.read_runs(reader)
        if not items.end:
            items.append(items.header.encode(errors="replace"))
        yield items


def in_memory(buffer: IO[bytes], sweep: Sweep) -> ItemsFile:
    """Return a file of items that is only a buffer, for Python's `items=True`."""
    items = ItemsFile(buffer, sweep, "items")
    items.append(items.header.encode(errors="replace"))
    return items
