"""A spec as nested mappings and lists, before its values mean anything, with where each came from.

Scalars stay text. YAML's own typing would misread 1e-3, -.5, 010 and a unit named `no`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import read_text

Keys = tuple[str | int, ...]  # the way to a value: ("layers", "hidden", "size")

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
CURLY_QUOTED = re.compile(r"(?<![^\s\[{,:])[“„‘]([^“”„‘’\n\"]*)[”“’](?=[ \t]*(?:[\]},:#]|$))", re.M)
# Either rows after a `|`, which stay as typed; or a key with no space after its colon.
ROWS_OR_TIGHT_KEY = re.compile(
    r"^( *)((?:- )?[A-Za-z_]\w*):(?:( *[|>][-+\d]* *(?:#.*)?(?:\n(?:\1 .*| *$))*+)|(?=[-+.\[{\w]))",
    re.M,
)
SOURCE_KEYS = ("inputs", "sentences")  # any other key in test_patterns names a set
NAMED_BY_USER = (("layers",), ("sweep", "vary"))


@dataclass(frozen=True)
class Document:
    content: dict[str, Any]
    name: str = "spec"
    path: Path | None = None
    places: dict[Keys, str] = field(default_factory=dict)
    bundled: bool = False
    is_filled_in: bool = False  # it is a trained net's, with every default written in

    def where(self, *keys: str | int) -> str:
        """`file:line` of a value, or of the nearest one around it; or the option that set it."""
        for length in range(len(keys), 0, -1):
            if keys[:length] in self.places:
                return self.places[keys[:length]]
        return self.name if self.path or not keys else ".".join(map(str, keys))

    def with_training(self, **settings: Any) -> "Document":
        section = (self.content.get("training") or {}) | settings
        return replace(self, content=self.content | {"training": section})


def plain_key(key: object, within: Keys = ()) -> str:
    """`Init-Range` is `init_range`. Layer names are the user's own, and stay as they are."""
    text = str(key).strip()
    if text.isidentifier() and text.islower():  # as nearly all are, and specs are copied often
        return text
    in_phase = within[2:] if within[:1] == ("phases",) else ()
    is_set = ("test_patterns",) in (within, in_phase[-1:]) and text.lower() not in SOURCE_KEYS
    is_path = in_phase == ("set",)
    return (
        text if within in NAMED_BY_USER or is_set or is_path else re.sub(r"[- ]", "_", text.lower())
    )


def read_document(path: Path, name: str) -> Document:
    places: dict[Keys, str] = {}
    content = parse_yaml(read_text(path, limits.SPEC_BYTES), name, places)
    if not isinstance(content, dict):
        example = "It should have lines such as `layers:` and `patterns:`; see `pdpsim examples`."
        raise PdpsimError(f"this is not a network spec. {example}", f"{name}:1")
    return Document(content, name, path, places)


def from_mapping(content: Mapping[str, Any]) -> Document:
    def copied(value: Any, keys: Keys) -> Any:
        limits.check(len(keys), limits.SPEC_NESTING, "levels of nesting", Document.name)
        if isinstance(value, Mapping):
            names = [plain_key(key, keys) for key in value]
            return {n: copied(v, (*keys, n)) for n, v in zip(names, value.values(), strict=True)}
        if keys in (("connections",), ("phases",)) and isinstance(value, list | tuple):
            return [copied(item, (*keys, index)) for index, item in enumerate(value)]
        return value

    return Document(copied(content, ()))


def parse_yaml(text: str, name: str, places: dict[Keys, str] | None = None) -> Any:
    if "\t" in text:
        text = re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(4), text, flags=re.M)
    if not text.isascii():
        text = CURLY_QUOTED.sub(r'"\1"', text)
    if places is not None:
        text = ROWS_OR_TIGHT_KEY.sub(r"\1\2: \3", text)
    try:
        return Reader(yaml.parse(text, Loader=LOADER), name, places).document()
    except yaml.MarkedYAMLError as error:
        lacks_colon = "simple key" in str(error.context)
        opened = error.context_mark if lacks_colon or "flow" in str(error.context) else None
        mark = opened or error.problem_mark
        remedy = "Check the indentation and brackets, and put quotes around text with : or * in it."
        remedy = "Write `key: value`, with a colon and a space." if lacks_colon else remedy
        where = f"{name}:{mark.line + 1}" if mark and places is not None else name
        raise PdpsimError(f"this is not valid YAML: {error.problem}. {remedy}", where) from None
    except (yaml.YAMLError, UnicodeError):
        odd = re.search("[^\t\n -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = text.count("\n", 0, odd.start() if odd else 0) + 1
        raise PdpsimError("a control character is here. Delete it.", f"{name}:{line}") from None


def line_of(event: Any) -> int:
    return event.start_mark.line + 1


class Reader:
    """Builds values from YAML's events, and counts them as it goes."""

    def __init__(self, events: Iterator[Any], name: str, places: dict[Keys, str] | None) -> None:
        self.events, self.name, self.places = events, name, places
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = self.key_count = 0

    def at(self, event: Any) -> str:
        return self.name if self.places is None else f"{self.name}:{line_of(event)}"

    def document(self) -> Any:
        content = ""
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.value(event, ())
                if value and isinstance(content, dict):
                    message = "a line `---` has begun a second spec. Remove it, or indent it."
                    raise PdpsimError(message, self.at(event))
                content = value or content
        return content

    def value(self, event: Any, keys: Keys) -> Any:
        before = self.count
        self.count += 1
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value.rstrip("\n") + "\n" if event.style == "|" else event.value
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                message = f"*{event.anchor} refers to nothing. Put quotes around it if it is text."
                raise PdpsimError(message, self.at(event))
            value, size = self.anchors[event.anchor]
            self.count += size
        else:
            limits.check(len(keys) + 1, limits.SPEC_NESTING, "levels of nesting", self.at(event))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self.sequence(keys) if is_list else self.mapping(keys)
        if self.count > limits.SPEC_VALUES:
            limits.check(self.count, limits.SPEC_VALUES, "values", self.at(event))
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before
        return value

    def sequence(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if self.places is not None and (len(keys) == 1 or type(event) is not yaml.ScalarEvent):
                self.places[(*keys, len(items))] = self.at(event)
            items.append(self.value(event, (*keys, len(items))))
        return items

    def mapping(self, keys: Keys) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines: dict[str, int] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise PdpsimError("a key must be a word. Check the brackets.", self.at(event))
            key, line = plain_key(event.value, keys), line_of(event)
            if key in lines:
                message = f"{quoted(key)} is given twice, on line {lines[key]} and line {line}."
                raise PdpsimError(f"{message} Remove one.", self.at(event))
            lines[key] = line
            self.key_count += 1
            limits.check(self.key_count, limits.SPEC_KEYS, "keys", self.at(event))
            if self.places is not None:
                self.places[(*keys, key)] = self.at(event)
            value = self.value(next(self.events), (*keys, key))
            merges = key == "<<" and not event.style and isinstance(value, dict)
            items = {**value, **items} if merges else items
            if not merges:
                items[key] = value
        return items
