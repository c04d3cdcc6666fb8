"""Error surfaces, against the parabola of a linear unit."""

import pytest
from helpers import net
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.analysis.surfaces import usual_points


def test_by_default_a_surface_is_over_the_weights_that_moved_and_reaches_beyond_their_path():
    """One step at this rate takes the second weight from 0 to 4, and the third to 2."""
    settings = {"rule": "delta", "lrate": 0.5, "init_range": 0, "epochs": 1}
    spec = net(3, 1, patterns="0 1 0.5 8\n", output={"bias": False}, **settings)
    surface = pdpsim.train(spec).surface(points=3)
    assert (surface.names, surface.whole) == (["i2->o1", "i3->o1"], False)
    assert_allclose(surface.axes, [[-2, 2, 6], [-1, 1, 3]])
    assert_allclose(surface.tss, [[(8 - a - b / 2) ** 2 for b in (-1, 1, 3)] for a in (-2, 2, 6)])


@pytest.mark.parametrize(
    ("work_per_point", "weights", "points"),
    [(36, 1, 201), (36, 2, 41), (1e5, 1, 101), (1e5, 2, 21), (1.9e7, 2, 10), (1e12, 2, 5)],
)
def test_a_grid_is_coarser_for_a_larger_net(work_per_point, weights, points):
    assert usual_points(work_per_point, weights) == points
