"""Writing a net's present weights and lesions as the start values and constraints of a spec.

Throughout, `cut` is True for each weight that a lesion has cut.
"""

from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.model.model import Model
from pdpsim.model.network import Network, WeightBlock
from pdpsim.model.traits import Traits
from pdpsim.spec.to_yaml import plain
from pdpsim.spec.values import RANDOM

# For each key of a connection, this has the key of a layer that says the same of its biases.
BIAS_KEYS = {"frozen": "frozen_bias", "limits": "bias_limits", "tied": "bias_tied"}


def is_parted(network: Network, weights: Floats, cut: Flags) -> Flags:
    """True for each weight of a tied group or a symmetric pair whose uncut members differ.

    That can be so in the sum of two nets, if only the first has the ties.
    """
    group = network.wiring.tied_to  # by weight: the index of the one that stands for its group
    least = np.full(len(group), np.inf)
    most = np.full(len(group), -np.inf)
    np.minimum.at(least, group[~cut], weights[~cut])
    np.maximum.at(most, group[~cut], weights[~cut])
    return (least < most)[group]


def present_traits(model: Model, weights: Floats, cut: Flags) -> Traits:
    """Work out what a spec must say of each weight, for it to behave as it does in the run."""
    network = model.network
    wiring = network.wiring
    # A cut weight that was then set by hand keeps its value only until the next update.
    # Limits of 0 to 0 say that, where freezing it would keep the value for good.
    is_cut_but_set = cut & (weights != 0)
    is_stray = ~model.exists & (weights != 0)  # an added net may have filled a missing link
    # The rest of a cut weight's group go on learning together, without it.
    is_alone = cut | is_stray | is_parted(network, weights, cut)
    return Traits(
        start=weights,
        exists=model.exists | is_stray,
        free=wiring.free & (~cut | is_cut_but_set),
        low=np.where(is_cut_but_set, 0.0, wiring.low),
        high=np.where(is_cut_but_set, 0.0, wiring.high),
        label=np.where(is_alone, "", network.labels),
    )


def changed_keys(model: Model, present: Traits) -> dict[str, Flags]:
    """Return, for each key of a connection, the weights for which its value has to change."""
    network = model.network
    wiring = network.wiring
    is_untied = present.label != network.labels
    # A group has the narrowest limits of its members, and those may be of one that has left.
    lost_a_member = np.isin(wiring.tied_to, wiring.tied_to[is_untied])
    is_limited = np.isfinite(present.low) | np.isfinite(present.high)
    has_new_limits = (present.low != wiring.low) | (present.high != wiring.high)
    is_new_link = present.exists != model.exists
    return {
        "links": is_new_link,
        "frozen": is_new_link | (present.free != wiring.free),
        "limits": has_new_limits | (lost_a_member & is_limited),
        "tied": is_untied,
    }


def write_constraints(content: dict[str, Any], model: Model, weights: Floats, cut: Flags) -> None:
    """Change a spec's `content` so that it allows these weights, and keeps the cut ones at 0."""
    network = model.network
    present = present_traits(model, weights, cut)
    changed = changed_keys(model, present)
    blocks = {(block.sender, block.receiver): block for block in network.blocks}

    def changes(block: WeightBlock) -> dict[str, Any]:
        """Return the keys that have to change for some weight of a block, with their new values."""
        keys = [key for key, flags in changed.items() if flags[block.span].any()]
        return {key: value_of(key, block, present) for key in keys}

    def is_symmetric(sender: str, receiver: str) -> bool:
        """True if the weights and the cuts between two layers are the same both ways."""
        there, back = blocks[sender, receiver], blocks[receiver, sender]
        return all(np.array_equal(there.of(each), back.of(each).T) for each in (weights, cut))

    for block in network.blocks:
        if block.sender is None:
            layer = content["layers"][block.receiver]
            layer |= {BIAS_KEYS[key]: value for key, value in changes(block).items()}
    items = []
    for connection, item in zip(model.spec.connections, content["connections"], strict=True):
        if connection.symmetric and not is_symmetric(connection.from_, connection.to):
            # Each direction becomes a connection of its own, with every constraint written out.
            for sender, receiver in connection.pathways:
                block = blocks[sender, receiver]
                constraints = {key: value_of(key, block, present) for key in changed}
                way = {"from": sender, "to": receiver, "symmetric": False}
                items.append(item | way | constraints)
        else:
            items.append(item | changes(blocks[connection.from_, connection.to]))
    content["connections"] = items


def value_of(key: str, block: WeightBlock, traits: Traits) -> Any:
    """Return the value of `links`, `frozen`, `limits` or `tied` that gives a block these traits."""
    if key == "limits":
        return [table_of(block, traits.low), table_of(block, traits.high)]
    by_key = {"links": traits.exists, "frozen": traits.exists & ~traits.free, "tied": traits.label}
    return table_of(block, by_key[key])


def table_of(block: WeightBlock, vector: Any) -> Any:
    """Return a block's part of a vector: as rows for a connection, or as one list for biases."""
    table = block.of(vector)
    # In a single list, a label with a space in it would be read as a row of labels.
    has_spaces = table.dtype == object and any(len(label.split()) > 1 for label in table.flat)
    return plain(table if block.sender or has_spaces else table.ravel())


def write_starts(content: dict[str, Any], network: Network, starts: Floats) -> None:
    """Put start values into the `content` of a spec. NaN is written as `random`."""
    blocks = {(block.sender, block.receiver): block for block in network.blocks}

    def written(block: WeightBlock, values: Floats) -> Any:
        return RANDOM if np.isnan(values[block.span]).all() else table_of(block, values)

    for item in content["connections"]:
        item["weights"] = written(blocks[item["from"], item["to"]], starts)
    for name, layer in content["layers"].items():
        biases = blocks.get((None, name))
        if biases is None:
            continue
        if "threshold" in layer:
            layer["threshold"] = written(biases, -starts)
        else:
            layer["bias"] = written(biases, starts)
