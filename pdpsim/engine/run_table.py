"""The runs of a job as a table, which has a row of settings, state and results for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.planning import state
from pdpsim.engine.planning.memory import Places
from pdpsim.engine.planning.plan import CONTEXT
from pdpsim.engine.planning.problem import Problem, Wiring
from pdpsim.engine.planning.state import OFF_VALUES, pieces_of

Rows = int | slice | Ints


def shared_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the runs of one job must have in common.

    That is each setting that is not a piece of state, and whether each optional one is in use.
    """
    pieces = pieces_of(OPTIMIZERS[settings["optimizer"]].state)
    common = {key: value for key, value in settings.items() if key not in pieces}
    return common | {key: settings[key] != off for key, off in OFF_VALUES.items()}


def lasting_shapes(wiring: Wiring, optimizer: str) -> dict[str, tuple[int, ...]]:
    """Return the shape of each lasting piece of state that a run of this net may have, by name."""
    context = sum(units.size for units in wiring.layers if units.role == CONTEXT)
    shapes = {state.RUN: (), state.WEIGHT: wiring.free.shape, state.CONTEXT_UNIT: (context,)}
    pieces = pieces_of(OPTIMIZERS[optimizer].state).values()
    return {piece.name: shapes[piece.per] for piece in pieces if piece.kind == state.LASTING}


class Runs:
    """The runs of one job, a row each. `runs["weights"]` is a piece of their state, by its name."""

    def __init__(self, places: Places, spans: dict[str, slice], count: int) -> None:
        self.pieces = places.pieces
        self.values = np.zeros((count, max(span.stop for span in spans.values())))
        # Each piece's part of `values` is a view, so writing to one writes to the other.
        self.parts = {name: self.values[:, span] for name, span in spans.items()}
        counters = np.zeros((5, count), dtype=np.int64)  # Queue says what each one means
        self.seeds, self.epochs, self.last_epochs, self.statuses, self.repeats = counters
        for name, part in self.parts.items():
            part[:] = self.pieces[name].start
        contexts = places.layers_with_role(CONTEXT)
        self["context"][:] = [layer.start_act for layer in contexts for _ in range(layer.size)]

    def __len__(self) -> int:
        return len(self.values)

    def __contains__(self, name: str) -> bool:
        return name in self.parts

    def __getitem__(self, name: str) -> Floats:
        """Return a view of a piece, as (run, value), or as (run,) if a run has only one value."""
        return self.parts[name][:, 0] if self.pieces[name].per == state.RUN else self.parts[name]

    def set(self, rows: Rows, values: Mapping[str, Any]) -> None:
        """Set these runs' settings or state, by name. Skip None, and names that the job lacks."""
        for name in values.keys() & self.parts.keys():
            if values[name] is not None:
                self[name][rows] = values[name]

    def lasting(self, row: Rows) -> dict[str, Floats]:
        """Return a copy of all that a run needs to go on, besides its settings, seed and epoch."""
        names = [name for name in self.parts if self.pieces[name].kind == state.LASTING]
        return {name: np.array(self[name][row]) for name in names}


def lay_out_run(problem: Problem, places: Places) -> tuple[dict[str, slice], Ints]:
    """Lay out a row of Runs.values, which holds a run's settings, lasting state and results.

    Return each piece's slice of the row, by name, and the place in memory of each value of the row.
    """
    spans = {}
    run_places = []
    end = 0
    for name, piece in places.pieces.items():
        is_of_run = piece.kind in (state.LASTING, state.SETTING, state.RESULT)
        if name == "free":
            is_of_run = any(problem.wiring.has_drawn_links)
        is_shared = piece.per == state.WEIGHT and problem.shared_weights is not None
        if is_of_run and piece.needed(places.plan) and not is_shared:
            piece_places = places.of(name)
            spans[name] = slice(end, end + len(piece_places))
            run_places.append(piece_places)
            end += len(piece_places)
    return spans, np.concatenate(run_places)
