"""runs.csv: a row for each run, written as results arrive, and read again to go on or to plot.

A row has the seed, any fold, the varied settings, the run's results, the epoch limit, and last the
fingerprint of its combination of settings, under the heading `experiment`.
"""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike, explained, is_stream, read_text
from pdpsim.base.notation import csv_line, read_number
from pdpsim.base.safe_writing import ANY, check_output
from pdpsim.data.tables.lines import find_separator, split, uncommented
from pdpsim.engine import STATUSES
from pdpsim.spec import values
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.choices import typed_value
from pdpsim.sweeps.folds import POOLED_FROM
from pdpsim.sweeps.sweep import Piece, Sweep, summarise

STATUS_CODES = {name: code for code, name in enumerate(STATUSES) if name != "running"}
LAST_HEADINGS = ("epoch_limit", "experiment")
MOST_HEADER_BYTES = 1 << 20
BYTES_AT_ONCE = 1 << 22


def setting_keys(sweep: Sweep, with_epochs: bool) -> list[str]:
    """Return the varied keys that have columns. Here `epochs` has none, as it is `epoch_limit`."""
    return [key for key in sweep.grid.keys if with_epochs or key != "epochs"]


def first_headings(sweep: Sweep, with_epochs: bool = False) -> list[str]:
    """Return the headings of the columns that say which run a row is of."""
    fold = ["fold"] if sweep.grid.folds else []
    return ["seed", *fold, *setting_keys(sweep, with_epochs)]


def setting_cells(sweep: Sweep, index: int, with_epochs: bool = False) -> str:
    """Return what follows the seed in those columns, for the combination at `index`."""
    combination = sweep.grid.combinations[index]
    settings = [str(number) for number in combination.fold_cell.values()]
    settings += [
        setting_text(combination.settings[key]) for key in setting_keys(sweep, with_epochs)
    ]
    # The empty first cell gives the comma that follows the seed.
    return csv_line(["", *settings]).rstrip("\n") if settings else ""


def header(sweep: Sweep) -> str:
    """Return the file's first line."""
    return csv_line([*first_headings(sweep), *sweep.fields, *LAST_HEADINGS])


def lines(sweep: Sweep, index: int, places: NDArray[Any]) -> str:
    """Return the file's lines for the combination at `index`, with the seeds at `places`."""
    combination = sweep.grid.combinations[index]
    after_seed = setting_cells(sweep, index)
    ending = f"{combination.epoch_limit},{combination.fingerprint}"

    codes = sweep.outcomes["status"][index, places].tolist()
    columns = [[STATUSES[code] for code in codes]]
    for name in sweep.fields[1:]:
        texts = map(repr, sweep.column(name)[index, places].tolist())
        columns.append(["" if text in ("nan", "inf", "-inf") else text for text in texts])
    seeds = sweep.grid.seeds[places].tolist()
    rows = map(",".join, zip(*columns, strict=True))
    return "".join(
        f"{seed}{after_seed},{row},{ending}\n" for seed, row in zip(seeds, rows, strict=True)
    )


@dataclass
class RunsFile:
    """A runs.csv that is open for more rows."""

    file: IO[bytes]
    sweep: Sweep
    has_header: bool  # a measure's columns are known only once it has been called

    def append(self, pieces: list[Piece]) -> None:
        """Write the rows of these runs, after the header if the file has none yet."""
        text = "".join(lines(self.sweep, index, places) for index, places in pieces)
        if not text:
            return
        if not self.has_header:
            text = header(self.sweep) + text
        write_all(self.file, text.encode(errors="replace"), self.file.name)
        self.has_header = True


@contextmanager
def continuing(path: Path, sweep: Sweep, is_measured: bool) -> Iterator[RunsFile]:
    """Enter the file's rows in the sweep, and open it for more. A row cut short is dropped."""
    check_output(path, ANY, sweep.grid.paths)  # `enter_rows` refuses any other kind of file
    with explained(path, "write"):
        file = path.open("ab" if is_stream(path) else "a+b", buffering=0)
    with file:
        kept_bytes = 0
        if not is_stream(path):
            lock(file, "--out")
            with explained(path, "write"), open(file.fileno(), "rb", closefd=False) as reader:
                reader.seek(0)
                if is_measured:
                    add_measure_columns(reader.readline(MOST_HEADER_BYTES), sweep, path)
                    reader.seek(0)
                kept_bytes = enter_rows(reader, path, sweep)
                file.truncate(kept_bytes)
        has_header = kept_bytes > 0
        if not has_header and not is_measured:
            write_all(file, header(sweep).encode(errors="replace"), path)
            has_header = True
        yield RunsFile(file, sweep, has_header)


def add_measure_columns(first_line: bytes, sweep: Sweep, path: Path) -> None:
    """Give the sweep an empty column for each of a measure's names in the file's header."""
    headings = next(csv.reader([first_line.decode(errors="replace")]), [])
    if not first_line.endswith(b"\n"):  # the file is empty, or its header was cut short
        return
    other_headings = [*first_headings(sweep), *sweep.fields]
    names = headings[len(other_headings) : -len(LAST_HEADINGS)]
    if not names:
        raise refusal("this file has no columns for a measure", path, 1)
    for name in names:
        # `csv_line` puts a quote before text that a spreadsheet would take for a formula.
        sweep.measures[name.removeprefix("'")] = np.full(sweep.outcomes.shape, np.nan)


def refusal(reason: str, path: Path, line_number: int) -> PdpsimError:
    """Return the error for a file that the sweep cannot go on from."""
    message = f"{reason}, so it is left as it is. Give another --out."
    return PdpsimError(message, f"{path}:{line_number}")


def lock(file: IO[bytes], option: str) -> None:
    """Keep other sweeps from writing to a file, until it is closed or this process ends."""
    import portalocker

    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.AlreadyLocked:
        message = f"another sweep is writing to this file. Let it end, or give another {option}."
        raise PdpsimError(message, file.name) from None
    except portalocker.LockException:
        pass  # some network file systems have no locks


def write_all(file: IO[bytes], data: bytes, name: PathLike) -> None:
    """Write all the data to an unbuffered file, which may take only a part at a time."""
    with explained(name, "write"):
        remaining = memoryview(data)
        while remaining:
            written = file.write(remaining)
            remaining = remaining[written:]


def enter_rows(file: IO[bytes], path: Path, sweep: Sweep) -> int:
    """Enter a file's runs in the sweep, and return the length in bytes of its whole lines."""
    expected_header = header(sweep).encode(errors="replace")
    index_by_fingerprint = {
        fingerprint.encode(): index
        for index, combination in enumerate(sweep.grid.combinations)
        for fingerprint in combination.accepted_fingerprints
    }
    first_line = file.readline(len(expected_header) + 1)  # there may be a carriage return too
    if first_line.replace(b"\r", b"") != expected_header:
        if expected_header.startswith(first_line):  # the file is empty, or was cut short
            return 0
        raise refusal("this file is not from this experiment: its columns differ", path, 1)

    seeds = sweep.grid.seeds
    seed_order = np.argsort(seeds)
    whole_bytes = len(first_line)
    line_number = 2
    while batch := next_whole_lines(file):
        indexes, batch_seeds, results = read_batch(
            batch, index_by_fingerprint, len(sweep.fields), path, line_number
        )
        # A seed above all of the sweep's would be placed past the end, so it wraps round.
        places = seed_order[np.searchsorted(seeds, batch_seeds, sorter=seed_order) % len(seeds)]
        is_unknown = seeds[places] != batch_seeds
        if is_unknown.any():
            reason = "this file has seeds that this sweep has not"
            raise refusal(reason, path, line_number + int(is_unknown.argmax()))
        for name, column in zip(sweep.fields, results.T, strict=True):
            sweep.column(name)[indexes, places] = column
        whole_bytes += sum(map(len, batch))
        line_number += len(batch)
    return whole_bytes


def next_whole_lines(file: IO[bytes]) -> list[bytes]:
    """Read a few megabytes of lines, leaving out a last one that was cut short."""
    return [line for line in file.readlines(BYTES_AT_ONCE) if line.endswith(b"\n")]


def read_batch(
    batch: list[bytes],
    index_by_fingerprint: dict[bytes, int],
    field_count: int,
    path: Path,
    first_line_number: int,
) -> tuple[Ints, Ints, Floats]:
    """Return each line's combination (by its index), its seed, and its row of results."""
    # Lines are split from the right, because a setting may have commas in it.
    rows = [line.rstrip().rsplit(b",", field_count + len(LAST_HEADINGS)) for line in batch]
    indexes = np.array([index_by_fingerprint.get(row[-1], -1) for row in rows])
    if (indexes < 0).any():
        reason = "this file has runs from a different experiment (other settings or patterns)"
        raise refusal(reason, path, first_line_number + int(indexes.argmin()))
    result_cells = slice(1, -len(LAST_HEADINGS))
    try:
        seeds = np.array([int(line.partition(b",")[0]) for line in batch], dtype=np.int64)
        results = np.array([read_results(row[result_cells]) for row in rows])
        return indexes, seeds, results.reshape(len(rows), field_count)
    except (ValueError, KeyError, OverflowError):
        raise refusal("this file has been edited or damaged", path, first_line_number) from None


def read_results(cells: list[bytes]) -> tuple[Any, ...]:
    """Return a run's status code, its epochs, and its other figures. An empty cell is NaN."""
    status, epochs, *figures = cells
    return STATUS_CODES[status.decode()], int(epochs), *(float(each or "nan") for each in figures)


def headed_rows(
    path: Path, needed: set[str], option: str
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """Return the first row that has the `needed` headings, and the rows below it.

    Each of those comes as its line number and its cells. `option` is the one that writes the file.
    """
    file_lines = read_text(path).split("\n")
    separator = find_separator(file_lines, tabular=True)
    split_lines = (split(uncommented(line, separator), separator) for line in file_lines)
    rows = ((line_number, cells) for line_number, cells in enumerate(split_lines, 1) if cells)
    for _, cells in rows:
        if needed <= {cell.lower() for cell in cells}:
            return cells, rows
    raise PdpsimError(f"this is not a file from `pdpsim sweep {option}`.", f"{path}:1")


def read_summary(path: Path) -> list[dict[str, Any]]:
    """Return the summary of a runs.csv, which may have been through a spreadsheet since."""
    headings, rows = headed_rows(path, {"seed", "status", "epochs", "epoch_limit"}, "--out")
    names = [heading.lower() for heading in headings]
    has_folds = "fold" in names[: names.index("status")]
    run_columns = slice(names.index("seed"), names.index("fold" if has_folds else "seed") + 1)
    setting_columns = slice(run_columns.stop, names.index("status"))
    figure_columns = slice(names.index("epochs") + 1, names.index("epoch_limit"))

    # A combination is known by its settings and its epoch limit. Its runs are kept by seed and
    # fold, so that none counts twice.
    combinations: dict[tuple[tuple[str, ...], str], dict[tuple[str, ...], tuple[Any, ...]]] = {}
    status_column, epochs_column, limit_column = (
        names.index(name) for name in ("status", "epochs", "epoch_limit")
    )
    for line_number, cells in rows:
        try:
            status = STATUS_CODES[cells[status_column].lower()]
            epochs = values.whole(0)(cells[epochs_column])
            figures = [read_number(cell) for cell in cells[figure_columns]]
            runs = combinations.setdefault((tuple(cells[setting_columns]), cells[limit_column]), {})
            runs[tuple(cells[run_columns])] = status, epochs, *figures
        except (IndexError, KeyError, ValueError):
            message = "this row is damaged. Mend or delete it."
            raise PdpsimError(message, f"{path}:{line_number}") from None
    if not combinations:
        raise PdpsimError("there are no runs here yet. Run the sweep first.", path)

    fields = ["status", "epochs", *headings[figure_columns]]
    if has_folds and (lacking := [name for name in POOLED_FROM if name not in fields]):
        message = f"the folds' scores need the column {lacking[0]}. Put it back, or sweep again."
        raise PdpsimError(message, path)
    is_limit_varied = len({texts for texts, _ in combinations}) < len(combinations)
    summary = []
    for (setting_texts, limit_text), runs in combinations.items():
        settings = dict(zip(names[setting_columns], map(typed_value, setting_texts), strict=True))
        epoch_limit = typed_value(limit_text)
        if is_limit_varied:
            settings["epochs"] = epoch_limit
        columns = np.array(list(runs.values()), dtype=float).T
        statistics = summarise(dict(zip(fields, columns, strict=True)), has_folds)
        summary.append({"settings": settings, "epoch_limit": epoch_limit} | statistics)
    return summary
