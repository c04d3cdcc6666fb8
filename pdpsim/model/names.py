"""Finding the units and the weights that a user names."""

from collections.abc import Callable
from string import digits

from pdpsim.base.errors import PdpsimError, quoted, unknown
from pdpsim.base.notation import MINUS_SIGNS
from pdpsim.model.model import Model

Unit = tuple[str, int]  # its layer, and its index in that


def find_unit(model: Model, name: str) -> Unit:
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


def find_range(model: Model, text: str) -> tuple[str, range] | None:
    """Return the layer and the indexes of a range such as `p1-p8`; None if the text is not one."""
    if "->" in text or units_called(model, text, str.casefold):
        return None
    text = text.translate(MINUS_SIGNS)
    for dash in (place for place, character in enumerate(text) if character == "-"):
        first, last = text[:dash].strip(), text[dash + 1 :].strip()
        if not (last and units_called(model, first, str.casefold)):
            continue
        if last.isdecimal() and not units_called(model, last, str.casefold):  # as in p1-8
            last = first.rstrip(digits) + last
        (layer, start), (other_layer, end) = find_unit(model, first), find_unit(model, last)
        if layer != other_layer or end < start:
            remedy = "Begin with the earlier unit, and end in the same layer."
            raise PdpsimError(f"{quoted(text)} is not a range of units. {remedy}")
        return layer, range(start, end + 1)
    return None


def units_called(model: Model, name: str, spelling: Callable[[str], str]) -> list[Unit]:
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
        if block.sender == source and model.exists[index]:
            return index
    raise PdpsimError(f"the net has no weight {name}. `pdpsim weights` shows those it has.")


def weight_name(model: Model, index: int) -> str:
    """Return the name of the weight at an index, as SENDER->RECEIVER. -1 is the last weight."""
    index %= len(model.network.start)
    block = next(block for block in model.network.blocks if index < block.span.stop)
    row, column = divmod(index - block.span.start, block.shape[1])
    sender = model.unit_names[block.sender][column] if block.sender else "bias"
    return f"{sender}->{model.unit_names[block.receiver][row]}"
