"""`plot network`: units, weights and biases."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Flags, Floats
from pdpsim.display.page import QUIET, Page, Paragraph
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import NEGATIVE, POSITIVE, label
from pdpsim.display.plots.weights import hinton_text, whole_net
from pdpsim.display.scaling import scaling_page
from pdpsim.display.weights import as_shown, blocks_into
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.model.network import WeightBlock

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EQUATION_WEIGHTS = 300
MOST_NUMBERED_WEIGHTS = 20
MOST_NAMED_UNITS = 12
MOST_NAMES_ACROSS = 50
MOST_DRAWN_LINKS = 1500
# Places for a weight along its link, best first. The last is taken even if another link crosses it.
SHARES = (0.33, 0.67, 0.45, 0.25, 0.75, 0.55, 0.2, 0.8, 0.38, 0.62, 0.29)
BOWED = "Bowed links go down; or across, from the left if they are above."
ALONG = np.linspace(0, 1, 101)[:, None]

Link = tuple[Floats, float]  # the points of its course, and its weight


def as_text(run: Run, width: int) -> Page:
    """Each unit's equation."""
    model, vector, page = run.model, run.progress.weights, Page()
    if len(vector) > MOST_EQUATION_WEIGHTS:
        return hinton_text(run, width)
    for layer in model.spec.having(HIDDEN, OUTPUT):
        for row, unit in enumerate(model.unit_names[layer.name]):
            terms = [
                f"{'-' if weight < 0 else '+'} {abs(weight):.3g}"
                + f" {sender}" * bool(block.sender)
                for block in blocks_into(model, layer.name)
                for sender, weight, exists in zip(
                    as_shown(model, block)[0],
                    block.of(vector)[row],
                    block.of(model.network.exists)[row],
                    strict=True,
                )
                if exists
            ]
            net = " ".join(terms).removeprefix("+ ") or "0"
            net = net if layer.temperature == 1 else f"({net}) / {layer.temperature:g}"
            page.append(Paragraph(f"{unit} = {layer.activation}({net})"))
    return [*page, *scaling_page(model), Paragraph("Add --out FILE.png for a diagram.", QUIET)]


def unit_places(run: Run) -> dict[str, Floats]:
    """Inputs at the bottom; each other layer a level above its highest sender, side by side."""
    spec, levels = run.model.spec, dict.fromkeys(run.model.spec.layers, 0)
    order = list(spec.layers)
    for block in run.model.network.blocks:
        if block.sender and (
            spec.layers[block.sender].copy
            or order.index(block.sender) < order.index(block.receiver)
        ):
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


def as_figure(run: Run) -> "Figure":
    from matplotlib.lines import Line2D

    places = unit_places(run)
    units = np.vstack(list(places.values()))
    top, crowd = units[:, 1].max(), int(np.bincount(units[:, 1].astype(int)).max())
    figure = new_figure(min(10, max(6, 1.5 + 0.75 * crowd)), min(12, 1.9 + 1.8 * top))
    axes = figure.subplots()
    axes.set(
        xlim=(-0.03, 1.03),
        ylim=(-0.3, top + 0.3),
        xticks=[],
        xlabel="each layer's units, in order",
        ylabel="activation flows upwards",
    )
    axes.spines[:].set_visible(False)
    links = drawn_links(run, places)
    draw_links(axes, links)
    draw_units(axes, run, places, crowd)
    keys = [
        Line2D([], [], color=POSITIVE, label="positive weight"),
        Line2D([], [], color=NEGATIVE, ls="--", label="negative weight"),
    ]
    net = run.model.network
    total = sum(
        int(drawable_links(run, places, block).sum()) for block in net.blocks if block.sender
    )
    notes = ["A unit shows its bias, or threshold θ."] if crowd <= MOST_NAMED_UNITS else []
    notes += ["A dotted arrow copies a whole layer."] * bool(run.model.spec.having(CONTEXT))
    if run.model.spec.settling:
        is_mutual = any(is_symmetric(run, block) for block in net.blocks)
        notes.append("A symmetric link is drawn once." if is_mutual else BOWED)
    notes += [f"The strongest {len(links):,} of {total:,} links."] if len(links) < total else []
    figure.legend(handles=keys, loc="outside lower center", ncols=2, title="\n".join(notes) or None)
    if len(links) <= MOST_NUMBERED_WEIGHTS:
        number_links(figure, axes, links, units)
    return figure


def draw_links(axes: Any, links: list[Link]) -> None:
    from matplotlib.collections import LineCollection

    largest = max((abs(weight) for *_, weight in links), default=0) or 1.0
    thickest = 4.0 if len(links) <= 100 else 1.2
    for positive, shade, dash in ((True, POSITIVE, "-"), (False, NEGATIVE, "--")):
        chosen = [link for link in links if (link[1] >= 0) == positive]
        widths = [0.15 + thickest * abs(weight) / largest for *_, weight in chosen]
        ends = [course for course, _ in chosen]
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
        if not named:
            name_beside(axes, run.model.unit_names[name], places[name], crowd)
        if layer.copy:
            arrow = {
                "arrowstyle": "-|>",
                "linestyle": ":",
                "color": "#555555",
                "connectionstyle": "arc3,rad=-0.5",
            }
            gaps = dict.fromkeys(("shrinkA", "shrinkB"), area**0.5 / 2 + 2)
            axes.annotate("", places[name][-1], places[layer.copy][-1], arrowprops=arrow | gaps)
        copies = f",\ncopy of {label(layer.copy, 12)}" if layer.copy else ""
        caption = f"{label(name, 16)} ({layer.size}){copies}"
        captions.setdefault(places[name][0, 1], []).append(caption)
    axes.set_yticks(list(captions), ["\n".join(texts) for texts in captions.values()])
    axes.tick_params(length=0)


def name_beside(axes: Any, names: list[str], points: Floats, crowd: int) -> None:
    """For units that are too small to hold a name. In a crowd, only every so many have one."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.8}
    every = 1 + crowd // MOST_NAMES_ACROSS
    for name, point in zip(names[::every], points[::every], strict=True):
        is_lowest = point[1] == 0
        axes.annotate(
            label(name, 9),
            point,
            (0, -9 if is_lowest else 9),
            textcoords="offset points",
            rotation=90,
            ha="center",
            va="top" if is_lowest else "bottom",
            fontsize=7,
            bbox=backing,
            zorder=4,
        )


def drawn_links(run: Run, places: dict[str, Floats]) -> list[Link]:
    network, links = run.model.network, []
    blocks = [block for block in network.blocks if block.sender]
    for block in blocks:
        matrix, exists = block.of(run.progress.weights), drawable_links(run, places, block)
        strongest = np.argsort(-abs(matrix) * exists, axis=None, kind="stable")[
            : MOST_DRAWN_LINKS // len(blocks)
        ]
        for row, column in zip(*np.unravel_index(strongest, block.shape), strict=True):
            if exists[row, column]:
                start, end = places[str(block.sender)][column], places[block.receiver][row]
                links.append((course_of(start, end), matrix[row, column]))
    return links


def drawable_links(run: Run, places: dict[str, Floats], block: WeightBlock) -> Flags:
    """Where the weights are the same both ways, one line stands for the two."""
    exists = block.of(run.model.network.exists)
    if not is_symmetric(run, block):
        return exists
    start, end = (places[str(name)][0, ::-1].tolist() for name in (block.sender, block.receiver))
    return exists & (np.tri(len(exists), dtype=bool) if start == end else start < end)


def is_symmetric(run: Run, block: WeightBlock) -> bool:
    back = run.weights.get(f"{block.receiver}->{block.sender}")
    return back is not None and np.array_equal(back.T, block.of(run.progress.weights))


def course_of(start: Floats, end: Floats) -> Floats:
    """A link that goes up is straight. Any other is bowed, to clear the one coming back."""
    if start[1] < end[1]:
        return start + ALONG * (end - start)
    if (start == end).all():
        turn = 2 * np.pi * ALONG
        return start + np.hstack([0.045 * (1 - np.cos(turn)), 0.09 * np.sin(turn)])
    left = (
        np.array([0.06, 0])
        if start[1] > end[1]
        else np.array([0, 0.14 + 0.15 * abs(end - start)[0]])
    )
    left *= 1 if start[1] > end[1] or start[0] < end[0] else -1
    return start + ALONG * (end - start) + 4 * ALONG * (1 - ALONG) * left


def number_links(figure: "Figure", axes: Any, links: list[Link], units: Floats) -> None:
    """Each weight goes at the first place along its link that is free."""
    from matplotlib.path import Path
    from matplotlib.transforms import Bbox

    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    taken = [Bbox([pixel - 34, pixel + 34]) for pixel in axes.transData.transform(units)]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    lines = [Path(axes.transData.transform(course)) for course, _ in links]
    for index, (course, weight) in enumerate(links):
        others = lines[:index] + lines[index + 1 :]
        text = axes.text(
            *course[0],
            f"{weight:z.3g}",
            ha="center",
            va="center",
            fontsize=9,
            bbox=backing,
            zorder=5,
        )
        for share in SHARES:
            text.set_position(course[round(share * (len(course) - 1))])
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


PLOT = Kind("units, weights and biases", whole_net, as_text, as_figure)
