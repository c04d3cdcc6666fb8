"""Plots in characters, for the terminal."""

from collections.abc import Sequence

import numpy as np

from pdpsim.analysis.representations import Clusters
from pdpsim.analysis.surfaces import Surface
from pdpsim.array_types import Floats
from pdpsim.display.fit import Panels
from pdpsim.display.page import QUIET, STRONG, Column, Page, Paragraph, Table, Verbatim, text_column
from pdpsim.display.scaling import scaling_page, scaling_sentence
from pdpsim.display.scores import confusion_page
from pdpsim.display.subjects import Chart, Curve, Outcomes, Space
from pdpsim.display.sweep import whole
from pdpsim.display.weights import MOST_SHOWN_WEIGHTS, as_shown, blocks_into, weights_page
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.errors import listed
from pdpsim.notation import visible
from pdpsim.run import Run

MARGIN = 10  # for the numbers of the y axis
WIDEST = 100
SHADES = " ·:░"
MARKS = "ox+*#@%&=~"
NO_DOTS = "\u2800"
LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
JUNCTIONS = " ───│┘└┴│┐┌┬│┤├┼"  # by the sum of those
MOST_LABELLED = 40
MOST_LEAVES = 200
MOST_EQUATION_WEIGHTS = 300


def framed(rows: list[str], bounds: Floats, labels: Sequence[str]) -> Verbatim:
    def tick(value: float) -> str:
        return f"{value:.0f}" if 1000 <= abs(value) < 1e8 else f"{value + 0.0:.3g}"

    width, (x_ends, y_ends) = len(rows[0]), bounds
    ticks = {0: tick(y_ends[1]), len(rows) - 1: tick(y_ends[0])}
    lines = [
        f"{ticks.get(k, ''):>{MARGIN - 1}}{'┤' if k in ticks else '│'}{row}"
        for k, row in enumerate(rows)
    ]
    left, right = map(tick, x_ends)
    below = left + labels[0].center(width - len(left) - len(right)) + right
    return Verbatim(
        [
            labels[1].rjust(MARGIN),
            *lines,
            " " * (MARGIN - 1) + "└" + "─" * width,
            " " * MARGIN + below,
        ]
    )


def room(width: int) -> int:
    return max(10, min(width, WIDEST) - MARGIN - 1)


def chart(subject: Chart, width: int, height: int = 14) -> Page:
    """Curves are of dots. Without colour to tell several apart, each carries its number."""
    from plotille import Canvas

    curves = [c._replace(y=np.log10(c.y)) if subject.log else c for c in subject.curves]
    x, y = (np.concatenate([curve[axis] for curve in curves]) for axis in (1, 2))
    x_ends = (x.min(), max(x.max(), x.min() + 1e-9 * max(1, abs(x.min()))))
    low = y.min() if subject.log else min(0, y.min())
    y_ends = (low, y.max() if y.max() > low else low + 1)
    dots = (2 * room(width), 4 * height)  # the canvas leaves out its last row and column of them
    canvas = Canvas(room(width), height, 0, 0, *(count / (count - 1) for count in dots))
    for number, curve in enumerate(curves, 1):
        across, up = (
            (v - ends[0]) / (ends[1] - ends[0])
            for v, ends in ((curve.x, x_ends), (curve.y, y_ends))
        )
        points = list(zip(across.tolist(), up.tolist(), strict=True))
        for start, end in zip(points, points[1:] or points, strict=False):
            canvas.line(*start, *end)
        for share in (0.2, 0.5, 0.8) if len(curves) > 1 else ():
            canvas.text(
                *points[int((share + 0.03 * (number % 6)) * (len(points) - 1))], str(number)
            )
    shown = [10**end for end in y_ends] if subject.log else y_ends
    labels = (subject.x_label, subject.y_label + " (log)" * subject.log)
    page: Page = [
        Paragraph(subject.title, STRONG),
        framed(
            canvas.plot("\n").replace(NO_DOTS, " ").split("\n"), np.array([x_ends, shown]), labels
        ),
    ]
    key = ", ".join(f"{number} {curve.label}" for number, curve in enumerate(curves, 1))
    return page + [Paragraph(key, QUIET)] * (len(curves) > 1)


def charts(subjects: list[Chart], width: int) -> Page:
    return [part for subject in subjects for part in [*chart(subject, width, 8), Paragraph("")]][
        :-1
    ]


def fit(subject: Panels, width: int) -> Page:
    if subject.confusions:
        pages = (confusion_page(found, title) for title, found in subject.confusions.items())
        return [part for page in pages for part in page]
    columns, rows, bounds = min(room(width), 60), 19, np.array([subject.bounds] * 2)
    grid = [[" "] * columns for _ in range(rows)]
    diagonal = np.linspace(bounds[:, 0], bounds[:, 1], columns)
    for points, mark in zip([diagonal, *subject.points.values()], "·ox", strict=False):
        for point in points:
            row, column = place(point, bounds, grid)
            grid[row][column] = mark
    key = "; ".join(f"{mark} {name}" for name, mark in zip(subject.points, "ox", strict=False))
    return [
        Paragraph(f"Fit of {subject.unit}", STRONG),
        framed(["".join(row) for row in grid], bounds, ("target", "output")),
        Paragraph(f"{key}. A perfect fit would lie on the dots.", QUIET),
    ]


def shaded(values: Floats, columns: int, rows: int) -> list[list[str]]:
    """`values` are (x, y), from 0 to 1."""
    across, up = (
        np.linspace(0, n - 1, count).round().astype(int)
        for n, count in zip(values.shape, (columns, rows), strict=True)
    )
    levels = (np.nan_to_num(values, nan=1.0) * len(SHADES)).astype(int).clip(0, len(SHADES) - 1)
    return [[SHADES[level] for level in levels[across, j]] for j in up[::-1]]


def place(point: Floats, bounds: Floats, grid: list[list[str]]) -> tuple[int, int]:
    across, up = ((point - bounds[:, 0]) / (bounds[:, 1] - bounds[:, 0])).clip(0, 1)
    return round((1 - up) * (len(grid) - 1)), round(across * (len(grid[0]) - 1))


def space(subject: Space, width: int) -> Page:
    columns, rows, notes = min(room(width), 60), 17, []
    grid = [[" "] * columns for _ in range(rows)]
    if subject.shading is not None:
        low, high = subject.shading_range
        grid = shaded((subject.shading - low) / (high - low), columns, rows)
        notes.append(
            f"Shading is the {subject.shading_label}: blank at {low:.3g}, darkest at {high:.3g}."
        )
    marks = dict(zip(sorted(set(subject.classes)), MARKS, strict=False))
    names: dict[tuple[int, int], list[str]] = {}
    for point, name, kind in zip(subject.points, subject.names, subject.classes, strict=True):
        row, column = place(point, subject.bounds, grid)
        grid[row][column] = marks[kind]
        names.setdefault((row, column), []).append(name)
    taken, unplaced = set(names), 0
    for (row, column), here in names.items() if len(subject.names) <= MOST_LABELLED else ():
        label = f" {visible(','.join(here))[:24]} "
        starts = [
            (row, column + 1),
            (row, column - len(label)),
            (row - 1, column - 1),
            (row + 1, column - 1),
        ]
        spans = (
            [(r, c + k) for k in range(len(label))]
            for r, c in starts
            if 0 <= r < rows and 0 <= c <= columns - len(label)
        )
        free = next((span for span in spans if taken.isdisjoint(span)), [])
        unplaced += not free
        taken.update(free)
        for (r, c), letter in zip(free, label, strict=False):
            grid[r][c] = letter
    notes += [", ".join(f"{mark} {kind}" for kind, mark in marks.items()) + "."] * (len(marks) > 1)
    notes += [f"{unplaced} labels had no room: --out draws a figure."] * bool(unplaced)
    picture = framed(["".join(row) for row in grid], subject.bounds, subject.labels)
    return [Paragraph(subject.title, STRONG), picture, *(Paragraph(note, QUIET) for note in notes)]


def spaces(subjects: list[Space], width: int) -> Page:
    return [part for subject in subjects for part in [*space(subject, width), Paragraph("")]][:-1]


def surface(subject: Surface, width: int) -> Page:
    finite = np.isfinite(subject.tss)
    if len(subject.names) == 1:
        curve = Curve("tss", subject.axes[0][finite], subject.tss[finite])
        ends = (
            f"Training took the weight from {subject.path[0, 0]:.3g} to {subject.path[-1, 0]:.3g}."
        )
        ends = ends if subject.was_trained else f"The weight is at {subject.path[0, 0]:.3g}."
        return [
            *chart(Chart("Error surface", subject.names[0], "tss", [curve]), width),
            Paragraph(ends, QUIET),
        ]
    ranks = np.searchsorted(np.sort(subject.tss, axis=None), subject.tss) / subject.tss.size
    grid, bounds = (
        shaded(ranks, min(room(width), 60), 21),
        np.array([axis[[0, -1]] for axis in subject.axes]),
    )
    for point, mark in [
        *((point, "o") for point in subject.path),
        (subject.path[0], "S"),
        (subject.path[-1], "E"),
    ]:
        row, column = place(point, bounds, grid)
        grid[row][column] = mark
    steps = np.quantile(subject.tss[finite], np.arange(1, len(SHADES)) / len(SHADES))
    key = (
        f"Darker is higher: the shade changes at tss {listed(f'{step:.3g}' for step in steps)}."
        + (" Training went from S to E." if subject.was_trained else " The weights are at E.")
    )
    picture = framed(["".join(row) for row in grid], bounds, subject.names)
    return [Paragraph("Error surface", STRONG), picture, Paragraph(key, QUIET)]


def cluster(found: Clusters, width: int) -> Page:
    """A leaf per line, and each merge at its distance."""
    count, title = len(found.names), f"Clusters in layer {found.layer} ({found.linkage} linkage)"
    if count > MOST_LEAVES:
        notice = (
            f"{count:,} patterns are too many for a tree here. Use --average, --format csv or"
            " `plot cluster --out`."
        )
        return [Paragraph(title, STRONG), Paragraph(notice)]
    names = [visible(found.names[leaf])[: width // 3] for leaf in found.order]
    margin, top = max(map(len, names)), found.merges[-1, 2]
    columns = max(8, min(width, WIDEST) - margin - 3)
    grid = np.zeros((count, columns + 1), dtype=int)  # the ways in which each cell has a line
    grid[:, 0] = LEFT
    ends = {leaf: (row, 0) for row, leaf in enumerate(found.order)}
    for number, (left, right, distance, _) in enumerate(found.merges, count):
        (upper, a), (lower, b) = sorted([ends[int(left)], ends[int(right)]])
        column = max(round(distance / (top or 1) * (columns - 1)), a, b)
        for row, start in ((upper, a), (lower, b)):
            grid[row, start:column] |= RIGHT
            grid[row, start + 1 : column + 1] |= LEFT
        grid[upper:lower, column] |= DOWN
        grid[upper + 1 : lower + 1, column] |= UP
        ends[number] = ((upper + lower) // 2, column)
    rows = ("".join(JUNCTIONS[ways] for ways in row) for row in grid)
    lines = [f"{name:>{margin}} {row}" for name, row in zip(names, rows, strict=True)]
    scale = f"{'':>{margin}} 0{'distance':^{max(0, columns - 7)}}{top:>6.3g}"
    return [Paragraph(title, STRONG), Verbatim([*lines, scale])]


def weights(run: Run, width: int) -> Page:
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


def network(run: Run, width: int) -> Page:
    """Each unit's equation."""
    model, vector, page = run.model, run.progress.weights, Page()
    if len(vector) > MOST_EQUATION_WEIGHTS:
        return weights(run, width)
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


def sweep(subject: Outcomes, width: int) -> Page:
    page = Page()
    slowest = max(
        row["median_epochs"] or 0 for rows in subject.series.values() for row in rows.values()
    )
    for label, by_tick in subject.series.items():
        rows = list(by_tick.values())
        shares, epochs = (
            [row["solved"] / row["runs"] for row in rows],
            [row["median_epochs"] for row in rows],
        )
        columns = [
            text_column(subject.x_label, (subject.ticks[tick] for tick in by_tick)),
            Column("solved", [f"{share:.0%}" for share in shares]),
            text_column("", (("#" * round(20 * share)).ljust(20, ".") for share in shares)),
            Column("median epochs", [whole(median) for median in epochs]),
            text_column(
                "", ("#" * round(20 * (median or 0) / (slowest or 1)) for median in epochs)
            ),
        ]
        page.append(Table(label, columns))
    return [
        *page,
        Paragraph(
            f"Epochs are of the solved runs; the limit was {listed(subject.epoch_limits, 'or')}.",
            QUIET,
        ),
    ]
