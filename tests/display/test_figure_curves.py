"""What the plots of curves and surfaces draw, against the delta rule worked out in NumPy."""

import numpy as np
import pytest
from helpers import AS_GIVEN, FUNCTIONS, net
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.display.plots import cycles, outputs
from pdpsim.display.plots.drawing import plot_in_text

INPUTS, TARGETS = np.array([[1, 0], [0.5, 2], [-1, 1]]), np.array([[1], [-0.5], [2]])
HELD_INPUTS, HELD_TARGETS = np.array([[2, 1], [0, -1]]), np.array([[0.5], [3]])
START = np.array([0.5, -1])
LRATE, EPOCHS = 0.1, 4


def linear_unit(**changes):
    """Return the spec of one linear unit with two weights, which learns once an epoch."""
    training = {"rule": "delta", "update": "epoch", "lrate": LRATE, "momentum": 0, "ecrit": 0}
    output = {"activation": "linear", "bias": False}
    spec = net(2, 1, patterns=(INPUTS, TARGETS), output=output, epochs=EPOCHS, **training)
    spec["training"] |= AS_GIVEN
    spec["connections"] = [{"from": "input", "to": "output", "weights": [START]}]
    return spec | changes


def downhill(weights):
    return (TARGETS[:, 0] - INPUTS @ weights) @ INPUTS


def path_of_training():
    """Return the weights at the start, and after each epoch."""
    path = [START]
    for _ in range(EPOCHS):
        path.append(path[-1] + LRATE * downhill(path[-1]))
    return np.array(path)


def tss(weights, inputs=INPUTS, targets=TARGETS):
    return ((weights @ inputs.T - targets[:, 0]) ** 2).sum(axis=-1)


PATH = path_of_training()


def lines_of(axes):
    return {line.get_label(): line for line in axes.lines if not line.get_label().startswith("_")}


def assert_curve(line, x, y, style="-"):
    assert_allclose(line.get_xydata(), np.column_stack([x, y]), atol=1e-12)
    assert line.get_linestyle() == style


def test_error_is_each_epochs_tss_from_epoch_1():
    axes = pdpsim.plot("error", pdpsim.train(linear_unit())).axes[0]
    assert_curve(lines_of(axes)["training"], [1, 2, 3, 4], tss(PATH[:-1]))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("epoch", "tss")
    assert (axes.get_yscale(), axes.get_ylim()[0]) == ("linear", 0)


@pytest.mark.parametrize("name", ["held out", "far"])
def test_error_is_per_pattern_where_there_is_a_held_out_set(name):
    held_out = (HELD_INPUTS, HELD_TARGETS)
    spec = linear_unit(test_patterns=held_out if name == "held out" else {name: held_out})
    axes = pdpsim.plot("error", pdpsim.train(spec), log=True).axes[0]
    assert_curve(lines_of(axes)["training"], [1, 2, 3, 4], tss(PATH[:-1]) / 3)
    assert_curve(lines_of(axes)[name], [1, 2, 3, 4], tss(PATH[1:], *held_out) / 2, "--")
    assert (axes.get_ylabel(), axes.get_yscale()) == ("tss per pattern", "log")


def test_each_phase_is_marked_and_divided_by_its_own_number_of_patterns():
    later = {"name": "new", "epochs": 1, "patterns": (HELD_INPUTS, HELD_TARGETS)}
    run = pdpsim.train(linear_unit(phases=[{"name": "old", "epochs": 3}, later]))
    axes = pdpsim.plot("error", run).axes[0]
    curve, boundary = axes.lines
    expected = [*tss(PATH[:3]) / 3, tss(PATH[3], HELD_INPUTS, HELD_TARGETS) / 2]
    assert_curve(curve, [1, 2, 3, 4], expected)
    assert boundary.get_xdata() == [3.5, 3.5]
    centres = {text.get_text(): text.get_position()[0] for text in axes.texts}
    assert centres == pytest.approx({"old": (0.85 + 3) / 2, "new": 3.75})


def test_a_log_scale_shows_a_tss_of_0_at_half_the_least_other():
    # One step of this size takes the error from 2 to exactly 0.
    run = pdpsim.train(linear_unit(patterns=([[1, 0]], [[2.5]])), lrate=1, epochs=2)
    assert_curve(pdpsim.plot("error", run, log=True).axes[0].lines[0], [1, 2], [4, 2])


def test_gcor_is_the_cosine_between_one_gradient_and_the_next():
    (line,) = pdpsim.plot("gcor", pdpsim.train(linear_unit(), gcor=True)).axes[0].lines
    directions = np.array([downhill(w) / np.linalg.norm(downhill(w)) for w in PATH[:-1]])
    cosines = (directions[1:] * directions[:-1]).sum(axis=1)
    assert_allclose(line.get_xydata()[-3:], np.column_stack([[2, 3, 4], cosines]))


def test_outputs_have_a_curve_for_each_pattern_and_unit():
    run = pdpsim.train(linear_unit(), snapshots=2)
    lines = lines_of(pdpsim.plot("outputs", run, unit="o1, i2").axes[0])
    assert len(lines) == 6
    for row, inputs in enumerate(INPUTS, 1):
        assert_curve(lines[f"p{row}: o1"], [0, 2, 4], PATH[::2] @ inputs)
        assert_curve(lines[f"p{row}: i2"], [0, 2, 4], [inputs[1]] * 3)


def test_of_many_outputs_those_that_move_most_and_end_highest_are_drawn(monkeypatch):
    monkeypatch.setattr(outputs, "MOST_CURVES", 2)
    axes = pdpsim.plot("outputs", pdpsim.train(linear_unit(), snapshots=1)).axes[0]
    acts = PATH @ INPUTS.T
    dullest = np.argmin(np.ptp(acts, axis=0) + acts[-1])
    assert list(lines_of(axes)) == [f"p{row + 1}: o1" for row in range(3) if row != dullest]
    assert axes.get_title() == "Outputs by epoch: 2 of 3"


def test_a_surface_has_the_first_weight_across_and_the_path_of_training_on_it():
    run = pdpsim.train(linear_unit(), snapshots=1)
    axes = pdpsim.plot("surface", run, points=21, span=2).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("i1->o1", "i2->o1")
    assert_allclose([axes.get_xlim(), axes.get_ylim()], PATH[-1][:, None] + [-2, 2])
    bands, contours = axes.collections
    corners = [path.vertices for path in contours.get_paths()]
    assert sum(map(len, corners)) > 100
    for level, points in zip(contours.levels, corners, strict=True):
        assert_allclose(tss(points), level, atol=0.06)  # contours are straight between points
    for low, high, band in zip(bands.levels, bands.levels[1:], bands.get_paths(), strict=False):
        assert_allclose(tss(band.vertices), tss(band.vertices).clip(low, high), atol=0.06)
    lines = lines_of(axes)
    assert_allclose(lines["training"].get_xydata()[: len(PATH)], PATH)
    assert_allclose(lines["start"].get_xydata(), [START])
    assert_allclose(lines["now"].get_xydata(), PATH[-1:])


def test_a_surface_over_one_weight_is_a_curve_with_the_net_on_it():
    run = pdpsim.load(linear_unit())
    axes = pdpsim.plot("surface", run, weights=["i2->o1"], points=3, span=1).axes[0]
    lines = lines_of(axes)
    assert list(lines) == ["tss", "now"]
    assert_curve(lines["tss"], [-2, -1, 0], tss(np.array([[0.5, -2], [0.5, -1], [0.5, 0]])))
    assert_allclose(lines["now"].get_xydata(), [[-1, tss(START)]])
    assert axes.get_title().endswith("with the other weights held as they are")


def test_a_surface_in_characters_is_darkest_where_tss_is_highest():
    _, picture, _ = plot_in_text("surface", [pdpsim.load(linear_unit())], 32, points=3, span=1)
    rows = [line[10:] for line in picture.lines[1:-2]]
    assert rows[10][10] == "E"
    across, up = np.meshgrid([-0.5, 0.5, 1.5], [0, -1, -2])
    ranks = tss(np.dstack([across, up])).ravel().argsort().argsort()
    shades = [row[column] for row in (rows[0], rows[9], rows[20]) for column in (0, 10, 20)]
    assert shades == [" ·:░"[rank * 4 // 9] for rank in ranks]


POOL_WEIGHTS, POOL_INPUT = np.array([[0, -0.5], [-0.5, 0]]), np.array([0.25, 1])


def settling_pool():
    layer = {"size": 2, "activation": "linear", "external": "add", "bias": False}
    return pdpsim.load(
        {
            "layers": {"pool": layer},
            "connections": [{"from": "pool", "to": "pool", "weights": POOL_WEIGHTS}],
            "settling": {"cycles": 3},
        }
    )


def test_cycles_has_each_units_time_course_and_the_goodness():
    acts = [POOL_INPUT]
    for _ in range(2):
        acts.append(POOL_INPUT + POOL_WEIGHTS @ acts[-1])
    first, second = np.transpose(acts)
    units, goodness = pdpsim.plot("cycles", settling_pool(), inputs=[POOL_INPUT]).axes
    assert list(lines_of(units)) == ["p1", "p2"]
    assert_curve(lines_of(units)["p1"], [1, 2, 3], first)
    assert_curve(lines_of(units)["p2"], [1, 2, 3], second)
    assert_curve(goodness.lines[0], [1, 2, 3], -0.5 * first * second + np.dot(acts, POOL_INPUT))


def test_too_many_curves_become_rows_of_shades(monkeypatch):
    monkeypatch.setattr(cycles, "MOST_NAMED_CURVES", 1)
    axes = pdpsim.plot("cycles", settling_pool(), inputs=[POOL_INPUT]).axes[0]
    assert not axes.lines and axes.images[0].get_array()[:, 0].tolist() == list(POOL_INPUT)


def test_units_that_are_only_on_or_off_are_a_raster():
    layer = {"size": 4, "activation": "threshold", "threshold": 0.5, "external": "add"}
    chain = {"from": "pool", "to": "pool", "weights": np.eye(4, k=-1)}
    spec = {"layers": {"pool": layer}, "connections": [chain], "settling": {"cycles": 3}}
    axes = pdpsim.plot("cycles", pdpsim.load(spec), inputs=[[1, 0, 0, 0]]).axes[0]
    (image,) = axes.images
    assert image.get_array().tolist() == [[1, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert list(image.get_extent()) == [0.5, 3.5, 3.5, -0.5]
    names = {name.get_position()[1]: name.get_text() for name in axes.get_yticklabels()}
    assert names == {0: "p1", 1: "p2", 2: "p3", 3: "p4"}
    all_on = pdpsim.plot("cycles", pdpsim.load(spec), inputs=[[1, 1, 1, 1]]).axes[0]
    assert not all_on.images
    assert all_on.lines[0].get_ydata().tolist() == [1, 1, 1]


def test_an_activation_function_is_drawn_with_its_slope_at_its_temperature():
    names = ["logistic", "tanh", "linear", "relu"]
    figure = pdpsim.plot("activation", *names, temperature=2)
    assert [axes.get_title() for axes in figure.axes] == [f"{n}, temperature 2" for n in names]
    net_input = np.linspace(-4, 4, 401)
    act = FUNCTIONS["logistic"](net_input / 2)
    lines = lines_of(figure.axes[0])
    assert_curve(lines["activation"], net_input, act)
    assert_curve(lines["slope"], net_input, act * (1 - act) / 2, "--")
    assert_curve(figure.axes[1].lines[0], net_input, np.tanh(net_input / 2))
