"""Figures of the net itself: a Hinton diagram, and units joined by their weights."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from pdpsim.array_types import Floats
from pdpsim.display.figures.style import NEGATIVE, POSITIVE, label, new_figure
from pdpsim.display.weights import as_shown, blocks_into
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.run import Run

MOST_SQUARES = 5000  # beyond these, colour stands for size
MOST_TICKS = 34
MOST_NUMBERED_WEIGHTS = 20
MOST_NAMED_UNITS = 12
MOST_DRAWN_LINKS = 1500
# Places for a weight along its link, best first. The last is taken even if another link crosses it.
SHARES = (0.33, 0.67, 0.45, 0.25, 0.75, 0.55, 0.2, 0.8, 0.38, 0.62, 0.29)
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


class Panel(NamedTuple):
    layer: str
    matrix: Floats  # all the weights into it, with its biases last
    senders: list[str]


def panel_for(run: Run, layer: str) -> Panel:
    shown = [(block, *as_shown(run.model, block)) for block in blocks_into(run.model, layer)]
    matrix = np.hstack([sign * block.of(run.progress.weights) for block, _, sign in shown])
    return Panel(layer, matrix, [name for _, names, _ in shown for name in names])


def weights(run: Run) -> Figure:
    vector = run.progress.weights
    panels = [panel_for(run, layer.name) for layer in run.model.spec.having(HIDDEN, OUTPUT)]
    largest, as_squares = abs(vector).max() or 1.0, len(vector) <= MOST_SQUARES
    columns, rows = max(len(p.senders) for p in panels), sum(len(p.matrix) for p in panels)
    cell = min(0.55, 8.5 / columns, 11 / rows)  # in inches, as are all these sizes
    heights = [len(panel.matrix) * cell if as_squares else 2.5 for panel in panels]
    width = max(5.0, 1.6 + columns * cell) if as_squares else 9
    figure = new_figure(width, sum(heights) + 1.15 * len(panels) + 0.5)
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
    shades = LinearSegmentedColormap.from_list("sign", [NEGATIVE, "white", POSITIVE])
    largest = abs(matrix).max() or 1.0
    image = axes.imshow(matrix, cmap=shades, vmin=-largest, vmax=largest, aspect="auto")
    axes.figure.colorbar(image, label="weight")


def draw_squares(axes: Any, shares: Floats) -> None:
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
        facecolor="#f0f0f0",
    )


def name_ticks(axis: Any, names: list[str], most: int, rotation: int) -> None:
    """Counted back from the last, which is the bias."""
    places = range(len(names) - 1, -1, -(1 + (len(names) - 1) // most))
    axis.set_ticks(
        list(places), [label(names[k], 14) for k in places], rotation=rotation, fontsize=9
    )


def unit_places(run: Run) -> dict[str, Floats]:
    """Inputs at the bottom; each other layer a level above its highest sender, side by side."""
    spec, levels = run.model.spec, dict.fromkeys(run.model.spec.layers, 0)
    for block in run.model.network.blocks:
        if block.sender:
            levels[block.receiver] = max(levels[block.receiver], levels[block.sender] + 1)
    places = {}
    for level in set(levels.values()):
        layers = [layer for name, layer in spec.layers.items() if levels[name] == level]
        total, first = sum(layer.size + 1 for layer in layers) - 1, 0
        for layer in layers:
            across = (first + np.arange(layer.size) + 0.5) / total
            places[layer.name] = np.column_stack([across, np.full(layer.size, float(level))])
            first += layer.size + 1
    return places


def network(run: Run) -> Figure:
    places = unit_places(run)
    units = np.vstack(list(places.values()))
    top, crowd = units[:, 1].max(), np.bincount(units[:, 1].astype(int)).max()
    figure = new_figure(min(10, max(6, 1.5 + 0.75 * crowd)), min(12, 1.9 + 1.8 * top))
    axes = figure.subplots()
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.3, top + 0.3), xticks=[], xlabel="units", ylabel="layer")
    axes.spines[:].set_visible(False)
    links = drawn_links(run, places)
    draw_links(axes, links)
    draw_units(axes, run, places, crowd)
    keys = [
        Line2D([], [], color=POSITIVE, label="positive weight"),
        Line2D([], [], color=NEGATIVE, ls="--", label="negative weight"),
    ]
    net = run.model.network
    total = sum(int(net.exists[block.span].sum()) for block in net.blocks if block.sender)
    notes = ["A unit shows its bias, or threshold θ."] if crowd <= MOST_NAMED_UNITS else []
    notes += [f"The strongest {len(links):,} of {total:,} links."] if len(links) < total else []
    figure.legend(handles=keys, loc="outside lower center", ncols=2, title=" ".join(notes) or None)
    if len(links) <= MOST_NUMBERED_WEIGHTS:
        number_links(figure, axes, links, units)
    return figure


def draw_links(axes: Any, links: list[tuple[Floats, Floats, float]]) -> None:
    largest = max((abs(weight) for *_, weight in links), default=0) or 1.0
    thickest = 4.0 if len(links) <= 100 else 1.2
    for positive, shade, dash in ((True, POSITIVE, "-"), (False, NEGATIVE, "--")):
        chosen = [link for link in links if (link[2] >= 0) == positive]
        widths = [0.15 + thickest * abs(weight) / largest for *_, weight in chosen]
        ends = [link[:2] for link in chosen]
        axes.add_collection(LineCollection(ends, colors=shade, linewidths=widths, linestyles=dash))


def draw_units(axes: Any, run: Run, places: dict[str, Floats], crowd: int) -> None:
    named, captions = crowd <= MOST_NAMED_UNITS, dict[float, list[str]]()
    area = 1500 if named else min(200, (450 / crowd) ** 2)
    for name, layer in run.model.spec.layers.items():
        face = "#e8e8e8" if layer.role == CONTEXT else "white"
        axes.scatter(*places[name].T, area, face, edgecolors="black", linewidths=0.8, zorder=3)
        sign, symbol = (1, "") if layer.threshold is None else (-1, "θ ")
        for k, point in enumerate(places[name] if named else ()):
            text = label(run.model.unit_names[name][k], 7)
            text += f"\n{symbol}{sign * run.biases[name][k]:z.3g}" if layer.has_bias else ""
            axes.text(*point, text, ha="center", va="center", fontsize=8, zorder=4)
        copies = f",\ncopy of {label(layer.copy, 12)}" if layer.copy else ""
        caption = f"{label(name, 16)} ({layer.size}){copies}"
        captions.setdefault(places[name][0, 1], []).append(caption)
    axes.set_yticks(list(captions), ["\n".join(texts) for texts in captions.values()])
    axes.tick_params(length=0)


def drawn_links(run: Run, places: dict[str, Floats]) -> list[tuple[Floats, Floats, float]]:
    network, links = run.model.network, []
    blocks = [block for block in network.blocks if block.sender]
    for block in blocks:
        matrix, exists = block.of(run.progress.weights), block.of(network.exists)
        strongest = np.argsort(-abs(matrix), axis=None, kind="stable")[
            : MOST_DRAWN_LINKS // len(blocks)
        ]
        for row, column in zip(*np.unravel_index(strongest, block.shape), strict=True):
            if exists[row, column]:
                links.append(
                    (
                        places[str(block.sender)][column],
                        places[block.receiver][row],
                        matrix[row, column],
                    )
                )
    return links


def number_links(
    figure: Figure, axes: Any, links: list[tuple[Floats, Floats, float]], units: Floats
) -> None:
    """Each weight goes at the first place along its link that is free."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    taken = [Bbox([pixel - 34, pixel + 34]) for pixel in axes.transData.transform(units)]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    lines = [Path(axes.transData.transform(link[:2])) for link in links]
    for index, (start, end, weight) in enumerate(links):
        others = lines[:index] + lines[index + 1 :]
        text = axes.text(
            *start, f"{weight:z.3g}", ha="center", va="center", fontsize=9, bbox=backing, zorder=5
        )
        for share in SHARES:
            text.set_position(start + share * (end - start))
            box = text.get_window_extent().padded(3)
            crossed = (
                any(line.intersects_bbox(box, filled=False) for line in others)
                and share != SHARES[-1]
            )
            if not box.count_overlaps(taken) and not crossed:
                taken.append(box)
                break
        else:
            text.remove()
