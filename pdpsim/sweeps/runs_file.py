"""runs.csv: a row per run, written as results arrive, and read again to go on or to plot."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import explained, is_stream, read_text
from pdpsim.base.notation import csv_line, read_number
from pdpsim.base.safe_writing import ANY, check_output
from pdpsim.data.tables.lines import find_separator, split, uncommented
from pdpsim.engine import STATUSES
from pdpsim.spec import values
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.grid import typed
from pdpsim.sweeps.sweep import Sweep, summarise

CODES = {name: code for code, name in enumerate(STATUSES) if name != "running"}


def setting_keys(sweep: Sweep) -> list[str]:
    return [key for key in sweep.grid.keys if key != "epochs"]  # that one is `epoch_limit`


def header(sweep: Sweep) -> str:
    return csv_line(["seed", *setting_keys(sweep), *sweep.fields, "epoch_limit", "experiment"])


def lines(sweep: Sweep, index: int, places: NDArray[Any]) -> str:
    cell, statuses = sweep.grid.cells[index], sweep.outcomes["status"][index, places]
    settings = [setting_text(cell.settings[key]) for key in setting_keys(sweep)]
    before = csv_line(["", *settings]).rstrip("\n") if settings else ""
    after = f"{cell.epoch_limit},{cell.fingerprint}"
    columns = [[STATUSES[status] for status in statuses.tolist()]]
    for name in sweep.fields[1:]:
        texts = map(repr, sweep.column(name)[index, places].tolist())
        columns.append(["" if text in ("nan", "inf", "-inf") else text for text in texts])
    seeds = sweep.grid.seeds[places].tolist()
    rows = map(",".join, zip(*columns, strict=True))
    return "".join(f"{seed}{before},{row},{after}\n" for seed, row in zip(seeds, rows, strict=True))


@dataclass
class RunsFile:
    file: IO[bytes]
    sweep: Sweep
    has_header: bool  # a measure's columns are known only once it has been called

    def append(self, pieces: list[tuple[int, NDArray[Any]]]) -> None:
        if text := "".join(lines(self.sweep, *piece) for piece in pieces):
            append(self.file, header(self.sweep) * (not self.has_header) + text)
            self.has_header = True


@contextmanager
def continuing(path: Path, sweep: Sweep, is_measured: bool) -> Iterator[RunsFile]:
    """Take in the rows that the file has, and open it for more. A row cut short is dropped."""
    check_output(path, ANY, sweep.grid.paths)  # `take_in` refuses any other kind of file
    with explained(path, "write"):
        file = path.open("ab" if is_stream(path) else "a+b", buffering=0)
    with file:
        whole = 0
        if not is_stream(path):
            lock(file)
            with explained(path, "write"), open(file.fileno(), "rb", closefd=False) as rows:
                rows.seek(0)
                if is_measured:
                    take_measure_names(rows.readline(1 << 20), sweep, path)
                    rows.seek(0)
                whole = take_in(rows, path, sweep)
                file.truncate(whole)
        append(file, "" if whole or is_measured else header(sweep))
        yield RunsFile(file, sweep, bool(whole) or not is_measured)


def take_measure_names(first: bytes, sweep: Sweep, path: Path) -> None:
    names = next(csv.reader([first.decode(errors="replace")]), [])
    own = names[1 + len(setting_keys(sweep)) + len(sweep.fields) : -2]
    if first.endswith(b"\n") and not own:
        message = (
            "this file has no columns for a measure, so it is left as it is. Give another --out."
        )
        raise PdpsimError(message, f"{path}:1")
    for name in own if first.endswith(b"\n") else ():
        sweep.measures[name.removeprefix("'")] = np.full(sweep.outcomes.shape, np.nan)


def lock(file: IO[bytes]) -> None:
    """Until the file is closed, or its process ends."""
    import portalocker

    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.AlreadyLocked:
        message = "another sweep is writing to this file. Let it end, or give another --out."
        raise PdpsimError(message, file.name) from None
    except portalocker.LockException:
        pass  # some network file systems have no locks


def append(file: IO[bytes], text: str) -> None:
    with explained(file.name, "write"):
        data = memoryview(text.encode(errors="replace"))
        while data:
            data = data[file.write(data) :]


def take_in(file: IO[bytes], path: Path, sweep: Sweep) -> int:
    """Returns the length of the whole lines."""

    def refuse(reason: str, line: int) -> PdpsimError:
        return PdpsimError(
            f"{reason}, so it is left as it is. Give another --out.", f"{path}:{line}"
        )

    heading, grid = header(sweep).encode(errors="replace"), sweep.grid
    cells = {each.encode(): k for k, cell in enumerate(grid.cells) for each in cell.fingerprints}
    order, count = np.argsort(grid.seeds), len(sweep.fields)
    first = file.readline(len(heading) + 1)
    if first.replace(b"\r", b"") != heading:
        if heading.startswith(first):
            return 0
        raise refuse("this file is not from this experiment: its columns differ", 1)
    whole, number = len(first), 2
    while batch := [line for line in file.readlines(1 << 22) if line.endswith(b"\n")]:
        rows = [line.rstrip().rsplit(b",", count + 2) for line in batch]
        found = np.array([cells.get(row[-1], -1) for row in rows])
        if (found < 0).any():
            reason = "this file has runs from a different experiment (other settings or patterns)"
            raise refuse(reason, number + int(found.argmin()))
        try:
            seeds = np.array([int(line.partition(b",")[0]) for line in batch], dtype=np.int64)
            outcomes = np.array([outcome(row[1:-2]) for row in rows]).reshape(len(rows), count)
        except (ValueError, KeyError, OverflowError):
            raise refuse("this file has been edited or damaged", number) from None
        places = order[np.searchsorted(grid.seeds, seeds, sorter=order) % len(order)]
        if (strangers := grid.seeds[places] != seeds).any():
            raise refuse(
                "this file has seeds that this sweep has not", number + int(strangers.argmax())
            )
        for name, figures in zip(sweep.fields, outcomes.T, strict=True):
            sweep.column(name)[found, places] = figures
        whole, number = whole + sum(map(len, batch)), number + len(batch)
    return whole


def outcome(cells: list[bytes]) -> tuple[Any, ...]:
    status, epochs, *figures = cells
    return CODES[status.decode()], int(epochs), *(float(each or "nan") for each in figures)


def headed_rows(
    path: Path, needed: set[str], option: str
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The first row that has these headings, and the rows below it, by their line numbers."""
    text = read_text(path).split("\n")
    separator = find_separator(text, tabular=True)
    every = (split(uncommented(line, separator), separator) for line in text)
    rows = ((number, cells) for number, cells in enumerate(every, 1) if cells)
    headings = next((cells for _, cells in rows if needed <= set(map(str.lower, cells))), None)
    if headings is None:
        raise PdpsimError(f"this is not a file from `pdpsim sweep {option}`.", f"{path}:1")
    return headings, rows


def read_summary(path: Path) -> list[dict[str, Any]]:
    """The summary of a runs.csv, which may have been through a spreadsheet since."""
    headings, rows = headed_rows(path, {"seed", "status", "epochs", "epoch_limit"}, "--out")
    names = [heading.lower() for heading in headings]
    status, epochs, limit = (names.index(name) for name in ("status", "epochs", "epoch_limit"))
    keyed = range(names.index("seed") + 1, status)
    groups: dict[tuple[str, ...], dict[str, tuple[Any, ...]]] = {}  # by seed, so none is twice
    for number, cells in rows:
        try:
            count = values.whole(0)(cells[epochs])
            figures = (read_number(cell) for cell in cells[epochs + 1 : limit])
            group = groups.setdefault(tuple(cells[k] for k in (*keyed, limit)), {})
            group[cells[keyed.start - 1]] = CODES[cells[status].lower()], count, *figures
        except (IndexError, KeyError, ValueError):
            raise PdpsimError(
                "this row is damaged. Mend or delete it.", f"{path}:{number}"
            ) from None
    if not groups:
        raise PdpsimError("there are no runs here yet. Run the sweep first.", path)
    fields = ["status", "epochs", *headings[epochs + 1 : limit]]
    differ_only_in_limit = len({key[:-1] for key in groups}) < len(groups)
    keys = [names[k] for k in keyed] + ["epochs"] * differ_only_in_limit
    return [
        {"settings": dict(zip(keys, map(typed, key), strict=False)), "epoch_limit": typed(key[-1])}
        | summarise(dict(zip(fields, np.array(list(found.values()), dtype=float).T, strict=True)))
        for key, found in groups.items()
    ]
