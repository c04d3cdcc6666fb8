"""The figures that findings give, against hand arithmetic."""

import pytest
from helpers import net

import pdpsim


def message(code, source, **settings):
    return dict(pdpsim.train(source, **settings).diagnosis)[code]


@pytest.mark.parametrize(("cycles", "watched"), [(5, 40), (30, 60)])
def test_a_unit_that_still_moves_is_watched_for_40_cycles_or_twice_its_own(cycles, watched):
    """The unit gives 1 + twice its last activation, which is 2^n - 1 after n cycles."""
    output = {"bias": False, "activation": "linear"}
    spec = net(1, 1, patterns="1 0.5\n", output=output, lrate=0, epochs=1)
    spec["connections"] = [
        {"from": "input", "to": "output", "weights": 1},
        {"from": "output", "to": "output", "weights": 2},
    ]
    spec["settling"] = {"cycles": cycles}
    assert f"For p1, o1 has reached {2.0**watched - 1:.3g}:" in message("blows-up", spec)


def test_the_input_needs_a_cycle_for_each_connection_on_its_way_and_more_with_small_steps():
    spec = net(2, 2, 2, 1, patterns="0 0 0\n0 1 1\n1 0 1\n1 1 0\n", epochs=60)
    spec["settling"] = {"cycles": 2, "dt": 0.5}
    assert "about 6 cycles to reach the output, and has 2." in message("too-few-cycles", spec)


def test_contradictory_patterns_leave_the_errors_of_their_mean():
    """The mean of 1, 1 and 0 leaves 1/9 + 1/9 + 4/9."""
    spec = net(1, 1, patterns="a 1 1\nb 0 0\nc 1 1\nd 1 0\n", epochs=1)
    found = message("contradictory-patterns", spec)
    assert "Patterns a and d have" in found and "cannot go below 0.6667," in found


def test_a_bound_on_the_gradient_limits_how_far_the_weights_can_have_moved():
    """There are 40 updates, each of at most 0.5 * 0.001, and momentum doubles them."""
    settings = {"epochs": 10, "lrate": 0.5, "momentum": 0.5, "update": "pattern"}
    assert "more than 0.04." in message("tight-bound", "xor", max_gradient=0.001, **settings)
