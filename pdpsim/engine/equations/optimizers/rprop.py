"""Riedmiller and Braun's rprop, as PyTorch has it: only the sign of the gradient counts."""

from pdpsim.engine.backend.packs import Pack, Packs, where
from pdpsim.engine.equations.elementary import clip, sign
from pdpsim.engine.equations.optimizers.row import Optimizer
from pdpsim.engine.planning.state import LASTING, WEIGHT, State, piece

GROWTH = 1.2  # multiplies a step while the gradient keeps its sign
SHRINKAGE = 0.5  # multiplies it when the sign turns
LEAST_STEP = 1e-6
MOST_STEP = 50.0


class Rprop(State):
    step: Packs = piece(WEIGHT, LASTING)  # 0 until the first update, which makes it lrate
    last_sign: Packs = piece(WEIGHT, LASTING)


def change(state: Rprop, k: int, gradient: Pack, decay: Pack, lrate: Pack) -> Pack:
    """Return the change of weight k, and update its step and its last sign."""
    direction = sign(gradient - decay)
    agreement = direction * state.last_sign[k]
    step = where(state.step[k] == 0.0, lrate, state.step[k])
    step = where(agreement > 0.0, step * GROWTH, where(agreement < 0.0, step * SHRINKAGE, step))
    step = clip(step, LEAST_STEP, MOST_STEP)
    state.step[k] = step
    # Where the sign has turned, the last step went too far, so the weight rests for one update.
    direction = where(agreement < 0.0, 0.0, direction)
    state.last_sign[k] = direction
    return direction * step


OPTIMIZER = Optimizer(
    "rprop",
    change,
    "A weight's step begins as {lrate}. It is multiplied by 1.2 if G keeps its sign. If the sign"
    " turns, the step is halved and the sign is taken as 0. change = sign * step.",
    defaults={"update": "epoch", "lrate": 0.1, "slope_offset": 0.02},
    state=Rprop,
    is_proportional=False,
    needs_whole_gradient=True,
    lrate_only_starts=True,
)
