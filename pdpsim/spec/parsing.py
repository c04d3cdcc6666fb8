"""Parsing a spec's YAML into a document, and noting the line of each key.

Scalars stay text. YAML's own typing would misread 1e-3, -.5, 010 and a unit named `no`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import read_text
from pdpsim.spec.document import SPEC, Document, Keys, Origin, plain_key

Origins = dict[Keys, Origin]

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# A value in the curly quotes that a word processor types.
CURLY_QUOTED = r"(?m)(?<![^\s\[{,:])[“„‘]([^“”„‘’\n\"]*)[”“’](?=[ \t]*(?:[\]},:#]|$))"
# Either rows after a `|`, which stay as typed; or a key with no space after its colon.
ROWS_OR_TIGHT_KEY = re.compile(
    r"^( *)((?:- )?[A-Za-z_]\w*):(?:( *[|>][-+\d]* *(?:#.*)?(?:\n(?:\1 .*| *$))*+)|(?=[-+.\[{\w]))",
    re.M,
)
NOT_ALLOWED_IN_YAML = "[^\t\n -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"


def read_document(path: Path, name: str) -> Document:
    """Read the spec at `path`. Errors call it `name`."""
    origins: Origins = {}
    content = parse_yaml(read_text(path, limits.SPEC_BYTES), name, origins)
    if not isinstance(content, dict):
        example = "It should have lines such as `layers:` and `patterns:`; see `pdpsim examples`."
        raise PdpsimError(f"this is not a network spec. {example}", f"{name}:1")
    return Document(content, name, path, origins)


def parse_yaml(text: str, name: str, origins: Origins | None = None) -> Any:
    """Return the mappings, lists and texts that some YAML holds.

    For a whole spec, give `origins`, which is then filled in with the line of each key. Without it
    the text is the value of an option, and errors name no line.
    """
    is_spec = origins is not None
    if "\t" in text:
        text = re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(4), text, flags=re.M)
    if not text.isascii():
        text = re.sub(CURLY_QUOTED, r'"\1"', text)
    if is_spec:
        text = ROWS_OR_TIGHT_KEY.sub(r"\1\2: \3", text)
    try:
        return EventReader(yaml.parse(text, Loader=LOADER), name, origins).read_all()
    except yaml.MarkedYAMLError as error:
        raise syntax_error(error, name, names_line=is_spec) from None
    except (yaml.YAMLError, UnicodeError):
        odd = re.search(NOT_ALLOWED_IN_YAML, text)
        line = text.count("\n", 0, odd.start() if odd else 0) + 1
        raise PdpsimError("a control character is here. Delete it.", f"{name}:{line}") from None


def syntax_error(error: yaml.MarkedYAMLError, name: str, names_line: bool) -> PdpsimError:
    """Turn the YAML library's error into one with the line at fault and a remedy."""
    lacks_colon = "simple key" in str(error.context)
    is_in_brackets = "flow" in str(error.context)
    mark = error.problem_mark
    if error.context_mark and (lacks_colon or is_in_brackets):
        mark = error.context_mark  # the library notices these faults only on a later line
    if lacks_colon:
        remedy = "Write `key: value`, with a colon and a space."
    else:
        remedy = "Check the indentation and brackets, and put quotes around text with : or * in it."
    where = f"{name}:{mark.line + 1}" if mark and names_line else name
    return PdpsimError(f"this is not valid YAML: {error.problem}. {remedy}", where)


def line_of(event: Any) -> int:
    return event.start_mark.line + 1


class EventReader:
    """Builds values from the YAML library's events, and holds them to the limits on a spec."""

    def __init__(self, events: Iterator[Any], name: str, origins: Origins | None) -> None:
        self.events = events
        self.name = name
        self.origins = origins
        self.anchors: dict[str, tuple[Any, int]] = {}  # each value, and how many values it holds
        self.value_count = 0
        self.key_count = 0

    def where(self, event: Any) -> str:
        if self.origins is None:
            return self.name
        return f"{self.name}:{line_of(event)}"

    def note_origin(self, keys: Keys, event: Any) -> None:
        if self.origins is not None:
            self.origins[keys] = Origin(SPEC, self.where(event), line_of(event))

    def read_all(self) -> Any:
        """Return the value that the whole text holds. YAML allows several, but a spec is one."""
        content = ""
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.read_value(event, ())
                if value and isinstance(content, dict):
                    message = "a line `---` has begun a second spec. Remove it, or indent it."
                    raise PdpsimError(message, self.where(event))
                content = value or content
        return content

    def read_value(self, event: Any, keys: Keys) -> Any:
        """Return the text, list or mapping that begins with this event."""
        count_before = self.value_count
        self.value_count += 1
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value
            if event.style == "|":  # a line end marks it as rows, even if there is only one
                value = value.rstrip("\n") + "\n"
        elif isinstance(event, yaml.AliasEvent):
            value = self.read_alias(event)
        else:
            limits.check(len(keys) + 1, limits.SPEC_NESTING, "levels of nesting", self.where(event))
            if isinstance(event, yaml.SequenceStartEvent):
                value = self.read_list(keys)
            else:
                value = self.read_mapping(keys)
        if self.value_count > limits.SPEC_VALUES:
            limits.check(self.value_count, limits.SPEC_VALUES, "values", self.where(event))
        if event.anchor:
            self.anchors[event.anchor] = value, self.value_count - count_before
        return value

    def read_alias(self, event: Any) -> Any:
        """Return the value that `*name` refers to, and count all that it holds once more."""
        if event.anchor not in self.anchors:
            message = f"*{event.anchor} refers to nothing. Put quotes around it if it is text."
            raise PdpsimError(message, self.where(event))
        value, count = self.anchors[event.anchor]
        self.value_count += count
        return value

    def read_list(self, keys: Keys) -> list[Any]:
        """Return the items up to the end of the list that has just begun."""
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            item_keys = (*keys, len(items))
            # Noting the line of every number in a matrix of weights would be slow.
            if len(keys) == 1 or type(event) is not yaml.ScalarEvent:
                self.note_origin(item_keys, event)
            items.append(self.read_value(event, item_keys))
        return items

    def read_mapping(self, keys: Keys) -> dict[str, Any]:
        """Return the keys and values up to the end of the mapping that has just begun."""
        items: dict[str, Any] = {}
        lines: dict[str, int] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise PdpsimError("a key must be a word. Check the brackets.", self.where(event))
            key = plain_key(event.value, keys)
            line = line_of(event)
            if key in lines:
                message = f"{quoted(key)} is given twice, on line {lines[key]} and line {line}."
                raise PdpsimError(f"{message} Remove one, or join the two.", self.where(event))
            lines[key] = line
            self.key_count += 1
            limits.check(self.key_count, limits.SPEC_KEYS, "keys", self.where(event))
            self.note_origin((*keys, key), event)
            value = self.read_value(next(self.events), (*keys, key))
            if key == "<<" and not event.style and isinstance(value, dict):  # YAML's merge key
                items = {**value, **items}
            else:
                items[key] = value
        return items
