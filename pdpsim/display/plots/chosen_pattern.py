"""The one pattern that a plot of a net's activations is drawn for."""

from collections.abc import Sequence
from typing import Any

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.model.model import Model
from pdpsim.testing.settle import Course


def check_is_one(count: int, model: Model, kind: str) -> None:
    """Refuse several patterns. A sentence has one for each word, and its last is drawn."""
    if count > 1 and not model.coding.is_sentences:
        raise PdpsimError(f"`plot {kind}` draws one pattern. Give one --only, or one --input.")


def course_for(
    run: Run, kind: str, only: Sequence[str], inputs: Any, cascade: Any = None
) -> Course:
    """Let a net settle on one pattern, which is its first unless another is given."""
    if not only and inputs is None and run.model.patterns:
        only = [run.model.patterns.name(0)]
    result = run.settle(inputs=inputs, only=only, **(cascade or {}))
    check_is_one(len(result.patterns), run.model, kind)
    return result.patterns[-1]
