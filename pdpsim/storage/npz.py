"""A run as one .npz file, with no pickle. docs/scripting.md lists what is in it."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import __version__
from pdpsim.base.archives import read_arrays
from pdpsim.base.errors import PdpsimError
from pdpsim.base.safe_writing import replacing
from pdpsim.data.trained_rows import TrainedRows
from pdpsim.engine import FIRST_NAMED_SERIES, STATUSES, lasting_shapes
from pdpsim.model.curriculum import Curriculum, Phase
from pdpsim.model.model import Model
from pdpsim.storage.format_1 import from_format_1, provenance_of_format_1
from pdpsim.storage.format_2 import from_format_2
from pdpsim.storage.saved_models import models_to_save, read_models
from pdpsim.training.advancing import AnyRun
from pdpsim.training.progress import (
    INTERRUPTED,
    UNTRAINED,
    Best,
    PhaseRun,
    Progress,
    Sizes,
    Stretch,
)
from pdpsim.training.provenance import Options, Provenance, Stage
from pdpsim.training.run_state import RunState

FORMAT_VERSION = 3
RUN_STATUSES = (*STATUSES, INTERRUPTED, UNTRAINED)
SIGNS_OF_DAMAGE = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    OverflowError,
    RecursionError,
)


def save_run(path: Path, run: RunState) -> None:
    progress, curriculum = run.progress, run.curriculum
    used: list[Model | None] = [run.model, *(phase.model for phase in curriculum.phases)]
    used += [stretch.model for stretch in progress.stretches]
    models = [model for model in dict.fromkeys(used) if model]
    numbers = {model: number for number, model in enumerate(models)}
    facts, arrays = models_to_save(models)
    trained_rows = progress.trained_rows.sets
    facts |= {
        "written_by": f"pdpsim {__version__}",
        "status": progress.status,
        "provenance": {k: value for k, value in vars(run.provenance).items() if k != "saved_as"},
        "set_names": progress.set_names,
        "phases": progress.phases,
        "state": list(progress.state),
        "since": progress.since,
        "earlier_sets": progress.earlier_sets,
        "stretches": [(until, model and numbers[model]) for until, model in progress.stretches],
        "trained_set_sizes": [len(hashes) for hashes in trained_rows],
        "curriculum": {
            "phases": [
                (phase.name, numbers[phase.model], phase.lesions, sorted(phase.own_keys))
                for phase in curriculum.phases
            ],
            "finished": curriculum.finished,
            "is_under_way": curriculum.is_under_way,
            "epochs_done": curriculum.epochs_done,
            "has_past_phases": curriculum.has_past_phases,
        },
    }
    arrays |= {
        "weights": progress.weights,
        "history": progress.history,
        **progress.state,
        "final_tss": [] if progress.final_tss is None else [progress.final_tss],
        "snapshot_epochs": list(progress.snapshots),
        "snapshots": list(progress.snapshots.values()),
        "trained_rows": np.concatenate([np.empty(0, dtype=np.uint64), *trained_rows]),
    }
    if progress.best:
        facts["best"] = progress.best._asdict()
        facts["best"]["among"] = facts["best"].pop("since")  # its name in the file
        arrays["latest"] = facts["best"].pop("latest")
    text = np.frombuffer(json.dumps(facts, default=np.ndarray.tolist).encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, facts=text, **arrays)


def load_run(path: Path, name: str, kind: type[AnyRun]) -> AnyRun:
    arrays = read_arrays(path, is_run=True)
    if "format_version" not in arrays:
        remedy = "If it holds patterns, name a spec and give this file to --patterns."
        raise PdpsimError(f"this is not a run that pdpsim saved. {remedy}", name)
    try:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            message = f"a newer pdpsim saved this run, in format {version}."
            raise PdpsimError(f"{message} Upgrade pdpsim to open it.", name)
        facts = json.loads(arrays["facts"].tobytes())
        if version == 1:
            facts = from_format_1(facts, arrays)
        if version <= 2:
            facts = from_format_2(facts, arrays)
        models = read_models(facts, arrays, path, name)
        if version == 1:
            provenance = provenance_of_format_1(facts["commands"], models[0])
        else:
            provenance = read_provenance(facts["provenance"])
        progress = read_progress(arrays, facts, models)
        curriculum = read_curriculum(facts["curriculum"], models, name)
        return kind(models[0], progress, replace(provenance, saved_as=name), curriculum)
    except SIGNS_OF_DAMAGE as error:
        raise PdpsimError(f"this saved run is damaged ({error}). Train it again.", name) from None


def count_in(given: Any, most: float = np.iinfo(np.int64).max) -> int:
    if not (isinstance(given, int) and 0 <= given <= most):
        raise ValueError("a count is out of range")
    return int(given)


def status_in(given: Any) -> str:
    if given not in RUN_STATUSES:
        raise ValueError("a status is unknown")
    return str(given)


def read_provenance(kept: dict[str, Any]) -> Provenance:
    def options(given: Any) -> Options:
        return {key: str(text) for key, text in given.items()}

    stages = (
        Stage(options(given), None if epochs is None else count_in(epochs), str(mark))
        for given, epochs, mark in kept["stages"]
    )
    return Provenance(
        str(kept["source"]),
        bool(kept["restarts"]),
        tuple(stages),
        options(kept["first_settings"]),
        None if kept["pending"] is None else options(kept["pending"]),
    )


def read_curriculum(kept: dict[str, Any], models: list[Model], where: str) -> Curriculum:
    phases = tuple(
        Phase(
            models[count_in(number)],
            str(name),
            tuple(map(str, lesions)),
            where,
            frozenset(map(str, own_keys)),
        )
        for name, number, lesions, own_keys in kept["phases"]
    )
    finished = count_in(kept["finished"], len(phases))
    is_under_way = bool(kept["is_under_way"])
    if not all(phase.name for phase in phases) or finished + is_under_way > len(phases):
        raise ValueError("its phases are not whole")
    epochs_done = count_in(kept["epochs_done"], models[0].training.epochs)
    return Curriculum(
        phases, finished, is_under_way, epochs_done, None, bool(kept["has_past_phases"])
    )


def read_progress(arrays: dict[str, Any], facts: dict[str, Any], models: list[Model]) -> Progress:
    model = models[0]
    state = {name: np.asarray(arrays[name], dtype=float) for name in ("weights", *facts["state"])}
    shapes = lasting_shapes(model.network.wiring, model.training.optimizer)
    history = np.asarray(arrays["history"], dtype=float)
    set_names = tuple(map(str, facts["set_names"]))
    widths = [FIRST_NAMED_SERIES + len(set_names)] if set_names else [1, FIRST_NAMED_SERIES]
    taken = np.asarray(arrays["snapshots"], dtype=float)
    snapshots = dict(zip(map(int, arrays["snapshot_epochs"]), taken, strict=True))
    if not (
        all(values.shape == shapes[name] for name, values in state.items())
        and history.ndim == 2
        and history.shape[1] in widths
        and taken.shape[1:] == shapes["weights"]
        and min(snapshots) == 0
        and max(snapshots) <= len(history)
    ):
        raise ValueError("its arrays do not fit its spec")
    weights, status, epochs = state.pop("weights"), status_in(facts["status"]), len(history)
    if status == UNTRAINED and np.array_equal(weights, snapshots[0]):
        weights = snapshots[0]  # which marks them as the seed's own
    return Progress(
        weights=weights,
        state=state,
        history=history,
        snapshots=snapshots,
        status=status,
        final_tss=next(map(float, arrays["final_tss"]), None),
        since=count_in(facts["since"], epochs),
        best=read_best(facts["best"], arrays, epochs) if "best" in facts else None,
        earlier_sets=read_sizes(facts["earlier_sets"], epochs),
        set_names=set_names,
        phases=tuple(read_phase_run(each, epochs) for each in facts["phases"]),
        stretches=read_stretches(facts["stretches"], models, epochs),
        trained_rows=read_trained_rows(facts, arrays, model),
    )


def read_best(kept: dict[str, Any], arrays: dict[str, Any], epochs: int) -> Best:
    return Best(
        epoch=count_in(kept["epoch"], epochs),
        test_tss=float(kept["test_tss"]),
        latest=arrays["latest"].astype(float).reshape(arrays["weights"].shape),
        since=count_in(kept["among"], epochs),
        sets=str(kept["sets"]),
        is_outdated=bool(kept.get("is_outdated")),
    )


def read_sizes(kept: list[Any], epochs: int) -> tuple[Sizes, ...]:
    sizes = tuple(Sizes(count_in(until, epochs), count_in(a), count_in(b)) for until, a, b in kept)
    if list(sizes) != sorted(sizes, key=lambda each: each.until):
        raise ValueError("its epochs are out of order")
    return sizes


def read_phase_run(kept: list[Any], run_epochs: int) -> PhaseRun:
    name, epochs, status, until, final_tss, source, lesions = kept
    return PhaseRun(
        name=str(name),
        epochs=count_in(epochs, count_in(until, run_epochs)),
        status=status_in(status),
        until=until,
        final_tss=None if final_tss is None else float(final_tss),
        patterns=str(source),
        lesions=tuple(map(str, lesions)),
    )


def read_stretches(kept: list[Any], models: list[Model], epochs: int) -> tuple[Stretch, ...]:
    stretches = tuple(
        Stretch(count_in(until, epochs), None if number is None else models[count_in(number)])
        for until, number in kept
    )
    if epochs and stretches[-1].until != epochs:
        raise ValueError("some of its epochs have no settings")
    return stretches


def read_trained_rows(facts: dict[str, Any], arrays: dict[str, Any], model: Model) -> TrainedRows:
    if "trained_set_sizes" not in facts:  # older formats know only of the present patterns
        has_trained_on_them = len(arrays["history"]) > facts["since"]
        return TrainedRows(latest=model.patterns if has_trained_on_them else None)
    sizes, hashes = list(map(count_in, facts["trained_set_sizes"])), arrays["trained_rows"]
    if 0 in sizes or hashes.shape != (sum(sizes),):
        raise ValueError("its record of trained rows is not whole")
    return TrainedRows(tuple(np.split(hashes.astype(np.uint64), np.cumsum(sizes, dtype=int))[:-1]))


def holds_sound_run(path: Path) -> bool:
    """Is it a saved run that has not diverged? Its weights and patterns are not read."""
    if not path.is_file():
        return False
    with suppress(Exception), np.load(path) as arrays:
        return bool(json.loads(arrays["facts"].tobytes())["status"] != "diverged")
    return False
