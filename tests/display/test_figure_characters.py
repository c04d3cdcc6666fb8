"""Where things go in the plots that are drawn in characters."""

import numpy as np
import pytest

from pdpsim.display.plots.characters import blank_grid, framed, mark_point, shaded_grid
from pdpsim.display.plots.charts import Chart, Curve, chart_text, thinned
from pdpsim.display.plots.fit import Panels
from pdpsim.display.plots.fit import as_text as fit_text
from pdpsim.display.plots.space_drawing import space_text, write_labels
from pdpsim.display.plots.spaces import Space
from pdpsim.display.plots.style import label


def rows_inside(picture):
    """Return the rows of a picture without its axes."""
    return [line[10:] for line in picture.lines[1:-2]]


def places_of(mark, rows):
    return [
        (row, k) for row, text in enumerate(rows) for k, each in enumerate(text) if each == mark
    ]


def test_a_frame_has_the_ends_of_each_axis():
    bounds = np.array([[-0.0, 12345], [0.12345, 2e9]])
    assert framed(["a" * 11, "b" * 11, "c" * 11], bounds, ("x", "y")).lines == [
        "         y",
        "    2e+09┤aaaaaaaaaaa",
        "         │bbbbbbbbbbb",
        "    0.123┤ccccccccccc",
        "         └───────────",
        "          0  x  12345",
    ]


def test_x_goes_across_and_y_goes_up():
    grid = blank_grid(5, 3)
    bounds = np.array([[1, 5], [10, 30]])
    assert mark_point(grid, bounds, np.array([2, 30]), "a") == (0, 1)
    assert mark_point(grid, bounds, np.array([99, -99]), "b") == (2, 4)
    assert ["".join(row) for row in grid] == [" a   ", "     ", "    b"]
    by_x_and_y = np.array([[0, 0.3], [0.6, 1], [np.nan, 0.2]])
    assert ["".join(row) for row in shaded_grid(by_x_and_y, 3, 2)] == ["·░ ", " :░"]


@pytest.mark.parametrize(("log", "y", "bottom"), [(False, [6, 3, 0], "0"), (True, [9, 3, 1], "1")])
def test_a_falling_curve_runs_from_top_left_to_bottom_right(log, y, bottom):
    chart = Chart("", "x", "y", [Curve("", np.array([1.0, 2, 3]), np.array(y))], log)
    _, picture = chart_text(chart, 23, height=3)
    inked = [[k for k, each in enumerate(row) if each != " "] for row in rows_inside(picture)]
    assert (inked[0][0], inked[2][-1]) == (0, 11)
    assert {5, 6} <= set(inked[1]) <= set(range(3, 9))
    assert [line[:9].strip() for line in picture.lines[1:4]] == [str(y[0]), "", bottom]


def test_curves_are_numbered_and_the_end_of_a_phase_is_marked():
    x = np.arange(11.0)
    curves = [Curve("high", x, np.full(11, 4.0)), Curve("low", x, np.zeros(11))]
    chart = Chart("", "", "", curves, phases=[("old", 3.0), ("new", 10.0)])
    _, picture, key, phases = chart_text(chart, 31, height=3)
    top, middle, bottom = rows_inside(picture)
    assert (top.count("1"), bottom.count("2"), middle.rstrip()) == (3, 3, " " * 6 + ":")
    assert key.text == "1 high, 2 low"
    assert phases.text == "Phases (:): old to epoch 3, new to epoch 10"


def test_a_long_curve_keeps_its_ends_and_its_dips_but_not_its_overflows():
    values = np.ones(9000)
    values[[4321, 5000, 6000]] = -1, np.inf, np.nan
    curve = thinned("", values)
    assert (curve.x[0], curve.x[curve.y.argmin()], curve.x[-1]) == (1, 4322, 9000)
    assert set(curve.y) == {-1, 1}


def test_a_fit_has_targets_across_and_a_mark_for_each_set():
    points = {"training": np.array([[0.0, 10]]), "held out": np.array([[10.0, 5]])}
    _, picture, _ = fit_text(Panels({}, points, "o1"), 34)
    rows = rows_inside(picture)
    assert (places_of("o", rows), places_of("x", rows)) == ([(1, 1)], [(9, 21)])
    assert {(18, 0), (9, 11), (0, 22)} <= set(places_of("·", rows))


def test_a_space_has_a_mark_for_each_class_and_a_name_beside_each_point():
    space = Space("", ["x", "y"], np.array([[0.0, 0], [4, 2]]), ["A", "B"], ["on", "off"])
    _, picture, key = space_text(space, 36)
    rows = rows_inside(picture)
    assert (rows[13].rstrip(), rows[3].rstrip()) == ("    x A", " " * 20 + "o B")
    assert key.text == "o off, x on."


@pytest.mark.parametrize(
    ("columns", "mark", "start"),
    [(7, (1, 3), (1, 4)), (6, (1, 3), (1, 0)), (4, (1, 1), (0, 0)), (4, (0, 2), (1, 1))],
    ids=["right", "left", "above", "below"],
)
def test_a_name_goes_to_the_first_side_that_has_room(columns, mark, start):
    grid = [["."] * columns for _ in range(3)]
    assert write_labels(grid, {mark: ["a"]}) == 0
    row, column = start
    assert places_of(" ", grid) == [start, (row, column + 2)]
    assert places_of("a", grid) == [(row, column + 1)]


def test_a_name_with_no_room_is_left_out_and_counted():
    grid = blank_grid(8, 1)
    assert write_labels(grid, {(0, 0): ["a", "b"], (0, 6): ["c"]}) == 1
    assert "".join(grid[0]) == "  a,b   "


def test_a_label_is_shortened_in_its_middle_and_never_begins_with_an_underscore():
    assert [label(text, 6) for text in ("abcdef", "abcdefg", "_a")] == ["abcdef", "abc…fg", " _a"]
