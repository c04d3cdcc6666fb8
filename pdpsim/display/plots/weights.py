"""`plot weights`: a Hinton diagram of the weights."""

from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.images import draw_images, images_height
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import NEGATIVE, POSITIVE, label, name_ticks
from pdpsim.display.scaling import scaling_sentence
from pdpsim.display.weights import MOST_SHOWN_WEIGHTS, blocks_into, senders_and_sign, weights_page
from pdpsim.model.network import WeightBlock
from pdpsim.model.overflow import check_finite

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SQUARES = 5000  # in a net with more weights, colour stands for their size
MOST_NAMED_SENDERS = 34
MOST_IMAGES = 64  # for one connection
MOST_SIGNS = 5  # in characters, the largest weight gets so many of + or -
LARGEST_SIDE = 0.9  # of a square, as a share of the distance from one to the next
INCHES_PER_NAME = 0.125  # down the y axis
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2  # of a square whose side is 1


class Panel(NamedTuple):
    """All the weights into one layer."""

    layer: str
    matrix: Floats  # (receiver, sender), with the biases or thresholds last
    senders: list[str]


class Chosen(NamedTuple):
    """A run, and the layers whose incoming weights are to be drawn."""

    run: Run
    layers: list[str]

    @property
    def blocks(self) -> list[WeightBlock]:
        return [block for layer in self.layers for block in blocks_into(self.run.model, layer)]

    @property
    def weights(self) -> Floats:
        return np.hstack([self.run.progress.weights[block.span] for block in self.blocks])


def chosen_weights(run: Run, layer: str | None = None) -> Chosen:
    """Return the layer that is named, or else all those that weights go into."""
    check_finite(run.model, run.progress.weights)
    layers = [name for name in run.model.spec.layers if run.model.network.into(name)]
    if layer is not None:
        layers = [find_name("layer with weights into it", layer, layers, "--layer")]
    if not layers:
        raise PdpsimError("this net has no weights to draw.", run.model.name)
    return Chosen(run, layers)


def hinton_text(chosen: Chosen, width: int) -> Page:
    """Draw a Hinton diagram in characters, with the length of a row of signs in place of area."""
    model = chosen.run.model
    weights = chosen.run.progress.weights
    to_draw = chosen.weights
    if len(to_draw) > MOST_SHOWN_WEIGHTS:
        too_many = f"{len(to_draw):,} weights are too many to draw here: add --out FILE.png."
        summary = weights_page(model, weights)[:1] if len(chosen.layers) > 1 else []
        return [*summary, Paragraph(too_many)]
    step = abs(to_draw).max() / MOST_SIGNS or 1.0
    page: Page = []
    for layer in chosen.layers:
        columns = [text_column("to", model.unit_names[layer])]
        for block in blocks_into(model, layer):
            senders, sign = senders_and_sign(model, block)
            steps = (sign * block.of(weights) / step).round().astype(int)
            group = f"from {block.sender}" if block.sender else ""
            for sender, counts in zip(senders, steps.T, strict=True):
                columns.append(Column(sender, [signs(count) for count in counts], group, "signed"))
        page.append(Table(f"Weights into {layer}", columns))
    return [*page, Paragraph(f"Each + or - is {step:.3g}. {scaling_sentence(model)}", QUIET)]


def signs(count: int) -> str:
    """Return "+++" for 3, "--" for -2, and "." for 0."""
    if count == 0:
        return "."
    return "+" * count if count > 0 else "-" * -count


def panel_of(run: Run, blocks: list[WeightBlock]) -> Panel:
    """Return the weights of some blocks that go into one layer, side by side."""
    matrices = []
    senders = []
    for block in blocks:
        names, sign = senders_and_sign(run.model, block)
        matrices.append(sign * block.of(run.progress.weights))
        senders += names
    return Panel(blocks[0].receiver, np.hstack(matrices), senders)


def as_figure(chosen: Chosen) -> "Figure":
    """Draw the weights from each layer with a shape as images, and the others by receiver.

    Those are squares, or colours if the weights are many.
    """
    run = chosen.run
    layers = run.model.spec.layers
    shaped = [block for block in chosen.blocks if block.sender and layers[block.sender].shape]
    plain = [block for block in chosen.blocks if block not in shaped]
    panels = [panel_of(run, list(each)) for _, each in groupby(plain, lambda block: block.receiver)]
    as_squares = sum(panel.matrix.size for panel in panels) <= MOST_SQUARES
    largest = max((abs(panel.matrix).max() for panel in panels), default=0) or 1.0
    columns = max((len(panel.senders) for panel in panels), default=1)
    rows = sum(len(panel.matrix) for panel in panels) or 1
    # All these sizes are in inches. A wide figure is better than rows too close for their names.
    across = max(8.5 / columns, min(1.05 * INCHES_PER_NAME, 13 / columns))
    spacing = min(0.55, across, (4 if shaped else 11) / rows)
    heights = [images_height(min(block.shape[0], MOST_IMAGES)) for block in shaped]
    heights += [len(panel.matrix) * spacing if as_squares else 2.5 for panel in panels]
    width = max(5.0, 1.6 + columns * spacing) if as_squares and not shaped else 9
    figure = new_figure(width, sum(heights) + 1.4 * len(heights) + 0.8)
    all_axes = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    for axes, block in zip(all_axes, shaped, strict=False):
        draw_weight_images(axes, run, block)
    for number, panel in enumerate(panels, len(shaped)):
        axes = all_axes[number]
        if as_squares:
            draw_squares(axes, panel.matrix / largest)
        else:
            draw_shades(axes, panel.matrix)
        label_panel(axes, panel, run.model.unit_names[panel.layer], spacing, heights[number])
    if panels and as_squares:
        add_key(figure, largest)
    return figure


def label_panel(
    axes: Any, panel: Panel, receivers: list[str], spacing: float, height: float
) -> None:
    """Name a panel's senders and receivers. Its columns' spacing and its height are in inches."""
    is_crowded = spacing < 0.5 or max(map(len, panel.senders[:-1]), default=0) > 5
    name_ticks(axes.xaxis, panel.senders, MOST_NAMED_SENDERS, rotation=90 if is_crowded else 0)
    name_ticks(axes.yaxis, receivers, max(1, int(height / INCHES_PER_NAME)), rotation=0)
    axes.set(title=f"Weights into {label(panel.layer)}", xlabel="sender", ylabel="receiver")


def add_key(figure: "Figure", largest: float) -> None:
    """Add a legend that says how a square shows the sign and the size of its weight."""
    from matplotlib.patches import Patch

    filled = Patch(color=POSITIVE, label="positive")
    hollow = Patch(facecolor="white", edgecolor=NEGATIVE, label="negative")
    title = f"Area is size; the largest is {largest:.3g}"
    figure.legend(handles=[filled, hollow], loc="outside lower center", ncols=2, title=title)


def draw_shades(axes: Any, matrix: Floats) -> None:
    """Draw a matrix of weights in colours, with a colour bar."""
    largest = abs(matrix).max() or 1.0
    image = axes.imshow(matrix, cmap=colours_by_sign(), vmin=-largest, vmax=largest, aspect="auto")
    axes.figure.colorbar(image, label="weight")


def draw_squares(axes: Any, shares: Floats) -> None:
    """Draw a filled square for each positive weight, and a hollow one for each negative weight.

    `shares` are (receiver, sender), from -1 to 1. A square's area is in proportion to its share.
    """
    from matplotlib.collections import PolyCollection

    rows, columns = np.nonzero(shares)
    sides = LARGEST_SIDE * np.sqrt(abs(shares[rows, columns]))
    centres = np.column_stack([columns, rows])
    squares = centres[:, None] + sides[:, None, None] * CORNERS  # (square, corner, 2)
    positive = shares[rows, columns] > 0
    axes.add_collection(PolyCollection(squares[positive], facecolors=POSITIVE, linewidths=0))
    axes.add_collection(
        PolyCollection(squares[~positive], facecolors="white", edgecolors=NEGATIVE, linewidths=1.0)
    )
    axes.set(
        xlim=(-0.5, shares.shape[1] - 0.5),
        ylim=(len(shares) - 0.5, -0.5),  # the first receiver is at the top
        aspect="equal",
        anchor="C",
        facecolor="#f0f0f0",
    )


def draw_weight_images(axes: Any, run: Run, block: WeightBlock) -> None:
    """Draw each receiver's weights in the shape of the sender."""
    sender = run.model.spec.layers[str(block.sender)]
    assert sender.shape
    receivers = run.model.unit_names[block.receiver][:MOST_IMAGES]
    images = block.of(run.progress.weights)[:MOST_IMAGES].reshape(-1, *sender.shape)
    largest = float(abs(images).max()) or 1.0
    artist = draw_images(axes, receivers, images, colours_by_sign(), (-largest, largest))
    axes.figure.colorbar(artist, ax=axes, label="weight")
    which = "each unit" if block.shape[0] <= MOST_IMAGES else f"the first {MOST_IMAGES} units"
    axes.set(
        title=f"Weights from {label(sender.name)}",
        xlabel=f"an image for {which} of {label(block.receiver)}",
        ylabel="sender",
    )


def colours_by_sign() -> Any:
    """Return a colour map that runs from the negative colour through white to the positive one."""
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("sign", [NEGATIVE, "white", POSITIVE])


PLOT = Kind("a Hinton diagram of the weights", chosen_weights, hinton_text, as_figure)
