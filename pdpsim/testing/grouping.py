"""Choosing patterns by name, and grouping them by their conditions or by any other column."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, find_name, listed, quoted
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import value_of
from pdpsim.model.model import Model
from pdpsim.testing.labels import columns_of, condition_columns, labels_of

NO_VALUE = "(missing)"
MOST_LISTED = 5

Key = tuple[str, ...]  # of a group: its value in each column


class Grouping(NamedTuple):
    """The rows that have each combination of values in some columns."""

    headings: list[str]
    groups: dict[Key, Ints]


def places_named(kind: str, known: list[str], names: Iterable[str]) -> list[int]:
    """Return the place of each of these names; or for one with * or ?, of all that it matches."""
    places = []
    for name in names:
        folded = name.casefold()
        if {"*", "?"}.isdisjoint(name) or folded in map(str.casefold, known):
            places.append(known.index(find_name(kind, name, dict.fromkeys(known), "--only")))
            continue
        wildcards = folded.replace("[", "[[]")  # a bracket is a part of the name
        matches = [k for k, each in enumerate(known) if fnmatchcase(each.casefold(), wildcards)]
        if not matches:
            examples = listed(dict.fromkeys(known), most=MOST_LISTED)
            raise PdpsimError(f"no {kind} matches {quoted(name)}. They are {examples}.", "--only")
        chosen = set(places)
        places += [place for place in matches if place not in chosen]
    return places


def group_name(key: Key) -> str:
    return ", ".join(key)


def one_or_list(texts: Sequence[str]) -> str | list[str]:
    """Return a group's values, or their headings, as JSON has them: a lone one is not in a list."""
    return texts[0] if len(texts) == 1 else list(texts)


def find_headings(typed: Sequence[str], known: Iterable[str]) -> list[str]:
    """Return the headings that are meant by some texts, each of which may list several: `a,b`."""
    headings = list(known)
    names = []
    for text in [typed] if isinstance(typed, str) else typed:
        is_one_heading = text.casefold() in map(str.casefold, headings)
        names += [text] if is_one_heading else [part.strip() for part in text.split(",")]
    return list(dict.fromkeys(find_name("column", name, headings, "--by") for name in names))


def headings_for(model: Model, sets: Iterable[Patterns], typed: Sequence[str]) -> list[str]:
    """Return the headings that `--by` means. Each must be a column of one of these sets or more."""
    sets = list(sets)
    # The conditions come first, since an error lists only so many headings.
    known = {heading: heading for each in sets for heading in condition_columns(model, each)}
    known |= {heading: heading for each in sets for heading in columns_of(model, each)}
    numbers = {str(field.place): field.label for field in model.coding.fields}
    numbers = {number: label for number, label in numbers.items() if label in known}
    try:
        found = find_headings(typed, known | numbers)
    except PdpsimError:
        found = find_headings(typed, known)  # this error lists the headings alone
    return [numbers.get(heading, heading) for heading in found]


def rows_by(model: Model, patterns: Patterns, typed: Sequence[str]) -> Grouping:
    """Group patterns by the columns that a user has named."""
    return grouping_by(model, patterns, headings_for(model, [patterns], typed))


def grouping_by(model: Model, patterns: Patterns, headings: list[str]) -> Grouping:
    """Group patterns by these columns. In one that they lack, they all have NO_VALUE."""
    columns = columns_of(model, patterns)
    values_by_column = []
    codes_by_column = []
    for heading in headings:
        labels = labels_of(columns, heading, len(patterns))
        distinct = list(dict.fromkeys(labels))
        limits.check(len(distinct), limits.GROUPS, "groups", "--by", "Name a column of classes.")
        in_order = ordered(distinct, model, heading)
        code_of = {label: code for code, label in enumerate(in_order)}
        values_by_column.append([label or NO_VALUE for label in in_order])
        codes_by_column.append(np.fromiter(map(code_of.__getitem__, labels), int, len(labels)))
    order = np.lexsort(codes_by_column[::-1])
    codes = np.column_stack(codes_by_column)[order]
    firsts = np.flatnonzero(np.diff(codes, axis=0, prepend=-1).any(axis=1))
    limits.check(len(firsts), limits.GROUPS, "groups", "--by", "Name fewer columns.")
    keys = [
        tuple(values[code] for values, code in zip(values_by_column, row, strict=True))
        for row in codes[firsts].tolist()
    ]
    return Grouping(headings, dict(zip(keys, np.split(order, firsts[1:]), strict=True)))


def ordered(labels: list[str], model: Model, heading: str) -> list[str]:
    """Put numbers in rising order; and words as the conditions first have them, or else A to Z."""
    conditions = model.experiment.conditions
    stated = dict.fromkeys(conditions.columns.get(heading, ()) if conditions else ())
    places = {label: place for place, label in enumerate(stated)}

    def rank(label: str) -> tuple[float, int, str]:
        return value_of(label) or 0, places.get(label, len(places)), label.casefold()

    return sorted(labels, key=rank)
