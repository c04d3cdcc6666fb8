"""A run as one .npz file, with no pickle. docs/scripting.md lists what is in it."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import __version__
from pdpsim.archives import read_arrays
from pdpsim.data.formats.arrays import from_arrays
from pdpsim.data.formats.sentences import text_patterns
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, TARGETS, Field, Plan
from pdpsim.data.tables.cells import is_value
from pdpsim.engine import STATUSES, lasting_shapes
from pdpsim.errors import PdpsimError
from pdpsim.one_hot import stored
from pdpsim.outputs import replacing
from pdpsim.simulation.dataset import Sets
from pdpsim.simulation.fitted import Fitted, plan_content
from pdpsim.simulation.model import Model, build_model
from pdpsim.simulation.progress import INTERRUPTED, UNTRAINED, Best, Progress, Sizes, fresh_start
from pdpsim.simulation.provenance import Options, Provenance, Stage, stage_of
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import full_key, merged
from pdpsim.spec.schema import Columns

FORMAT_VERSION = 2
PREFIXES = {"patterns": "", "test_patterns": "test_"}
PATTERN_ARRAYS = ("inputs", "targets", "resets", "frequencies")
PATTERN_FACTS = ("source", "given_names", "notes", "target_columns", "unused")
STATE_OF_FORMAT_1 = ("change", "context", "previous_gradient", "ceiling")


def save_run(path: Path, model: Model, progress: Progress, provenance: Provenance) -> None:
    facts: dict[str, Any] = {
        "written_by": f"pdpsim {__version__}",
        "spec": model.content(),
        "lrate": model.lrate,
        "status": progress.status,
        "provenance": {key: value for key, value in vars(provenance).items() if key != "saved_as"},
        "is_split": model.data.is_split,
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
    for key, prefix in PREFIXES.items():
        if (patterns := getattr(model, key)) is not None:
            arrays |= {prefix + name: stored(getattr(patterns, name)) for name in PATTERN_ARRAYS}
            arrays |= {} if patterns.numbers is None else {f"{prefix}numbers": patterns.numbers}
            facts[key] = {name: getattr(patterns, name) for name in PATTERN_FACTS}
            facts[key] |= {"given_names": []} if patterns.is_text else {}  # they are the words
    text = np.frombuffer(json.dumps(facts, default=np.ndarray.tolist).encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, facts=text, **arrays)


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
        model = read_model(
            arrays, facts, Document(dict(facts["spec"]), name, path, is_filled_in=True)
        )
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


def from_format_1(facts: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """It had no scaling, and for a plan only the units' names and notes on how they were read."""
    first = facts.get("patterns", {})
    inputs, targets = first.get("input_names", []), first.get("target_names", [])
    fields = [Field(INPUTS, place, heading) for place, heading in enumerate(inputs, 1)]
    notes = "; ".join(first.get("notes", []))
    shared = re.search(r"(?:^|; )([^;]+) is 1, ([^;]+) is 0(?:;|$)", notes)
    if shared or "one unit per class" in notes:
        classes = (shared[2], shared[1]) if shared else tuple(targets)
        words = not all(map(is_value, classes))
        fields.append(Field(TARGETS, len(inputs) + 1, "", words, classes, bool(shared)))
    else:
        fields += [
            Field(TARGETS, place, name) for place, name in enumerate(targets, len(inputs) + 1)
        ]
    spec = facts["spec"] | {"plan": plan_content(Fitted(Plan(tuple(fields), named=True)))}
    if np.ptp(arrays.get("frequencies", 1)):
        spec["training"] |= {"use_frequencies": "sampled"}
    sets = {
        key: {"target_columns": "", "unused": {}} | facts[key] for key in PREFIXES if key in facts
    }
    return (
        facts
        | sets
        | {
            "spec": spec,
            "is_split": False,
            "since": 0,
            "earlier_sets": [],
            "state": [name for name in STATE_OF_FORMAT_1 if arrays[name].size],
        }
    )


def provenance_of_format_1(commands: list[list[str]], model: Model) -> Provenance:
    """It had the words of each command, the last of which had yet to run."""
    if not commands:
        return Provenance()
    every: list[Options] = []
    for _, *words in commands:
        every.append({})
        for option, text in zip(words[::2], words[1::2], strict=True):
            key, _, text = text.partition("=") if option == "--set" else (option[2:], "", text)
            every[-1] = merged(every[-1], {full_key(key): str(text)})
    *done, pending = every
    stages = [Stage(options, None, "") for options in done]
    if stages:  # the model that was saved is the last stage's, but for the pending options
        last = stage_of(model, done[-1])
        stages[-1] = last._replace(epochs=None) if "epochs" in pending else last
    return Provenance(str(commands[0][0]), stages=tuple(stages), pending=pending)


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


def read_model(arrays: dict[str, Any], facts: dict[str, Any], document: Document) -> Model:
    if document.content.keys() & PREFIXES.keys() or "plan" not in document.content:
        raise ValueError("its spec is not whole")
    bare = build_model(document, {})
    patterns, held_out = (
        read_patterns(arrays, prefix, facts[key], bare) if key in facts else None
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
    if plan.is_text and given["inputs"].ndim == 1:
        words, resets = given["inputs"].astype(int), given["resets"].astype(bool)
        if words.min() < 0 or words.shape != resets.shape:
            raise ValueError("its words do not fit its vocabulary")
        return text_patterns(words, resets, plan, str(facts["source"]))
    by_unit = model.expected._replace(columns=Columns(), plan=None)
    patterns = from_arrays(given, by_unit, model.name)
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
    fits &= history.shape[1:] in ((1,), (3,)) and snapshots.shape[1:] == fresh.weights.shape
    if (
        not fits
        or facts["status"] not in (*STATUSES, INTERRUPTED, UNTRAINED)
        or 0 not in arrays["snapshot_epochs"]
        or not 0 <= facts["since"] <= len(history)
    ):
        raise ValueError("its arrays do not fit its spec")
    return Progress(
        weights=state.pop("weights"),
        state=state,
        history=history,
        snapshots=dict(zip(map(int, arrays["snapshot_epochs"]), snapshots, strict=True)),
        status=facts["status"],
        final_tss=next(map(float, arrays["final_tss"]), None),
        since=int(facts["since"]),
        best=best,
        earlier_sets=tuple(Sizes(*map(int, sizes)) for sizes in facts["earlier_sets"]),
    )


def holds_sound_run(path: Path) -> bool:
    """Is it a saved run that has not diverged? Its weights and patterns are not read."""
    if not path.is_file():
        return False
    with suppress(Exception), np.load(path) as arrays:
        return bool(json.loads(arrays["facts"].tobytes())["status"] != "diverged")
    return False
