"""From a document to a Spec: every value read, every default filled in, the layers joined up."""

from dataclasses import replace

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.engine import INPUT, OUTPUT, RULES
from pdpsim.spec import values
from pdpsim.spec.agreement import check_keys_agree
from pdpsim.spec.connections import read_connections, senders_in
from pdpsim.spec.document import Document
from pdpsim.spec.layers import finish_layer, mark_last_as_output, read_layers
from pdpsim.spec.schema import TOP_KEYS, Columns, Settling, Spec, Training
from pdpsim.spec.sections import check_keys, read_section, read_value
from pdpsim.spec.settling import SETTLING_EXAMPLE, for_contrast, settling_from
from pdpsim.spec.training import for_association, for_maps, training_from


def read_spec(document: Document) -> Spec:
    """Return the spec that a document describes, or raise its first fault.

    A layer whose size is `auto` has a size of 0, until the patterns have been read.
    """
    content = document.content
    check_keys(document, (), content, TOP_KEYS)
    given_training = read_section(document, ("training",), content.get("training"), Training)
    training = training_from(given_training, document)
    given_settling = read_section(document, ("settling",), content.get("settling"), Settling)
    settling = settling_from(given_settling, document)

    if RULES[training.rule].contrasts and not settling:
        remedy = f"Give --cycles, or add {SETTLING_EXAMPLE}."
        message = f"contrastive learning lets the net settle twice on each pattern. {remedy}"
        raise PdpsimError(message, document.where("training", "rule"))

    given_layers = read_layers(document)
    connections = read_connections(document, given_layers)
    if settling and senders_in(connections) == set(given_layers):
        mark_last_as_output(given_layers)
    layers = {
        name: finish_layer(document, name, given_layers, connections, training.rule)
        for name in given_layers
    }
    if settling and RULES[training.rule].contrasts and not document.is_filled_in:
        settling = for_contrast(settling, given_settling, layers.values())
    roles = {layer.role for layer in layers.values()}
    if not settling and not (INPUT in roles and OUTPUT in roles):
        raise PdpsimError("a net needs an input and an output layer.", document.where("layers"))

    description = content.get("description") or ""
    description = read_value(document, ("description",), values.text, description)
    given_columns = read_section(document, ("columns",), content.get("columns"), Columns)
    layer_keys = [f"{name}.{key}" for name, given in given_layers.items() for key in given]
    spec = Spec(
        description=" ".join(description.split()),
        layers=layers,
        connections=connections,
        settling=settling,
        training=training,
        columns=Columns(**given_columns, where=document.where("columns")),
        given_keys=frozenset([*given_training, *layer_keys]),
    )
    check_size(spec, document)
    check_keys_agree(spec, document)
    if spec.associates:
        return replace(spec, training=for_association(training, given_training))
    if spec.map_layers:
        return replace(spec, training=for_maps(training, spec.map_layers))
    return spec


def check_size(spec: Spec, document: Document) -> None:
    """Check that each side has at most one `auto` layer, and that the net is within the limits."""
    for role in (INPUT, OUTPUT):
        autos = [layer.name for layer in spec.side(role) if layer.size == values.AUTO]
        if len(autos) > 1:
            message = "only one input layer and one output layer can be `auto`. Give this a size."
            raise PdpsimError(message, document.where("layers", autos[1]))
    sizes = {name: layer.size for name, layer in spec.layers.items()}
    limits.check(sum(sizes.values()), limits.UNITS, "units", document.where("layers"))
    weight_count = sum(
        sizes[sender] * sizes[receiver]
        for connection in spec.connections
        for sender, receiver in connection.pathways
    )
    limits.check(weight_count, limits.WEIGHTS, "weights", document.where("layers"))
