"""The syntax of LENS's text .ex files. Tcl in `proc:` is skipped, and never run."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import MINUS_SIGNS

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BLANK = re.compile(r"(?:\s+|#[^\n]*)++")
VALUE = re.compile(rf"{NUMBER}|-(?![\d.])", re.ASCII)
VALUES = re.compile(rf"(?:(?:{NUMBER}|-)(?:\s+|(?=[;(){{}}\[\]A-Za-z#])|\Z))++", re.ASCII)
SPAN = re.compile(r"(\d{1,9})(?:\s*-(\d{1,9}))?(?![\d.,])|\*", re.ASCII)
OPTION = re.compile(r"(defI|defT|actI|actT|max|min|grace|proc):", re.IGNORECASE)
DETAIL = re.compile(r"(name|freq|proc):|(\d{1,9})", re.IGNORECASE | re.ASCII)
SET = re.compile(r"([ITBitb]):")
BARE = re.compile(r"[^\s(){}\[\]\"]+")
CLOSERS = {"{": "}", "(": ")", "[": "]", '"': '"', "“": "”"}
MOST_EVENTS = 100_000

Span = tuple[int, int] | None  # first and last; None is all


class Range(NamedTuple):
    group: str
    position: int  # in the text, for messages
    first: int = 0
    values: list[float] | None = None  # dense
    spans: list[Span] | None = None  # sparse
    value: float | None = None


@dataclass
class Event:
    options: dict[str, float]
    ranges: dict[str, list[Range]] = field(default_factory=dict)  # by side: "i" or "t"


class Example(NamedTuple):
    name: str
    frequency: float
    events: list[Event]


class Parser:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source, self.position = text.translate(MINUS_SIGNS), source, 0
        self.skipped_tcl, self.timing = False, set[str]()

    def fault(self, message: str, position: int | None = None) -> PdpsimError:
        line = self.text.count("\n", 0, self.position if position is None else position) + 1
        return PdpsimError(message, f"{self.source}:{line}")

    def unexpected(self, wanted: str) -> PdpsimError:
        found = self.text[self.position : self.position + 30].split()
        return self.fault(
            f"expected {wanted}, but found {quoted(found[0]) if found else 'the end'}. Mend the"
            " example."
        )

    def peek(self) -> str:
        if blank := BLANK.match(self.text, self.position):
            self.position = blank.end()
        return self.text[self.position : self.position + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self.position += found
        return found

    def value(self) -> float:
        if not (match := self.take(VALUE)):
            raise self.unexpected("a number")
        return self.numbers(match[0])[0]

    def numbers(self, text: str) -> list[float]:
        values = [
            math.nan if word == "-" else float(word) for word in text.replace(",", ".").split()
        ]
        if math.inf in values or -math.inf in values:
            raise self.fault("a number is too large. Mend it.")
        return values

    def string(self) -> str:
        if self.peek() not in CLOSERS:
            if not (match := self.take(BARE)):
                raise self.unexpected("a name")
            return match[0]
        start, opener, depth = self.position, self.peek(), 1
        marks = re.compile(rf"\\.|[{re.escape(opener + CLOSERS[opener])}]", re.DOTALL)
        for mark in marks.finditer(self.text, start + 1):
            depth += -1 if mark[0] == CLOSERS[opener] else mark[0] == opener
            if not depth:
                self.position = mark.end()
                return self.text[start + 1 : mark.start()]
        raise self.fault(f"this {opener} is never closed. Add a {CLOSERS[opener]}.")

    def options(self) -> dict[str, float]:
        found = {}
        while match := self.take(OPTION):
            if match[1].lower() == "proc":
                self.skipped_tcl = self.string() is not None
            else:
                found[match[1].lower()] = self.value()
        self.timing |= found.keys() & {"max", "min", "grace"}
        return found

    def spans(self) -> list[Span]:
        found: list[Span] = []
        while match := self.take(SPAN):
            found.append((int(match[1]), int(match[2] or match[1])) if match[1] else None)
            if match[2] and int(match[2]) < int(match[1]):
                raise self.fault(f"the span {match[0]} must rise. Mend it.")
        return found

    def examples(self) -> list[Example]:
        for _ in range(2):  # sizes, from an older format
            self.take(re.compile(r"\d+(?=\s)"))
        header = {"defi": 0.0, "deft": 0.0, "acti": 1.0, "actt": 1.0} | self.options()
        self.skip(";")
        found, events = [], 0
        while self.peek():
            found.append(self.example(header))
            if (events := events + len(found[-1].events)) > len(self.text) + MOST_EVENTS:
                raise self.fault(
                    "the event counts are far beyond what the file fills in. Lower them."
                )
        return found

    def example(self, header: dict[str, float]) -> Example:
        name, frequency, count = "", 1.0, 1
        while match := self.take(DETAIL):
            key = (match[1] or "").lower()
            if key == "freq":
                frequency = self.value()
            elif key == "name":
                name = self.string()
            elif key:
                self.skipped_tcl = self.string() is not None
            elif not 0 < (count := int(match[2])) <= MOST_EVENTS:
                raise self.fault(f"an example has from 1 to {MOST_EVENTS:,} events, not {count}.")
        events = [Event(header) for _ in range(count)]
        counters, pending = {"i": 0, "t": 0}, dict[str, list[int]]()
        while not self.skip(";"):
            if self.skip("["):
                pending = dict.fromkeys("it", self.event_list(events))
            elif match := self.take(SET):
                self.fill(match[1], events, counters, pending)
            else:
                raise self.unexpected("I:, T: or the ; that ends an example")
        return Example(name, frequency, events)

    def event_list(self, events: list[Event]) -> list[int]:
        spans = [span or (0, len(events) - 1) for span in self.spans() or [None]]
        self.check_event(max(last for _, last in spans), events)
        chosen, options = (
            [k for first, last in spans for k in range(first, last + 1)],
            self.options(),
        )
        if not self.skip("]"):
            raise self.unexpected("]")
        for k in chosen:
            events[k].options = events[k].options | options
        return chosen

    def check_event(self, number: int, events: list[Event]) -> None:
        if number >= len(events):
            remedy = "Put the count of events first in the example, after any name, or add a ;."
            raise self.fault(
                f"this is event {number + 1} of an example with {len(events)}. {remedy}"
            )

    def fill(
        self,
        letter: str,
        events: list[Event],
        counters: dict[str, int],
        pending: dict[str, list[int]],
    ) -> None:
        sides, ranges = letter.lower().replace("b", "it"), self.ranges(dense=letter.isupper())
        for side in sides:
            chosen = pending.pop(side, None) or [counters[side]]
            self.check_event(max(chosen), events)
            counters[side] = max(counters[side], max(chosen) + 1)
            active = events[chosen[0]].options[f"act{sides[0]}"]
            valued = [
                each._replace(value=active) if each.value is None else each for each in ranges
            ]
            for k in chosen:
                if events[k].ranges.setdefault(side, valued) is not valued:
                    raise self.fault(f"event {k} is given two sets of values. Remove one.")

    def ranges(self, dense: bool) -> list[Range]:
        found, group, number = [], "", None
        while True:
            position = self.position
            if dense:
                values = []
                while match := self.take(VALUES):
                    values += self.numbers(match[0])
                if number is not None and not (number >= 0 and number.is_integer()):
                    raise self.fault(
                        "a range's first unit must be a whole number from 0.", position
                    )
                found += [Range(group, position, int(number or 0), values)] if values else []
            elif spans := self.spans():
                found.append(Range(group, position, spans=spans, value=number))
            if self.peek() not in ("(", "{"):
                return found
            dense, words = self.peek() == "(", self.string().split()
            group = " ".join(word for word in words if not VALUE.fullmatch(word)).strip('{}"')
            number = next((self.numbers(word)[0] for word in words if VALUE.fullmatch(word)), None)
