"""Saving a run as one .npz file, with no pickle, and loading it again.

The file has arrays, and one piece of JSON, the `facts`. docs/scripting.md lists what is in them.
A function that reads a part raises one of SIGNS_OF_DAMAGE if that is not as it should be, and
`load_run` turns that into a message.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from pdpsim import __version__
from pdpsim.base.archives import read_arrays
from pdpsim.base.errors import PdpsimError
from pdpsim.base.safe_writing import replacing
from pdpsim.model.curriculum import Curriculum, Phase
from pdpsim.model.model import Model
from pdpsim.storage.format_1 import from_format_1, provenance_of_format_1
from pdpsim.storage.format_2 import from_format_2
from pdpsim.storage.saved_models import Facts, models_to_save, read_models
from pdpsim.storage.saved_progress import checked_count, progress_arrays, read_progress
from pdpsim.training.advancing import AnyRun
from pdpsim.training.provenance import Options, Provenance, Stage
from pdpsim.training.run_state import RunState

FORMAT_VERSION = 3
SIGNS_OF_DAMAGE = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    OverflowError,
    RecursionError,
)


def save_run(path: Path, run: RunState) -> None:
    """Write a run to `path`. A file that is there is replaced only once the new one is whole."""
    models = models_of(run)
    facts, arrays = models_to_save(models)
    facts |= run_facts(run, models)
    arrays |= progress_arrays(run.progress)
    text = json.dumps(facts, default=np.ndarray.tolist)
    text_bytes = np.frombuffer(text.encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, facts=text_bytes, **arrays)


def models_of(run: RunState) -> list[Model]:
    """Return each model of a run once: the present one, then its phases' and its stretches'."""
    models = [run.model]
    models += [phase.model for phase in run.curriculum.phases]
    models += [stretch.model for stretch in run.progress.stretches if stretch.model]
    return list(dict.fromkeys(models))


def run_facts(run: RunState, models: list[Model]) -> Facts:
    """Return the facts of a run's training, in which a model is given by its place in `models`."""
    progress = run.progress
    curriculum = run.curriculum
    numbers = {model: number for number, model in enumerate(models)}
    facts = {
        "written_by": f"pdpsim {__version__}",
        "status": progress.status,
        "provenance": {k: value for k, value in vars(run.provenance).items() if k != "saved_as"},
        "set_names": progress.set_names,
        "phases": progress.phases,
        "state": list(progress.state),
        "since": progress.since,
        "earlier_sets": progress.earlier_sets,
        "stretches": [
            (until, numbers[model] if model else None) for until, model in progress.stretches
        ],
        "trained_set_sizes": [len(hashes) for hashes in progress.trained_rows.sets],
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
    if progress.best:
        best = progress.best._asdict()
        del best["latest"]  # these weights go among the arrays
        best["among"] = best.pop("since")  # the name that saved runs have for it
        facts["best"] = best
    return facts


def load_run(path: Path, name: str, kind: type[AnyRun]) -> AnyRun:
    """Read a saved run of any format, as an instance of `kind`. Messages call the file `name`."""
    arrays = read_arrays(path, is_run=True)
    if "format_version" not in arrays:
        remedy = "If it holds patterns, name a spec and give this file to --patterns."
        raise PdpsimError(f"this is not a run that pdpsim saved. {remedy}", name)
    try:
        version = int(arrays["format_version"])
        if version > FORMAT_VERSION:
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


def read_options(saved: Facts) -> Options:
    return {key: str(text) for key, text in saved.items()}


def read_provenance(saved: Facts) -> Provenance:
    """Return the record of the commands that made a saved run."""
    stages = []
    for options, epochs, fingerprint in saved["stages"]:
        stages.append(
            Stage(
                options=read_options(options),
                epochs=None if epochs is None else checked_count(epochs),
                fingerprint=str(fingerprint),
            )
        )
    return Provenance(
        source=str(saved["source"]),
        restarts=bool(saved["restarts"]),
        stages=tuple(stages),
        first_settings=read_options(saved["first_settings"]),
        pending=None if saved["pending"] is None else read_options(saved["pending"]),
    )


def read_curriculum(saved: Facts, models: list[Model], where: str) -> Curriculum:
    """Return a saved run's phases, and how far through them it is. Messages name `where`."""
    phases = tuple(
        Phase(
            model=models[checked_count(number)],
            name=str(name),
            lesions=tuple(map(str, lesions)),
            where=where,
            own_keys=frozenset(map(str, own_keys)),
        )
        for name, number, lesions, own_keys in saved["phases"]
    )
    finished = checked_count(saved["finished"], len(phases))
    is_under_way = bool(saved["is_under_way"])
    is_past_the_end = is_under_way and finished == len(phases)
    if is_past_the_end or not all(phase.name for phase in phases):
        raise ValueError("its phases are not whole")
    return Curriculum(
        phases=phases,
        finished=finished,
        is_under_way=is_under_way,
        epochs_done=checked_count(saved["epochs_done"], models[0].training.epochs),
        has_past_phases=bool(saved["has_past_phases"]),
    )


def holds_undiverged_run(path: Path) -> bool:
    """True if `path` has a saved run that has not diverged. Only its facts are read."""
    if not path.is_file():
        return False
    with suppress(Exception), np.load(path) as arrays:
        return bool(json.loads(arrays["facts"].tobytes())["status"] != "diverged")
    return False
