"""A run as one .npz file, with no pickle. docs/scripting.md lists what is in it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import __version__
from pdpsim.archives import read_arrays
from pdpsim.data.patterns import Patterns, from_arrays
from pdpsim.engine.records import STATUSES
from pdpsim.errors import PdpsimError
from pdpsim.files import replacing
from pdpsim.simulation.model import Model, build_model, expected_by
from pdpsim.simulation.progress import INTERRUPTED, UNTRAINED, Progress, fresh_start
from pdpsim.simulation.recipe import Recipe
from pdpsim.spec.document import Document
from pdpsim.spec.writing import spec_content

FORMAT_VERSION = 1
PREFIXES = {"patterns": "", "test_patterns": "test_"}
PATTERN_ARRAYS = ("inputs", "targets", "resets", "frequencies")
PATTERN_TEXTS = ("given_names", "input_names", "target_names", "notes")
STATE_ARRAYS = ("weights", "change", "context", "previous_gradient", "history")


def save_run(path: Path, model: Model, progress: Progress, recipe: Recipe) -> None:
    facts: dict[str, Any] = {
        "written_by": f"pdpsim {__version__}",
        "spec": spec_content(model.spec),
        "lrate": model.lrate,
        "status": progress.status,
        "commands": recipe.stages,
    }
    arrays = {name: getattr(progress, name) for name in STATE_ARRAYS}
    arrays["ceiling"] = progress.ceiling
    arrays["final_tss"] = [] if progress.final_tss is None else [progress.final_tss]
    arrays["snapshot_epochs"] = list(progress.snapshots)
    arrays["snapshots"] = list(progress.snapshots.values())
    for key, prefix in PREFIXES.items():
        if (patterns := getattr(model, key)) is not None:
            arrays |= {prefix + name: getattr(patterns, name) for name in PATTERN_ARRAYS}
            facts[key] = {name: getattr(patterns, name) for name in ("source", *PATTERN_TEXTS)}
    text = np.frombuffer(json.dumps(facts, default=list).encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, facts=text, **arrays)


def load_run(path: Path, name: str) -> tuple[Model, Progress, Recipe]:
    arrays = read_arrays(path)
    if "format_version" not in arrays:
        remedy = "If it holds patterns, name a spec and give this file to --patterns."
        raise PdpsimError(f"this is not a run that pdpsim saved. {remedy}", name)
    try:
        if (version := int(arrays["format_version"])) > FORMAT_VERSION:
            message = f"a newer pdpsim saved this run, in format {version}."
            raise PdpsimError(f"{message} Upgrade pdpsim to open it.", name)
        facts = json.loads(arrays["facts"].tobytes())
        model = read_model(arrays, facts, Document(dict(facts["spec"]), name, path))
        commands = tuple(tuple(map(str, words)) for words in facts["commands"])
        return model, read_progress(arrays, facts, model), Recipe(commands)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise PdpsimError(f"this saved run is damaged ({error}). Train it again.", name) from None


def read_model(arrays: dict[str, Any], facts: dict[str, Any], document: Document) -> Model:
    if document.content.keys() & PREFIXES.keys():
        raise ValueError("its spec names other files")
    bare = build_model(document, {})
    patterns, held_out = (
        read_patterns(arrays, prefix, facts[key], bare) if key in facts else None
        for key, prefix in PREFIXES.items()
    )
    lrate = float(facts["lrate"])
    return replace(bare, patterns=patterns, test_patterns=held_out, known_lrate=lrate)


def read_patterns(arrays: dict[str, Any], prefix: str, facts: Any, model: Model) -> Patterns:
    given = {name: arrays[prefix + name] for name in PATTERN_ARRAYS}
    patterns = from_arrays(given, expected_by(model.spec), model.name)
    texts: dict[str, Any] = {name: tuple(map(str, facts[name])) for name in PATTERN_TEXTS}
    sizes = (len(patterns), patterns.inputs.shape[1], patterns.targets.shape[1])
    if any(len(names) not in (0, size) for names, size in zip(texts.values(), sizes, strict=False)):
        raise ValueError("its names do not fit its patterns")
    return replace(patterns, source=str(facts["source"]), **texts)


def read_progress(arrays: dict[str, Any], facts: dict[str, Any], model: Model) -> Progress:
    state = {name: np.array(arrays[name], dtype=float) for name in STATE_ARRAYS}
    fresh, snapshots = fresh_start(model), arrays["snapshots"].astype(float)
    fits = all(state[name].shape == getattr(fresh, name).shape for name in STATE_ARRAYS[:3])
    fits &= (
        state["history"].shape[1:] in ((1,), (3,)) and snapshots.shape[1:] == fresh.weights.shape
    )
    if (
        not fits
        or facts["status"] not in (*STATUSES, INTERRUPTED, UNTRAINED)
        or 0 not in arrays["snapshot_epochs"]
    ):
        raise ValueError("its arrays do not fit its spec")
    return Progress(
        **state,
        snapshots=dict(zip(map(int, arrays["snapshot_epochs"]), snapshots, strict=True)),
        status=facts["status"],
        ceiling=float(arrays["ceiling"]),
        final_tss=next(map(float, arrays["final_tss"]), None),
    )
