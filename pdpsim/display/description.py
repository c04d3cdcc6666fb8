"""What `describe` prints."""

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
from pdpsim.spec.to_yaml import flow

MOST_SHOWN_OVERLAPS = 16
MOST_SHOWN_WEIGHTS = 16


def layers_table(description: Description) -> Table:
    layers = description.layers
    kinds = [f"copy of {u['copy']}" if u["copy"] else u["activation"] or "" for u in layers]
    return Table(
        "Layers",
        [
            text_column("layer", (layer["name"] for layer in layers)),
            text_column("role", (layer["role"] for layer in layers)),
            Column("size", [f"{layer['size']:,}" for layer in layers]),
            text_column("activation", kinds),
            text_column(
                "units",
                (u[0] + f" .. {u[-1]}" * (len(u) > 1) for u in (x["units"] for x in layers)),
            ),
        ],
    )


def description_page(description: Description) -> Page:
    model, connections = description.model, description.connections
    counts = [
        Column(key, [f"{c[key]:,}" for c in connections])
        for key in ("weights", "learning", "random")
    ]
    settings = ", ".join(f"{key} {flow(value)}" for key, value in model.settings.items())
    page: Page = [
        title(model),
        layers_table(description),
        Table(
            f"Connections: {counted(model.network.parameter_count, 'parameter')}",
            [text_column("connection", (c["name"] for c in connections)), *counts],
        ),
        Paragraph("Settings", STRONG),
        Paragraph(settings),
    ]
    if settling := model.spec.settling:
        keys = (
            f"{key} {flow(value)}" for key, value in vars(settling).items() if value is not None
        )
        page.append(Paragraph(f"Settling: {', '.join(keys)}"))
    if description.phases[0].name:
        names = (f"{p.name} ({counted(p.epoch_limit, 'epoch')})" for p in description.phases)
        page.append(Paragraph(f"Phases: {', '.join(names)}. All else here is of the first."))
    page += patterns_page(model, description.facts) if model.patterns else []
    return page + scaling_page(model)


def patterns_page(model: Model, facts: PatternFacts | None) -> Page:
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
    if model.scaling.inputs.is_used:
        page.append(
            Paragraph("What follows is of the inputs as the file has them, not yet scaled.")
        )
    if facts.orthogonal is not None:
        page.append(Paragraph(f"The inputs are {'' if facts.orthogonal else 'not '}orthogonal."))
    if facts.independent is not None:
        rank = "" if facts.rank is None else f" (rank {facts.rank})"
        kind = "independent" if facts.independent else "dependent"
        page.append(Paragraph(f"The inputs are linearly {kind}{rank}."))
    for holds, verdict in ((True, "Linearly separable"), (False, "Not linearly separable")):
        if units := [each.unit for each in facts.separability if each.separable is holds]:
            page.append(Paragraph(f"{verdict} for {listed(units)}."))
    if untested := [
        each.unit for each in facts.separability if each.separable is None and patterns.has_targets
    ]:
        page.append(
            Paragraph(
                f"Separability is untested for {listed(untested, most=4)}: graded targets, or a"
                " large set."
            )
        )
    separated = [each for each in facts.separability if each.weights is not None]
    if separated and max(len(separated), patterns.inputs.shape[1]) <= MOST_SHOWN_WEIGHTS:
        rows = [np.r_[each.weights, each.bias] for each in separated]
        columns = matrix_columns([*model.units_having(INPUT), "bias"], rows, "", kind="signed")
        page.append(
            Table("Separating weights", [text_column("to", (e.unit for e in separated)), *columns])
        )
    if facts.overlaps is not None and 1 < len(patterns) <= MOST_SHOWN_OVERLAPS:
        columns = matrix_columns(patterns.names, facts.overlaps, "", most=2, kind="signed")
        page.append(
            Table("Overlaps of the inputs (cosines)", [text_column("", patterns.names), *columns])
        )
    return page


def description_rows(description: Description) -> Iterator[tuple[str, Any]]:
    """The JSON, flattened to a key and a value per row."""

    def flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
        if not isinstance(value, dict | list):
            yield key, value
            return
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flattened(f"{key}.{name}" if key else str(name), item)

    yield "key", "value"
    yield from flattened("", description.to_dict())
