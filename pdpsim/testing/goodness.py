"""Goodness: how well a net's activations satisfy the constraints that its weights stand for."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.passes import Pass
from pdpsim.testing.procedure import Procedure


def has_goodness(procedure: Procedure, weights: Floats) -> bool:
    """True if the units that settle are joined by the same weights in both directions.

    Goodness has no meaning in any other net.
    """
    model = procedure.model
    if procedure.lesion.cuts_one_way:
        return False
    settling_layers = [layer.name for layer in model.spec.having(HIDDEN, OUTPUT)]
    matrices = {
        (block.sender, block.receiver): block.of(weights)
        for block in model.network.blocks
        if block.sender in settling_layers
    }
    if not matrices:
        return False
    for (sender, receiver), matrix in matrices.items():
        way_back = np.broadcast_to(matrices.get((receiver, str(sender)), 0.0), matrix.T.shape)
        # The first row is quick to compare, and it mostly shows any difference.
        if not (are_alike(matrix.T[0], way_back[0]) and are_alike(matrix.T, way_back)):
            return False
    return True


def are_alike(weights: Floats, others: Floats) -> bool:
    return np.allclose(weights, others, rtol=1e-6, atol=1e-9)


@np.errstate(all="ignore")
def goodness_of(model: Model, tested: Pass) -> Floats:
    """Return the goodness of each state in a pass, shaped (net, pattern, cycle).

    It is the sum of weight * sender * receiver over the links and biases, plus external input *
    activation over the units. Each pair of units counts once, and a self-link not at all.
    """
    settling = model.spec.settling
    assert settling
    layers = model.spec.layers
    acts = tested.cycles
    any_layer = next(iter(acts.values()))
    total = np.zeros(any_layer.shape[:3])
    for block in model.network.blocks:
        positive, negative, _ = settling.strengths(layers[block.receiver])
        matrices = tested.weights[:, block.span].reshape(-1, *block.shape)
        matrices = matrices * np.where(matrices > 0, positive, negative)
        if block.sender == block.receiver:
            matrices *= 1 - np.eye(block.shape[0])
        if block.sender and layers[block.sender].role in (HIDDEN, OUTPUT):
            matrices /= 2  # the other half comes from the way back
        support = sent_back(acts[block.receiver], matrices)
        if block.sender:
            total += dot_over_units(support, acts[block.sender])
        else:  # the sender is the bias unit, which is always 1
            total += support[..., 0]
    for name, layer in layers.items():
        if layer.external == "add":
            agreement = dot_over_units(tested.externals[name], acts[name])
            total += settling.strengths(layer).external * agreement
    return total


def dot_over_units(first: Floats, second: Floats) -> Floats:
    """Multiply two arrays of (net, pattern, cycle, unit), and sum over the units."""
    return np.einsum("npcu,npcu->npc", first, second)


def sent_back(receiver_acts: Floats, matrices: Floats) -> Floats:
    """Return, for each sender, the sum of weight * activation over its receivers.

    `receiver_acts` is (net, pattern, cycle, receiver). There is a matrix for each net, or one for
    them all. Each pattern has a product of its own, because BLAS rounds a row differently according
    to how many others there are.
    """
    nets, patterns, cycles, units = receiver_acts.shape
    by_pattern = np.ascontiguousarray(receiver_acts.swapaxes(0, 1))
    products = by_pattern.reshape(patterns, len(matrices), -1, units) @ matrices
    return products.reshape(patterns, nets, cycles, -1).swapaxes(0, 1)
