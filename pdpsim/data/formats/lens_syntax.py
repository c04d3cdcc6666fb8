"""The syntax of LENS's text .ex files. Tcl in `proc:` is skipped, and never run.

A file has some options, and then examples, each of which ends in a semicolon:

    defT:- ;
    name:{a} freq:2 2  [0] I: 0 1 T: 1  [1] i: 0 t: 0;

An example has one event, or as many as a number at its start says. `I:`, `T:` and `B:` give an
event its inputs, its targets, or both, as a value for each unit (dense). In lower case they list
the units that are on (sparse). Square brackets choose the events that the next values are for.
"""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import MINUS_SIGNS

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BLANK = re.compile(r"(?:\s+|#[^\n]*)++")  # white space and comments
VALUE = re.compile(rf"{NUMBER}|-(?![\d.])", re.ASCII)  # A lone - is no value, and is read as NaN.
VALUES = re.compile(rf"(?:(?:{NUMBER}|-)(?:\s+|(?=[;(){{}}\[\]A-Za-z#])|\Z))++", re.ASCII)
SPAN = re.compile(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?(?![\d.,])|\*", re.ASCII)  # 3, 3-5 or *
OPTION = re.compile(r"(defI|defT|actI|actT|max|min|grace|proc):", re.IGNORECASE)
EXAMPLE_DETAIL = re.compile(r"(name|freq|proc):|(\d{1,9})", re.IGNORECASE | re.ASCII)
SET_LETTER = re.compile(r"([ITBitb]):")
BARE_STRING = re.compile(r"[^\s(){}\[\]\"]+")
OLD_SIZE = re.compile(r"\d+(?=\s)")
CLOSERS = {"{": "}", "(": ")", "[": "]", '"': '"', "“": "”"}
MOST_EVENTS = 100_000
INPUT_SIDE = "i"
TARGET_SIDE = "t"
# `def` is the value of a unit that is not given one, and `act` that of a unit in a sparse list.
DEFAULT_OPTIONS = {"defi": 0.0, "deft": 0.0, "acti": 1.0, "actt": 1.0}
TIMING_OPTIONS = {"max", "min", "grace"}
NO_COMMAS = "LENS has no commas. Put spaces between values, as in `0 1`, and write a half as `0.5`."

Span = tuple[int, int] | None  # the first and the last of some units or events; None is all


class Range(NamedTuple):
    """Values for some units of one group, which is LENS's word for a layer."""

    group: str  # "" if none is named
    position: int  # in the text, for messages
    first: int = 0  # if dense: the unit that takes the first of the values
    values: list[float] | None = None  # if dense
    spans: list[Span] | None = None  # if sparse: the units that are on
    value: float | None = None  # if sparse: the value that they take


@dataclass
class Event:
    """One step of an example, which becomes one pattern."""

    options: dict[str, float]  # by name, in lower case
    ranges: dict[str, list[Range]] = field(default_factory=dict)  # by INPUT_SIDE or TARGET_SIDE


class Example(NamedTuple):
    name: str
    frequency: float
    events: list[Event]


class Parser:
    """Reads a .ex file from start to end. Each `read_` method moves past what it returns."""

    def __init__(self, text: str, source: str) -> None:
        self.text = text.translate(MINUS_SIGNS)
        self.source = source
        self.position = 0
        self.skipped_tcl = False
        self.timing_options: set[str] = set()  # those that the file uses

    def error(self, message: str, position: int | None = None) -> PdpsimError:
        """Return an error at the line of a position, which by default is the present one."""
        line = self.text.count("\n", 0, self.position if position is None else position) + 1
        return PdpsimError(message, f"{self.source}:{line}")

    def unexpected(self, wanted: str) -> PdpsimError:
        """Return the error for finding something other than what is wanted."""
        ahead = self.text[self.position : self.position + 30].split()
        if ahead and "," in ahead[0]:
            return self.error(NO_COMMAS)
        found = quoted(ahead[0]) if ahead else "the end"
        return self.error(f"expected {wanted}, but found {found}. Mend the example.")

    def peek(self) -> str:
        """Move past white space and comments. Return the next character, or "" at the end."""
        if blank := BLANK.match(self.text, self.position):
            self.position = blank.end()
        return self.text[self.position : self.position + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past a pattern if it comes next, and return its match."""
        self.peek()
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def skip(self, mark: str) -> bool:
        """Move past a character if it comes next. Return whether it did."""
        if self.peek() != mark:
            return False
        self.position += 1
        return True

    def numbers_in(self, text: str) -> list[float]:
        """Return the values in a piece of text, with NaN for a lone -."""
        values = [math.nan if word == "-" else float(word) for word in text.split()]
        if math.inf in values or -math.inf in values:
            raise self.error("a number is too large. Mend it.")
        return values

    def read_value(self) -> float:
        if not (match := self.take(VALUE)):
            raise self.unexpected("a number")
        return self.numbers_in(match[0])[0]

    def read_string(self) -> str:
        """Read a bare word, or whatever stands within quotes or brackets, which may nest."""
        opener = self.peek()
        if opener not in CLOSERS:
            if not (match := self.take(BARE_STRING)):
                raise self.unexpected("a name")
            return match[0]
        closer = CLOSERS[opener]
        start = self.position + 1
        # A character after a backslash is matched too, so that it neither opens nor closes.
        marks = re.compile(rf"\\.|[{re.escape(opener + closer)}]", re.DOTALL)
        depth = 1
        for mark in marks.finditer(self.text, start):
            if mark[0] == closer:
                depth -= 1
            elif mark[0] == opener:
                depth += 1
            if depth == 0:
                self.position = mark.end()
                return self.text[start : mark.start()]
        raise self.error(f"this {opener} is never closed. Add a {closer}.")

    def skip_tcl(self) -> None:
        self.read_string()
        self.skipped_tcl = True

    def read_options(self) -> dict[str, float]:
        """Read any options, such as `defT:- actI:0.5`, and return them by name in lower case."""
        options = {}
        while match := self.take(OPTION):
            name = match[1].lower()
            if name == "proc":
                self.skip_tcl()
            else:
                options[name] = self.read_value()
        self.timing_options |= options.keys() & TIMING_OPTIONS
        return options

    def read_spans(self) -> list[Span]:
        """Read any numbers of units or events, such as `0 3-5`, or `*` for all."""
        spans: list[Span] = []
        while match := self.take(SPAN):
            if match[0] == "*":
                spans.append(None)
                continue
            first, last = int(match[1]), int(match[2] or match[1])
            if last < first:
                raise self.error(f"the span {match[0]} must rise. Mend it.")
            spans.append((first, last))
        return spans

    def read_examples(self) -> list[Example]:
        """Read the whole file."""
        # An older format begins with two sizes, which are not needed.
        self.take(OLD_SIZE)
        self.take(OLD_SIZE)
        options = DEFAULT_OPTIONS | self.read_options()
        self.skip(";")
        examples = []
        event_count = 0
        while self.peek():
            example = self.read_example(options)
            examples.append(example)
            event_count += len(example.events)
            if event_count > len(self.text) + MOST_EVENTS:
                raise self.error(
                    "the event counts are far beyond what the file fills in. Lower them."
                )
        return examples

    def read_example(self, options: dict[str, float]) -> Example:
        """Read an example, up to its semicolon. `options` are the file's own."""
        name, frequency, count = self.read_example_details()
        events = [Event(options) for _ in range(count)]
        # A side's values go to the events last chosen in brackets, or else to its next event.
        chosen: dict[str, list[int]] = {}
        next_event = {INPUT_SIDE: 0, TARGET_SIDE: 0}
        while not self.skip(";"):
            if self.skip("["):
                chosen = dict.fromkeys((INPUT_SIDE, TARGET_SIDE), self.read_event_list(events))
            elif match := self.take(SET_LETTER):
                self.read_set(match[1], events, chosen, next_event)
            else:
                raise self.unexpected("I:, T: or the ; that ends an example")
        return Example(name, frequency, events)

    def read_example_details(self) -> tuple[str, float, int]:
        """Read the start of an example. Return its name, its frequency and its number of events."""
        name = ""
        frequency = 1.0
        count = 1
        while match := self.take(EXAMPLE_DETAIL):
            key = (match[1] or "").lower()
            if key == "freq":
                frequency = self.read_value()
            elif key == "name":
                name = self.read_string()
            elif key == "proc":
                self.skip_tcl()
            else:
                count = int(match[2])
                if not 0 < count <= MOST_EVENTS:
                    raise self.error(
                        f"an example has from 1 to {MOST_EVENTS:,} events, not {count}."
                    )
        return name, frequency, count

    def read_event_list(self, events: list[Event]) -> list[int]:
        """Read `0-2 actI:0.5]`, give those events the options, and return their numbers."""
        every_event = (0, len(events) - 1)
        spans = [span or every_event for span in self.read_spans()] or [every_event]
        self.check_event(max(last for _, last in spans), events)
        numbers = [number for first, last in spans for number in range(first, last + 1)]
        options = self.read_options()
        if not self.skip("]"):
            raise self.unexpected("]")
        for number in numbers:
            events[number].options = events[number].options | options
        return numbers

    def check_event(self, number: int, events: list[Event]) -> None:
        """Check that an example has an event with this number, from 0."""
        if number >= len(events):
            remedy = "Put the count of events first in the example, after any name, or add a ;."
            raise self.error(
                f"this is event {number + 1} of an example with {len(events)}. {remedy}"
            )

    def read_set(
        self,
        letter: str,
        events: list[Event],
        chosen: dict[str, list[int]],
        next_event: dict[str, int],
    ) -> None:
        """Read the values after `I:`, `T:` or `B:`, and give them to the events that they are for.

        `chosen` and `next_event` say, by side, which events those are. Both are brought up to date.
        """
        ranges = self.read_ranges(dense=letter.isupper())
        sides = [INPUT_SIDE, TARGET_SIDE] if letter in "Bb" else [letter.lower()]
        for side in sides:
            numbers = chosen.pop(side, None) or [next_event[side]]
            self.check_event(max(numbers), events)
            next_event[side] = max(next_event[side], max(numbers) + 1)
            # After `b:`, the targets take the inputs' active value too.
            active = events[numbers[0]].options[f"act{sides[0]}"]
            with_values = [
                each._replace(value=active) if each.value is None else each for each in ranges
            ]
            for number in numbers:
                # A list such as [0 0] may choose the same event twice, and that is no clash.
                if events[number].ranges.setdefault(side, with_values) is not with_values:
                    raise self.error(f"event {number} is given two sets of values. Remove one.")

    def read_ranges(self, dense: bool) -> list[Range]:
        """Read the ranges of one set of values. `dense` says of which kind the first is.

        Each later one has a prefix: `(group first-unit)` if dense, and `{group value}` if sparse.
        """
        ranges = []
        group = ""
        number = None
        while True:
            found = self.read_dense(group, number) if dense else self.read_sparse(group, number)
            if found:
                ranges.append(found)
            if self.peek() not in ("(", "{"):
                return ranges
            dense = self.peek() == "("
            group, number = self.read_prefix()

    def read_prefix(self) -> tuple[str, float | None]:
        """Read the brackets before a range. Return the group and the number in them, if any."""
        words = self.read_string().split()
        if any("," in word for word in words):
            raise self.error(NO_COMMAS)
        group = " ".join(word for word in words if not VALUE.fullmatch(word)).strip('{}"')
        numbers = [word for word in words if VALUE.fullmatch(word)]
        return group, self.numbers_in(numbers[0])[0] if numbers else None

    def read_dense(self, group: str, first: float | None) -> Range | None:
        """Read values for the units of a group, from unit `first` on; None if none follow."""
        position = self.position
        values = []
        while match := self.take(VALUES):
            values += self.numbers_in(match[0])
        if first is not None and not (first >= 0 and first.is_integer()):
            raise self.error("a range's first unit must be a whole number from 0.", position)
        return Range(group, position, int(first or 0), values) if values else None

    def read_sparse(self, group: str, value: float | None) -> Range | None:
        """Read a list of the units of a group that take `value`. Return None if none follow."""
        position = self.position
        spans = self.read_spans()
        return Range(group, position, spans=spans, value=value) if spans else None
