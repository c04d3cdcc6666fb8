"""Weights that are set by hand, or added to another net's."""

from collections.abc import Mapping

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.model.model import Model
from pdpsim.model.names import find_weight
from pdpsim.spec import values


def with_named_weights(model: Model, weights: Floats, given: Mapping[str, float]) -> Floats:
    vector, tied_to = weights.copy(), model.network.wiring.tied_to
    for name, value in given.items():
        vector[tied_to == tied_to[find_weight(model, name)]] = values.checked(
            name, values.number, value
        )
    return vector


def check_can_be_added(mine: Model, other: Model) -> None:
    shapes = [[(b.sender is None, b.shape) for b in m.network.blocks] for m in (mine, other)]
    if shapes[0] != shapes[1]:
        message = f"its layers differ from those of {mine.name}, so their weights cannot be added."
        raise PdpsimError(message, other.name)
    if jsonable(mine.scaling.scales()) != jsonable(other.scaling.scales()):
        message = f"it is scaled otherwise than {mine.name}, so their weights cannot be added."
        raise PdpsimError(f"{message} Train both with `scale: none`.", other.name)
