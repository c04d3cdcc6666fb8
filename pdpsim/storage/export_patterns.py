"""A model's patterns as a spec gives them: as rows, or by the names of their files."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.data.formats.exact import exact_lines
from pdpsim.data.formats.sentences import as_lines, read_sentences
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.data.plan import Expected
from pdpsim.model.model import Model
from pdpsim.model.sources import find_patterns
from pdpsim.spec.document import SPEC, Origin
from pdpsim.spec.overrides import PATTERN_KEYS

SMALL_SHARE = 0.05  # of a spec's bytes: a set within it is written out even when others are not

# A writer gives the value that stands for a set in a spec, or None to leave the set out.
Writer = Callable[[Model, Patterns], Any]


class TooLargeError(Exception):
    """A set's rows alone would make the spec larger than a spec may be."""


def patterns_content(model: Model, write: Writer) -> dict[str, Any]:
    """Give the spec's `patterns` and `test_patterns`, less those that cannot be written."""
    content = {}
    for key in PATTERN_KEYS:
        patterns = model.pattern_sets[key]
        if patterns and patterns.sets:
            named = {name: write(model, part) for name, part in named_parts(patterns).items()}
            content[key] = {name: each for name, each in named.items() if each}
        elif patterns:
            content[key] = write(model, patterns)
    content = {key: value for key, value in content.items() if value}
    if model.data.is_split and not (len(content) == 2 and all(map(is_rows, content.values()))):
        # Both parts then come from the one file, which `holdout` is to split again.
        files = [each for each in content.values() if not is_rows(each)]
        return {"patterns": files[0]} if files else {}
    return content


def is_rows(given: Any) -> bool:
    return "\n" in (given["sentences"] if isinstance(given, dict) else given)


def named_parts(patterns: Patterns) -> dict[str, Patterns]:
    """Part the test sets as they were before they were joined."""
    parts = {}
    for each in patterns.sets:
        part = patterns.named(each.name)
        unused = {heading: cells for heading, cells in part.unused.items() if heading != SET_COLUMN}
        parts[each.name] = replace(part, unused=unused, path=each.path)
    return parts


def as_rows(model: Model, patterns: Patterns) -> Any:
    if rows := rows_within(limits.SPEC_BYTES, patterns, model.expected):
        return rows
    raise TooLargeError


def as_rows_if_small(model: Model, patterns: Patterns) -> Any:
    return rows_within(SMALL_SHARE * limits.SPEC_BYTES, patterns, model.expected)


def as_file_if_large(model: Model, patterns: Patterns) -> Any:
    if rows := as_rows_if_small(model, patterns):
        return rows
    if (path := file_of(model, patterns)) is None:
        return None
    name = path.resolve().as_posix()  # nothing says in which folder the spec will be put
    return {"sentences": name} if patterns.is_text else name


def file_of(model: Model, patterns: Patterns) -> Path | None:
    """Find the file that these came from. A saved run knows only the name that it was given by."""
    path = patterns.path
    if path is None:
        with suppress(PdpsimError):
            path = find_patterns(patterns.source, model.document, Origin(SPEC, ""))
    return path if path and path.is_file() else None  # a pipe cannot be read again


def rows_within(most_characters: float, patterns: Patterns, expected: Expected) -> Any:
    if patterns.is_text:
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
    """False if a holdout has cut a sentence in two, or a word would be taken for a comment."""
    try:
        return read_sentences(sentences, expected, "", first_line=0).digest == patterns.digest
    except PdpsimError:
        return False


def has_same_patterns(model: Model, other: Model) -> bool:
    def facts(patterns: Patterns | None) -> object:
        return patterns and (patterns.digest, patterns.names)

    return all(
        facts(model.pattern_sets[key]) == facts(other.pattern_sets[key]) for key in PATTERN_KEYS
    )
