"""Finding and opening the spec and the patterns that a user has named."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdpsim.base import bundled, confinement
from pdpsim.base.errors import PdpsimError, closest, listed, quoted, warn_unused
from pdpsim.base.files import PathLike, find_file, is_file, read_text
from pdpsim.data.coding import INPUTS, SPLITS, STOPS, TARGETS, Coding, Expected, HeldOutSet, Side
from pdpsim.data.formats.sentences import END, read_sentences
from pdpsim.data.formats.signs import is_exact
from pdpsim.data.patterns import Patterns, joined
from pdpsim.data.reading import WORKBOOKS, read_file, read_given, row_text
from pdpsim.engine import CONTEXT, INPUT, OUTPUT
from pdpsim.spec.document import Document, Keys, Origin
from pdpsim.spec.overrides import gives_sentences, is_named_sets
from pdpsim.spec.parsing import read_document
from pdpsim.spec.schema import LayerSpec, Spec
from pdpsim.spec.sections import check_keys
from pdpsim.spec.to_yaml import plain
from pdpsim.spec.values import checked, is_list, is_nothing, one_of

PATTERN_SUFFIXES = (".pat", ".csv", ".tsv", *WORKBOOKS, ".arff", ".ex", ".gz")


def open_spec(given: PathLike) -> Document:
    """Read the spec of this name, with or without `.yaml`. It may be a bundled example's name."""
    name = os.fspath(given)
    if name.lower().endswith(PATTERN_SUFFIXES):
        remedy = f"Name a spec, and add --patterns {name}."
        if name.lower().endswith((".csv", *WORKBOOKS)):
            remedy += " (`pdpsim generate memory` makes a spec from a table of things.)"
        raise PdpsimError(f"this is a pattern file, not a network spec. {remedy}", name)
    for candidate in (name, f"{name}.yaml", f"{name}.yml"):
        if is_file(Path(candidate)):
            return read_document(Path(candidate), candidate)
    examples = bundled.networks()
    stem = name.lower().removesuffix(".yaml")
    if stem in examples:
        return replace(read_document(examples[stem], f"{stem}.yaml"), bundled=True)
    raise PdpsimError(f"there is no such file. {remedy_for_missing_spec(name)}", name)


def remedy_for_missing_spec(name: str) -> str:
    """Return a sentence that helps to find the spec that was meant."""
    if Path(name).name != name:
        return "Check the name and the folder."
    specs = [path.name for path in Path().glob("*.y*ml")]
    specs += [f"{example}.yaml" for example in bundled.networks()]
    if meant := closest(name, specs):
        return f"Did you mean {quoted(meant)}?"
    return "`pdpsim examples` lists the bundled networks."


def expected_by(spec: Spec, coding: Coding | None = None) -> Expected:
    """Return what a net expects of a pattern file: a training file, or one to read by a coding."""
    output_layers = [] if spec.is_unsupervised else spec.side(OUTPUT)
    inputs = side_of(spec.side(INPUT), coding.unit_names(INPUTS) if coding else ())
    holding = tuple(layer.name for layer in spec.side(INPUT) if layer.external == "hold")
    codes = tuple(plain(layer.codes) for layer in spec.side(INPUT) if layer.codes)
    return Expected(
        inputs=inputs._replace(holding=holding, codes=codes),
        outputs=side_of(output_layers, coding.unit_names(TARGETS) if coding else ()),
        columns=spec.columns,
        coding=coding,
        has_memory=spec.has_memory,
        softmax=all(layer.kind.is_normalised for layer in spec.having(OUTPUT)),
        has_context=bool(spec.having(CONTEXT)),
    )


def side_of(layers: list[LayerSpec], names_in_file: tuple[str, ...]) -> Side:
    """Return these layers as one side of a net, with names if the spec or the file has them all."""
    side = Side({layer.name: layer.size for layer in layers})
    if len(layers) == 1:
        side = side._replace(shape=layers[0].shape)
        if all(map(math.isfinite, layers[0].bounds)):
            side = side._replace(ends=layers[0].bounds)
    names_in_spec = tuple(unit for layer in layers for unit in layer.units)
    for names in (names_in_spec, names_in_file):
        if len(names) == side.size and not side.is_auto:
            return side._replace(names=names)
    return side


def open_patterns(
    document: Document, key: str, expected: Expected, training: Patterns | None = None
) -> Patterns | None:
    """Read what a spec gives as its `patterns` or its `test_patterns`. Named sets are joined.

    `training` are the training patterns, whose workbook may have the held-out ones too.
    """
    given = document.content.get(key)
    if is_nothing(given):
        return None
    if not (key == "test_patterns" and is_named_sets(given)):
        patterns = open_set(document, (key,), expected, training)
        if expected.columns.sheet and not expected.coding and not is_exact(given):
            warn_if_no_workbook(document, patterns)
        return as_stream_if_asked(patterns, expected)
    sets = {
        name: as_stream_if_asked(open_set(document, (key, name), expected, training), expected)
        for name in document.content[key]
    }
    for name, patterns in sets.items():
        if expected.outputs.layers and not patterns.has_targets:
            message = f"the test set {quoted(name)} has no targets, so it has no tss. Add them."
            raise PdpsimError(message, document.where(key, name))
    return joined(sets, expected.has_context)


def warn_if_no_workbook(document: Document, patterns: Patterns) -> None:
    """Warn that `columns.sheet` is idle, unless the training patterns are in a workbook."""
    if patterns.path and patterns.path.suffix.lower() in WORKBOOKS:
        return
    origin = document.origin("columns", "sheet")
    key = origin.where if origin.is_option else f"columns.sheet ({origin.where})"
    warn_unused(key, "the patterns are not in a workbook")


def as_stream_if_asked(patterns: Patterns, expected: Expected) -> Patterns:
    """Return the patterns as one sequence, if the spec has `columns: {stream: true}`."""
    if not expected.columns.stream or not patterns.resets.any():
        return patterns
    if patterns.is_sentences:
        message = "each sentence is a sequence, so `stream` cannot be used. Remove it."
        raise PdpsimError(message, expected.columns.where)
    notes = (*patterns.notes, "sequences joined into one stream")
    return replace(patterns, resets=patterns.resets & False, notes=notes)


def open_set(
    document: Document, keys: Keys, expected: Expected, training: Patterns | None
) -> Patterns:
    """Read one set of patterns, which a spec gives as a file, rows, arrays or sentences."""
    given = document.value_at(keys)
    origin = document.origin(*keys)
    key = str(keys[-1])
    if gives_sentences(given):
        check_keys(document, keys, given, ["sentences", "split"])
        split = ""
        if "split" in given:
            split = checked("split", one_of(SPLITS), given["split"], document.where(*keys, "split"))
        origin = document.origin(*keys, "sentences")
        return open_sentences(document, key, given["sentences"], origin, expected, split)
    if not is_exact(given) and isinstance(given, str | os.PathLike):
        if expected.coding and expected.coding.is_sentences:
            return open_sentences(document, key, given, origin, expected)
        if not is_rows(given):
            name = os.fspath(given)
            path = find_patterns(name, document, origin)
            if keys[0] == "test_patterns":
                set_name = key if len(keys) > 1 else ""
                notes = training.notes if training and is_file_of(training, path) else ()
                expected = expected._replace(held_out=HeldOutSet(set_name, notes))
            return read_file(path, expected, name)
    return read_given(given, expected, *place_of_rows(document, key, origin))


def is_file_of(patterns: Patterns, path: Path) -> bool:
    """True if the patterns were read from this file. A saved run knows only its file's name."""
    if patterns.path:
        return patterns.path.resolve() == path.resolve()
    return Path(patterns.source).name == path.name


def is_rows(given: Any) -> bool:
    """True for text of several lines, which cannot be the name of a file."""
    return isinstance(given, str) and "\n" in given


def place_of_rows(document: Document, key: str, origin: Origin) -> tuple[str, int]:
    """Return what errors should call the rows that a spec holds, and the number of the first."""
    if origin.line:
        return document.name, origin.line + 1
    return key, 1


def open_sentences(
    document: Document, key: str, given: Any, origin: Origin, expected: Expected, split: str = ""
) -> Patterns:
    """Read sentences from a file, from lines after a `|`, or from a list."""
    if is_list(given):
        # Each item is a sentence, with or without a stop.
        is_prose = (split or (expected.coding or Coding()).split) == STOPS
        end = f" {END}\n" if is_prose else "\n"
        given = "".join(row_text(sentence) + end for sentence in given)
    if is_rows(given):
        return read_sentences(given, expected, *place_of_rows(document, key, origin), split)
    name = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
    path = find_patterns(name, document, origin)
    return replace(read_sentences(read_text(path), expected, name, split=split), path=path)


def find_patterns(name: str, document: Document, origin: Origin) -> Path:
    """Return the path of a pattern file.

    One that a spec names is looked for beside the spec, then in a `patterns` folder beside the
    spec's folder, then in the working folder. For an option, the working folder comes first.
    """
    near_spec = []
    if document.path:
        folder = document.path.parent
        near_spec = [folder, Path(os.path.normpath(folder / ".." / "patterns"))]
        near_spec = list(filter(confinement.may_read, near_spec))
    folders = [Path(), *near_spec] if origin.is_option else [*near_spec, Path()]
    # A spec written on Windows may have backslashes.
    relative = os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111
    for folder in folders:
        if path := find_file(folder / relative):
            return path
    folder_names = ["the working folder" if folder == Path() else folder for folder in folders]
    searched = listed(dict.fromkeys(folder_names), "or")
    remedy = "Check the name."
    if len(name.split()) > 2:
        remedy = "To give rows in the spec itself, write `patterns: |` above them."
    elif is_file(bundled.PATTERNS / name):
        remedy = "`pdpsim examples --copy .` copies the bundled one here."
    message = f"there is no pattern file {quoted(name)} in {searched}."
    raise PdpsimError(f"{message} {remedy}", origin.where)
