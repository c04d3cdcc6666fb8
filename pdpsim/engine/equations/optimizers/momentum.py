"""Gradient descent with momentum, as in the handbook."""

from pdpsim.engine.backend.packs import Pack
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import State


def weight_change(delta: Pack, sender: Pack, previous: Pack, lrate: Pack, momentum: Pack) -> Pack:
    """Return the handbook's change of a weight. `previous` is the change before this one."""
    return lrate * sender * delta + momentum * previous


def change(state: State, k: int, gradient: Pack, decay: Pack, lrate: Pack) -> Pack:
    """Return the change of weight k. A batch's gradient counts as one delta, from a sender of 1."""
    return weight_change(gradient - decay, 1.0, state.change[k], lrate, state.momentum)


OPTIMIZER = Optimizer(
    "momentum",
    change,
    "change = {lrate} * G + {momentum} * previous change.",
    defaults={"momentum": None},
    adds_momentum=True,
    can_fuse=True,
)
