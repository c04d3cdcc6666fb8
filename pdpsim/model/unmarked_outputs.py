"""Finding that a layer was meant as an output, when the training patterns do not fit the net.

A layer that sends to another is a hidden one, unless the spec gives it `output: true`.
"""

from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.sources import expected_by, open_patterns
from pdpsim.spec.document import Document
from pdpsim.spec.from_document import read_spec
from pdpsim.spec.overrides import overridden
from pdpsim.spec.schema import Spec


def check_outputs_are_marked(document: Document, spec: Spec, error: PdpsimError) -> None:
    """Raise a better error than that of reading the patterns, if one more output would mend it."""
    for name in possible_outputs(spec):
        if fits(document, name):
            outputs = listed(quoted(layer.name) for layer in spec.having(OUTPUT))
            raise PdpsimError(
                f"layer {quoted(name)} sends to another layer, so it counts as hidden, and the"
                f" targets are for {outputs}. The patterns fit if {quoted(name)} is an output: give"
                f" that layer `output: true`. If it is meant to be hidden, see {error.message}",
                document.where("layers", name),
            ) from None


def possible_outputs(spec: Spec) -> list[str]:
    """Return the hidden layers that may be outputs, the last first.

    Those are the ones that feed an output or themselves, or are fed by an output. A plain chain of
    layers has none.
    """
    if spec.is_unsupervised or not spec.having(OUTPUT):
        return []
    if len(spec.connections) < len(spec.layers) and not spec.has_memory:
        return []
    outputs = {layer.name for layer in spec.having(OUTPUT)}
    linked = set()
    for connection in spec.connections:
        ends = {connection.from_, connection.to}
        if ends & outputs or len(ends) == 1:
            linked |= ends
    hidden = reversed(spec.having(HIDDEN))
    return [layer.name for layer in hidden if layer.name in linked and layer.output is None]


def fits(document: Document, layer: str) -> bool:
    """True if the patterns can be read, and have targets, once this layer is made an output."""
    try:
        marked = overridden(document, {f"layers.{layer}.output": True})
        patterns = open_patterns(marked, "patterns", expected_by(read_spec(marked)))
    except PdpsimError:
        return False
    return patterns is not None and patterns.has_targets
