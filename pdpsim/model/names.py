"""Finding the units and the weights that a user names."""

from collections.abc import Callable

from pdpsim.base.errors import PdpsimError, quoted, unknown
from pdpsim.model.model import Model


def find_unit(model: Model, name: str) -> tuple[str, int]:
    """Return the layer and index of a unit that is given as NAME, LAYER.NAME or LAYER.NUMBER."""
    found = units_called(model, name, str) or units_called(model, name, str.casefold)
    if len(found) == 1:
        return found[0]
    if found:
        raise PdpsimError(f"several layers have a unit {name}. Write {found[0][0]}.{name}.")
    check_arrow_is_whole(name)
    if name.endswith("%"):
        first_layer = next(iter(model.unit_names))
        raise PdpsimError(f"a share is of a layer. Write it like {first_layer}:{name}.")
    known = [unit for units in model.unit_names.values() for unit in units]
    raise PdpsimError(unknown("unit", name, known))


def units_called(model: Model, name: str, spelling: Callable[[str], str]) -> list[tuple[str, int]]:
    """Return the layer and index of each unit that has this name, once both are spelt one way."""
    return [
        (layer, index)
        for layer, units in model.unit_names.items()
        for index, unit in enumerate(units)
        if spelling(name) in map(spelling, (unit, f"{layer}.{unit}", f"{layer}.{index + 1}"))
    ]


def check_arrow_is_whole(name: str) -> None:
    """Refuse a name such as `i1-`. Without quotes, a shell takes all from the `>` for a file."""
    if name.endswith("-"):
        remedy = 'Put double quotes around it, as in "i1->h1", and delete the file that was made.'
        raise PdpsimError(f"{quoted(name)} has lost the rest of its arrow. {remedy}")


def find_weight(model: Model, name: str) -> int:
    """Return the index of a weight that is given as SENDER->RECEIVER or bias->RECEIVER."""
    sender, arrow, receiver = (part.strip() for part in name.partition("->"))
    if not arrow:
        check_arrow_is_whole(name)
        raise PdpsimError(f"{name} is not a weight. Write it like {weight_name(model, -1)}.")
    layer, row = find_unit(model, receiver)
    if sender.lower() == "bias":
        source, column = None, 0
    else:
        source, column = find_unit(model, sender)
    for block in model.network.into(layer):
        index = block.span.start + row * block.shape[1] + column
        if block.sender == source and model.network.exists[index]:
            return index
    raise PdpsimError(f"the net has no weight {name}. `pdpsim weights` shows those it has.")


def weight_name(model: Model, index: int) -> str:
    """Return the name of the weight at an index, as SENDER->RECEIVER. -1 is the last weight."""
    index %= len(model.network.start)
    block = next(block for block in model.network.blocks if index < block.span.stop)
    row, column = divmod(index - block.span.start, block.shape[1])
    sender = model.unit_names[block.sender][column] if block.sender else "bias"
    return f"{sender}->{model.unit_names[block.receiver][row]}"
