"""What the training patterns have fixed, as a spec's `plan`: its columns, and its scaling.

A saved run and an exported spec hold this, so that every later file is read as the first was.
"""

from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.data.plan import INPUTS, ROLES, TARGETS, Field, Plan, size_of
from pdpsim.data.scaling import Scale, Scaling
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec
from pdpsim.spec.writing import plain

FIELD_READERS: dict[str, values.Reader] = {
    "role": values.one_of(ROLES),
    "place": values.whole(0),
    "heading": str,  # as it is: a DataFrame's may have spaces at its ends
    "words": values.flag,
    "classes": values.texts,
    "shared": values.flag,
}
ARRAYS = ("input_centres", "input_spreads", "target_centres", "target_spreads", "fills")


class Fitted(NamedTuple):
    plan: Plan = Plan()
    scale: str = "none"
    scaling: Scaling = Scaling()

    @property
    def is_trivial(self) -> bool:
        is_scaled = self.scale != "none" or self.scaling.is_used
        return not (self.plan.fields or is_scaled or self.scaling.fills.size)


def plan_content(fitted: Fitted) -> dict[str, Any]:
    plan, scaling = fitted.plan, fitted.scaling
    columns = [
        {key: plain(value) for key, value in field._asdict().items() if value or key == "place"}
        for field in plan.fields
    ]
    content = {"scale": fitted.scale, "named": plan.named, "measured": plan.measured}
    arrays = zip(ARRAYS, (*scaling.inputs, *scaling.targets, scaling.fills), strict=True)
    content |= {key: array.tolist() for key, array in arrays if array.size}
    content |= {"sentences": True} if plan.is_text else {}
    return content | ({"columns": columns} if columns else {})


def short_plan_content(fitted: Fitted) -> dict[str, Any]:
    """Give each column as a list, as a wide table would need more keys than a spec may have."""
    content = plan_content(fitted)
    if fitted.plan.fields:
        content["columns"] = [short_field(field) for field in fitted.plan.fields]
    return content


def short_field(field: Field) -> list[Any]:
    items = [field.role, field.place, field.heading, field.words, list(field.classes), field.shared]
    while len(items) > 2 and not items[-1]:
        items.pop()
    return items


def read_field(item: Any) -> Field:
    given = zip(Field._fields, item, strict=False) if isinstance(item, list) else dict(item).items()
    return Field(**{key: FIELD_READERS[key](value) for key, value in given})


def read_plan(document: Document, spec: Spec) -> Fitted | None:
    if "plan" not in document.content:
        return None
    try:
        content = dict(document.content["plan"])
        fields = tuple(map(read_field, content.get("columns", ())))
        plan = Plan(
            fields,
            values.flag(content["named"]),
            values.flag(content["measured"]),
            values.flag(content.get("sentences", False)),
        )
        arrays = [values.array_of(values.number)(content.get(key, [])) for key in ARRAYS]
        scaling = Scaling(Scale(*arrays[:2]), Scale(*arrays[2:4]), arrays[4])
        fitted = Fitted(plan, values.scale(content["scale"]), scaling)
    except (KeyError, TypeError, ValueError):
        fitted = None
    if fitted is None or not fits(fitted, spec):
        message = (
            "the `plan` does not fit the net: pdpsim wrote it for other layers, or it has been"
        )
        raise PdpsimError(f"{message} edited. Train the first spec afresh.", document.where("plan"))
    return fitted


def fits(fitted: Fitted, spec: Spec) -> bool:
    scaling = fitted.scaling
    for role, key, scale, more in (
        (INPUT, INPUTS, scaling.inputs, [scaling.fills]),
        (OUTPUT, TARGETS, scaling.targets, []),
    ):
        size, fields = sum(layer.size for layer in spec.side(role)), fitted.plan.having(key)
        shapes = {array.shape for array in (*scale, *more)} | {(size_of(fields),)}
        if not shapes <= {(0,), (size,)} or scale.centres.shape != scale.spreads.shape:
            return False
        if not np.all(scale.spreads > 0) or any(f.shared and len(f.classes) != 2 for f in fields):
            return False
    return True
