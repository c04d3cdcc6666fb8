"""Fahlman's quickprop: a weight jumps to the bottom of the parabola that two slopes imply."""

from pdpsim.engine.backend.packs import Pack, Packs, where
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import LASTING, WEIGHT, State, piece

MOST_GROWTH = 1.75  # a change is at most this many times the one before


class Quickprop(State):
    last_gradient: Packs = piece(WEIGHT, LASTING)


def change(state: Quickprop, k: int, gradient: Pack, decay: Pack, lrate: Pack) -> Pack:
    """Return the change of weight k, and remember its gradient for the next update."""
    gradient = gradient - decay
    last_gradient = state.last_gradient[k]
    previous = state.change[k]
    state.last_gradient[k] = gradient
    onward = previous * gradient  # above 0 if the gradient still points the way of the last change
    # If the slope has hardly eased, the parabola's bottom is far off, or it has none.
    has_hardly_eased = onward >= previous * last_gradient * (MOST_GROWTH / (1.0 + MOST_GROWTH))
    is_far = has_hardly_eased | (gradient == last_gradient)
    easing = where(is_far, 1.0, last_gradient - gradient)  # never 0, as it is a divisor
    growth = where(is_far, MOST_GROWTH, gradient / easing)
    jump = where(gradient == 0.0, 0.0, growth * previous)
    # A plain step gets the weight moving, but is left out once it has passed the bottom.
    return jump + where(onward >= 0.0, lrate * gradient, 0.0)


OPTIMIZER = Optimizer(
    "quickprop",
    change,
    "change = previous change * G / (last gradient - G), but at most 1.75 times the previous"
    " change; plus {lrate} * G, unless G opposes the previous change.",
    defaults={"update": "epoch", "lrate": 2.0},
    state=Quickprop,
    needs_whole_gradient=True,
)
