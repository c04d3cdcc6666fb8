"""Goodness, against hand arithmetic."""

from pytest import approx

import pdpsim


def test_excitation_and_inhibition_count_by_their_own_strengths_and_self_links_do_not():
    weights = [[9, 0.5, -0.25], [0.5, 0, 0], [-0.25, 0, 0]]
    spec = {
        "layers": {"pool": {"size": 3, "external": "add", "activation": "iac"}},
        "connections": [{"from": "pool", "to": "pool", "weights": weights}],
        "settling": {"cycles": 2, "alpha": 0.2, "gamma": 0.7, "estr": 0.4},
    }
    (course,) = pdpsim.load(spec).settle(inputs=[[1, 2, 1]]).patterns
    a, b, c = course.activations["pool"].T
    assert course.goodness == approx(0.2 * 0.5 * a * b - 0.7 * 0.25 * a * c + 0.4 * (a + 2 * b + c))
