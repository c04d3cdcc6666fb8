"""The models in a saved run: its present one, and those of its phases and its snapshots.

The models mostly share their patterns and much of their spec, and what they share is saved once.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.one_hot import OneHot, stored
from pdpsim.data.formats.arrays import from_arrays
from pdpsim.data.formats.sentences import sentence_patterns
from pdpsim.data.patterns import NamedSet, Patterns
from pdpsim.model.assembly import assembled
from pdpsim.model.changing import check_same_shape, filled_in
from pdpsim.model.experiment import SECTIONS, Experiment, read_experiment
from pdpsim.model.model import Model
from pdpsim.spec.document import Document

Facts = dict[str, Any]  # for the file's JSON
Arrays = dict[str, Any]  # by their names in the file

# The names of a set's arrays begin with a prefix. These are the present model's.
PREFIXES = {"patterns": "", "test_patterns": "test_"}
PATTERN_ARRAYS = ("inputs", "targets", "resets", "frequencies")
PATTERN_FACTS = ("source", "given_names", "notes", "target_columns", "unused")


def models_to_save(models: list[Model]) -> tuple[Facts, Arrays]:
    """Return the first model's facts, with the rest as its `other_models`, and all the arrays."""
    arrays: Arrays = {}
    prefixes: dict[Patterns, str] = {}
    all_facts: list[Facts] = []
    for number, model in enumerate(models):
        spec = model.content()
        if number > 0:
            spec = differences(spec, all_facts[0]["spec"])
        facts = {"spec": spec, "lrate": model.lrate, "is_split": model.data.is_split}
        for key, own_prefix in PREFIXES.items():
            patterns = model.pattern_sets[key]
            if patterns in prefixes:  # these have been saved already
                facts[key] = {"prefix": prefixes[patterns]}
            elif patterns:
                prefix = f"model{number}_{own_prefix}" if number > 0 else own_prefix
                prefixes[patterns] = prefix
                facts[key] = pattern_facts(patterns) | {"prefix": prefix}
                arrays |= pattern_arrays(patterns, prefix)
        all_facts.append(facts)
    first, *others = all_facts
    if experiment := models[0].experiment.content(models[0].scaling):
        for number, test in enumerate(experiment.get("tests", ())):
            if isinstance(own := test["patterns"], Patterns):
                prefix = f"listed{number}_"
                test["patterns"] = pattern_facts(own) | {"prefix": prefix}
                arrays |= pattern_arrays(own, prefix)
        first["experiment"] = experiment
    return first | {"other_models": others}, arrays


def differences(spec: dict[str, Any], first: dict[str, Any]) -> dict[str, Any]:
    """Return the sections in which a spec differs from the first. One that it lacks is None."""
    return {key: spec.get(key) for key in {**first, **spec} if spec.get(key) != first.get(key)}


def pattern_facts(patterns: Patterns) -> Facts:
    """Return what the file's JSON keeps of some patterns: their names, source and named sets."""
    facts = {name: getattr(patterns, name) for name in PATTERN_FACTS}
    if patterns.is_sentences:
        facts["given_names"] = []  # they are the words
    return facts | {"sets": [(each.name, each.size, each.source) for each in patterns.sets]}


def pattern_arrays(patterns: Patterns, prefix: str) -> Arrays:
    """Return the arrays of some patterns, under names that begin with `prefix`."""
    arrays: Arrays = {prefix + name: stored(getattr(patterns, name)) for name in PATTERN_ARRAYS}
    if patterns.numbers is not None:
        arrays[f"{prefix}numbers"] = patterns.numbers
    return arrays


def read_models(first: Facts, arrays: Arrays, path: Path, name: str) -> list[Model]:
    """Return a saved run's models, the present one first. Messages call the file `name`."""
    known: dict[str, Patterns] = {}  # by the prefix of their arrays
    models: list[Model] = []
    for facts in (first, *first["other_models"]):
        sections = {**first["spec"], **facts["spec"]}
        content = {key: section for key, section in sections.items() if section is not None}
        document = Document(content, name, path, is_filled_in=True)
        models.append(read_model(facts, arrays, document, known))
        check_same_shape(models[0], models[-1], "This saved run is damaged.")
    if "experiment" not in first:
        return models
    experiment = read_saved_experiment(first["experiment"], arrays, models[0])
    return [
        filled_in(replace(model, experiment=experiment).with_network_of(model)) for model in models
    ]


def read_saved_experiment(content: Facts, arrays: Arrays, model: Model) -> Experiment:
    """Return a saved run's tests and conditions, which all its models share."""
    if not isinstance(content.get("conditions", {}), dict):
        raise ValueError("its conditions are not whole")
    for test in content.get("tests", ()):
        if isinstance(test["patterns"], dict):
            test["patterns"] = read_patterns(test["patterns"], arrays, model)
    document = replace(model.document, content=content)
    return read_experiment(document, model.expected, model.data)


def read_model(
    facts: Facts, arrays: Arrays, document: Document, known: dict[str, Patterns]
) -> Model:
    """Return one saved model. Patterns are taken from `known` if there, or else added to it."""
    # A saved spec has a coding, but its patterns and its phases are saved apart from it.
    has_stray_sections = document.content.keys() & {*PREFIXES, *SECTIONS, "phases"}
    if has_stray_sections or "plan" not in document.content:
        raise ValueError("its spec is not whole")
    bare = assembled(document)  # the model without its patterns
    sets = {}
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
    """Return one saved set of patterns, checked against the model that they belong to."""
    prefix = facts["prefix"]
    given = {name: arrays[prefix + name] for name in PATTERN_ARRAYS}
    sets = read_named_sets(facts, given)
    # Sentences are saved with one number for each word, in place of a row.
    if model.coding.is_sentences and given["inputs"].ndim == 1:
        return replace(read_sentence_patterns(facts, given, model), sets=sets)
    patterns = from_arrays(given, model.expected.by_unit, model.name)
    names = list(map(str, facts["given_names"]))
    numbers = arrays.get(f"{prefix}numbers")
    if numbers is not None:
        numbers = numbers.astype(int).ravel()
    unused = {str(key): np.array(cells, dtype=object) for key, cells in facts["unused"].items()}
    check_lengths(len(patterns), names, [*unused.values(), numbers])
    return replace(
        patterns,
        source=str(facts["source"]),
        given_names=names,
        notes=tuple(map(str, facts["notes"])),
        coding=model.coding,
        target_columns=str(facts["target_columns"]),
        unused=unused,
        numbers=numbers,
        sets=sets,
    )


def read_named_sets(facts: Facts, given: Arrays) -> tuple[NamedSet, ...]:
    """Return the named test sets, if any, after checking that they cover the patterns exactly."""
    sets = tuple(
        NamedSet(str(name), int(size), str(source)) for name, size, source in facts.get("sets", ())
    )
    sizes = [each.size for each in sets]
    if sets and (sum(sizes) != len(given["inputs"]) or min(sizes) < 1):
        raise ValueError("its test sets do not fit its patterns")
    return sets


def read_sentence_patterns(facts: Facts, given: Arrays, model: Model) -> Patterns:
    """Return saved sentences, whose inputs and targets are places in the vocabulary."""
    words = given["inputs"].astype(int)
    resets = given["resets"].astype(bool)
    if words.min() < 0 or words.shape != resets.shape:
        raise ValueError("its words do not fit its vocabulary")
    patterns = sentence_patterns(words, resets, model.coding, str(facts["source"]))
    # The targets do not follow from the words where a holdout has cut a sentence in two.
    next_words = given["targets"].astype(int).reshape(words.shape)
    vocabulary_size = patterns.targets.shape[1]
    if next_words.min() < 0 or next_words.max() >= vocabulary_size:
        raise ValueError("its targets do not fit its vocabulary")
    targets: Any = OneHot(next_words, vocabulary_size)
    return replace(patterns, targets=targets, notes=tuple(map(str, facts["notes"])))


def check_lengths(count: int, names: list[str], columns: list[Any]) -> None:
    """Check that the names, if any, and each column but None have a value for every pattern."""
    has_odd_column = any(column.shape != (count,) for column in columns if column is not None)
    if len(names) not in (0, count) or has_odd_column:
        raise ValueError("its names do not fit its patterns")
