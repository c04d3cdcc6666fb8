"""What an optimizer says of itself."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pdpsim.engine.backend.packs import Pack
from pdpsim.engine.build.state import LASTING, State, pieces_of


class Optimizer(NamedTuple):
    name: str
    # (state, k, gradient, decay) -> the change of weight k. `decay` is weight_decay * weight.
    change: Callable[[Any, int, Pack, Pack], Pack]
    state: Any = State  # or a subclass, with the pieces that it needs
    can_fuse: bool = False  # a pattern's gradient may go straight in: see products.py

    @property
    def memory(self) -> dict[str, float]:
        """What it remembers from one update to the next, each with its start value."""
        own = [p for name, p in pieces_of(self.state).items() if name not in pieces_of(State)]
        return {"change": 0.0} | {piece.name: piece.start for piece in own if piece.kind == LASTING}
