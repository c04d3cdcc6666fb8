"""The record that describes an optimizer: its row in the table of optimizers."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from pdpsim.engine.backend.packs import Pack
from pdpsim.engine.planning.state import LASTING, SETTING, Piece, State, pieces_of


def nothing_to_prepare(state: State) -> None:
    pass


class Optimizer(NamedTuple):
    """A way to turn a weight's gradient into its change, with what that needs and allows."""

    name: str
    # (state, k, gradient, decay, lrate) -> the change of weight k. `decay` is weight_decay *
    # weight, and `lrate` is that of the weight's own connection.
    change: Callable[[Any, int, Pack, Pack, Pack], Pack]
    formula: str  # in words, for a trace. Settings are named in braces, and G is the gradient
    # Its defaults for training keys, in place of the rule's; None leaves the rule's default. It
    # takes `momentum`, and each setting that its state declares, only if that key is listed here.
    defaults: Mapping[str, Any]
    state: Any = State  # or a subclass, with the pieces that it needs
    prepare: Callable[[Any], None] = nothing_to_prepare  # before each update
    adds_momentum: bool = False  # its change ends in `+ momentum * previous change`
    is_proportional: bool = True  # a larger gradient makes a larger change, so lrate must suit it
    needs_whole_gradient: bool = False  # it compares one update's gradient with the last one's
    lrate_only_starts: bool = False  # lrate counts only in the first update
    can_fuse: bool = False  # a pattern's gradient may go straight in: see loops/products.py

    @property
    def memory(self) -> dict[str, float]:
        """The start value of each piece of state that it carries between updates, by name."""
        return {"change": 0.0} | {
            piece.name: piece.start for piece in own_pieces(self.state, LASTING)
        }

    @property
    def settings(self) -> list[str]:
        """The names of the settings that only this optimizer has."""
        return [piece.name for piece in own_pieces(self.state, SETTING)]


@cache
def own_pieces(state: Any, kind: str) -> list[Piece]:
    """Return the pieces of this kind that an optimizer's state adds to the common State."""
    pieces = pieces_of(state).values()
    return [each for each in pieces if each.kind == kind and each.name not in pieces_of(State)]
