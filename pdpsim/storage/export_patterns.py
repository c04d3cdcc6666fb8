"""Writing a model's patterns into an exported spec: as rows, or by the names of their files."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import Expected
from pdpsim.data.formats.exact import exact_lines
from pdpsim.data.formats.sentences import as_lines, read_sentences
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.model.model import Model
from pdpsim.model.sources import find_patterns
from pdpsim.spec.document import SPEC, Origin
from pdpsim.spec.overrides import PATTERN_KEYS
from pdpsim.spec.to_yaml import plain

SMALL_SHARE = 0.05  # of a spec's bytes: a set within it is written out even when others are not

# A writer gives the value that stands for a set in a spec, or None to leave the set out.
Writer = Callable[[Model, Patterns], Any]


class TooLargeError(Exception):
    """A set's rows alone would make the spec larger than a spec may be."""


def patterns_content(model: Model, write: Writer) -> dict[str, Any]:
    """Return the spec's `patterns` and `test_patterns`, without any that cannot be written."""
    content = {}
    for key in PATTERN_KEYS:
        value = written_patterns(model, model.pattern_sets[key], write)
        if value:
            content[key] = value
    if not model.data.is_split:
        return content
    if len(content) == len(PATTERN_KEYS) and all(map(is_rows, content.values())):
        return content
    # A holdout split both parts from one file. The spec names that, for `holdout` to split again.
    files = [value for value in content.values() if not is_rows(value)]
    return {"patterns": files[0]} if files else {}


def experiment_content(model: Model, write: Writer) -> dict[str, Any]:
    """Return the spec's `conditions` and `tests`, without any test that cannot be written."""
    content = model.experiment.content(model.scaling)
    tests = []
    for test in content.pop("tests", ()):
        patterns = test.pop("patterns")
        if isinstance(patterns, Patterns):
            patterns = write(model, patterns)
        if patterns:
            tests.append(plain(test) | {"patterns": patterns})
    return content | {"tests": tests} if tests else content


def written_patterns(model: Model, patterns: Patterns | None, write: Writer) -> Any:
    """Return what `write` gives for the patterns, or for each of their sets if those have names."""
    if not patterns:
        return None
    if not patterns.sets:
        return write(model, patterns)
    by_name = {name: write(model, part) for name, part in named_parts(patterns).items()}
    return {name: value for name, value in by_name.items() if value}


def is_rows(value: Any) -> bool:
    """True if a writer's value has the patterns themselves, and not the name of a file."""
    text = value["sentences"] if isinstance(value, dict) else value
    return "\n" in text


def named_parts(patterns: Patterns) -> dict[str, Patterns]:
    """Return the test sets by name, each as it was before they were joined."""
    parts = {}
    for each in patterns.sets:
        part = patterns.named(each.name)
        unused = {heading: cells for heading, cells in part.unused.items() if heading != SET_COLUMN}
        parts[each.name] = replace(part, unused=unused, path=each.path)
    return parts


def as_rows(model: Model, patterns: Patterns) -> Any:
    """Write the patterns as rows, or raise TooLargeError if no spec could hold them."""
    rows = rows_within(limits.SPEC_BYTES, patterns, model.expected)
    if not rows:
        raise TooLargeError
    return rows


def as_rows_if_small(model: Model, patterns: Patterns) -> Any:
    """Write a small set of patterns as rows, and leave a large one out."""
    return rows_within(SMALL_SHARE * limits.SPEC_BYTES, patterns, model.expected)


def as_file_if_large(model: Model, patterns: Patterns) -> Any:
    """Write a small set of patterns as rows, and a large one as its file's name, if it has one."""
    rows = as_rows_if_small(model, patterns)
    if rows:
        return rows
    path = file_of(model, patterns)
    if path is None:
        return None
    name = path.resolve().as_posix()  # it is absolute, since the spec may be put in any folder
    return {"sentences": name} if patterns.is_sentences else name


def file_of(model: Model, patterns: Patterns) -> Path | None:
    """Return the file that the patterns came from, or None if it cannot be read again."""
    path = patterns.path
    if path is None:  # a saved run knows only the name by which the file was given
        with suppress(PdpsimError):
            path = find_patterns(patterns.source, model.document, Origin(SPEC, ""))
    return path if path and path.is_file() else None  # a pipe is not a file


def rows_within(most_characters: float, patterns: Patterns, expected: Expected) -> Any:
    """Return the patterns as sentences or as exact rows, or None if that takes too much text."""
    if patterns.is_sentences:
        text = as_lines(patterns)
        if len(text) > most_characters:
            return None
        if reads_back(text, patterns, expected):
            return {"sentences": text}
    lines = []
    length = 0
    for line in exact_lines(patterns):
        lines.append(line)
        length += len(line)
        if length > most_characters:
            return None
    return "".join(lines)


def reads_back(sentences: str, patterns: Patterns, expected: Expected) -> bool:
    """True if reading the sentences gives exactly these patterns.

    It does not if a holdout has cut a sentence in two, or a word would be taken for a comment.
    """
    try:
        return read_sentences(sentences, expected, "", first_line=0).digest == patterns.digest
    except PdpsimError:
        return False


def has_same_patterns(model: Model, other: Model) -> bool:
    """True if two models have the same training and held-out patterns, with the same names."""

    def identity(patterns: Patterns | None) -> object:
        return (patterns.digest, patterns.names) if patterns else None

    return all(
        identity(model.pattern_sets[key]) == identity(other.pattern_sets[key])
        for key in PATTERN_KEYS
    )
