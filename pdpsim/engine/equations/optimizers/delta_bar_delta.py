"""Jacobs's delta-bar-delta, as LENS has it: each weight has a rate of its own."""

from pdpsim.engine.backend.packs import Pack, Packs, where
from pdpsim.engine.equations.elementary import flushed
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import LASTING, WEIGHT, State, piece, setting


class DeltaBarDelta(State):
    rate_increment: Pack = setting()
    rate_decrement: Pack = setting()
    rate: Packs = piece(WEIGHT, LASTING, start=1.0)


def change(state: DeltaBarDelta, k: int, gradient: Pack, decay: Pack, lrate: Pack) -> Pack:
    """Return the change of weight k, whose rate grows if the gradient follows its last change."""
    rate = state.rate[k]
    previous = state.change[k]
    same_way = ((gradient > 0.0) & (previous >= 0.0)) | ((gradient <= 0.0) & (previous < 0.0))
    rate = where(same_way, rate + state.rate_increment, flushed(rate * state.rate_decrement))
    state.rate[k] = rate
    return lrate * (rate * gradient - decay) + state.momentum * previous


OPTIMIZER = Optimizer(
    "delta-bar-delta",
    change,
    "A weight's rate gains {rate_increment} if G goes the way of its previous change, and is"
    " otherwise multiplied by {rate_decrement}. change = {lrate} * rate * G + {momentum} * previous"
    " change.",
    defaults={
        "update": "epoch",
        "lrate": 0.3,
        "momentum": 0.7,
        "rate_increment": 0.1,
        "rate_decrement": 0.9,
    },
    state=DeltaBarDelta,
    adds_momentum=True,
)
