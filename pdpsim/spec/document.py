"""A spec as nested mappings and lists, whose values are not yet read, and where each came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pdpsim.base import limits

Keys = tuple[str | int, ...]  # the way to a value: ("layers", "hidden", "size")

SPEC = "spec"
OPTION = "option"
DEFAULT = "default"

SOURCE_KEYS = ("inputs", "sentences")  # any other key in test_patterns names a set


class Origin(NamedTuple):
    """Where a value came from: the spec, an option, or neither, so that it is a default."""

    kind: str  # SPEC, OPTION or DEFAULT
    where: str  # how an error points to it: `xor.yaml:7`, or `--lrate`
    line: int = 0  # its line, if it is in a spec's file
    option_key: str = ""  # the full key that was given, if it is an option

    @property
    def is_option(self) -> bool:
        return self.kind == OPTION


@dataclass(frozen=True)
class Document:
    """The content of a spec, with any options written into it."""

    content: dict[str, Any]
    name: str = "spec"
    path: Path | None = None
    origins: dict[Keys, Origin] = field(default_factory=dict)  # of the file's keys, and options
    bundled: bool = False  # it is one of pdpsim's examples
    is_filled_in: bool = False  # it is a trained net's, with every default written in
    had_lists: bool = False  # its lists in `from` and `to` have been made into single connections

    def origin(self, *keys: str | int) -> Origin:
        """Return where the value at these keys came from."""
        nearest = self.nearest_origin(keys)
        if self.has(keys):
            return nearest
        return Origin(DEFAULT, nearest.where)

    def where(self, *keys: str | int) -> str:
        """Return the place that an error about this value should name: a line, or an option."""
        return self.nearest_origin(keys).where

    def nearest_origin(self, keys: Keys) -> Origin:
        """Return the origin of a value, or else that of the nearest section around it."""
        for length in range(len(keys), 0, -1):
            if keys[:length] in self.origins:
                return self.origins[keys[:length]]
        if self.path or not keys:
            return Origin(SPEC, self.name)
        # A spec that was given as a Python dict has no lines, so its keys show the way.
        return Origin(SPEC, ".".join(map(str, keys)))

    def has(self, keys: Keys) -> bool:
        """True if the content has a value at these keys."""
        try:
            self.value_at(keys)
        except (LookupError, TypeError):
            return False
        return True

    def value_at(self, keys: Keys) -> Any:
        value: Any = self.content
        for key in keys:
            value = value[key]
        return value

    @property
    def options(self) -> dict[str, Keys]:
        """For each full key that an option has given, the way to its value in the content."""
        return {each.option_key: keys for keys, each in self.origins.items() if each.is_option}

    def with_training(self, **settings: Any) -> "Document":
        """Return a copy whose training section has these settings."""
        section = (self.content.get("training") or {}) | settings
        return replace(self, content=self.content | {"training": section})


def plain_key(key: object, within: Keys = ()) -> str:
    """Return the one spelling of a key, so that `Init-Range` is `init_range`.

    `within` is the way to the section that holds the key. A name that the user chose is kept.
    """
    text = str(key).strip()
    if text.isidentifier() and text.islower():  # as nearly all are, and specs are copied often
        return text
    if is_named_by_user(text, within):
        return text
    return re.sub(r"[- ]", "_", text.lower())


def is_named_by_user(key: str, within: Keys) -> bool:
    """True if a key is a name, such as that of a layer, or is a path that may hold a name."""
    if within in (("layers",), ("conditions",), ("sweep", "vary")):
        return True
    if within[:1] == ("layers",) and within[2:] == ("codes",):
        return True
    within_item = within[2:] if within[:1] in (("phases",), ("tests",)) else ()
    if within_item == ("set",):
        return True
    in_test_patterns = within == ("test_patterns",) or within_item[-1:] == ("test_patterns",)
    return in_test_patterns and key.lower() not in SOURCE_KEYS


def from_mapping(content: Mapping[str, Any]) -> Document:
    """Return the document of a spec that is given as a Python dict."""
    return Document(copy_of(content))


def copy_of(value: Any, keys: Keys = ()) -> Any:
    """Copy a spec's nested sections, with every key in its plain spelling.

    The values within them are shared with the original. `keys` is the way to `value`.
    """
    limits.check(len(keys), limits.SPEC_NESTING, "levels of nesting", Document.name)
    if isinstance(value, Mapping):
        section = {}
        for key, item in value.items():
            name = plain_key(key, keys)
            section[name] = copy_of(item, (*keys, name))
        return section
    if keys in (("connections",), ("phases",), ("tests",)) and isinstance(value, list | tuple):
        return [copy_of(item, (*keys, index)) for index, item in enumerate(value)]
    return value
