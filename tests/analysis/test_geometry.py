import numpy as np
import pytest
from helpers import XOR_INPUTS, net, refusal
from numpy.testing import assert_allclose

import pdpsim


def inputs_as_representations(rows, names=None):
    patterns = {"inputs": rows, "names": names}
    return lambda **options: pdpsim.load(net(len(rows[0]), 1), patterns=patterns).representations(
        "input", **options
    )


def test_fourteen_of_the_sixteen_functions_of_two_inputs_are_separable():
    separable = 0
    for number in range(16):
        patterns = pdpsim.generate("boolean", table=f"{number:04b}")
        (found,) = pdpsim.load("xor", patterns=patterns).describe().facts.separability
        separable += found.separable
        if found.separable:
            assert ((XOR_INPUTS @ found.weights + found.bias > 0) == patterns.targets[:, 0]).all()
    assert separable == 14


@pytest.mark.parametrize(
    ("name", "orthogonal", "independent", "rank"),
    [
        ("hebb-superposition", True, True, 2),
        ("hebb-interference", False, True, 3),
        ("xor", False, False, 2),
    ],
)
def test_orthogonality_and_independence(name, orthogonal, independent, rank):
    facts = pdpsim.load(name).describe().facts
    assert (facts.orthogonal, facts.independent, facts.rank) == (orthogonal, independent, rank)


def test_similarity():
    found = inputs_as_representations([[3, 4, 0], [4, 3, 0]])()
    assert found.similarity().matrix[0, 1] == pytest.approx(24 / 25)
    assert found.similarity("distance").matrix[0, 1] == pytest.approx(2**0.5)
    assert found.similarity("correlation").matrix[0, 1] == pytest.approx(23 / 26)


def test_clusters_join_the_nearest_first():
    merges = inputs_as_representations([[0], [10], [1]])().cluster().merges
    assert merges.tolist() == [[0, 2, 1, 2], [1, 3, 9.5, 3]]


@pytest.mark.parametrize("centre", [[0, 0], [10, -7]])
def test_pca_finds_the_long_axis(centre):
    points = np.array([[2, 2], [-2, -2], [1, -1], [-1, 1]]) + centre
    found = inputs_as_representations(points)().pca()
    assert_allclose(found.explained, [0.8, 0.2])
    assert_allclose(found.scores[:, 0], [8**0.5, -(8**0.5), 0, 0], atol=1e-12)


def test_patterns_that_share_a_name_are_averaged():
    found = inputs_as_representations([[1], [5], [3]], ["a.1", "b", "a.2"])(average=True)
    assert (found.names, found.activations.tolist()) == (["a", "b"], [[2], [5]])


def test_a_surface_passes_through_the_run_and_keeps_its_path():
    run = pdpsim.train("xor")
    surface = run.surface(["i1->h1", "bias->o1"], points=5, span=2)
    assert surface.tss[2, 2] == pytest.approx(run.final_tss)
    corner = run.with_weights({"i1->h1": surface.axes[0][0], "bias->o1": surface.axes[1][4]})
    assert surface.tss[0, 4] == corner.test().tss
    assert len(surface.path) > 50
    assert surface.path[0, 0] == run.at(0).weights["input->hidden"][0, 0]
    assert "no weight i1->o1" in refusal(run.surface, ["i1->o1"])


def test_a_snapshot_is_the_net_as_it_was():
    run = pdpsim.train("xor", snapshots=50)
    assert np.array_equal(
        run.at(100).progress.weights, pdpsim.train("xor", epochs=100).progress.weights
    )
    assert "only at 0, 50, 100" in refusal(run.at, 7)
