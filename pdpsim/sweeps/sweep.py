"""What a sweep found: a row per run, and a summary per cell."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.api.replay import next_command
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, data_frame
from pdpsim.engine import (
    DIVERGED,
    FIRST_NAMED_SERIES,
    HELD_OUT_SERIES,
    RUNNING,
    SOLVED,
    STATUSES,
    TSS_SERIES,
)
from pdpsim.model.model import Model
from pdpsim.sweeps.grid import Grid

Z_95 = 1.959963984540054
ROWS_AT_ONCE = 20_000


class Curves(NamedTuple):
    settings: dict[str, Any]
    epochs: Ints
    phases: list[str]  # by epoch
    series: dict[str, Floats]  # `tss`, and such as `test_tss.AB`
    sizes: dict[str, Floats]  # how many patterns each is over, where that may differ


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Shown):
    grid: Grid
    outcomes: NDArray[Any]  # (cell, seed), of grid.outcome; a status of RUNNING means not yet run
    curve_sums: dict[int, list[Floats]] = field(default_factory=dict)
    measures: dict[str, Floats] = field(default_factory=dict)  # by name: (cell, seed)

    def __repr__(self) -> str:
        return f"<Sweep of {self.grid.model.name}: {self.done:,} runs>"

    @property
    def done(self) -> int:
        return int(np.count_nonzero(self.outcomes["status"]))

    @property
    def fields(self) -> tuple[str, ...]:
        grid = self.grid
        return (
            "status",
            "epochs",
            "final_tss",
            *grid.held_out_fields,
            *grid.phase_fields,
            *self.measures,
        )

    def column(self, name: str) -> NDArray[Any]:
        """(cell, seed)"""
        return self.measures[name] if name in self.measures else self.outcomes[name]

    def pieces(self) -> Iterator[tuple[int, NDArray[Any]]]:
        """A cell and some of its finished seeds' places, a piece at a time."""
        for index, outcomes in enumerate(self.outcomes):
            places = np.flatnonzero(outcomes["status"] != RUNNING)
            for first in range(0, len(places), ROWS_AT_ONCE):
                yield index, places[first : first + ROWS_AT_ONCE]

    def rows(self, cell: int, places: NDArray[Any]) -> list[dict[str, Any]]:
        settings = self.grid.cells[cell].settings
        columns = [jsonable(self.column(name)[cell, places]) for name in self.fields]
        columns[0] = [STATUSES[status] for status in columns[0]]
        rows = [
            {"seed": seed, "settings": settings, **dict(zip(self.fields, values, strict=True))}
            for seed, *values in zip(self.grid.seeds[places].tolist(), *columns, strict=True)
        ]
        for row in rows if self.grid.set_names else ():
            row["test_tss"] = {name: row[f"test_tss.{name}"] for name in self.grid.set_names}
        return rows

    @property
    def runs(self) -> list[dict[str, Any]]:
        return [row for piece in self.pieces() for row in self.rows(*piece)]

    @property
    def summary(self) -> list[dict[str, Any]]:
        return [
            {"settings": cell.settings, "epoch_limit": cell.epoch_limit}
            | summarise({name: self.column(name)[index, is_done] for name in self.fields})
            for index, cell in enumerate(self.grid.cells)
            for is_done in [self.outcomes[index]["status"] != RUNNING]
        ]

    @property
    def curves(self) -> list[Floats]:
        """By cell, mean tss by epoch over the runs that did not diverge; if they were asked for."""
        return [curves.series["tss"] for curves in self.all_curves]

    @property
    def all_curves(self) -> list[Curves]:
        """By cell, with those of the test sets. Runs are lined up at the start of each phase."""
        found = []
        for index, sums in sorted(self.curve_sums.items()):
            kept = np.count_nonzero(~np.isin(self.outcomes[index]["status"], (RUNNING, DIVERGED)))
            means = np.full(
                (sum(map(len, sums)), FIRST_NAMED_SERIES + len(self.grid.set_names)), np.nan
            )
            phases: list[str] = []
            for phase, own in zip(self.grid.cells[index].phases, sums, strict=False):
                means[len(phases) :][: len(own), : own.shape[1]] = own / max(1, int(kept))
                phases += [phase.name] * len(own)
            names = [f"test_tss.{name}" for name in self.grid.set_names]
            series = {"tss": means[:, TSS_SERIES]} | dict(
                zip(names, means.T[FIRST_NAMED_SERIES:], strict=True)
            )
            if self.grid.phase_fields and self.grid.held_out_fields and not names:
                series["test_tss"] = means[:, HELD_OUT_SERIES]
            epochs = self.grid.run.epochs + 1 + np.arange(len(means))
            cell, lengths = self.grid.cells[index], [len(own) for own in sums]
            sizes = {
                name: np.repeat([size_of(p.model, name) for p in cell.phases[: len(sums)]], lengths)
                for name in (series if len(series) > 1 or self.grid.phase_fields else ())
            }
            found.append(Curves(cell.settings, epochs, phases, series, sizes))
        return found

    def add_curves(self, cell: int, sums: list[Floats]) -> None:
        """The shorter of two sums goes on at its last value, as its runs have all stopped."""
        known = self.curve_sums.setdefault(cell, [])
        for phase, own in enumerate(sums):
            known += [own[:0]] * (phase == len(known))
            parts = [part for part in (known[phase], own) if len(part)]
            epochs = np.arange(max(map(len, parts), default=0))
            lengthened = [part[np.minimum(epochs, len(part) - 1)] for part in parts]
            known[phase] = np.sum(lengthened, axis=0) if parts else own

    def to_frame(self) -> Any:
        """A pandas DataFrame, with a row per run and a column for each setting and figure."""
        flat = [
            {"seed": row["seed"]}
            | {"epoch_limit" if k == "epochs" else k: v for k, v in row["settings"].items()}
            | {k: row[k] for k in self.fields if not isinstance(row[k], dict)}
            for row in self.runs
        ]
        return data_frame(flat)

    def replay(self) -> str | None:
        """The command that makes again the first run that was not solved."""
        failed = ~np.isin(self.outcomes["status"], (RUNNING, SOLVED))
        if not failed.any():
            return None
        cell, place = np.unravel_index(failed.argmax(), failed.shape)
        with suppress(PdpsimError):  # patterns that were arrays cannot be typed
            run = self.grid.run.changed(self.grid.cells[cell].settings)
            return next_command(run, int(self.grid.seeds[place]))
        return None

    def to_dict(self) -> dict[str, Any]:
        return {"runs": self.runs, "summary": self.summary}


def size_of(model: Model, series: str) -> int:
    patterns = model.patterns if series == "tss" else model.held_out
    name = series.partition(".")[2]
    return len(patterns.set_rows.get(name, ()) if patterns and name else patterns or ())


def summarise(outcomes: dict[str, NDArray[Any]]) -> dict[str, Any]:
    solved, diverged = outcomes["status"] == SOLVED, outcomes["status"] == DIVERGED
    epochs = outcomes["epochs"][solved]
    lower, median, upper = np.percentile(epochs, [25, 50, 75]) if len(epochs) else [None] * 3
    found = {
        "runs": len(solved),
        "solved": int(solved.sum()),
        "solved_interval": wilson_interval(int(solved.sum()), len(solved)),
        "diverged": int(diverged.sum()),
        "median_epochs": median,
        "quartile_epochs": [lower, upper],
    }
    for name in list(outcomes)[2:]:
        kept = outcomes[name][~diverged & ~np.isnan(outcomes[name])]
        found[f"median_{name}"] = np.median(kept) if len(kept) else None
    return jsonable(found)


def wilson_interval(successes: int, trials: int) -> list[float]:
    """The 95% interval for a proportion. Unlike the usual one, it holds near 0 and 1."""
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    spread = successes * (trials - successes) / max(trials, 1) + Z_95**2 / 4
    half = Z_95 * math.sqrt(spread) / (trials + Z_95**2)
    return [centre - half if successes else 0.0, centre + half if successes < trials else 1.0]
