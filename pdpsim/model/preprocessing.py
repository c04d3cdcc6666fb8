"""What a net's training patterns have fixed: the coding of their columns, and their scaling.

A saved run and an exported spec hold this under the key `plan`, so that every later file is read
as the first was.
"""

from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import INPUTS, ROLES, SPLITS, TARGETS, Coding, Field, size_of
from pdpsim.data.scaling import Scale, Scaling
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec
from pdpsim.spec.to_yaml import plain

FIELD_READERS: dict[str, values.Reader] = {
    "role": values.one_of(ROLES),
    "place": values.whole(0),
    "heading": str,  # as it is: a DataFrame's may have spaces at its ends
    "words": values.flag,
    "classes": values.texts,
    "shared": values.flag,
}


class Preprocessing(NamedTuple):
    """How the rows of a file become the values that a net is given."""

    coding: Coding = Coding()
    scale: str = "none"  # the kind of scaling, as the training key names it
    scaling: Scaling = Scaling()

    @property
    def is_trivial(self) -> bool:
        """True if a file's values go to the net just as they stand."""
        is_scaled = self.scale != "none" or self.scaling.is_used
        return not (self.coding.fields or is_scaled or self.scaling.fills.size)


def preprocessing_content(preprocessing: Preprocessing) -> dict[str, Any]:
    """Return the preprocessing as plain values, for the `plan` section of a spec."""
    coding = preprocessing.coding
    scaling = preprocessing.scaling
    content = {"scale": preprocessing.scale, "named": coding.named, "measured": coding.measured}
    arrays = {
        "input_centres": scaling.inputs.centres,
        "input_spreads": scaling.inputs.spreads,
        "target_centres": scaling.targets.centres,
        "target_spreads": scaling.targets.spreads,
        "fills": scaling.fills,
    }
    content |= {key: array.tolist() for key, array in arrays.items() if array.size}
    if coding.is_sentences:
        content["sentences"] = True
    if coding.split:
        content["split"] = coding.split
    if coding.fields:
        content["columns"] = [field_content(field) for field in coding.fields]
    return content


def field_content(field: Field) -> dict[str, Any]:
    """Return one column's coding as a mapping, without the keys that are empty or false."""
    return {key: plain(value) for key, value in field._asdict().items() if value or key == "place"}


def short_preprocessing_content(preprocessing: Preprocessing) -> dict[str, Any]:
    """Return the `plan` section with each column as a list.

    As mappings, the columns of a wide table would need more keys than a spec's file may have.
    """
    content = preprocessing_content(preprocessing)
    if preprocessing.coding.fields:
        content["columns"] = [short_field(field) for field in preprocessing.coding.fields]
    return content


def short_field(field: Field) -> list[Any]:
    """Return one column's coding as a list, without the empty or false items at its end."""
    items = [field.role, field.place, field.heading, field.words, list(field.classes), field.shared]
    while len(items) > 2 and not items[-1]:
        items.pop()
    return items


def read_field(item: Any) -> Field:
    """Read one column's coding, from a mapping or from a list."""
    if isinstance(item, list):
        item = zip(Field._fields, item, strict=False)
    return Field(**{key: FIELD_READERS[key](value) for key, value in dict(item).items()})


def read_preprocessing(document: Document, spec: Spec) -> Preprocessing | None:
    """Return the preprocessing in a trained net's spec, or None if the spec is of a new net."""
    if "plan" not in document.content:
        return None
    try:
        preprocessing = preprocessing_from(dict(document.content["plan"]))
    except (KeyError, TypeError, ValueError):
        preprocessing = None
    if preprocessing is None or not suits_net(preprocessing, spec):
        cause = "pdpsim wrote it for other layers, or it has been edited"
        message = f"the `plan` does not fit the net: {cause}. Train the first spec afresh."
        raise PdpsimError(message, document.where("plan"))
    return preprocessing


def preprocessing_from(content: dict[str, Any]) -> Preprocessing:
    """Read a `plan` section. One that is damaged raises KeyError, TypeError or ValueError."""

    def array(key: str) -> Any:
        return values.array_of(values.number)(content.get(key, []))

    coding = Coding(
        fields=tuple(map(read_field, content.get("columns", ()))),
        named=values.flag(content["named"]),
        measured=values.flag(content["measured"]),
        is_sentences=values.flag(content.get("sentences", False)),
        split=values.one_of(SPLITS)(content["split"]) if "split" in content else "",
    )
    inputs = Scale(array("input_centres"), array("input_spreads"))
    targets = Scale(array("target_centres"), array("target_spreads"))
    scaling = Scaling(inputs, targets, array("fills"))
    return Preprocessing(coding, values.scale(content["scale"]), scaling)


def suits_net(preprocessing: Preprocessing, spec: Spec) -> bool:
    """True if a preprocessing is sound, and is for as many inputs and outputs as this net has."""
    coding = preprocessing.coding
    scaling = preprocessing.scaling
    inputs = sum(layer.size for layer in spec.side(INPUT))
    outputs = sum(layer.size for layer in spec.side(OUTPUT))
    return (
        suits_side(coding.having(INPUTS), scaling.inputs, inputs)
        and suits_side(coding.having(TARGETS), scaling.targets, outputs)
        and scaling.fills.shape in ((0,), (inputs,))
    )


def suits_side(fields: list[Field], scale: Scale, units: int) -> bool:
    """True if these columns and this scale are sound, and each is empty or for so many units."""
    if size_of(fields) not in (0, units) or scale.centres.shape not in ((0,), (units,)):
        return False
    if scale.spreads.shape != scale.centres.shape or not np.all(scale.spreads > 0):
        return False
    return all(len(field.classes) == 2 for field in fields if field.shared)
