"""What a sweep found: a row per run, and a summary per cell."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.array_types import Floats
from pdpsim.engine import DIVERGED, RUNNING, SOLVED, STATUSES
from pdpsim.errors import PdpsimError
from pdpsim.jsonable import jsonable
from pdpsim.replay import next_command
from pdpsim.sweeps.grid import Grid

Z_95 = 1.959963984540054
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Sweep:
    grid: Grid
    outcomes: NDArray[Any]  # (cell, seed), of tasks.OUTCOME; a status of RUNNING means not yet run
    curve_sums: dict[int, Floats] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Sweep of {self.grid.model.name}: {self.done:,} runs>"

    @property
    def done(self) -> int:
        return int(np.count_nonzero(self.outcomes["status"]))

    @property
    def fields(self) -> tuple[str, ...]:
        return ("status", "epochs", "final_tss", *self.grid.held_out_fields)

    def pieces(self) -> Iterator[tuple[int, NDArray[Any]]]:
        """A cell and some of its finished seeds' places, a piece at a time."""
        for index, outcomes in enumerate(self.outcomes):
            places = np.flatnonzero(outcomes["status"] != RUNNING)
            for first in range(0, len(places), ROWS_AT_ONCE):
                yield index, places[first : first + ROWS_AT_ONCE]

    def rows(self, cell: int, places: NDArray[Any]) -> list[dict[str, Any]]:
        outcomes, settings = self.outcomes[cell, places], self.grid.cells[cell].settings
        columns = [jsonable(outcomes[name]) for name in self.fields]
        columns[0] = [STATUSES[status] for status in columns[0]]
        return [
            {"seed": seed, "settings": settings, **dict(zip(self.fields, values, strict=True))}
            for seed, *values in zip(self.grid.seeds[places].tolist(), *columns, strict=True)
        ]

    @property
    def runs(self) -> list[dict[str, Any]]:
        return [row for piece in self.pieces() for row in self.rows(*piece)]

    @property
    def summary(self) -> list[dict[str, Any]]:
        return [
            {"settings": cell.settings, "epoch_limit": cell.model.training.epochs}
            | summarise(outcomes[outcomes["status"] != RUNNING], self.grid.held_out_fields)
            for cell, outcomes in zip(self.grid.cells, self.outcomes, strict=True)
        ]

    @property
    def curves(self) -> list[Floats]:
        """By cell, mean tss by epoch over the runs that did not diverge; if they were asked for."""
        curves = []
        for index, sums in sorted(self.curve_sums.items()):
            outcomes = self.outcomes[index]
            kept = outcomes[~np.isin(outcomes["status"], (RUNNING, DIVERGED))]
            curves.append(
                sums[: max(0, kept["epochs"].max(initial=0) - self.grid.run.epochs)]
                / max(1, len(kept))
            )
        return curves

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


def summarise(outcomes: NDArray[Any], held_out: tuple[str, ...] = ()) -> dict[str, Any]:
    solved, diverged = outcomes["status"] == SOLVED, outcomes["status"] == DIVERGED
    epochs = outcomes["epochs"][solved]
    lower, median, upper = np.percentile(epochs, [25, 50, 75]) if len(epochs) else [None] * 3
    found = {
        "runs": len(outcomes),
        "solved": int(solved.sum()),
        "solved_interval": wilson_interval(int(solved.sum()), len(outcomes)),
        "diverged": int(diverged.sum()),
        "median_epochs": median,
        "quartile_epochs": [lower, upper],
    }
    for name in ("final_tss", *held_out):
        kept = outcomes[name][~diverged]
        found[f"median_{name}"] = np.median(kept) if len(kept) else None
    return jsonable(found)


def wilson_interval(successes: int, trials: int) -> list[float]:
    """The 95% interval for a proportion. Unlike the usual one, it holds near 0 and 1."""
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    spread = successes * (trials - successes) / max(trials, 1) + Z_95**2 / 4
    half = Z_95 * math.sqrt(spread) / (trials + Z_95**2)
    return [centre - half if successes else 0.0, centre + half if successes < trials else 1.0]
