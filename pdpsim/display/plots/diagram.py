"""What the two diagrams of a net share: levels.py draws one, and pools.py the other."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.display.glances import shares_of_range
from pdpsim.display.plots.style import NEGATIVE, POSITIVE, label
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NUMBERED_WEIGHTS = 20
MOST_THICK_LINKS = 30
DARKEST = 0.85  # of a fully active unit, where black is 1
BAND_COLOUR = "#e4e4e4"
UNIT_PIXELS = 34  # a weight's number keeps so far from the centre of a unit
ALONG = np.linspace(0, 1, 41)[:, None]  # how far along a link each point of its path is
# A weight's number may go at these shares of the way along its link, best first. The last is taken
# even if another link crosses it.
NUMBER_PLACES = (0.33, 0.67, 0.45, 0.25, 0.75, 0.55, 0.2, 0.8, 0.38, 0.62, 0.29)

Line = tuple[Floats, float]  # the (x, y) points of a link's path, and its weight


class Diagram(NamedTuple):
    """A net to draw, and perhaps the activations to shade its units by."""

    run: Run
    acts: dict[str, Floats] | None = None  # by layer
    title: str = ""  # says what those are the activations for

    def darkness(self, layer: LayerSpec) -> Floats:
        """Return how dark each of a layer's units is, from 0 for white to 1 for black."""
        if self.acts is None:
            return np.zeros(layer.size)
        return DARKEST * shares_of_range(layer, self.acts[layer.name])

    def number_of(self, layer: LayerSpec, index: int) -> str:
        """Return what a unit shows besides its name: its activation, or its bias or threshold."""
        if self.acts is not None:
            return f"{self.acts[layer.name][index]:z.2f}"
        if not layer.has_bias:
            return ""
        bias = self.run.biases[layer.name][index]
        return f"{bias:z.3g}" if layer.threshold is None else f"θ {-bias:z.3g}"

    def unit_notes(self, has_numbers: bool) -> list[str]:
        """Return what a reader must be told of the units, which may be too small for numbers."""
        if self.acts is not None:
            return ["The darker a unit, the more active it is."]
        layers = self.run.model.spec.layers.values()
        if not (has_numbers and any(layer.has_bias for layer in layers)):
            return []
        has_thresholds = any(layer.threshold is not None for layer in layers)
        return [f"A unit shows its bias{', or its threshold θ' if has_thresholds else ''}."]


def bowed(start: Floats, end: Floats, bow: Floats) -> Floats:
    """Return the points of a curve whose middle is moved by `bow` from the straight line."""
    return start + ALONG * (end - start) + 4 * ALONG * (1 - ALONG) * bow


def greys(darkness: Floats) -> Floats:
    """Return a colour for each darkness, as (unit, 3)."""
    return np.repeat(1 - darkness[:, None], 3, axis=1)


def write_in_unit(axes: Any, place: Floats, text: str, darkness: float, size: float) -> None:
    """Write on a unit, in whichever of black and white shows better."""
    colour = "white" if darkness > 0.5 else "black"
    axes.text(*place, text, ha="center", va="center", fontsize=size, color=colour, zorder=6)


def write_in_circle(
    axes: Any, diagram: Diagram, layer: LayerSpec, index: int, place: Floats
) -> None:
    """Write a round unit's name, and below that any number. A long name is written smaller."""
    name = diagram.run.model.unit_names[layer.name][index]
    parts = [label(part, 9) for part in name.split("=", 1)]  # such as shade=open
    text = "=\n".join(parts) + f"\n{diagram.number_of(layer, index)}"
    size = 8 if len(name) < 8 else 6.5
    write_in_unit(axes, place, text.strip(), diagram.darkness(layer)[index], size)


def layer_levels(model: Model) -> dict[str, int]:
    """Return each layer's level: 0 for inputs, and otherwise one above its highest sender.

    A sender that comes later in the spec does not count, unless it is a context layer.
    """
    layers = model.spec.layers
    order = list(layers)
    levels = dict.fromkeys(layers, 0)
    for block in model.network.blocks:
        if not block.sender:
            continue
        is_earlier = order.index(block.sender) < order.index(block.receiver)
        if is_earlier or layers[block.sender].copy:
            levels[block.receiver] = max(levels[block.receiver], levels[block.sender] + 1)
    return levels


def add_key(figure: "Figure", notes: list[str], has_lines: bool) -> None:
    """Add a legend for the signs of any lines, with the notes above it."""
    from matplotlib.lines import Line2D

    keys = [
        Line2D([], [], color=POSITIVE, label="positive weight"),
        Line2D([], [], color=NEGATIVE, ls="--", label="negative weight"),
    ]
    if not has_lines:
        keys = []
    title = "\n".join(notes) or None
    figure.legend(handles=keys, loc="outside lower center", ncols=2, title=title, title_fontsize=9)


def left_out_notes(drawn: int, total: int) -> list[str]:
    """Return what a reader must be told, if only some of a net's links are drawn."""
    if drawn == total:
        return []
    notes = ["Grey stands for many links, which `plot weights` shows."]
    if drawn:
        notes.insert(0, f"Of the {total:,} links, {drawn:,} are drawn.")
    return notes


def draw_lines(axes: Any, lines: list[Line], opacities: Any = 1.0, zorder: int = 2) -> None:
    """Draw positive links solid and negative ones dashed, each thicker as its weight is larger."""
    from matplotlib.collections import LineCollection

    weights = np.array([weight for _, weight in lines])
    opacities = np.broadcast_to(opacities, len(lines))
    thickest = 4.0 if len(lines) <= MOST_THICK_LINKS else 1.2
    widths = 0.15 + thickest * abs(weights) / abs(weights).max(initial=1e-300)
    for is_chosen, shade, dash in ((weights > 0, POSITIVE, "-"), (weights < 0, NEGATIVE, "--")):
        paths = [lines[index][0] for index in np.flatnonzero(is_chosen)]
        collection = LineCollection(paths, colors=shade, linestyles=dash, zorder=zorder)
        if paths:
            collection.set(linewidths=widths[is_chosen], alpha=opacities[is_chosen])
        axes.add_collection(collection)


def number_links(figure: "Figure", axes: Any, links: list[Line], units: Floats) -> None:
    """Write each weight at the first free place along its link. If one has no place, write none."""
    from matplotlib.path import Path
    from matplotlib.transforms import Bbox

    figure.draw_without_rendering()  # numbers are placed in pixels, so the layout must be final
    figure.set_layout_engine("none")
    to_pixels = axes.transData.transform
    taken = [Bbox([pixel - UNIT_PIXELS, pixel + UNIT_PIXELS]) for pixel in to_pixels(units)]
    lines = [Path(to_pixels(path)) for path, _ in links]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    style = {"ha": "center", "va": "center", "fontsize": 9, "bbox": backing, "zorder": 7}
    texts = []
    for index, (path, weight) in enumerate(links):
        other_lines = lines[:index] + lines[index + 1 :]
        text = axes.text(*path[0], f"{weight:z.3g}", **style)
        texts.append(text)
        for share in NUMBER_PLACES:
            text.set_position(path[round(share * (len(path) - 1))])
            box = text.get_window_extent().padded(3)
            if box.count_overlaps(taken):
                continue
            is_crossed = any(line.intersects_bbox(box, filled=False) for line in other_lines)
            if not is_crossed or share == NUMBER_PLACES[-1]:
                taken.append(box)
                break
        else:
            for each in texts:
                each.remove()
            return
