"""Fahlman's quickprop: a weight jumps to the bottom of the parabola that two slopes imply."""

from pdpsim.engine.backend.packs import Pack, Packs, where
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import LASTING, WEIGHT, State, piece

MOST_GROWTH = 1.75  # of a change over the one before


class Quickprop(State):
    last_gradient: Packs = piece(WEIGHT, LASTING)


def change(state: Quickprop, k: int, gradient: Pack, decay: Pack) -> Pack:
    now, before, previous = gradient - decay, state.last_gradient[k], state.change[k]
    state.last_gradient[k] = now
    onward = previous * now  # above 0 if the gradient still points the way of the last change
    # If the slope has hardly eased, the parabola's bottom is far off, or it has none.
    is_far = (onward >= previous * before * (MOST_GROWTH / (1.0 + MOST_GROWTH))) | (now == before)
    growth = where(is_far, MOST_GROWTH, now / where(is_far, 1.0, before - now))
    jump = where(now == 0.0, 0.0, growth * previous)
    # A plain step gets the weight moving, but is left out once it has passed the bottom.
    return jump + where(onward >= 0.0, state.lrate * now, 0.0)


OPTIMIZER = Optimizer(
    "quickprop",
    change,
    "change = previous change * G / (last gradient - G), but at most 1.75 times the previous"
    " change; plus {lrate} * G, unless G opposes the previous change.",
    defaults={"update": "epoch", "lrate": 2.0},
    state=Quickprop,
    needs_whole_gradient=True,
)
