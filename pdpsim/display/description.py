"""What `describe` prints: a model's layers, connections and settings, and its patterns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpsim.analysis.facts import Description, PatternFacts
from pdpsim.base.errors import counted, listed
from pdpsim.display.heading import title, what_is_held_out, what_was_read
from pdpsim.display.page import STRONG, Column, Page, Paragraph, Table, matrix_columns, text_column
from pdpsim.display.scaling import scaling_page
from pdpsim.engine import INPUT
from pdpsim.model.model import Model
from pdpsim.spec.to_yaml import flow, setting_text

MOST_LISTED_VALUES = 8
MOST_SHOWN_OVERLAPS = 16  # patterns
MOST_SHOWN_WEIGHTS = 16  # rows, or columns of inputs


def description_page(description: Description) -> Page:
    """Return the whole page that `describe` prints."""
    model = description.model
    page: Page = [
        title(model),
        layers_table(description),
        *keys_page(description.layers),
        connections_table(description),
        *keys_page(description.connections),
        *settings_page(description),
    ]
    if model.patterns:
        page += patterns_page(model, description.facts)
    return page + scaling_page(model)


def layers_table(description: Description) -> Table:
    """Return a table with each layer's role, size and activation function, and its units."""
    layers = description.layers
    columns = [
        text_column("layer", (layer["name"] for layer in layers)),
        text_column("role", (layer["role"] for layer in layers)),
        Column("size", [f"{layer['size']:,}" for layer in layers]),
        text_column("activation", (activation_text(layer) for layer in layers)),
        text_column("units", (first_and_last(layer["units"]) for layer in layers)),
    ]
    return Table("Layers", columns)


def activation_text(layer: dict[str, Any]) -> str:
    """Name a layer's activation function, or the layer that it copies. An input has neither."""
    if layer["copy"]:
        return f"copy of {layer['copy']}"
    return layer["activation"] or ""


def first_and_last(names: list[str]) -> str:
    return f"{names[0]} .. {names[-1]}" if len(names) > 1 else names[0]


def connections_table(description: Description) -> Table:
    """Return a table of how many weights each connection has, how many learn, and start random."""
    connections = description.connections
    columns = [text_column("connection", (connection["name"] for connection in connections))]
    for key in ("weights", "learning", "random"):
        columns.append(Column(key, [f"{connection[key]:,}" for connection in connections]))
    parameters = counted(description.model.network.parameter_count, "parameter")
    return Table(f"Connections: {parameters}", columns)


def keys_page(parts: list[dict[str, Any]]) -> Page:
    """List the other keys of some layers or connections. Those with the same keys share a line."""
    names_by_text: dict[str, list[str]] = {}
    for part in parts:
        if part["keys"]:
            text = ", ".join(key_text(key, value) for key, value in part["keys"].items())
            names_by_text.setdefault(text, []).append(part["name"])
    return [Paragraph(f"{', '.join(names)}: {text}") for text, names in names_by_text.items()]


def key_text(key: str, value: Any) -> str:
    """Name a key with its value. Of a value for each of many units, only the range is given."""
    if value is True:
        return key
    if isinstance(value, list) and len(value) > MOST_LISTED_VALUES:
        return f"{key} from {np.min(value):g} to {np.max(value):g}"
    return f"{key} {setting_text(value)}"


def settings_page(description: Description) -> Page:
    """List the settings of training, those of any settling, and any phases."""
    model = description.model
    page: Page = [Paragraph("Settings", STRONG), Paragraph(settings_text(model.settings))]
    if settling := model.spec.settling:
        in_use = {key: value for key, value in vars(settling).items() if value is not None}
        page.append(Paragraph(f"Settling: {settings_text(in_use)}"))
    if description.phases[0].name:
        phases = ", ".join(
            f"{phase.name} ({counted(phase.epoch_limit, 'epoch')})" for phase in description.phases
        )
        page.append(Paragraph(f"Phases: {phases}. All else here is of the first."))
    return page


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key} {flow(value)}" for key, value in settings.items())


def patterns_page(model: Model, facts: PatternFacts | None) -> Page:
    """Say which patterns were read, and then what is known of their geometry."""
    patterns = model.need_patterns()
    page: Page = [
        Paragraph(""),
        Paragraph("Patterns", STRONG),
        Paragraph(f"{what_was_read(patterns)}."),
    ]
    if model.held_out:
        page.append(Paragraph(f"Held out: {what_is_held_out(model)}."))
    if facts is None:
        return page
    sentences = input_sentences(model, facts) + separability_sentences(facts, patterns.has_targets)
    page += [Paragraph(sentence) for sentence in sentences]
    page += separating_weights_page(model, facts)
    if facts.overlaps is not None and 1 < len(patterns) <= MOST_SHOWN_OVERLAPS:
        cosines = matrix_columns(patterns.names, facts.overlaps, "", most=2, kind="signed")
        columns = [text_column("", patterns.names), *cosines]
        page.append(Table("Overlaps of the inputs (cosines)", columns))
    return page


def input_sentences(model: Model, facts: PatternFacts) -> list[str]:
    """Say whether the inputs are orthogonal and linearly independent, where that is known."""
    sentences = []
    if model.scaling.inputs.is_used:
        sentences.append("What follows is of the inputs as the file has them, not yet scaled.")
    if facts.orthogonal is not None:
        kind = "orthogonal" if facts.orthogonal else "not orthogonal"
        sentences.append(f"The inputs are {kind}.")
    if facts.independent is not None:
        kind = "independent" if facts.independent else "dependent"
        rank = "" if facts.rank is None else f" (rank {facts.rank})"
        sentences.append(f"The inputs are linearly {kind}{rank}.")
    return sentences


def separability_sentences(facts: PatternFacts, has_targets: bool) -> list[str]:
    """Say for which output units the patterns are linearly separable, are not, or are untested."""
    separable = [output.unit for output in facts.separability if output.separable is True]
    inseparable = [output.unit for output in facts.separability if output.separable is False]
    untested = [output.unit for output in facts.separability if output.separable is None]
    sentences = []
    if separable:
        sentences.append(f"Linearly separable for {listed(separable)}.")
    if inseparable:
        sentences.append(f"Not linearly separable for {listed(inseparable)}.")
    if untested and has_targets:
        sentences.append(
            f"Separability is untested for {listed(untested, most=4)}: graded targets, or a"
            " large set."
        )
    return sentences


def separating_weights_page(model: Model, facts: PatternFacts) -> Page:
    """Return a table of weights that solve each separable output, if it would be a small one."""
    outputs = [output for output in facts.separability if output.weights is not None]
    input_count = model.need_patterns().inputs.shape[1]
    if not outputs or max(len(outputs), input_count) > MOST_SHOWN_WEIGHTS:
        return []
    rows = [np.r_[output.weights, output.bias] for output in outputs]
    columns = [
        text_column("to", (output.unit for output in outputs)),
        *matrix_columns([*model.units_having(INPUT), "bias"], rows, "", kind="signed"),
    ]
    return [Table("Separating weights", columns)]


def description_rows(description: Description) -> Iterator[tuple[str, Any]]:
    """Yield the description for CSV: its JSON, flattened to a key and a value in each row."""
    yield "key", "value"
    yield from flattened("", description.to_dict())


def flattened(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each value within nested dicts and lists, after its path, such as `layers.0.size`."""
    if not isinstance(value, dict | list):
        yield path, value
        return
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        yield from flattened(f"{path}.{key}" if path else str(key), item)
