"""Kingma and Ba's Adam, as PyTorch has it: the mean gradient, over its root mean square."""

from pdpsim.engine.backend.packs import Pack, Packs
from pdpsim.engine.equations.elementary import flushed, sqrt
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import LASTING, RUN, WEIGHT, State, piece

SQUARE_MOMENTUM = 0.999
EPSILON = 1e-8


class Adam(State):
    mean: Packs = piece(WEIGHT, LASTING)
    mean_square: Packs = piece(WEIGHT, LASTING)
    # The means begin at 0, so each is only a share of what it should be: 1 - momentum ** updates.
    mean_share: Pack = piece(RUN, LASTING)
    square_share: Pack = piece(RUN, LASTING)


def running_mean(old: Pack, new: Pack, momentum: Pack) -> Pack:
    return flushed(momentum * old + (1.0 - momentum) * new)


def prepare(state: Adam) -> None:
    """Advance the two shares, once before each update."""
    state.mean_share = running_mean(state.mean_share, 1.0, state.momentum)
    state.square_share = running_mean(state.square_share, 1.0, SQUARE_MOMENTUM)


def change(state: Adam, k: int, gradient: Pack, decay: Pack, lrate: Pack) -> Pack:
    """Return the change of weight k, and update its two running means."""
    gradient = gradient - decay
    mean = running_mean(state.mean[k], gradient, state.momentum)
    state.mean[k] = mean
    mean_square = running_mean(state.mean_square[k], gradient**2, SQUARE_MOMENTUM)
    state.mean_square[k] = mean_square
    root_mean_square = sqrt(mean_square * (1.0 / state.square_share))
    return lrate / state.mean_share * mean / (root_mean_square + EPSILON)


OPTIMIZER = Optimizer(
    "adam",
    change,
    "mean and mean square are running means of G and of its square, which keep {momentum} and 0.999"
    " of their old values. change = {lrate} * (mean / mean share) / (sqrt(mean square / square"
    " share) + 1e-8), where each share is the same running mean of 1.",
    defaults={"lrate": 0.05, "momentum": 0.9},
    state=Adam,
    prepare=prepare,
    is_proportional=False,
)
