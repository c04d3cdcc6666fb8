"""Finding the spec and the patterns that a user has named."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdpsim.base import bundled
from pdpsim.base.errors import PdpsimError, listed, quoted, unknown
from pdpsim.base.files import PathLike, find_file, is_file, read_text
from pdpsim.data.formats.exact import is_exact
from pdpsim.data.formats.sentences import read_sentences
from pdpsim.data.patterns import Patterns, joined
from pdpsim.data.plan import Expected
from pdpsim.data.reading import WORKBOOKS, read_file, read_given, row_text
from pdpsim.spec.document import Document, Keys, read_document
from pdpsim.spec.overrides import is_named_sets, is_sentences
from pdpsim.spec.reading import check_keys
from pdpsim.spec.values import NOTHING, is_list, word

PATTERN_SUFFIXES = (".pat", ".csv", ".tsv", *WORKBOOKS, ".arff", ".ex", ".gz")


def open_spec(given: PathLike) -> Document:
    """A bare name that is not in the working folder may be a bundled example's."""
    name = os.fspath(given)
    if name.lower().endswith(PATTERN_SUFFIXES):
        remedy = f"Name a spec, and add --patterns {name}."
        remedy += " (`pdpsim generate memory` makes a spec from a table of things.)" * (
            name.lower().endswith((".csv", *WORKBOOKS))
        )
        raise PdpsimError(f"this is a pattern file, not a network spec. {remedy}", name)
    for candidate in (name, f"{name}.yaml", f"{name}.yml"):
        if is_file(Path(candidate)):
            return read_document(Path(candidate), candidate)
    examples = bundled.networks()
    stem = name.lower().removesuffix(".yaml")
    if stem in examples:
        return replace(read_document(examples[stem], f"{stem}.yaml"), bundled=True)
    remedy = "Check the name and the folder."
    if Path(name).name == name:
        here = [path.name for path in Path().glob("*.y*ml")]
        hint = unknown("spec", name, here + [f"{example}.yaml" for example in examples])
        close = hint[hint.find("Did you mean") :] if "Did you mean" in hint else ""
        remedy = close or "`pdpsim examples` lists the bundled networks."
    raise PdpsimError(f"there is no such file. {remedy}", name)


def open_patterns(document: Document, key: str, expected: Expected) -> Patterns | None:
    given: Any = document.content.get(key)
    if word(given) in NOTHING:
        return None
    if not (key == "test_patterns" and is_named_sets(given)):
        return open_set(document, (key,), given, expected)
    sets = {name: open_set(document, (key, name), each, expected) for name, each in given.items()}
    for name, patterns in sets.items():
        if expected.outputs.layers and not patterns.has_targets:
            message = f"the test set {quoted(name)} has no targets, so it has no tss. Add them."
            raise PdpsimError(message, document.where(key, name))
    return joined(sets, expected.has_context)


def open_set(document: Document, keys: Keys, given: Any, expected: Expected) -> Patterns:
    where, key = document.where(*keys), str(keys[-1])
    by_option, is_text = where.startswith("--"), expected.plan and expected.plan.is_text
    if is_exact(given):
        return read_given(given, expected, *place_of_rows(document, where, key))
    if is_sentences(given) or (is_text and isinstance(given, str | os.PathLike)):
        return open_sentences(document, keys, given, expected)
    if isinstance(given, os.PathLike) or (isinstance(given, str) and "\n" not in given):
        name = os.fspath(given)
        return read_file(find_patterns(name, document, by_option, where), expected, name)
    return read_given(given, expected, *place_of_rows(document, where, key))


def place_of_rows(document: Document, where: str, key: str) -> tuple[str, int]:
    """For errors in rows that a spec holds: what to call them, and their first line."""
    line = where.rpartition(":")[2]
    is_in_file = document.path and not where.startswith("--") and line.isdecimal()
    return (document.name, int(line) + 1) if is_in_file else (key, 1)


def open_sentences(document: Document, keys: Keys, given: Any, expected: Expected) -> Patterns:
    """A file; or lines, after a `|` or in a list."""
    key, where = str(keys[-1]), document.where(*keys, "sentences")
    if isinstance(given, dict):
        check_keys(document, keys, given, ["sentences"])
        given = given["sentences"]
    given = "".join(f"{line}\n" for line in map(row_text, given)) if is_list(given) else given
    by_option = where.startswith("--")
    if isinstance(given, str) and "\n" in given:
        return read_sentences(given, expected, *place_of_rows(document, where, key))
    name = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
    path = find_patterns(name, document, by_option, where)
    return replace(read_sentences(read_text(path), expected, name), path=path)


def find_patterns(name: str, document: Document, by_option: bool, where: str) -> Path:
    beside = [] if document.path is None else [document.path.parent]
    beside += [Path(os.path.normpath(folder / ".." / "patterns")) for folder in beside]
    folders = [Path(), *beside] if by_option else [*beside, Path()]
    for folder in folders:
        # A spec written on Windows may have backslashes.
        if path := find_file(folder / os.path.expanduser(name.replace("\\", "/"))):  # noqa: PTH111
            return path
    places = listed(
        dict.fromkeys("the working folder" if f == Path() else f for f in folders), "or"
    )
    remedy = "Check the name."
    if len(name.split()) > 2:
        remedy = "To give rows in the spec itself, write `patterns: |` above them."
    elif is_file(bundled.PATTERNS / name):
        remedy = "`pdpsim examples --copy .` copies the bundled one here."
    raise PdpsimError(f"there is no pattern file {quoted(name)} in {places}. {remedy}", where)
