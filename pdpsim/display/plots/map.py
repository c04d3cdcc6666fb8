"""`plot map`: where the patterns fall on a Kohonen map, and where its units lie among them."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.analysis.representations import Representations
from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Table, text_column
from pdpsim.display.plots.characters import blank_grid, framed, grid_columns, mark_point
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import draw_space
from pdpsim.display.plots.spaces import MOST_POINTS, Space, groups_of, in_plane, scale_of
from pdpsim.display.plots.style import DARK_GREY, add_legend, colour, label, marker, use_whole_ticks
from pdpsim.model.overflow import check_finite

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMES_IN_A_CELL = 3
MOST_NAMED_COLUMNS = 10  # in a figure, a wider map has no room for names
MESH_ROWS = 23
GRID_POINTS = 260  # about how wide the grid of a figure is, in typographic points


class Map(NamedTuple):
    """A map's units, and the patterns that each has won."""

    layer: str
    borders: Floats  # (row, column): the mean distance from a unit's weights to its neighbours'
    winners: Ints  # by pattern
    names: list[str]  # by pattern; empty unless the patterns have names of their own
    groups: list[str]  # by pattern; all "" unless --by names some
    space: Space  # some of the patterns, in the plane of their inputs
    mesh: Floats  # (row, column, 2): the units in that plane
    is_projected: bool  # there are more than two inputs, so the plane is of principal components

    def won_by(self, labels: list[str]) -> dict[int, list[str]]:
        """Return, for each unit that wins, the labels of its patterns."""
        by_unit: dict[int, list[str]] = {}
        for unit, text in zip(self.winners.tolist(), labels, strict=True):
            by_unit.setdefault(unit, []).append(text)
        return by_unit


def map_(run: Run, layer: str | None = None, by: str | Sequence[str] = ()) -> Map:
    """Return a map, which by default is the net's first, with its training patterns on it."""
    model = run.model
    maps = {each.name: each for each in model.spec.map_layers}
    if not maps:
        raise PdpsimError("this net is not a map. A map has `rule: kohonen`.", model.name)
    chosen = maps[find_name("map", layer or next(iter(maps)), maps, "--layer")]
    check_finite(model, run.progress.weights)
    tested = run.test()
    blocks = model.network.into(chosen.name)
    senders = [str(block.sender) for block in blocks]
    weights = np.hstack([block.of(run.progress.weights) for block in blocks])
    groups = groups_of(tested, by) if by else [""] * len(tested.patterns)

    rows = np.unique(np.linspace(0, len(groups) - 1, MOST_POINTS).astype(int))
    inputs = np.hstack([tested.activations[sender][rows] for sender in senders])
    points, labels = in_one_plane(run, senders, np.vstack([weights, inputs]))
    space = Space(
        title="The units among the patterns",
        labels=labels,
        points=points[chosen.size :],
        names=[],
        classes=[groups[row] for row in rows],
    )
    return Map(
        layer=chosen.name,
        borders=borders_of(weights.reshape(*chosen.grid, -1)),
        winners=tested.activations[chosen.name].argmax(axis=1),
        names=tested.names if len(tested.patterns.given_names) else [],
        groups=groups,
        space=space,
        mesh=points[: chosen.size].reshape(*chosen.grid, 2),
        is_projected=weights.shape[1] > 2,
    )


def in_one_plane(run: Run, senders: list[str], vectors: Floats) -> tuple[Floats, list[str]]:
    """Return vectors of the senders' values as points in a plane, and the names of its axes."""
    if vectors.shape[1] > 2:
        components = Representations("", [""] * len(vectors), vectors).pca(2)
        return in_plane(components.scores), ["PC1", "PC2"]
    units = [unit for sender in senders for unit in run.model.unit_names[sender]]
    return in_plane(scale_of(run, senders).to_file(vectors)), [*units, "(one input only)"][:2]


def borders_of(weights: Floats) -> Floats:
    """Return each unit's mean distance from its neighbours. `weights` are (row, column, sender)."""
    sums = np.zeros(weights.shape[:2])
    counts = np.zeros(weights.shape[:2])
    for earlier, later in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        distances = np.linalg.norm(weights[later] - weights[earlier], axis=2)
        for side in (earlier, later):
            sums[side] += distances
            counts[side] += 1
    return sums / np.maximum(counts, 1)


def mesh_lines(mesh: Floats) -> list[Floats]:
    """Return the points along each row of the grid, and along each column."""
    return [*mesh, *mesh.swapaxes(0, 1)]


def bounds_of(content: Map) -> Floats:
    """Return the limits of the plane, which take in the patterns and the units, as (axis, 2)."""
    points = np.vstack([content.space.points, *content.mesh])
    wide = content.space._replace(points=points).bounds
    return wide + np.ptp(wide, axis=1, keepdims=True) * [0.13, -0.13]  # with less of a margin


def cell_lines(content: Map) -> tuple[dict[int, list[str]], str]:
    """Return the lines to write at each unit that wins, and a sentence that says what they are."""
    if any(content.groups):
        lines = {
            unit: [f"{count} {label(group, 12)}" for group, count in Counter(groups).most_common()]
            for unit, groups in content.won_by(content.groups).items()
        }
        return lines, "Each unit has the count of the patterns that it wins, by group."
    if not content.names:
        counts = Counter(content.winners.tolist())
        lines = {unit: [f"{count:,}"] for unit, count in counts.items()}
        return lines, "Each unit has the count of the patterns that it wins."
    lines = {}
    for unit, names in content.won_by(content.names).items():
        shown = names if len(names) <= MOST_NAMES_IN_A_CELL else names[: MOST_NAMES_IN_A_CELL - 1]
        lines[unit] = [label(name, 12) for name in shown]
        if len(shown) < len(names):
            lines[unit].append(f"+{len(names) - len(shown):,}")
    return lines, "Each place is a unit, and lists the patterns that it wins."


def map_text(content: Map, width: int) -> Page:
    """Draw the grid as a table; and if there are only one or two inputs, the mesh among them."""
    lines, explanation = cell_lines(content)
    rows, columns = content.borders.shape
    row_numbers = []
    cells: list[list[str]] = []
    for row in range(rows):
        own = [lines.get(row * columns + column, ["."]) for column in range(columns)]
        for line in range(max(map(len, own))):
            row_numbers.append("" if line else str(row + 1))
            cells.append([each[line] if line < len(each) else "" for each in own])
    table = [text_column("row", row_numbers)]
    table += [text_column(str(k + 1), (row[k] for row in cells), "column") for k in range(columns)]
    page: Page = [Table(f"The patterns on {content.layer}", table), Paragraph(explanation, QUIET)]
    if not content.is_projected:
        page += [Paragraph(""), *mesh_text(content, width)]
    return page


def mesh_text(content: Map, width: int) -> Page:
    """Draw each unit at the place of its weights, with dots between it and its neighbours."""
    grid = blank_grid(grid_columns(width), MESH_ROWS)
    bounds = bounds_of(content)
    dots = max(2, len(grid[0]) // max(content.borders.shape))
    for line in mesh_lines(content.mesh):
        for point in np.linspace(line[:-1], line[1:], dots).reshape(-1, 2):
            mark_point(grid, bounds, point, "·")
    for point in content.mesh.reshape(-1, 2):
        mark_point(grid, bounds, point, "o")
    return [
        Paragraph("The units in the plane of the inputs", STRONG),
        framed(["".join(row) for row in grid], bounds, content.space.labels),
        Paragraph("Each o is a unit's weights. Dots join the units that are neighbours.", QUIET),
    ]


def map_figure(content: Map) -> "Figure":
    """Draw the grid with its patterns, beside the mesh of the units among the patterns."""
    figure = new_figure(10.6, 5.2)
    grid_axes, space_axes = figure.subplots(1, 2)
    draw_grid(figure, grid_axes, content)
    draw_space(figure, space_axes, content.space, lines_before=0)
    for line in mesh_lines(content.mesh):
        space_axes.plot(*line.T, "o-", color="black", linewidth=0.7, markersize=2.5, zorder=4)
    x_limits, y_limits = bounds_of(content)
    space_axes.set(xlim=x_limits, ylim=y_limits)
    add_legend(figure, space_axes)
    return figure


def draw_grid(figure: "Figure", axes: Any, content: Map) -> None:
    """Shade each unit by how far it is from its neighbours, and show the patterns that it wins."""
    rows, columns = content.borders.shape
    extent = (0.5, columns + 0.5, rows + 0.5, 0.5)
    image = axes.imshow(content.borders, "Greys", alpha=0.5, extent=extent, aspect="auto")
    figure.colorbar(image, label="distance from its neighbours' weights")
    axes.set(title=f"The patterns on {label(content.layer)}", xlabel="column", ylabel="row")
    use_whole_ticks(axes.xaxis)
    use_whole_ticks(axes.yaxis)
    if content.names and max(rows, columns) <= MOST_NAMED_COLUMNS and not any(content.groups):
        for unit, lines in cell_lines(content)[0].items():
            row, column = divmod(unit, columns)
            axes.text(column + 1, row + 1, "\n".join(lines), ha="center", va="center", fontsize=7)
    else:
        draw_counts(axes, content)


def draw_counts(axes: Any, content: Map) -> None:
    """Mark each unit once for each group that it wins, with an area in step with the count."""
    rows, columns = content.borders.shape
    groups = sorted(set(content.groups))
    greatest_area = (0.7 * GRID_POINTS / max(rows, columns, 5) / len(groups) ** 0.5) ** 2
    most_won = np.bincount(content.winners).max()
    for index, group in enumerate(groups):
        units, counts = np.unique(
            content.winners[np.array(content.groups) == group], return_counts=True
        )
        row, column = np.divmod(units, columns)
        # The groups stand in a ring within a cell, so that none hides another.
        shift = 0.25 * np.exp(2j * np.pi * index / len(groups)) if len(groups) > 1 else 0j
        axes.scatter(
            column + 1 + shift.real,
            row + 1 + shift.imag,
            greatest_area * counts / most_won,
            color=colour(index) if group else DARK_GREY,
            marker=marker(index),
        )
    axes.set_xlabel("column (a mark's area is the number of patterns won)")


PLOT = Kind("the patterns on a Kohonen map, and its mesh", map_, map_text, map_figure)
