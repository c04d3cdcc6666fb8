"""A net's present weights, and its lesions, as the start values and constraints of a spec."""

from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.model.model import Model
from pdpsim.model.network import Network, WeightBlock
from pdpsim.model.traits import Traits
from pdpsim.spec.values import RANDOM
from pdpsim.spec.writing import plain

BIAS_KEYS = {"frozen": "frozen_bias", "limits": "bias_limits", "tied": "bias_tied"}


def is_parted(network: Network, weights: Floats, cut: Flags) -> Flags:
    """True for each weight of a tied group or a symmetric pair whose uncut members differ.

    That can be so in the sum of two nets, if only the first has the ties.
    """
    group = network.wiring.tied_to
    least, most = np.full(len(group), np.inf), np.full(len(group), -np.inf)
    np.minimum.at(least, group[~cut], weights[~cut])
    np.maximum.at(most, group[~cut], weights[~cut])
    return (least < most)[group]


def present_traits(network: Network, weights: Floats, cut: Flags) -> Traits:
    """Work out what a spec must say of each weight, for it to behave as it does in the run."""
    wiring = network.wiring
    # A cut weight that was then set by hand keeps its value only until the next update.
    is_doomed = cut & (weights != 0)
    is_stray = ~network.exists & (weights != 0)  # an added net may have filled a missing link
    # The rest of a cut weight's group go on learning together, without it.
    is_alone = cut | is_stray | is_parted(network, weights, cut)
    return Traits(
        start=weights,
        exists=network.exists | is_stray,
        free=wiring.free & (~cut | is_doomed),
        low=np.where(is_doomed, 0.0, wiring.low),
        high=np.where(is_doomed, 0.0, wiring.high),
        label=np.where(is_alone, "", network.labels),
    )


def changed_keys(network: Network, now: Traits) -> dict[str, Flags]:
    """For each key of a connection: the weights of which the spec must now say something else."""
    wiring = network.wiring
    is_untied = now.label != network.labels
    # A group has the narrowest limits of its members, and those may be of one that has left.
    lost_a_member = np.isin(wiring.tied_to, wiring.tied_to[is_untied])
    is_limited = np.isfinite(now.low) | np.isfinite(now.high)
    is_linked = now.exists != network.exists
    return {
        "links": is_linked,
        "frozen": is_linked | (now.free != wiring.free),
        "limits": (lost_a_member & is_limited)
        | (now.low != wiring.low)
        | (now.high != wiring.high),
        "tied": is_untied,
    }


def write_constraints(content: dict[str, Any], model: Model, weights: Floats, cut: Flags) -> None:
    """Change a spec's `content` so that it allows these weights, and keeps the cut ones at 0."""
    network = model.network
    now = present_traits(network, weights, cut)
    changed = changed_keys(network, now)
    blocks = {(block.sender, block.receiver): block for block in network.blocks}

    def changes(block: WeightBlock) -> dict[str, Any]:
        keys = [key for key, flags in changed.items() if flags[block.span].any()]
        return {key: value_of(key, block, now) for key in keys}

    def is_symmetric(sender: str, receiver: str) -> bool:
        there, back = blocks[sender, receiver], blocks[receiver, sender]
        return all(np.array_equal(there.of(each), back.of(each).T) for each in (weights, cut))

    for block in network.blocks:
        if block.sender is None:
            layer = content["layers"][block.receiver]
            layer |= {BIAS_KEYS[key]: value for key, value in changes(block).items()}
    items = []
    for c, item in zip(model.spec.connections, content["connections"], strict=True):
        if c.symmetric and not is_symmetric(c.from_, c.to):
            for sender, receiver in c.pathways:
                own = {key: value_of(key, blocks[sender, receiver], now) for key in changed}
                items.append({"from": sender, "to": receiver} | own)
        else:
            items.append(item | changes(blocks[c.from_, c.to]))
    content["connections"] = items


def value_of(key: str, block: WeightBlock, traits: Traits) -> Any:
    if key == "limits":
        return [table_of(block, traits.low), table_of(block, traits.high)]
    by_key = {"links": traits.exists, "frozen": traits.exists & ~traits.free, "tied": traits.label}
    return table_of(block, by_key[key])


def table_of(block: WeightBlock, vector: Any) -> Any:
    """Give a connection's values as rows, and those of a layer's biases as one list."""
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
        if block := blocks.get((None, name)):
            if "threshold" in layer:
                layer["threshold"] = written(block, -starts)
            else:
                layer["bias"] = written(block, starts)
