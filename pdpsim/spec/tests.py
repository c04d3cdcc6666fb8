"""Reading the `tests` of a spec: for each, its patterns, its damage, and what it changes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pdpsim.base.errors import PdpsimError
from pdpsim.spec import values
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.overrides import REACHES, item_name
from pdpsim.spec.phases import keys_changed_by, listed_items
from pdpsim.spec.schema import SETTLING_KEYS, TOP_KEYS, TRAINING_KEYS
from pdpsim.spec.sections import check_keys, read_value
from pdpsim.spec.to_yaml import plain

# The names by which a test asks for the net's own patterns.
TRAINING = "training"
HELD_OUT = "held-out"

DAMAGE_READERS = {
    "lesion": values.texts,
    "noise": values.between(0),
    "flip": values.chance,
    "blank": values.texts,
    "repeats": values.whole(1),
}
TEST_KEYS = ("name", "patterns", *DAMAGE_READERS, "set", REACHES, *SETTLING_KEYS)
SCORING_KEYS = ("tolerance", "tmax", "loss", "precision")  # the training keys that a test heeds
NET_SECTIONS = ("layers", "connections", "settling")


class Test(NamedTuple):
    """One item of a spec's `tests`."""

    name: str
    patterns: Any = TRAINING  # the name of a set; or as the spec gives them, until they are read
    damage: Mapping[str, Any] = {}  # under the keys of DAMAGE_READERS
    changes: Mapping[str, Any] = {}  # to the net, by full key
    where: str = ""  # its place in the spec, for errors

    def content(self) -> dict[str, Any]:
        """Return the item of a spec that reads back as this test."""
        content = {"name": self.name, "patterns": self.patterns, **self.damage}
        if self.changes:
            content["set"] = {key: plain(value) for key, value in self.changes.items()}
        return content


def read_tests(document: Document) -> list[Test]:
    """Return a spec's tests, in order. Most specs have none."""
    items = listed_items(document, "test", '{name: mild, lesion: "hidden:10%"}')
    return [read_test(document, index, item) for index, item in enumerate(items)]


def read_test(document: Document, index: int, item: dict[str, Any]) -> Test:
    keys = ("tests", index)
    check_keys(document, keys, item, (*TEST_KEYS, "order"))
    damage = {
        key: read_value(document, (*keys, key), read, item[key])
        for key, read in DAMAGE_READERS.items()
        if not values.is_nothing(item.get(key))
    }
    patterns = item.get("patterns")
    return Test(
        name=item_name(item, index),
        patterns=TRAINING if values.is_nothing(patterns) else patterns,
        damage=damage,
        changes=changes_in(document, keys, item),
        where=document.where(*keys),
    )


def changes_in(document: Document, keys: Keys, item: dict[str, Any]) -> dict[str, Any]:
    """Return what a test changes in the net, by full key. It may not change how it was trained."""
    settings = {key: value for key, value in item.items() if key in (*SETTLING_KEYS, "set")}
    paths = keys_changed_by(document, keys, settings)
    if "order" in item:  # patterns are tested in their own order, so this is that of the units
        paths["unit_order"] = (*keys, "order")
    if REACHES in item:
        paths.setdefault(REACHES, (*keys, REACHES))
    for key, path in paths.items():
        section = key.partition(".")[0]
        is_of_training = key in TRAINING_KEYS and key not in SCORING_KEYS
        if is_of_training or (section in TOP_KEYS and section not in NET_SECTIONS):
            message = f"a test cannot `set` {key}, but only keys of the layers and of settling."
            raise PdpsimError(f"{message} Move it out of `set`.", document.where(*path))
    return {key: document.value_at(path) for key, path in paths.items()}
