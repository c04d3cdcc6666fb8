"""What a net expects of its patterns, and the plan by which a table's columns become them."""

from collections.abc import Sequence
from typing import NamedTuple

from pdpsim.base.errors import counted
from pdpsim.spec.schema import Columns

INPUTS, TARGETS, NAME, SEQUENCE, FREQUENCY, IGNORE = ROLES = (
    # These are also the keys of a spec's `columns`.
    *("inputs", "targets", "name", "sequence", "frequency", "ignore"),
)


class Field(NamedTuple):
    """One column of a table, and what it is for."""

    role: str
    place: int  # in the file, from 1
    heading: str = ""
    words: bool = False  # it holds words, not numbers
    classes: tuple[str, ...] = ()  # each gets a unit; a column of values has none
    shared: bool = False  # two classes share one unit, which is on for the second

    @property
    def size(self) -> int:
        return 1 if self.shared else len(self.classes) or 1

    @property
    def label(self) -> str:
        """As a spec's `columns` would refer to it."""
        return self.heading or str(self.place)


class Plan(NamedTuple):
    """The training file fixes this, and every later file is read by it."""

    fields: tuple[Field, ...] = ()  # inputs and targets in the order of their units
    named: bool = False  # the headings name the units
    measured: bool = False  # the inputs are measurements, so - and . mark missing values
    is_text: bool = (
        False  # of sentences: its one input and its one target have the words as classes
    )

    def having(self, *roles: str) -> list[Field]:
        return [field for field in self.fields if field.role in roles]

    @property
    def is_plain(self) -> bool:
        """Just values in the order of the units: then any later file can be read afresh."""
        places = [field.place for field in self.having(INPUTS) + self.having(TARGETS)]
        has_words = any(field.heading or field.classes for field in self.fields)
        return not (has_words or self.having(IGNORE)) and places == sorted(set(places))

    def unit_names(self, role: str) -> tuple[str, ...]:
        """Of the inputs or the targets; "" for a unit that the file gives no name."""
        fields, names = self.having(role), list[str]()
        for field in fields:
            heading = field.heading if self.named else ""
            stem = f"{heading}=" if heading and (role == INPUTS or len(fields) > 1) else ""
            names += [stem + each for each in field.classes[-field.size :]] or [heading]
        return tuple(names)


def size_of(fields: Sequence[Field]) -> int:
    return sum(field.size for field in fields)


class Side(NamedTuple):
    """A net's inputs, or its outputs."""

    layers: dict[str, int]  # sizes, in order; 0 is `auto`
    names: tuple[str, ...] = ()  # of all its units, if they have names

    @property
    def size(self) -> int:
        return sum(self.layers.values())

    @property
    def is_auto(self) -> bool:
        return 0 in self.layers.values()

    def takes(self, units: int) -> bool:
        return units > self.size if self.is_auto else units == self.size


class Expected(NamedTuple):
    inputs: Side
    outputs: Side
    columns: Columns = Columns()
    plan: Plan | None = None  # None: this is the training file, which makes the plan
    has_memory: bool = False  # so it must be told where each sequence begins
    softmax: bool = False  # the outputs compete, so even two classes take two units
    has_context: bool = False
    later_words: tuple[str, ...] = ()  # of later phases' sentences: they need units too

    @property
    def by_unit(self) -> "Expected":
        """For arrays that have a value for each unit, and so need no plan."""
        return self._replace(columns=Columns(), plan=None)

    @property
    def is_auto(self) -> bool:
        return self.inputs.is_auto or self.outputs.is_auto

    @property
    def size(self) -> int:
        """Of a whole pattern; 0 if that is for the file to say."""
        return 0 if self.is_auto else self.inputs.size + self.outputs.size

    def __str__(self) -> str:
        sides = ((self.inputs, "input"), (self.outputs, "target"))
        return " and ".join(f"{n}s" if s.is_auto else counted(s.size, n) for s, n in sides)
