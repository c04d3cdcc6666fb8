"""How well a state satisfies the constraints that the weights stand for."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.passes import Conditions, Pass


def has_goodness(conditions: Conditions, weights: Floats) -> bool:
    """It has a meaning only where units that settle are joined alike in both directions."""
    model = conditions.model
    if conditions.lesion.cuts_one_way:
        return False
    computed = [layer.name for layer in model.spec.having(HIDDEN, OUTPUT)]
    matrices = {
        (block.sender, block.receiver): block.of(weights)
        for block in model.network.blocks
        if block.sender in computed
    }
    return bool(matrices) and all(
        np.allclose(matrix.T, matrices.get((receiver, str(sender)), 0.0), rtol=1e-6, atol=1e-9)
        for (sender, receiver), matrix in matrices.items()
    )


@np.errstate(all="ignore")
def goodness_of(model: Model, found: Pass) -> Floats:
    """(net, pattern, cycle). Each pair of units counts once, and a self-link not at all."""
    settling, layers, acts = model.spec.settling, model.spec.layers, found.cycles
    assert settling
    total = np.zeros(next(iter(acts.values())).shape[:3])
    for block in model.network.blocks:
        positive, negative, _ = settling.strengths(layers[block.receiver])
        matrices = found.weights[:, block.span].reshape(-1, *block.shape)
        matrices = matrices * np.where(matrices > 0, positive, negative)
        if block.sender == block.receiver:
            matrices *= 1 - np.eye(block.shape[0])
        if block.sender and layers[block.sender].role in (HIDDEN, OUTPUT):
            matrices /= 2  # the other half comes from the way back
        support = sent_back(acts[block.receiver], matrices)
        total += (
            np.einsum("npcu,npcu->npc", support, acts[block.sender])
            if block.sender
            else support[..., 0]
        )
    for name, layer in layers.items():
        if layer.external == "add":
            added = np.einsum("npcu,npcu->npc", found.externals[name], acts[name])
            total += settling.strengths(layer).external * added
    return total


def sent_back(received: Floats, matrices: Floats) -> Floats:
    """Multiply (net, pattern, cycle, receiver) by a matrix for each net, or by one for them all.

    Each pattern has a product of its own, as BLAS rounds a row by how many others there are.
    """
    nets, patterns, cycles, units = received.shape
    by_pattern = np.ascontiguousarray(received.swapaxes(0, 1))
    products = by_pattern.reshape(patterns, len(matrices), -1, units) @ matrices
    return products.reshape(patterns, nets, cycles, -1).swapaxes(0, 1)
