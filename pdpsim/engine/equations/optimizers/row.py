"""What an optimizer says of itself."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pdpsim.engine.backend.packs import Pack
from pdpsim.engine.planning.state import LASTING, SETTING, Piece, State, pieces_of


def nothing_to_prepare(state: State) -> None:
    pass


class Optimizer(NamedTuple):
    name: str
    # (state, k, gradient, decay) -> the change of weight k. `decay` is weight_decay * weight.
    change: Callable[[Any, int, Pack, Pack], Pack]
    formula: str  # in words, for a trace. Settings are named in braces, and G is the gradient
    # Training keys that it takes, or gives other defaults than the rule's. It takes `momentum`, and
    # each setting that its state declares, only if that is here. None leaves the rule's default.
    defaults: Mapping[str, Any]
    state: Any = State  # or a subclass, with the pieces that it needs
    prepare: Callable[[Any], None] = nothing_to_prepare  # before each update
    adds_momentum: bool = False  # its change ends in `+ momentum * previous change`
    is_proportional: bool = True  # a larger gradient makes a larger change, so lrate must suit it
    needs_whole_gradient: bool = False  # it compares one update's gradient with the last one's
    lrate_only_starts: bool = False  # lrate counts only in the first update
    can_fuse: bool = False  # a pattern's gradient may go straight in: see products.py

    @property
    def memory(self) -> dict[str, float]:
        """What it remembers from one update to the next, each with its start value."""
        return {"change": 0.0} | {piece.name: piece.start for piece in self.own_pieces(LASTING)}

    @property
    def settings(self) -> list[str]:
        return [piece.name for piece in self.own_pieces(SETTING)]

    def own_pieces(self, kind: str) -> list[Piece]:
        pieces = pieces_of(self.state).values()
        return [each for each in pieces if each.kind == kind and each.name not in pieces_of(State)]
