"""A run as one .npz file, with no pickle. docs/scripting.md lists what is in it."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import __version__
from pdpsim.archives import read_arrays
from pdpsim.data.formats.arrays import from_arrays
from pdpsim.data.formats.sentences import text_patterns
from pdpsim.data.patterns import Named, Patterns
from pdpsim.engine import FIRST_NAMED_SERIES, STATUSES, lasting_shapes
from pdpsim.errors import PdpsimError
from pdpsim.one_hot import stored
from pdpsim.outputs import replacing
from pdpsim.simulation.dataset import Sets
from pdpsim.simulation.format_1 import from_format_1, provenance_of_format_1
from pdpsim.simulation.model import Model, Phase, build_model, chained, check_same_shape
from pdpsim.simulation.progress import (
    INTERRUPTED,
    UNTRAINED,
    Best,
    PhaseRun,
    Progress,
    Sizes,
    fresh_start,
)
from pdpsim.simulation.provenance import Options, Provenance, Stage
from pdpsim.spec.document import Document

FORMAT_VERSION = 2
PREFIXES = {"patterns": "", "test_patterns": "test_"}
PATTERN_ARRAYS = ("inputs", "targets", "resets", "frequencies")
PATTERN_FACTS = ("source", "given_names", "notes", "target_columns", "unused")


def save_run(path: Path, model: Model, progress: Progress, provenance: Provenance) -> None:
    facts: dict[str, Any] = {
        "written_by": f"pdpsim {__version__}",
        "status": progress.status,
        "provenance": {key: value for key, value in vars(provenance).items() if key != "saved_as"},
        "set_names": progress.set_names,
        "phases": progress.phases,
        "state": list(progress.state),
        "since": progress.since,
        "earlier_sets": progress.earlier_sets,
    }
    arrays: dict[str, Any] = {
        "weights": progress.weights,
        "history": progress.history,
        **progress.state,
    }
    arrays["final_tss"] = [] if progress.final_tss is None else [progress.final_tss]
    arrays["snapshot_epochs"] = list(progress.snapshots)
    arrays["snapshots"] = list(progress.snapshots.values())
    if progress.best:
        facts["best"] = progress.best._asdict()
        arrays["latest"] = facts["best"].pop("latest")
    facts |= model_facts(model, arrays, "")
    facts["later_phases"] = [
        model_facts(later, arrays, f"phase{k}_") for k, later in enumerate(model.phases[1:], 1)
    ]
    text = np.frombuffer(json.dumps(facts, default=np.ndarray.tolist).encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, facts=text, **arrays)


def model_facts(model: Model, arrays: dict[str, Any], stem: str) -> dict[str, Any]:
    """Its patterns are put among the arrays, under names that begin with `stem`."""
    facts = {"spec": model.content(), "lrate": model.lrate, "is_split": model.data.is_split}
    facts |= {"phase": [model.phase.name, model.phase.lesions]} if model.phase else {}
    for key, prefix in PREFIXES.items():
        if (patterns := getattr(model, key)) is None:
            continue
        arrays |= {stem + prefix + name: stored(getattr(patterns, name)) for name in PATTERN_ARRAYS}
        arrays |= {} if patterns.numbers is None else {f"{stem}{prefix}numbers": patterns.numbers}
        own = {name: getattr(patterns, name) for name in PATTERN_FACTS}
        own |= {"given_names": []} if patterns.is_text else {}  # they are the words
        facts[key] = own | {"sets": [each[:3] for each in patterns.sets]}
    return facts


def load_run(path: Path, name: str) -> tuple[Model, Progress, Provenance]:
    arrays = read_arrays(path, is_run=True)
    if "format_version" not in arrays:
        remedy = "If it holds patterns, name a spec and give this file to --patterns."
        raise PdpsimError(f"this is not a run that pdpsim saved. {remedy}", name)
    try:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            message = f"a newer pdpsim saved this run, in format {version}."
            raise PdpsimError(f"{message} Upgrade pdpsim to open it.", name)
        facts = json.loads(arrays["facts"].tobytes())
        facts = from_format_1(facts, arrays) if version == 1 else facts
        model = read_phases(arrays, [facts, *facts.get("later_phases", ())], path, name)
        provenance = (
            provenance_of_format_1(facts["commands"], model)
            if version == 1
            else read_provenance(facts["provenance"])
        )
        return model, read_progress(arrays, facts, model), replace(provenance, saved_as=name)
    except (
        *(AttributeError, KeyError, IndexError, TypeError),
        *(ValueError, OverflowError, RecursionError),
    ) as error:
        raise PdpsimError(f"this saved run is damaged ({error}). Train it again.", name) from None


def read_provenance(kept: dict[str, Any]) -> Provenance:
    def options(given: Any) -> Options:
        return {key: str(text) for key, text in given.items()}

    return Provenance(
        str(kept["source"]),
        bool(kept["restarts"]),
        tuple(Stage(options(given), epochs, mark) for given, epochs, mark in kept["stages"]),
        options(kept["first_settings"]),
        None if kept["pending"] is None else options(kept["pending"]),
    )


def read_phases(arrays: dict[str, Any], every: list[Any], path: Path, name: str) -> Model:
    """A run that was stopped within its phases holds those that are left."""
    models, phases = [], []
    for k, facts in enumerate(every):
        document = Document(dict(facts["spec"]), name, path, is_filled_in=True)
        models.append(read_model(arrays, facts, document, f"phase{k}_" if k else ""))
        title, lesions = facts.get("phase", ("", ()))
        phases.append(Phase(str(title), tuple(map(str, lesions)), name))
    for before, after in pairwise(models):
        check_same_shape(before, after, "This saved run is damaged.")
    return chained(models, phases) if phases[0].name else models[0]


def read_model(
    arrays: dict[str, Any], facts: dict[str, Any], document: Document, stem: str
) -> Model:
    if document.content.keys() & {*PREFIXES, "phases"} or "plan" not in document.content:
        raise ValueError("its spec is not whole")
    bare = build_model(document, {})
    patterns, held_out = (
        read_patterns(arrays, stem + prefix, facts[key], bare) if key in facts else None
        for key, prefix in PREFIXES.items()
    )
    sets = Sets(patterns, held_out, bool(facts["is_split"] and patterns and held_out))
    data = replace(
        bare.data, given=sets, patterns=patterns, test_patterns=held_out, is_split=sets.is_split
    )
    return replace(bare, data=data, known_lrate=float(facts["lrate"]))


def read_patterns(arrays: dict[str, Any], prefix: str, facts: Any, model: Model) -> Patterns:
    given = {name: arrays[prefix + name] for name in PATTERN_ARRAYS}
    plan = model.data.fitted.plan
    sets = tuple(Named(str(n), int(size), str(source)) for n, size, source in facts.get("sets", ()))
    if sets and (
        sum(s.size for s in sets) != len(given["inputs"]) or min(s.size for s in sets) < 1
    ):
        raise ValueError("its test sets do not fit its patterns")
    if plan.is_text and given["inputs"].ndim == 1:
        words, resets = given["inputs"].astype(int), given["resets"].astype(bool)
        if words.min() < 0 or words.shape != resets.shape:
            raise ValueError("its words do not fit its vocabulary")
        return replace(text_patterns(words, resets, plan, str(facts["source"])), sets=sets)
    patterns = from_arrays(given, model.expected.by_unit, model.name)
    names, numbers = list(map(str, facts["given_names"])), arrays.get(f"{prefix}numbers")
    numbers = None if numbers is None else numbers.astype(int).ravel()
    unused = {str(key): np.array(cells, dtype=object) for key, cells in facts["unused"].items()}
    lists = [names, *unused.values(), () if numbers is None else numbers]
    if any(len(each) not in (0, len(patterns)) for each in lists):
        raise ValueError("its names do not fit its patterns")
    return replace(
        patterns,
        source=str(facts["source"]),
        given_names=names,
        notes=tuple(map(str, facts["notes"])),
        plan=plan,
        target_columns=str(facts["target_columns"]),
        unused=unused,
        numbers=numbers,
        sets=sets,
    )


def read_progress(arrays: dict[str, Any], facts: dict[str, Any], model: Model) -> Progress:
    state = {name: np.asarray(arrays[name], dtype=float) for name in ("weights", *facts["state"])}
    history, shapes = (
        np.asarray(arrays["history"], dtype=float),
        lasting_shapes(model.network.wiring, model.training.optimizer),
    )
    fresh, snapshots = fresh_start(model), np.asarray(arrays["snapshots"], dtype=float)
    best = None
    if "best" in facts:
        kept = facts["best"]
        latest = arrays["latest"].astype(float).reshape(fresh.weights.shape)
        best = Best(
            int(kept["epoch"]),
            float(kept["test_tss"]),
            latest,
            int(kept["among"]),
            str(kept["sets"]),
        )
    fits = all(values.shape == shapes[name] for name, values in state.items())
    names = tuple(map(str, facts.get("set_names", ())))
    fits &= (
        history.shape[1:] in [(FIRST_NAMED_SERIES + len(names),), *[(1,)] * (not names)]
        and snapshots.shape[1:] == fresh.weights.shape
    )
    if (
        not fits
        or facts["status"] not in (*STATUSES, INTERRUPTED, UNTRAINED)
        or 0 not in arrays["snapshot_epochs"]
        or not 0 <= facts["since"] <= len(history)
    ):
        raise ValueError("its arrays do not fit its spec")
    weights = state.pop("weights")
    kept = dict(zip(map(int, arrays["snapshot_epochs"]), snapshots, strict=True))
    is_as_drawn = facts["status"] == UNTRAINED and np.array_equal(weights, kept[0])
    return Progress(
        weights=kept[0] if is_as_drawn else weights,
        state=state,
        history=history,
        snapshots=kept,
        status=facts["status"],
        final_tss=next(map(float, arrays["final_tss"]), None),
        since=int(facts["since"]),
        best=best,
        earlier_sets=tuple(Sizes(*map(int, sizes)) for sizes in facts["earlier_sets"]),
        set_names=names,
        phases=tuple(
            PhaseRun(
                str(name),
                int(count),
                str(status),
                int(until),
                tss and float(tss),
                str(source),
                tuple(map(str, cut)),
            )
            for name, count, status, until, tss, source, cut in facts.get("phases", ())
        ),
    )


def holds_sound_run(path: Path) -> bool:
    """Is it a saved run that has not diverged? Its weights and patterns are not read."""
    if not path.is_file():
        return False
    with suppress(Exception), np.load(path) as arrays:
        return bool(json.loads(arrays["facts"].tobytes())["status"] != "diverged")
    return False
