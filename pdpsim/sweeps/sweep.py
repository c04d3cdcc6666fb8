"""What a sweep found: a row for each run, and a summary for each combination of settings."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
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
from pdpsim.sweeps.combinations import Combination
from pdpsim.sweeps.design import FIELD_PREFIX, RUN_SCORES
from pdpsim.sweeps.folds import TESTED, pooled_scores
from pdpsim.sweeps.grid import Grid
from pdpsim.sweeps.over_seeds import tests_of_run, tests_over_seeds
from pdpsim.testing.items import items_frame

Z_95 = 1.959963984540054  # 95% of a normal distribution is within so many standard deviations
ROWS_AT_ONCE = 20_000

# Some runs of one combination: its index in the grid, and their seeds' places in the grid's seeds.
Piece = tuple[int, NDArray[Any]]


class Curves(NamedTuple):
    """The mean learning curves of one combination. Each array has a value for each epoch."""

    settings: dict[str, Any]
    epochs: Ints
    phases: list[str]  # the name of each epoch's phase
    series: dict[str, Floats]  # by name: `tss`, and others such as `test_tss.AB`
    sizes: dict[str, Floats]  # how many patterns each series is over, where that may differ


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Shown):
    """The results of training with each seed, at each combination of settings."""

    grid: Grid
    # A record of `grid.outcome_dtype` by (combination, seed). A status of RUNNING means not run.
    outcomes: NDArray[Any]
    # By summary row and phase, an (epoch, series) array: the sum over runs that did not diverge.
    curve_sums: dict[int, list[Floats]] = field(default_factory=dict)
    measures: dict[str, Floats] = field(default_factory=dict)  # by name: (combination, seed)
    read_items: Callable[[], str] | None = None  # gives the text of the items, if they were kept

    @cached_property
    def test_figures(self) -> Floats:
        """Each run's scores in its tests, as (combination, seed, group of the design, figure)."""
        group_count = len(self.grid.design.groups) if self.grid.design else 0
        return np.full((*self.outcomes.shape, group_count, len(RUN_SCORES)), np.nan)

    def __repr__(self) -> str:
        return f"<Sweep of {self.grid.model.name}: {self.done:,} runs>"

    @property
    def done(self) -> int:
        """The number of runs that have finished."""
        return int(np.count_nonzero(self.outcomes["status"]))  # RUNNING is 0

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the results that each run has, in the order of their columns."""
        return (
            "status",
            "epochs",
            "final_tss",
            *self.grid.held_out_fields,
            *self.grid.fold_fields,
            *self.grid.phase_fields,
            *(self.grid.design.fields if self.grid.design else ()),
            *self.measures,
        )

    def column(self, name: str) -> NDArray[Any]:
        """Return one field of every run, shaped (combination, seed). It is not a copy."""
        design = self.grid.design
        if design and name in design.fields:
            return self.test_figures[:, :, *design.fields[name]]
        return self.measures[name] if name in self.measures else self.outcomes[name]

    def pieces(self) -> Iterator[Piece]:
        """Yield the finished runs in pieces, each a combination's index and some seeds' places."""
        for index, outcomes in enumerate(self.outcomes):
            places = np.flatnonzero(outcomes["status"] != RUNNING)
            for first in range(0, len(places), ROWS_AT_ONCE):
                yield index, places[first : first + ROWS_AT_ONCE]

    def rows(self, index: int, places: NDArray[Any]) -> list[dict[str, Any]]:
        """Return a dict for each run of the combination at `index`, with the seeds at `places`."""
        combination = self.grid.combinations[index]
        shared = combination.fold_cell | {"settings": combination.settings}
        seeds = self.grid.seeds[places].tolist()
        fields = self.fields
        codes, *others = [jsonable(self.column(name)[index, places]) for name in fields]
        statuses = [STATUSES[code] for code in codes]
        rows = [
            {"seed": seed, **shared, **dict(zip(fields, values, strict=True))}
            for seed, *values in zip(seeds, statuses, *others, strict=True)
        ]
        if self.grid.set_names:
            for row in rows:
                row["test_tss"] = {name: row[f"test_tss.{name}"] for name in self.grid.set_names}
        if design := self.grid.design:
            for row, figures in zip(rows, self.test_figures[index, places], strict=True):
                row["tests"] = tests_of_run(design, index, figures)
        return rows

    @property
    def runs(self) -> list[dict[str, Any]]:
        """A dict for each finished run, with its seed, its settings and its results."""
        return [row for index, places in self.pieces() for row in self.rows(index, places)]

    @property
    def summary(self) -> list[dict[str, Any]]:
        """A dict for each combination of settings, with the statistics of its runs in all folds."""
        rows = []
        for indexes in self.grid.summary_rows:
            combination = self.grid.combinations[indexes.start]
            is_done = self.outcomes[indexes]["status"] != RUNNING
            columns = {name: self.column(name)[indexes][is_done] for name in self.fields}
            row = {"settings": combination.settings, "epoch_limit": combination.epoch_limit}
            row |= summarise(columns, has_folds=bool(self.grid.folds))
            if design := self.grid.design:
                is_kept = is_done & (self.outcomes[indexes]["status"] != DIVERGED)
                figures = np.where(is_kept[..., None, None], self.test_figures[indexes], np.nan)
                row["tests"] = tests_over_seeds(design, indexes, figures)
            rows.append(row)
        return rows

    @property
    def curves(self) -> list[Floats]:
        """Each combination's mean tss by epoch, over the runs that did not diverge.

        The list is empty unless curves were asked for.
        """
        return [curves.series["tss"] for curves in self.all_curves]

    @property
    def all_curves(self) -> list[Curves]:
        """Each combination's mean curves, with those of its test sets.

        Runs are lined up at the start of each phase.
        """
        return [mean_curves(self, row) for row in sorted(self.curve_sums)]

    def add_curves(self, index: int, sums_by_phase: list[Floats]) -> None:
        """Add the summed curves of some more runs to those of the combination at `index`."""
        totals = self.curve_sums.setdefault(self.grid.summary_row_of(index), [])
        for phase, sums in enumerate(sums_by_phase):
            if phase == len(totals):
                totals.append(sums[:0])  # a total with no epochs yet
            totals[phase] = sum_of_curves(totals[phase], sums)

    def to_frame(self) -> Any:
        """Return a pandas DataFrame: a row for each run, a column for each setting and result."""
        fields = self.fields
        flat_rows = []
        for row in self.runs:
            flat = {"seed": row["seed"]}
            if self.grid.folds:
                flat["fold"] = row["fold"]
            for key, value in row["settings"].items():
                flat["epoch_limit" if key == "epochs" else key] = value
            flat |= {name: row[name] for name in fields if not isinstance(row[name], dict)}
            flat_rows.append(flat)
        return data_frame(flat_rows)

    def items(self) -> Any:
        """Return a pandas DataFrame with a row for each run, test, repeat and pattern."""
        if self.read_items is None:
            raise PdpsimError("this sweep kept no items. Give it items=True, or a file's name.")
        return items_frame(self.read_items())

    def replay(self) -> str | None:
        """Return the command that repeats the first run that was not solved, if there is one."""
        failed = ~np.isin(self.outcomes["status"], (RUNNING, SOLVED))
        if not (failed.any() and self.grid.trains):
            return None
        index, place = np.unravel_index(failed.argmax(), failed.shape)
        with suppress(PdpsimError):  # patterns that were arrays cannot be typed
            run = self.grid.run.changed(self.grid.combinations[index].overrides)
            return next_command(run, int(self.grid.seeds[place]))
        return None

    def to_dict(self) -> dict[str, Any]:
        return {"runs": self.runs, "summary": self.summary}


def sum_of_curves(first: Floats, second: Floats) -> Floats:
    """Add two (epoch, series) arrays, either of which may have no epochs.

    The shorter goes on at its last values, because its runs have all stopped.
    """
    parts = [part for part in (first, second) if len(part)]
    if not parts:
        return second
    epochs = np.arange(max(map(len, parts)))
    lengthened = [part[np.minimum(epochs, len(part) - 1)] for part in parts]
    return np.sum(lengthened, axis=0)


def mean_curves(sweep: Sweep, summary_row: int) -> Curves:
    """Return the mean curves of the runs in one row of the summary, with phases end to end."""
    grid = sweep.grid
    indexes = grid.summary_rows[summary_row]
    combination = grid.combinations[indexes.start]
    sums_by_phase = sweep.curve_sums[summary_row]
    phases = combination.phases[: len(sums_by_phase)]
    lengths = [len(sums) for sums in sums_by_phase]
    is_summed = ~np.isin(sweep.outcomes[indexes]["status"], (RUNNING, DIVERGED))
    run_count = max(1, int(np.count_nonzero(is_summed)))

    means = np.full((sum(lengths), FIRST_NAMED_SERIES + len(grid.set_names)), np.nan)
    phase_by_epoch: list[str] = []
    for phase, sums in zip(phases, sums_by_phase, strict=False):
        start = len(phase_by_epoch)
        length, series_count = sums.shape
        means[start : start + length, :series_count] = sums / run_count
        phase_by_epoch += [phase.name] * length

    series = named_series(grid, means)
    sizes = {}
    if len(series) > 1 or grid.phase_fields:
        for name in series:
            counts = pattern_counts(grid.combinations[indexes], name)
            sizes[name] = np.repeat(counts[: len(lengths)], lengths)
    epochs = grid.run.epochs + 1 + np.arange(len(means))
    return Curves(combination.settings, epochs, phase_by_epoch, series, sizes)


def named_series(grid: Grid, means: Floats) -> dict[str, Floats]:
    """Return, by name, those columns of an (epoch, series) array that the sweep has recorded."""
    series = {"tss": means[:, TSS_SERIES]}
    for column, name in enumerate(grid.set_names, FIRST_NAMED_SERIES):
        series[f"test_tss.{name}"] = means[:, column]
    if (grid.phase_fields or grid.folds) and grid.held_out_fields and not grid.set_names:
        series["test_tss"] = means[:, HELD_OUT_SERIES]
    return series


def pattern_counts(folds: list[Combination], series: str) -> NDArray[Any]:
    """Return how many patterns a series is over in each phase. Over several folds, it is a mean."""
    counts = np.array(
        [[pattern_count(phase.model, series) for phase in fold.phases] for fold in folds]
    )
    return counts.mean(axis=0) if len(folds) > 1 else counts[0]


def pattern_count(model: Model, series: str) -> int:
    """Return how many patterns a series such as `tss` or `test_tss.AB` is summed over."""
    patterns = model.patterns if series == "tss" else model.held_out
    if not patterns:
        return 0
    set_name = series.partition(".")[2]
    if set_name:
        return len(patterns.set_rows.get(set_name, ()))
    return len(patterns)


def summarise(columns: dict[str, NDArray[Any]], has_folds: bool) -> dict[str, Any]:
    """Return the statistics of some runs, from their results by field.

    The first two fields are `status` and `epochs`. The median and quartiles of epochs are over the
    solved runs. The median of each later field is over the runs that did not diverge.
    """
    is_solved = columns["status"] == SOLVED
    has_diverged = columns["status"] == DIVERGED
    run_count = len(is_solved)
    solved_count = int(is_solved.sum())
    lower = median = upper = None
    if solved_count:
        lower, median, upper = quartiles(columns["epochs"][is_solved])
    summary = {
        "runs": run_count,
        "solved": solved_count,
        "solved_interval": wilson_interval(solved_count, run_count),
        "diverged": int(has_diverged.sum()),
        "median_epochs": median,
        "quartile_epochs": [lower, upper],
    }
    for name in list(columns)[2:]:
        if (has_folds and name == TESTED) or name.startswith(FIELD_PREFIX):
            continue
        kept = columns[name][~has_diverged & ~np.isnan(columns[name])]
        summary[f"median_{name}"] = median_of(kept) if len(kept) else None
    if has_folds:
        summary |= pooled_scores(columns, ~has_diverged)
    return jsonable(summary)


# np.percentile and np.median would import numpy.ma, which adds 5% to a short sweep.


def quartiles(values: Any) -> Any:
    """Return the three quartiles of some values, each on the straight line between two of them."""
    last = len(values) - 1
    return np.interp([last / 4, last / 2, 3 * last / 4], np.arange(len(values)), np.sort(values))


def median_of(values: Any) -> Any:
    """Return the middle one of some values, or the mean of the middle two."""
    return np.sort(values)[(len(values) - 1) // 2 : len(values) // 2 + 1].mean()


def wilson_interval(successes: int, trials: int) -> list[float]:
    """Return the 95% interval for a proportion. Unlike the usual one, it holds near 0 and 1."""
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    spread = successes * (trials - successes) / max(trials, 1) + Z_95**2 / 4
    half_width = Z_95 * math.sqrt(spread) / (trials + Z_95**2)
    low = centre - half_width if successes else 0.0
    high = centre + half_width if successes < trials else 1.0
    return [low, high]
