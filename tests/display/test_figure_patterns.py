"""What the plots of patterns draw, read from the artists of nets set by hand."""

import numpy as np
import pytest
from helpers import AS_GIVEN, FUNCTIONS, net
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.display.plots import activations
from pdpsim.display.plots.drawing import plot_in_text

INPUTS = np.array([[0, 0], [1, 0.1], [0.2, 0.5], [0.9, 0.4]])
TARGETS = np.array([[0.0], [1], [0], [0]])
INTO_HIDDEN, HIDDEN_BIASES = np.array([[3, -1], [0.5, -4]]), np.array([-1, 0.75])
INTO_OUTPUT, OUTPUT_BIASES = np.array([[2, -5]]), np.array([0.5])
NAMES = ["p1", "p2", "p3", "p4"]
logistic = FUNCTIONS["logistic"]


def hidden_for(inputs):
    return logistic(inputs @ INTO_HIDDEN.T + HIDDEN_BIASES)


def outputs_for(inputs):
    return logistic(hidden_for(inputs) @ INTO_OUTPUT.T + OUTPUT_BIASES)


def hand_set(targets=TARGETS, test_patterns=None):
    hidden = {"size": 2, "bias": HIDDEN_BIASES}
    spec = net(2, hidden, 1, patterns=(INPUTS, targets), output={"bias": OUTPUT_BIASES}, **AS_GIVEN)
    spec["connections"] = [
        {"from": "input", "to": "hidden", "weights": INTO_HIDDEN},
        {"from": "hidden", "to": "output", "weights": INTO_OUTPUT},
    ]
    return pdpsim.load(spec | {"test_patterns": test_patterns})


def copying(inputs, targets):
    """Return a net whose outputs are its inputs."""
    size = len(inputs[0])
    output = {"activation": "linear", "bias": False}
    spec = net(size, size, patterns=(inputs, targets), output=output, **AS_GIVEN)
    spec["connections"] = [{"from": "input", "to": "output", "weights": np.eye(size)}]
    return pdpsim.load(spec)


def names_along(axis):
    ticks = sorted(axis.get_major_ticks(), key=lambda tick: tick.get_loc())
    return [tick.label1.get_text() for tick in ticks]


def points_by_label(axes):
    return {points.get_label(): points.get_offsets() for points in axes.collections}


def test_activations_have_a_row_for_each_pattern_and_a_column_for_each_unit():
    figure = pdpsim.plot("activations", hand_set())
    expected = {"input": INPUTS, "hidden": hidden_for(INPUTS), "output": outputs_for(INPUTS)}
    expected["output: target"] = TARGETS
    assert [axes.get_title() for axes in figure.axes] == list(expected)
    for axes, acts in zip(figure.axes, expected.values(), strict=True):
        (image,) = axes.images
        assert_allclose(image.get_array(), acts)
        assert_allclose([image.to_rgba(0.0)[:3], image.to_rgba(1.0)[:3]], [[1, 1, 1], [0, 0, 0]])
    assert [names_along(axes.yaxis) for axes in figure.axes] == [NAMES, [], [], []]
    assert names_along(figure.axes[1].xaxis) == ["h1", "h2"]


def test_activations_of_many_patterns_say_how_many_are_shown(monkeypatch):
    monkeypatch.setattr(activations, "MOST_PATTERNS", 3)
    (axes,) = pdpsim.plot("activations", hand_set(), layer="hidden").axes
    assert_allclose(axes.images[0].get_array(), hidden_for(INPUTS[:3]))
    assert axes.get_title() == "hidden\n(the first 3 of 4)"


def test_activations_in_characters_are_darker_where_they_are_higher():
    title, picture, _ = plot_in_text("activations", [hand_set()], 80, layer="input")
    assert (title.text, picture.lines) == ("input", ["p1  ··", "p2  █·", "p3  ·░", "p4  █░"])


def test_a_fit_has_targets_across_and_outputs_up_for_both_sets():
    targets = np.array([[0.1], [0.3], [np.nan], [0.9]])
    held_inputs, held_targets = np.array([[0.5, 0.1], [0, 1]]), np.array([[0.2], [0.7]])
    axes = pdpsim.plot("fit", hand_set(targets, (held_inputs, held_targets))).axes[0]
    training = np.hstack([targets, outputs_for(INPUTS)])[[0, 1, 3]]
    held_out = np.hstack([held_targets, outputs_for(held_inputs)])
    points = points_by_label(axes)
    assert [name.partition(":")[0] for name in points] == ["training", "held out"]
    for found, expected in zip(points.values(), (training, held_out), strict=True):
        assert_allclose(found, expected)
    both = np.vstack([training, held_out])
    limits = (both.min() - 0.05 * np.ptp(both), both.max() + 0.05 * np.ptp(both))
    assert_allclose([axes.get_xlim(), axes.get_ylim(), *axes.lines[0].get_data()], [limits] * 4)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("target (o1)", "output (o1)")


def test_a_fit_is_of_the_unit_that_is_named():
    run = copying([[0.1, 0.2], [0.3, 0.5]], [[0.6, 0.7], [0.8, 0.9]])
    (points,) = pdpsim.plot("fit", run, unit="o2").axes[0].collections
    assert_allclose(points.get_offsets(), [[0.7, 0.2], [0.9, 0.5]])


def test_a_confusion_has_a_row_for_each_true_class():
    true, taken_for = [0, 0, 0, 0, 1, 2, 2], [0, 1, 1, 1, 1, 0, 2]
    axes = pdpsim.plot("fit", copying(np.eye(3)[taken_for], np.eye(3)[true])).axes[0]
    assert axes.images[0].get_array().tolist() == [[0.25, 0.75, 0], [0, 1, 0], [0.5, 0, 0.5]]
    assert {text.get_position(): (text.get_text(), text.get_color()) for text in axes.texts} == {
        (0, 0): ("1", "black"),
        (1, 0): ("3", "white"),
        (1, 1): ("1", "white"),
        (0, 2): ("1", "black"),
        (2, 2): ("1", "black"),
    }
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("taken for", "true class")
    assert names_along(axes.xaxis) == names_along(axes.yaxis) == ["o1", "o2", "o3"]


def assert_has_patterns_at(axes, points):
    found = points_by_label(axes)
    assert list(found) == ["target 0", "target 1"]
    assert_allclose(found["target 0"], points[[0, 2, 3]], atol=1e-12)
    assert_allclose(found["target 1"], points[[1]], atol=1e-12)
    labels = {text.get_text(): text.xy for text in axes.texts if text.get_text()}
    assert_allclose([labels[name] for name in NAMES], points, atol=1e-12)


def assert_has_lines_of(axes, units, matrix, biases):
    """Each unit's net input is 0 along its line, and rises along its arrow."""
    assert [line.get_label() for line in axes.lines] == [f"{unit}: net = 0" for unit in units]
    arrows = [text for text in axes.texts if not text.get_text()]
    for line, arrow, weights, bias in zip(axes.lines, arrows, matrix, biases, strict=True):
        assert_allclose(line.get_xydata() @ weights + bias, 0, atol=1e-12)
        assert np.dot(arrow.xyann, weights) + bias == pytest.approx(0, abs=1e-12)
        assert np.dot(arrow.xy, weights) + bias > 0.01


def test_a_boundary_has_the_output_over_the_plane_behind_the_patterns():
    axes = pdpsim.plot("boundary", hand_set()).axes[0]
    (image,) = axes.images
    assert_allclose(image.get_extent(), (-0.25, 1.25, -0.125, 0.625))
    assert_allclose([*axes.get_xlim(), *axes.get_ylim()], image.get_extent())
    x, y = np.meshgrid(np.linspace(-0.25, 1.25, 81), np.linspace(-0.125, 0.625, 81))
    assert_allclose(image.get_array(), outputs_for(np.dstack([x, y]))[:, :, 0])
    assert (image.origin, image.get_clim()) == ("lower", (0, 1))
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("i1", "i2")
    assert_has_patterns_at(axes, INPUTS)
    assert_has_lines_of(axes, ["h1", "h2"], INTO_HIDDEN, HIDDEN_BIASES)


def test_a_boundary_is_shaded_by_the_unit_that_is_named():
    axes, colour_bar = pdpsim.plot("boundary", hand_set(), unit="h2").axes
    bottom_right = axes.images[0].get_array()[0, -1]
    assert bottom_right == pytest.approx(logistic(0.5 * 1.25 + 4 * 0.125 + 0.75))
    assert colour_bar.get_ylabel() == "activation of h2"


def test_hidden_space_has_the_same_patterns_and_the_outputs_line():
    inputs, hidden = pdpsim.plot("hidden", hand_set()).axes
    assert_has_patterns_at(inputs, INPUTS)
    assert_has_patterns_at(hidden, hidden_for(INPUTS))
    assert_has_lines_of(hidden, ["o1"], INTO_OUTPUT, OUTPUT_BIASES)
    assert (hidden.get_xlabel(), hidden.get_ylabel()) == ("h1", "h2")
    assert len({line.get_color() for line in [*inputs.lines, *hidden.lines]}) == 3


def test_principal_components_are_the_eigenvectors_of_the_covariance():
    hidden = hidden_for(INPUTS)
    variances, vectors = np.linalg.eigh(np.cov(hidden.T))
    directions = [vector * np.sign(max(vector, key=abs)) for vector in vectors.T[::-1]]
    axes = pdpsim.plot("pca", hand_set()).axes[0]
    assert_has_patterns_at(axes, (hidden - hidden.mean(axis=0)) @ np.transpose(directions))
    second, first = 100 * variances / variances.sum()
    assert axes.get_xlabel() == f"PC1 ({first:.0f}% of variance)"
    assert axes.get_ylabel() == f"PC2 ({second:.0f}% of variance)"


def test_patterns_are_classed_by_the_unit_that_should_be_on_and_share_a_label_if_they_coincide():
    run = copying([[0, 0], [1, 3], [0, 0], [2, 1]], [[0, 1], [1, 0], [0, 1], [0, 1]])
    axes = pdpsim.plot("boundary", run).axes[0]
    found = {name: points.tolist() for name, points in points_by_label(axes).items()}
    assert found == {"o1": [[1, 3]], "o2": [[0, 0], [0, 0], [2, 1]]}
    assert {text.get_text() for text in axes.texts} - {""} == {"p1, p3", "p2", "p4"}


def on_a_line():
    """Of these, p1 and p3 merge at a distance of 2, and p2 joins them at (8 + 6) / 2."""
    return copying([[0], [8], [2]], [[0], [0], [0]])


def test_a_tree_joins_its_clusters_at_their_distance():
    axes = pdpsim.plot("cluster", on_a_line(), layer="output").axes[0]
    assert names_along(axes.yaxis) == ["p2", "p1", "p3"]
    assert [bracket.tolist() for bracket in axes.collections[0].get_segments()] == [
        [[0, 1], [2, 1], [2, 2], [0, 2]],
        [[0, 0], [7, 0], [7, 1.5], [2, 1.5]],
    ]
    assert_allclose([axes.get_xlim(), axes.get_ylim()], [(0, 7.35), (2.5, -0.5)])


def test_a_tree_in_characters_joins_its_clusters_at_their_distance():
    _, tree = plot_in_text("cluster", [on_a_line()], 20, layer="output")
    assert [line.rstrip() for line in tree.lines] == [
        "p2 ──────────────┐",
        "p1 ────┬─────────┘",
        "p3 ────┘",
        "   0distance     7",
    ]
