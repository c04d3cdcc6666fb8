"""`plot weights`: a Hinton diagram of the weights."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.display.plots.images import ACROSS, draw_images
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import NEGATIVE, POSITIVE, label, name_ticks
from pdpsim.display.scaling import scaling_sentence
from pdpsim.display.weights import MOST_SHOWN_WEIGHTS, as_shown, blocks_into, weights_page
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.network import WeightBlock
from pdpsim.model.overflow import check_finite

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SQUARES = 5000  # beyond these, colour stands for size
MOST_TICKS, MOST_FIELDS = 34, 64
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


class Panel(NamedTuple):
    layer: str
    matrix: Floats  # all the weights into it, with its biases last
    senders: list[str]


def whole_net(run: Run) -> Run:
    check_finite(run.model, run.progress.weights)
    return run


def hinton_text(run: Run, width: int) -> Page:
    """A Hinton diagram, with length in place of area."""
    model, vector = run.model, run.progress.weights
    if len(vector) > MOST_SHOWN_WEIGHTS:
        return [
            *weights_page(model, vector)[:1],
            Paragraph("This net is too large to draw here: add --out FILE.png."),
        ]
    step, page = abs(vector).max() / 5 or 1.0, Page()
    for layer in model.spec.having(HIDDEN, OUTPUT):
        columns = [text_column("to", model.unit_names[layer.name])]
        for block in blocks_into(model, layer.name):
            names, sign = as_shown(model, block)
            for name, values in zip(
                names, (sign * block.of(vector) / step).round().astype(int).T, strict=True
            ):
                cells = [("+" if value > 0 else "-") * abs(value) or "." for value in values]
                columns.append(
                    Column(name, cells, f"from {block.sender}" if block.sender else "", "signed")
                )
        page.append(Table(f"Weights into {layer.name}", columns))
    return [*page, Paragraph(f"Each + or - is {step:.3g}. {scaling_sentence(model)}", QUIET)]


def panel_for(run: Run, layer: str) -> Panel:
    shown = [(block, *as_shown(run.model, block)) for block in blocks_into(run.model, layer)]
    matrix = np.hstack([sign * block.of(run.progress.weights) for block, _, sign in shown])
    return Panel(layer, matrix, [name for _, names, _ in shown for name in names])


def as_figure(run: Run) -> "Figure":
    from matplotlib.patches import Patch

    vector, layers = run.progress.weights, run.model.spec.layers
    if shaped := [b for b in run.model.network.blocks if b.sender and layers[b.sender].shape]:
        return fields_figure(run, shaped)
    panels = [panel_for(run, layer.name) for layer in run.model.spec.having(HIDDEN, OUTPUT)]
    largest, as_squares = abs(vector).max() or 1.0, len(vector) <= MOST_SQUARES
    columns, rows = max(len(p.senders) for p in panels), sum(len(p.matrix) for p in panels)
    cell = min(0.55, 8.5 / columns, 11 / rows)  # in inches, as are all these sizes
    heights = [len(panel.matrix) * cell if as_squares else 2.5 for panel in panels]
    width = max(5.0, 1.6 + columns * cell) if as_squares else 9
    figure = new_figure(width, sum(heights) + 1.15 * len(panels) + 0.8)
    all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (layer, matrix, senders), height in zip(all_axes, panels, heights, strict=True):
        if as_squares:
            draw_squares(axes, matrix / largest)
        else:
            draw_shades(axes, matrix)
        crowded = cell < 0.5 or max(map(len, senders[:-1]), default=0) > 5
        name_ticks(axes.xaxis, senders, MOST_TICKS, 90 if crowded else 0)
        name_ticks(axes.yaxis, run.model.unit_names[layer], max(1, int(height / 0.125)), 0)
        axes.set(title=f"Weights into {label(layer)}", xlabel="sender", ylabel="receiver")
    if as_squares:
        filled = Patch(color=POSITIVE, label="positive")
        hollow = Patch(facecolor="white", edgecolor=NEGATIVE, label="negative")
        title = f"Area is size; the largest is {largest:.3g}"
        figure.legend(handles=[filled, hollow], loc="outside lower center", ncols=2, title=title)
    return figure


def draw_shades(axes: Any, matrix: Floats) -> None:
    largest = abs(matrix).max() or 1.0
    image = axes.imshow(matrix, cmap=by_sign(), vmin=-largest, vmax=largest, aspect="auto")
    axes.figure.colorbar(image, label="weight")


def draw_squares(axes: Any, shares: Floats) -> None:
    from matplotlib.collections import PolyCollection

    rows, columns = np.nonzero(shares)
    sides = 0.9 * np.sqrt(abs(shares[rows, columns]))
    squares = np.column_stack([columns, rows])[:, None] + sides[:, None, None] * CORNERS
    positive = shares[rows, columns] > 0
    axes.add_collection(PolyCollection(squares[positive], facecolors=POSITIVE, linewidths=0))
    axes.add_collection(
        PolyCollection(squares[~positive], facecolors="white", edgecolors=NEGATIVE, linewidths=1.0)
    )
    axes.set(
        xlim=(-0.5, shares.shape[1] - 0.5),
        ylim=(len(shares) - 0.5, -0.5),
        aspect="equal",
        anchor="C",
        facecolor="#f0f0f0",
    )


def fields_figure(run: Run, blocks: list[WeightBlock]) -> "Figure":
    """Each unit's weights from a layer that has a shape, as an image."""
    names, layers = run.model.unit_names, run.model.spec.layers
    heights = [1.1 * -(-min(block.shape[0], MOST_FIELDS) // ACROSS) + 0.7 for block in blocks]
    figure = new_figure(9, sum(heights))
    panels = figure.subplots(len(blocks), squeeze=False, height_ratios=heights)[:, 0]
    for axes, block in zip(panels, blocks, strict=True):
        matrix = block.of(run.progress.weights)[:MOST_FIELDS]
        images, largest = (
            matrix.reshape(-1, *layers[str(block.sender)].shape or ()),
            float(abs(matrix).max()) or 1.0,
        )
        drawn = draw_images(
            axes, names[block.receiver][:MOST_FIELDS], images, by_sign(), (-largest, largest)
        )
        figure.colorbar(drawn, ax=axes, label="weight")
        axes.set(
            title=f"Weights from {label(str(block.sender))}",
            xlabel=f"an image for each unit of {label(block.receiver)}",
            ylabel="sender",
        )
    return figure


def by_sign() -> Any:
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("sign", [NEGATIVE, "white", POSITIVE])


PLOT = Kind("a Hinton diagram of the weights", whole_net, hinton_text, as_figure)
