"""Finding the units and the weights that a user names."""

from pdpsim.base.errors import PdpsimError, quoted, unknown
from pdpsim.model.model import Model


def find_unit(model: Model, name: str) -> tuple[str, int]:
    """The layer and index of a unit that is given as NAME, LAYER.NAME or LAYER.NUMBER."""
    units = [
        (layer, k, u) for layer, names in model.unit_names.items() for k, u in enumerate(names)
    ]
    for spell in (str, str.casefold):
        found = [
            (layer, k)
            for layer, k, unit in units
            if spell(name) in (spell(unit), spell(f"{layer}.{unit}"), spell(f"{layer}.{k + 1}"))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise PdpsimError(f"several layers have a unit {name}. Write {found[0][0]}.{name}.")
    check_arrow_is_whole(name)
    if name.endswith("%"):
        raise PdpsimError(f"a share is of a layer. Write it like {units[0][0]}:{name}.")
    raise PdpsimError(unknown("unit", name, [unit for _, _, unit in units]))


def check_arrow_is_whole(name: str) -> None:
    """With no quotes, the user's shell takes all from the `>` on for a redirection."""
    if name.endswith("-"):
        remedy = 'Put double quotes around it, as in "i1->h1", and delete the file that was made.'
        raise PdpsimError(f"{quoted(name)} has lost the rest of its arrow. {remedy}")


def find_weight(model: Model, name: str) -> int:
    """The index of a weight that is given as SENDER->RECEIVER or bias->RECEIVER."""
    sender, arrow, receiver = (part.strip() for part in name.partition("->"))
    if not arrow:
        check_arrow_is_whole(name)
        raise PdpsimError(f"{name} is not a weight. Write it like {weight_name(model, -1)}.")
    layer, row = find_unit(model, receiver)
    source, column = (None, 0) if sender.lower() == "bias" else find_unit(model, sender)
    for block in model.network.into(layer):
        index = block.span.start + row * block.shape[1] + column
        if block.sender == source and model.network.exists[index]:
            return index
    raise PdpsimError(f"the net has no weight {name}. `pdpsim weights` shows those it has.")


def weight_name(model: Model, index: int) -> str:
    index %= len(model.network.start)
    block = next(block for block in model.network.blocks if index < block.span.stop)
    row, column = divmod(index - block.span.start, block.shape[1])
    sender = model.unit_names[block.sender][column] if block.sender else "bias"
    return f"{sender}->{model.unit_names[block.receiver][row]}"
