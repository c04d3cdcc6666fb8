"""The models in a saved run: its present one, and those of its phases and its snapshots.

They mostly share their patterns and much of their spec, and what they share is kept once.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.one_hot import OneHot, stored
from pdpsim.data.formats.arrays import from_arrays
from pdpsim.data.formats.sentences import text_patterns
from pdpsim.data.patterns import Named, Patterns
from pdpsim.model.assembly import assembled
from pdpsim.model.changing import check_same_shape
from pdpsim.model.model import Model
from pdpsim.spec.document import Document

Facts = dict[str, Any]  # for the file's JSON
Arrays = dict[str, Any]  # by their names in the file

PREFIXES = {"patterns": "", "test_patterns": "test_"}
PATTERN_ARRAYS = ("inputs", "targets", "resets", "frequencies")
PATTERN_FACTS = ("source", "given_names", "notes", "target_columns", "unused")


def models_to_save(models: list[Model]) -> tuple[Facts, Arrays]:
    """The facts of the first model, with the rest as its `other_models`; and all their arrays."""
    arrays: Arrays = {}
    prefixes: dict[Patterns, str] = {}
    every: list[Facts] = []
    for number, model in enumerate(models):
        spec = model.content()
        if every:
            spec = differences(spec, every[0]["spec"])
        facts = {"spec": spec, "lrate": model.lrate, "is_split": model.data.is_split}
        for key, prefix in PREFIXES.items():
            patterns = model.pattern_sets[key]
            if patterns in prefixes:
                facts[key] = {"prefix": prefixes[patterns]}
            elif patterns:
                prefixes[patterns] = f"model{number}_{prefix}" if number else prefix
                facts[key] = pattern_facts(patterns) | {"prefix": prefixes[patterns]}
                arrays |= pattern_arrays(patterns, prefixes[patterns])
        every.append(facts)
    return every[0] | {"other_models": every[1:]}, arrays


def differences(spec: dict[str, Any], first: dict[str, Any]) -> dict[str, Any]:
    """The sections in which a spec differs from the first. One that it lacks is None."""
    return {key: spec.get(key) for key in {**first, **spec} if spec.get(key) != first.get(key)}


def pattern_facts(patterns: Patterns) -> Facts:
    facts = {name: getattr(patterns, name) for name in PATTERN_FACTS}
    if patterns.is_text:
        facts["given_names"] = []  # they are the words
    return facts | {"sets": [each[:3] for each in patterns.sets]}


def pattern_arrays(patterns: Patterns, prefix: str) -> Arrays:
    arrays: Arrays = {prefix + name: stored(getattr(patterns, name)) for name in PATTERN_ARRAYS}
    if patterns.numbers is not None:
        arrays[f"{prefix}numbers"] = patterns.numbers
    return arrays


def read_models(first: Facts, arrays: Arrays, path: Path, name: str) -> list[Model]:
    known: dict[str, Patterns] = {}  # by the prefix of their arrays
    models: list[Model] = []
    for facts in (first, *first["other_models"]):
        sections = {**first["spec"], **facts["spec"]}
        content = {key: section for key, section in sections.items() if section is not None}
        document = Document(content, name, path, is_filled_in=True)
        models.append(read_model(facts, arrays, document, known))
        check_same_shape(models[0], models[-1], "This saved run is damaged.")
    return models


def read_model(
    facts: Facts, arrays: Arrays, document: Document, known: dict[str, Patterns]
) -> Model:
    if document.content.keys() & {*PREFIXES, "phases"} or "plan" not in document.content:
        raise ValueError("its spec is not whole")
    bare, sets = assembled(document), {}
    for key in PREFIXES:
        if key in facts:
            prefix = facts[key]["prefix"]
            if prefix not in known:
                known[prefix] = read_patterns(facts[key], arrays, bare)
            sets[key] = known[prefix]
    patterns, held_out = sets.get("patterns"), sets.get("test_patterns")
    is_split = bool(facts["is_split"] and patterns and held_out)
    data = replace(bare.data, patterns=patterns, held_out=held_out, is_split=is_split)
    return replace(bare, data=data, known_lrate=float(facts["lrate"])).with_network_of(bare)


def read_patterns(facts: Facts, arrays: Arrays, model: Model) -> Patterns:
    prefix = facts["prefix"]
    given = {name: arrays[prefix + name] for name in PATTERN_ARRAYS}
    plan = model.coding
    sets = tuple(Named(str(n), int(size), str(source)) for n, size, source in facts.get("sets", ()))
    if sets and (
        sum(s.size for s in sets) != len(given["inputs"]) or min(s.size for s in sets) < 1
    ):
        raise ValueError("its test sets do not fit its patterns")
    if plan.is_text and given["inputs"].ndim == 1:
        words, resets = given["inputs"].astype(int), given["resets"].astype(bool)
        if words.min() < 0 or words.shape != resets.shape:
            raise ValueError("its words do not fit its vocabulary")
        text = text_patterns(words, resets, plan, str(facts["source"]))
        # The targets do not follow from the words where a holdout has cut a sentence in two.
        following = given["targets"].astype(int).reshape(words.shape)
        if following.min() < 0 or following.max() >= text.targets.shape[1]:
            raise ValueError("its targets do not fit its vocabulary")
        targets: Any = OneHot(following, text.targets.shape[1])
        return replace(text, targets=targets, sets=sets)
    patterns = from_arrays(given, model.expected.by_unit, model.name)
    names, numbers = list(map(str, facts["given_names"])), arrays.get(f"{prefix}numbers")
    numbers = None if numbers is None else numbers.astype(int).ravel()
    unused = {str(key): np.array(cells, dtype=object) for key, cells in facts["unused"].items()}
    columns = [*unused.values(), *([] if numbers is None else [numbers])]
    if len(names) not in (0, len(patterns)) or any(c.shape != (len(patterns),) for c in columns):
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
