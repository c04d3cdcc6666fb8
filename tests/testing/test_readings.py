"""Outputs that are read by the names of their units."""

from helpers import net

import pdpsim


def passing_through(patterns):
    """A net whose outputs are its inputs."""
    spec = net(3, 3, patterns=patterns, output={"activation": "linear", "bias": False})
    spec["connections"] = [{"from": "input", "to": "output", "links": "one-to-one", "weights": 1}]
    return pdpsim.load(spec)


PATTERNS = "right 0.6 0.9 0.1  1 1 0\nwrong 0.1 0.2 0.9  1 0 0\nfree 0.9 0.4 0.9  * 0 1\n"
PATTERNS += "last 0.0 0.0 1.0  0 0 1\n"


def test_a_reading_names_the_units_that_are_on_missed_and_extra_and_the_nearest_target():
    right, wrong, free, _ = passing_through(PATTERNS).test().readings
    assert list(right.on.items()) == [("o2", 0.9), ("o1", 0.6)]
    assert (right.missed, right.extra, right.nearest) == ([], [], None)
    assert (wrong.missed, wrong.extra, wrong.nearest) == (["o1"], ["o3"], "last")
    assert (free.missed, free.extra, free.nearest) == ([], [], None)


def test_a_probe_is_compared_with_the_targets_of_the_training_patterns():
    (reading,) = passing_through(PATTERNS).test(inputs="0.8 0.1 0").readings
    assert reading == ({"o1": 0.8}, [], [], "wrong")
