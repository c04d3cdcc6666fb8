"""Weights that are set by hand, or added to another net's."""

from collections.abc import Mapping

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.model.model import Model
from pdpsim.model.names import find_weight
from pdpsim.spec import values


def with_named_weights(model: Model, weights: Floats, given: Mapping[str, float]) -> Floats:
    """Return a copy of the weights, with each that is named, and any tied to it, set to a value."""
    changed = weights.copy()
    tied_to = model.network.wiring.tied_to
    for name, value in given.items():
        number = values.checked(name, values.number, value)
        changed[tied_to == tied_to[find_weight(model, name)]] = number
    return changed


def check_can_be_added(mine: Model, other: Model) -> None:
    """Check that two nets have weights of the same shapes, for patterns that are scaled alike."""
    if block_shapes(mine) != block_shapes(other):
        message = f"its layers differ from those of {mine.name}, so their weights cannot be added."
        raise PdpsimError(message, other.name)
    if jsonable(mine.scaling.scales()) != jsonable(other.scaling.scales()):
        message = f"it is scaled otherwise than {mine.name}, so their weights cannot be added."
        raise PdpsimError(f"{message} Train both with `scale: none`.", other.name)


def block_shapes(model: Model) -> list[tuple[bool, tuple[int, int]]]:
    """Return, for each block of weights, whether it is of biases, and its shape."""
    return [(block.sender is None, block.shape) for block in model.network.blocks]
