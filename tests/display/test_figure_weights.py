"""What `plot weights` and `plot network` draw, read from the artists of nets set by hand."""

import numpy as np
import pytest
from helpers import net
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.display import links as chosen_links
from pdpsim.display.plots import levels, pools, weights
from pdpsim.display.plots.drawing import plot_in_text

BLUE, ORANGE, WHITE = "#0072b2", "#d55e00", "#ffffff"


@pytest.fixture
def run():
    """A 3-2-1 net that lacks the link from i3 to h1, and whose output has a threshold."""
    hidden = {"size": 2, "bias": [0.5, -2], "temperature": 2}
    spec = net(3, hidden, 1, output={"threshold": 1.5})
    into_hidden = {"weights": [[4, -1, 0], [0.25, 3, -2.5]], "links": [[1, 1, 0], [1, 1, 1]]}
    spec["connections"] = [
        {"from": "input", "to": "hidden"} | into_hidden,
        {"from": "hidden", "to": "output", "weights": [[-3.5, 1]]},
    ]
    return pdpsim.load(spec)


@pytest.fixture
def unnumbered(monkeypatch):
    """Placing the numbers on the links is the only slow part of a net's diagram."""
    monkeypatch.setattr(levels, "MOST_NUMBERED_WEIGHTS", 0)
    monkeypatch.setattr(pools, "MOST_NUMBERED_WEIGHTS", 0)


def pool(matrix):
    size = len(matrix)
    return pdpsim.load(
        {
            "layers": {"pool": {"size": size, "external": "add", "bias": False}},
            "connections": [{"from": "pool", "to": "pool", "weights": matrix}],
            "settling": {"cycles": 2},
        }
    )


def names_along(axis):
    return {round(tick.get_loc()): tick.label1.get_text() for tick in axis.get_major_ticks()}


def hinton_values(axes, largest):
    """Read a panel as its legend says to: by (receiver, sender), the weight that is shown."""
    found = {}
    signs = {BLUE: 1, WHITE: -1}
    for squares in axes.collections:
        for path in squares.get_paths():
            box = path.get_extents()
            column, row = box.get_points().mean(axis=0).round()
            names = names_along(axes.yaxis)[row], names_along(axes.xaxis)[column]
            sign = signs[to_hex(squares.get_facecolor()[0])]
            found[names] = sign * largest * box.width * box.height / 0.9**2
    return found


def test_a_hinton_diagram_has_each_weight_at_its_receiver_and_sender(run):
    figure = pdpsim.plot("weights", run)
    hidden, output = figure.axes
    assert hinton_values(hidden, 4) == pytest.approx(
        {("h1", "i1"): 4, ("h1", "i2"): -1, ("h1", "bias"): 0.5}
        | {("h2", "i1"): 0.25, ("h2", "i2"): 3, ("h2", "i3"): -2.5, ("h2", "bias"): -2}
    )
    assert hinton_values(output, 4) == pytest.approx(
        {("o1", "h1"): -3.5, ("o1", "h2"): 1, ("o1", "threshold"): 1.5}
    )
    assert (hidden.get_xlim(), hidden.get_ylim()) == ((-0.5, 3.5), (1.5, -0.5))
    assert (hidden.get_xlabel(), hidden.get_ylabel()) == ("sender", "receiver")
    (legend,) = figure.legends
    assert legend.get_title().get_text() == "Area is size; the largest is 4"
    faces = {key.get_label(): to_hex(key.get_facecolor()) for key in legend.legend_handles}
    assert faces == {"positive": BLUE, "negative": WHITE}


def test_a_hinton_diagram_in_characters_has_five_signs_for_the_largest(run):
    hidden, output, note = plot_in_text("weights", [run], 80)
    assert {column.heading: column.cells for column in hidden.columns} == {
        "to": ["h1", "h2"],
        "i1": ["+++++", "."],
        "i2": ["-", "++++"],
        "i3": [".", "---"],
        "bias": ["+", "--"],
    }
    assert [column.cells for column in output.columns] == [["o1"], ["----"], ["+"], ["++"]]
    assert note.text.startswith("Each + or - is 0.8.")


def test_many_weights_are_coloured_by_their_sign(run, monkeypatch):
    monkeypatch.setattr(weights, "MOST_SQUARES", 3)
    (image,) = pdpsim.plot("weights", run).axes[0].images
    assert image.get_array().tolist() == [[4, -1, 0, 0.5], [0.25, 3, -2.5, -2]]
    assert [to_hex(image.to_rgba(weight)) for weight in (-4.0, 4.0)] == [ORANGE, BLUE]
    assert image.get_clim() == (-4, 4)


def test_weights_from_a_layer_with_a_shape_are_an_image_for_each_receiver():
    matrix = np.arange(54).reshape(9, 6) - 60
    spec = net({"shape": [2, 3]}, 9)
    spec["connections"] = [{"from": "input", "to": "output", "weights": matrix}]
    axes = pdpsim.plot("weights", pdpsim.load(spec)).axes[0]
    mosaic = axes.images[0].get_array()
    # There are eight images to a row, with a gap of one pixel above and to the right of each.
    corners = [(1, 4 * k) for k in range(8)] + [(4, 0)]
    for unit, (top, left) in enumerate(corners):
        assert mosaic[top : top + 2, left : left + 3].ravel().tolist() == matrix[unit].tolist()
        assert axes.texts[unit].get_text() == f"o{unit + 1}"
        assert_allclose(axes.texts[unit].get_position(), (left + 1, top - 0.7))
        frame = axes.lines[unit].get_path().get_extents()
        assert_allclose(frame.bounds, (left - 0.5, top - 0.5, 3, 2))
    assert mosaic.count() == matrix.size
    assert axes.images[0].get_clim() == (-60, 60)


def unit_at(axes, point):
    (text,) = [text for text in axes.texts if np.allclose(text.get_position(), point)]
    return text.get_text().split("\n")[0]


def links_in(axes):
    """Return, by (sender, receiver), each link's colour, thickness and points."""
    found = {}
    for lines in axes.collections[:2]:
        for points, thickness in zip(lines.get_segments(), lines.get_linewidths(), strict=False):
            ends = unit_at(axes, points[0]), unit_at(axes, points[-1])
            found[ends] = to_hex(lines.get_color()[0]), thickness, points
    return found


LINKS = {("i1", "h1"): 4, ("i2", "h1"): -1, ("i1", "h2"): 0.25, ("i2", "h2"): 3}
LINKS |= {("i3", "h2"): -2.5, ("h1", "o1"): -3.5, ("h2", "o1"): 1}


def test_a_diagram_has_each_unit_on_its_level_with_its_bias_or_threshold(run, unnumbered):
    axes = pdpsim.plot("network", run).axes[0]
    expected = {"i1": (1 / 6, 0), "i2": (1 / 2, 0), "i3": (5 / 6, 0)}
    expected |= {"h1\n0.5": (1 / 4, 1), "h2\n-2": (3 / 4, 1), "o1\nθ 1.5": (1 / 2, 2)}
    assert [text.get_text() for text in axes.texts] == list(expected)
    assert_allclose([text.get_position() for text in axes.texts], list(expected.values()))
    circles = np.vstack([layer.get_offsets() for layer in axes.collections[2:]])
    assert_allclose(circles, list(expected.values()))
    assert names_along(axes.yaxis) == {0: "input (3)", 1: "hidden (2)", 2: "output (1)"}


def test_a_link_has_its_weights_sign_as_colour_and_its_size_as_thickness(run, unnumbered):
    figure = pdpsim.plot("network", run)
    links = links_in(figure.axes[0])
    assert links.keys() == LINKS.keys()
    for ends, weight in LINKS.items():
        colour, thickness, points = links[ends]
        assert colour == (BLUE if weight > 0 else ORANGE)
        assert thickness == pytest.approx(0.15 + abs(weight))
        assert_allclose(points, np.linspace(points[0], points[-1], len(points)))
    keys = {key.get_label(): to_hex(key.get_color()) for key in figure.legends[0].legend_handles}
    assert keys == {"positive weight": BLUE, "negative weight": ORANGE}


def test_each_weight_is_written_on_its_own_link(run):
    axes = pdpsim.plot("network", run).axes[0]
    places = {text.get_text(): text.get_position() for text in axes.texts}
    for ends, (_, _, points) in links_in(axes).items():
        assert np.isclose(points, places[f"{LINKS[ends]:g}"]).all(axis=1).any()


def test_only_the_strongest_of_many_links_are_drawn(run, unnumbered, monkeypatch):
    monkeypatch.setattr(chosen_links, "MOST_DRAWN_LINKS", 4)
    figure = pdpsim.plot("network", run)
    assert set(links_in(figure.axes[0])) == {("i1", "h1"), ("i2", "h2"), ("h1", "o1"), ("h2", "o1")}
    assert "Of the 7 links, 4 are drawn." in figure.legends[0].get_title().get_text()


def paths_and_arrows(figure):
    """The paths of the positive links and of the negative ones, and the tips of the arrows."""
    axes = figure.axes[0]
    tips = [text.xy for text in axes.texts if getattr(text, "arrow_patch", None)]
    return axes.collections[0].get_segments(), axes.collections[1].get_segments(), tips


def test_links_in_two_directions_bow_apart_and_point_at_their_receivers(unnumbered):
    figure = pdpsim.plot("network", pool([[0, -3], [2, 0]]))
    (up,), (down,), tips = paths_and_arrows(figure)
    assert [unit_at(figure.axes[0], point) for point in (up[0], down[0])] == ["p1", "p2"]
    assert up[20, 0] * down[20, 0] < 0
    assert {tuple(tip) for tip in tips} == {tuple(up[32]), tuple(down[32])}


def test_a_symmetric_link_is_drawn_once(unnumbered):
    figure = pdpsim.plot("network", pool([[1, -3], [-3, 2]]))
    assert [len(each) for each in paths_and_arrows(figure)] == [2, 1, 0]
    assert "acts both ways" in figure.legends[0].get_title().get_text()


def test_a_context_layer_is_beside_the_inputs_with_an_arrow_from_its_source(unnumbered):
    layers = {"input": 1, "hidden": 2, "context": {"copy": "hidden"}, "output": 1}
    pathways = [("input", "hidden"), ("context", "hidden"), ("hidden", "output")]
    connections = [{"from": sender, "to": receiver} for sender, receiver in pathways]
    run = pdpsim.load({"layers": layers, "connections": connections})
    axes = pdpsim.plot("network", run).axes[0]
    (arrow,) = [text for text in axes.texts if not text.get_text()]
    assert_allclose([arrow.xyann, arrow.xy], [(3 / 4, 1), (7 / 8, 0)])
    assert names_along(axes.yaxis)[0] == "input (1)\ncontext (2),\ncopy of hidden"


def test_each_units_equation_has_its_weights_and_its_temperature(run):
    assert [line.text for line in plot_in_text("network", [run], 80)[:3]] == [
        "h1 = logistic((4 i1 - 1 i2 + 0.5) / 2)",
        "h2 = logistic((0.25 i1 + 3 i2 - 2.5 i3 - 2) / 2)",
        "o1 = logistic(- 3.5 h1 + 1 h2 - 1.5)",
    ]
