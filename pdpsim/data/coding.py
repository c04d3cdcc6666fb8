"""What a net expects of its patterns, and the coding by which a table's columns become them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import counted
from pdpsim.spec.schema import Columns

# The roles that a column can have. These are also the keys of a spec's `columns`.
INPUTS = "inputs"
TARGETS = "targets"
NAME = "name"
SEQUENCE = "sequence"
FREQUENCY = "frequency"
IGNORE = "ignore"
ROLES = (INPUTS, TARGETS, NAME, SEQUENCE, FREQUENCY, IGNORE)

STOPS = "stops"
SPLITS = ("lines", STOPS)  # where a sentence may end

# What a later file is read for.
TO_TRAIN = "train"  # Rows with no target are dealt with as in the training file.
TO_TEST = "test"  # Rows with no target are kept, and not scored.
TO_ANSWER = "answer"  # Every row is kept, and no targets are read.


class Field(NamedTuple):
    """One column of a table, and what it is for."""

    role: str  # one of ROLES
    place: int  # in the file, from 1
    heading: str = ""
    words: bool = False  # it holds words, not numbers
    classes: tuple[str, ...] = ()  # each gets a unit; a column of values has none
    shared: bool = False  # two classes share one unit, which is on for the second

    @property
    def size(self) -> int:
        """The number of units that the column makes."""
        return len(self.classes) if self.classes and not self.shared else 1

    @property
    def label(self) -> str:
        """What a spec's `columns` would call the column: its heading, or else its number."""
        return self.heading or str(self.place)


class Coding(NamedTuple):
    """A coding: the record of how a table's columns become units.

    The training file fixes it, and every later file is read by it.
    """

    fields: tuple[Field, ...] = ()  # inputs and targets in the order of their units
    named: bool = False  # the headings name the units
    measured: bool = False  # the inputs are measurements, so - and . mark missing values
    is_sentences: bool = False  # for sentences: one input and one target, with the words as classes
    split: str = ""  # for sentences: one of SPLITS, if the spec gave one

    def having(self, *roles: str) -> list[Field]:
        """Return the fields that have any of these roles."""
        return [field for field in self.fields if field.role in roles]

    @property
    def is_plain(self) -> bool:
        """True if the file is just values, in the order of the units.

        Any later file can then be read afresh.
        """
        places = [field.place for field in self.having(INPUTS) + self.having(TARGETS)]
        has_words = any(field.heading or field.classes for field in self.fields)
        return not (has_words or self.having(IGNORE)) and places == sorted(set(places))

    def unit_names(self, role: str) -> tuple[str, ...]:
        """Return the names of the input or the target units, with "" where the file gives none.

        A class's unit is named as in `site=marsh`; or just `marsh`, for the only target column.
        """
        fields = self.having(role)
        names: list[str] = []
        for field in fields:
            heading = field.heading if self.named else ""
            if field.classes:
                prefix = f"{heading}=" if heading and (role == INPUTS or len(fields) > 1) else ""
                names += [prefix + each for each in field.classes[-field.size :]]
            else:
                names.append(heading)
        return tuple(names)


def size_of(fields: Sequence[Field]) -> int:
    """Return the number of units that the fields make."""
    return sum(field.size for field in fields)


class Side(NamedTuple):
    """A net's inputs, or its outputs."""

    layers: dict[str, int]  # each layer's size, by its name, in order; 0 is `auto`
    names: tuple[str, ...] = ()  # of all its units, if they have names
    shape: tuple[int, int] | None = None  # its rows and columns, if it is one layer that has them
    ends: tuple[float, float] = (0.0, 1.0)  # the values of a drawing's marks, off and on
    holding: tuple[str, ...] = ()  # the layers with `external: hold`, whose inputs may be `*`
    codes: tuple[dict[str, list[float]], ...] = ()  # for each layer, if they have `codes`

    @property
    def size(self) -> int:
        """The number of units, not counting those of an `auto` layer."""
        return sum(self.layers.values())

    @property
    def is_auto(self) -> bool:
        return 0 in self.layers.values()

    def may_be_free(self, units: int) -> Flags:
        """Return, for each of so many units, whether it may have `*` in place of an input."""
        if not self.holding or not self.takes(units):
            return np.zeros(units, dtype=bool)
        sizes = [size or units - self.size for size in self.layers.values()]
        return np.repeat([name in self.holding for name in self.layers], sizes)

    def takes(self, units: int) -> bool:
        """True if the side can have this many units. An `auto` layer needs at least one."""
        return units > self.size if self.is_auto else units == self.size


class HeldOutSet(NamedTuple):
    """What a reader of workbooks must know of a held-out set, to find its sheet."""

    name: str  # "" if it is the only one, and has none
    training_notes: tuple[str, ...]  # those of the training patterns, if this is their file too


class Expected(NamedTuple):
    """All that a reader of patterns is told about the net that they are for."""

    inputs: Side
    outputs: Side
    columns: Columns = Columns()  # what the spec says about a table's columns
    coding: Coding | None = None  # the training file's coding; None in reading the training file
    has_memory: bool = False  # the net keeps a state, so it must be told where a sequence begins
    softmax: bool = False  # the outputs compete, so even two classes take two units
    has_context: bool = False  # the net has a context layer
    later_words: tuple[str, ...] = ()  # the words of later phases' sentences, which need units too
    held_out: HeldOutSet | None = None  # in reading a spec's `test_patterns`
    purpose: str = TO_TEST  # of a later file

    @property
    def needs_targets(self) -> bool:
        """True if the file is to be trained on, so that a row with no target is of no use."""
        return self.coding is None or self.purpose == TO_TRAIN

    @property
    def by_unit(self) -> "Expected":
        """What is expected of arrays that have a value for each unit, and so need no coding."""
        return self._replace(columns=Columns(), coding=None)

    @property
    def is_auto(self) -> bool:
        return self.inputs.is_auto or self.outputs.is_auto

    @property
    def size(self) -> int:
        """The number of values in a whole pattern, or 0 if that is for the file to say."""
        return 0 if self.is_auto else self.inputs.size + self.outputs.size

    def __str__(self) -> str:
        """Return words such as `2 inputs and 1 target`, with no number for an `auto` side."""
        inputs = "inputs" if self.inputs.is_auto else counted(self.inputs.size, "input")
        targets = "targets" if self.outputs.is_auto else counted(self.outputs.size, "target")
        return f"{inputs} and {targets}"
