"""A set of patterns, and what a net expects of one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdpsim import limits
from pdpsim.data.cells import is_value
from pdpsim.engine.packs import Flags, Floats
from pdpsim.errors import PdpsimError, counted, find_name
from pdpsim.files import plain_spaces
from pdpsim.notation import shortest, visible


class Side(NamedTuple):
    """A net's inputs, or its outputs."""

    layers: dict[str, int]  # sizes, in order
    names: tuple[str, ...] = ()  # of all its units, if the spec names them

    @property
    def size(self) -> int:
        return sum(self.layers.values())


class Expected(NamedTuple):
    inputs: Side
    outputs: Side

    @property
    def size(self) -> int:
        return self.inputs.size + self.outputs.size

    def __str__(self) -> str:
        return f"{counted(self.inputs.size, 'input')} and {counted(self.outputs.size, 'target')}"


@dataclass(frozen=True, eq=False)
class Patterns:
    inputs: Floats  # (pattern, input unit)
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: a sequence begins here
    frequencies: Floats
    given_names: Sequence[str] = ()
    source: str = "arrays"
    path: Path | None = None
    notes: tuple[str, ...] = ()  # choices made in reading, for the settings line
    input_names: tuple[str, ...] = ()  # from a header
    target_names: tuple[str, ...] = ()  # from a header, or class labels

    def __len__(self) -> int:
        return len(self.inputs)

    def name(self, index: int) -> str:
        return (self.given_names[index] if len(self.given_names) else "") or f"p{index + 1}"

    @property
    def names(self) -> list[str]:
        return [self.name(index) for index in range(len(self))]

    @property
    def has_targets(self) -> bool:
        return not np.isnan(self.targets[0]).all() or not np.isnan(self.targets).all()

    @cached_property
    def digest(self) -> bytes:
        """Of all that training sees."""
        import hashlib

        arrays = (
            self.inputs,
            np.nan_to_num(self.targets, nan=np.inf),
            self.resets,
            self.frequencies,
        )
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).digest()

    def part(self, rows: list[int]) -> "Patterns":
        return replace(
            self,
            inputs=self.inputs[rows],
            targets=self.targets[rows],
            resets=self.resets[rows],
            frequencies=self.frequencies[rows],
            given_names=[self.name(row) for row in rows],
        )

    def index(self, name: str) -> int:
        return self.names.index(find_name("pattern", name, dict.fromkeys(self.names)))


def make_patterns(
    inputs: Floats,
    targets: Floats,
    resets: Flags | None = None,
    frequencies: Floats | None = None,
    **details: Any,
) -> Patterns:
    resets = np.zeros(len(inputs), dtype=bool) if resets is None else resets
    frequencies = np.ones(len(inputs)) if frequencies is None else frequencies
    if not (np.isfinite(frequencies).all() and frequencies.min() >= 0 and frequencies.max() > 0):
        message = "frequencies must be 0 or more, and not all 0."
        raise PdpsimError(message, details.get("source"))
    return Patterns(inputs, targets, resets, frequencies, **details)


def from_arrays(arrays: dict[str, Any], expected: Expected, source: str) -> Patterns:
    """`inputs`, and perhaps `targets`, `names`, `resets` and `frequencies`."""

    def table(key: str, columns: int, rows: int | None = None) -> Floats:
        try:
            given = np.asarray(arrays[key])
            limits.check(given.size, limits.PATTERN_CELLS, "values", source)
            values = np.array(given.astype(str) if given.dtype.kind == "c" else given, dtype=float)
        except (TypeError, ValueError):
            raise PdpsimError(f"{key} must be numbers, in rows of one length.", source) from None
        shape = values.shape
        if values.ndim > 2 or (values.ndim == 1 and columns == 1):
            values = values.reshape(len(values), int(np.prod(shape[1:])))
        values = np.atleast_2d(values)
        if values.shape != (rows or len(values) or 1, columns):
            needed = f"({rows or 'patterns'}, {columns})"
            raise PdpsimError(f"{key} has shape {shape}, but this net needs {needed}.", source)
        faulty = np.isinf(values) if key == "targets" else ~np.isfinite(values)
        if faulty.any():
            row = np.flatnonzero(faulty.any(axis=1))[0]
            raise PdpsimError(f"{key}[{row}] is not finite. Give it numbers.", source)
        return values

    arrays = {str(key).lower(): value for key, value in arrays.items() if value is not None}
    if "inputs" not in arrays:
        raise PdpsimError("there is no array `inputs`. Name them `inputs` and `targets`.", source)
    inputs = table("inputs", expected.inputs.size)
    count, outputs = len(inputs), expected.outputs.size
    limits.check(count * expected.size, limits.PATTERN_CELLS, "values", source)
    names = [str(name) for name in np.ravel(arrays.get("names", []))]
    if len(names) not in (0, count):
        raise PdpsimError(f"there are {len(names)} names for {count} patterns.", source)
    return make_patterns(
        inputs,
        table("targets", outputs, count) if "targets" in arrays else no_targets(count, expected),
        table("resets", 1, count)[:, 0] != 0 if "resets" in arrays else None,
        table("frequencies", 1, count)[:, 0] if "frequencies" in arrays else None,
        given_names=names,
        source=source,
    )


def no_targets(count: int, expected: Expected) -> Floats:
    return np.full((count, expected.outputs.size), np.nan)


def as_text(patterns: Patterns, comment: str = "") -> str:
    """A pattern file that reads back with the same values."""

    def cells(table: Floats) -> list[str]:
        distinct, places = np.unique(table, return_inverse=True)
        words = ["*" if np.isnan(value) else shortest(value) for value in distinct]
        width = min(max(map(len, words), default=0), 6)
        padded = np.array([word.rjust(width) for word in words], dtype=object)
        return [" ".join(row) for row in padded[places.reshape(table.shape)].tolist()]

    names = [writable_name(name) for name in patterns.names]
    width = max(map(len, names))
    columns = [[name.ljust(width) for name in names], cells(patterns.inputs)]
    lines = [f"# {line}" for line in comment.splitlines()]
    if patterns.has_targets:
        columns.append(cells(patterns.targets))
    if (patterns.frequencies != 1).any():
        columns.append(cells(patterns.frequencies[:, None]))
        lines.append(" ".join(["name", *column_names(patterns), "frequency"]))
    for reset, row in zip(patterns.resets, zip(*columns, strict=True), strict=True):
        lines += ["---", "   ".join(row)] if reset else ["   ".join(row)]
    return "\n".join(lines) + "\n"


def as_rows(patterns: Patterns) -> Iterator[list[str]]:
    """A header, and each pattern's name, inputs and targets."""
    yield ["name", *column_names(patterns)]
    for index, row in enumerate(np.hstack([patterns.inputs, patterns.targets]).tolist()):
        yield [patterns.name(index), *map(shortest, row)]


def column_names(patterns: Patterns) -> list[str]:
    sides = [("i", patterns.inputs)] + [("o", patterns.targets)] * patterns.has_targets
    return [f"{letter}{k + 1}" for letter, table in sides for k in range(table.shape[1])]


def writable_name(name: str) -> str:
    """A name that cannot be taken for a value, a comment or a separator."""
    name = re.sub(r"[\s#|,;\"“”]", "_", visible(plain_spaces(name)))
    return f"p{name}" if is_value(name) or not name.strip("-—–'") else name
