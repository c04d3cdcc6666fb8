"""Declaring a key of a spec, as a field of a dataclass."""

from collections.abc import Callable
from dataclasses import field, fields
from typing import Any


def key(read: Callable[[Any], Any], default: Any = None, about: str = "") -> Any:
    """Declare a key of a section: its reader, its default, and its line in `--help`."""
    return field(default=default, metadata={"read": read, "about": about})


def learning_key(read: Callable[[Any], Any], default: Any, about: str) -> Any:
    """Declare a training key that affects only further learning, and so no test of a net."""
    return field(default=default, metadata={"read": read, "about": about, "learning": True})


def keys_of(section: type) -> dict[str, Any]:
    """Return the fields of a section that a user may write, by the names that they write."""
    return {each.name.rstrip("_"): each for each in fields(section) if each.metadata}
