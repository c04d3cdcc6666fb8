"""The progress in a saved run: its weights, its history, its snapshots and the phases that it ran.

A function that reads a part raises ValueError if that is not as it should be. The text is for
`load_run` to put after "this saved run is damaged".
"""

from typing import Any

import numpy as np

from pdpsim.data.trained_rows import TrainedRows
from pdpsim.engine import FIRST_NAMED_SERIES, STATUSES, lasting_shapes
from pdpsim.model.model import Model
from pdpsim.storage.saved_models import Arrays, Facts
from pdpsim.training.progress import (
    INTERRUPTED,
    UNTRAINED,
    Best,
    PhaseRun,
    Progress,
    Sizes,
    Stretch,
)

RUN_STATUSES = (*STATUSES, INTERRUPTED, UNTRAINED)


def progress_arrays(progress: Progress) -> Arrays:
    """Return the weights, the history and the other arrays of a run's training, by name."""
    arrays = {
        "weights": progress.weights,
        "history": progress.history,
        **progress.state,
        "final_tss": [] if progress.final_tss is None else [progress.final_tss],
        "snapshot_epochs": list(progress.snapshots),
        "snapshots": list(progress.snapshots.values()),
        "trained_rows": np.concatenate([np.empty(0, dtype=np.uint64), *progress.trained_rows.sets]),
    }
    if progress.best:
        arrays["latest"] = progress.best.latest
    return arrays


def checked_count(given: Any, most: float = np.iinfo(np.int64).max) -> int:
    """Return a saved value, after checking that it is a whole number from 0 to `most`."""
    if not (isinstance(given, int) and 0 <= given <= most):
        raise ValueError("a count is out of range")
    return int(given)


def checked_status(given: Any) -> str:
    """Return a saved value, after checking that it is a status that a run can have."""
    if given not in RUN_STATUSES:
        raise ValueError("a status is unknown")
    return str(given)


def read_progress(arrays: Arrays, facts: Facts, models: list[Model]) -> Progress:
    """Return how far a saved run has been trained. Its present model is the first of `models`."""
    model = models[0]
    state = {name: np.asarray(arrays[name], dtype=float) for name in ("weights", *facts["state"])}
    shapes = lasting_shapes(model.network.wiring, model.training.optimizer)
    history = np.asarray(arrays["history"], dtype=float)
    set_names = tuple(map(str, facts["set_names"]))
    snapshot_weights = np.asarray(arrays["snapshots"], dtype=float)
    snapshots = dict(zip(map(int, arrays["snapshot_epochs"]), snapshot_weights, strict=True))
    if not (
        all(values.shape == shapes[name] for name, values in state.items())
        and history.ndim == 2
        and history.shape[1] in history_widths(len(set_names))
        and snapshot_weights.shape[1:] == shapes["weights"]
        and min(snapshots) == 0
        and max(snapshots) <= len(history)
    ):
        raise ValueError("its arrays do not fit its spec")
    weights = state.pop("weights")
    status = checked_status(facts["status"])
    epochs = len(history)
    if status == UNTRAINED and np.array_equal(weights, snapshots[0]):
        weights = snapshots[0]  # being the very same array marks the weights as the seed's own
    return Progress(
        weights=weights,
        state=state,
        history=history,
        snapshots=snapshots,
        status=status,
        final_tss=next(map(float, arrays["final_tss"]), None),  # the array has one value or none
        since=checked_count(facts["since"], epochs),
        best=read_best(facts["best"], arrays, epochs) if "best" in facts else None,
        earlier_sets=read_sizes(facts["earlier_sets"], epochs),
        set_names=set_names,
        phases=tuple(read_phase_run(each, epochs) for each in facts["phases"]),
        stretches=read_stretches(facts["stretches"], models, epochs),
        trained_rows=read_trained_rows(facts, arrays, model),
    )


def history_widths(named_sets: int) -> list[int]:
    """Return the numbers of columns that the history of a run with so many named sets may have."""
    if named_sets:
        return [FIRST_NAMED_SERIES + named_sets]
    return [1, FIRST_NAMED_SERIES]  # it has tss alone, or held-out tss and gcor too


def read_best(saved: Facts, arrays: Arrays, epochs: int) -> Best:
    """Return the record of the best epoch, for a run that has `epochs` in all."""
    return Best(
        epoch=checked_count(saved["epoch"], epochs),
        test_tss=float(saved["test_tss"]),
        latest=arrays["latest"].astype(float).reshape(arrays["weights"].shape),
        since=checked_count(saved["among"], epochs),
        sets=str(saved["sets"]),
        is_outdated=bool(saved.get("is_outdated")),
    )


def read_sizes(saved: list[Any], epochs: int) -> tuple[Sizes, ...]:
    """Return the sizes of the sets of patterns that a run had before its present ones."""
    sizes = tuple(
        Sizes(checked_count(until, epochs), checked_count(training), checked_count(held_out))
        for until, training, held_out in saved
    )
    if list(sizes) != sorted(sizes, key=lambda each: each.until):
        raise ValueError("its epochs are out of order")
    return sizes


def read_phase_run(saved: list[Any], run_epochs: int) -> PhaseRun:
    """Return the record of one phase that was run, in a run that has `run_epochs` in all."""
    name, epochs, status, until, final_tss, source, lesions = saved
    until = checked_count(until, run_epochs)
    return PhaseRun(
        name=str(name),
        epochs=checked_count(epochs, until),
        status=checked_status(status),
        until=until,
        final_tss=None if final_tss is None else float(final_tss),
        patterns=str(source),
        lesions=tuple(map(str, lesions)),
    )


def read_stretches(saved: list[Any], models: list[Model], epochs: int) -> tuple[Stretch, ...]:
    """Return the stretches of a run's epochs, each with the model that it was trained under."""
    found = []
    for until, number in saved:
        last_epoch = checked_count(until, epochs)
        model = None if number is None else models[checked_count(number)]
        found.append(Stretch(last_epoch, model))
    stretches = tuple(found)
    if epochs and stretches[-1].until != epochs:
        raise ValueError("some of its epochs have no settings")
    return stretches


def read_trained_rows(facts: Facts, arrays: Arrays, model: Model) -> TrainedRows:
    """Return the record of the rows that a run has trained on: their hashes, set by set."""
    if "trained_set_sizes" not in facts:  # older formats know only of the present patterns
        has_trained_on_them = len(arrays["history"]) > facts["since"]
        return TrainedRows(latest=model.patterns if has_trained_on_them else None)
    sizes = [checked_count(size) for size in facts["trained_set_sizes"]]
    hashes = arrays["trained_rows"]
    if 0 in sizes or hashes.shape != (sum(sizes),):
        raise ValueError("its record of trained rows is not whole")
    ends = np.cumsum(sizes, dtype=int)
    *by_set, _empty_rest = np.split(hashes.astype(np.uint64), ends)
    return TrainedRows(tuple(by_set))
