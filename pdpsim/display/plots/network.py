"""`plot network`: a diagram of the units, weights and biases, or the same in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import counted
from pdpsim.display.links import Bundle, bundles_of, shared_weight_text
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.chosen_pattern import check_is_one, course_for
from pdpsim.display.plots.diagram import Diagram
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.levels import levels_figure
from pdpsim.display.plots.pools import pools_figure
from pdpsim.display.plots.style import label
from pdpsim.display.positions import has_positions
from pdpsim.display.scaling import scaling_page
from pdpsim.display.unit_pictures import units_lines
from pdpsim.display.weights import blocks_into, senders_and_sign
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.overflow import check_finite
from pdpsim.testing.settle import Course

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EQUATION_WEIGHTS = 300
TEXT_HEIGHT = 40  # lines


def diagram_of(
    run: Run, only: Sequence[str] = (), inputs: Any = None, course: Course | None = None
) -> Diagram:
    """Return the net to draw. If a pattern is given, or its `course`, add the last activations."""
    check_finite(run.model, run.progress.weights)
    if course is None and not only and inputs is None:
        return Diagram(run)
    if course or run.model.spec.settling:
        course = course or course_for(run, "network", only, inputs)
        acts = {name: cycles[-1] for name, cycles in course.activations.items()}
        return Diagram(run, acts, f"{label(course.name, 40)}, in cycle {course.cycle_count:,}")
    tested = run.test(inputs=inputs, only=only)
    check_is_one(len(tested.names), run.model, "network")
    acts = {name: rows[-1] for name, rows in tested.activations.items()}
    return Diagram(run, acts, f"On {label(tested.names[-1], 40)}")


def as_figure(diagram: Diagram) -> "Figure":
    model = diagram.run.model
    if model.spec.settling or has_positions(model):
        return pools_figure(diagram)
    return levels_figure(diagram)


def as_text(diagram: Diagram, width: int) -> Page:
    """Draw the units, if they have activations or positions; or else say how they are joined."""
    run = diagram.run
    model = run.model
    page: Page = []
    if diagram.acts is not None or has_positions(model):
        lines = units_lines(model, run.progress.weights, diagram.acts, width, TEXT_HEIGHT)
        page = [Paragraph(diagram.title, STRONG), Verbatim(lines)]
    elif model.spec.settling or len(run.progress.weights) > MOST_EQUATION_WEIGHTS:
        page = layers_in_words(run)
    else:
        page = [*equations(run), *scaling_page(model)]
    return [*page, Paragraph("Add --out FILE.png for a diagram.", QUIET)]


def layers_in_words(run: Run) -> Page:
    """Return a paragraph for each layer, which says where its links go."""
    bundles = bundles_of(run.model, run.progress.weights)
    page: Page = []
    for name, layer in run.model.spec.layers.items():
        phrases = [counted(layer.size, "unit")]
        if layer.copy:
            phrases.append(f"a copy of {layer.copy}")
        phrases += [bundle_text(bundle) for bundle in bundles if bundle.sender == name]
        page.append(Paragraph("; ".join(phrases), hanging=f"{name}: "))
    return page


def bundle_text(bundle: Bundle) -> str:
    """Return a phrase such as "25 links both ways to thing (1)"."""
    if bundle.shared_weight:
        return shared_weight_text(bundle.shared_weight)
    weights = bundle.weights[bundle.weights != 0]
    least, most = weights.min(), weights.max()
    sizes = f"{least:.3g}" if least == most else f"{least:.3g} to {most:.3g}"
    where = "within it" if bundle.sender == bundle.receiver else f"to {bundle.receiver}"
    both_ways = " both ways" if bundle.is_mutual else ""
    return f"{counted(bundle.link_count, 'link')}{both_ways} {where} ({sizes})"


def equations(run: Run) -> Page:
    """Return a line for each unit, which says what it computes."""
    model = run.model
    page: Page = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        for row, unit in enumerate(model.unit_names[layer.name]):
            if layer in model.spec.map_layers:
                place = place_text(run, layer.name, row)
                page.append(
                    Paragraph(f"{unit} is at {place}, and wins if it is nearest to the input")
                )
                continue
            net = net_input_text(run, layer.name, row)
            if layer.temperature != 1:
                net = f"({net}) / {layer.temperature:g}"
            page.append(Paragraph(f"{unit} = {layer.activation}({net})"))
    return page


def net_input_text(run: Run, layer: str, row: int) -> str:
    """Return the net input of one of a layer's units as a sum, such as "2 i1 - 0.5 i2 + 1"."""
    terms = []
    for block in blocks_into(run.model, layer):
        senders, _ = senders_and_sign(run.model, block)
        weights = block.of(run.progress.weights)[row]
        links_exist = block.of(run.model.exists)[row]
        for sender, weight, exists in zip(senders, weights, links_exist, strict=True):
            if exists:
                term = f"{'-' if weight < 0 else '+'} {abs(weight):.3g}"
                terms.append(f"{term} {sender}" if block.sender else term)
    return " ".join(terms).removeprefix("+ ") or "0"


def place_text(run: Run, layer: str, row: int) -> str:
    """Return where a unit of a map is among the inputs, such as "(4, 2)"."""
    weights = [block.of(run.progress.weights)[row] for block in run.model.network.into(layer)]
    return f"({', '.join(f'{weight:.3g}' for weight in np.hstack(weights))})"


PLOT = Kind("units, weights and biases; or a pattern's activations", diagram_of, as_text, as_figure)
