"""Findings and surfaces where only some of the patterns, units or weights are odd."""

import numpy as np
import pytest
from helpers import XOR, net, refusal

import pdpsim
from pdpsim.analysis.diagnosis.unlearnable import groups_by_input


def test_inputs_whose_weighted_sums_agree_by_chance_are_not_the_same_input():
    first, second = np.sqrt(np.pi + np.arange(2))
    groups = groups_by_input(np.array([[second, 0], [0, first], [second, 0]]))
    assert groups[0] == groups[2] != groups[1]


@pytest.mark.parametrize("names", [["i1->h1", "i1->h1"], ["i1->h1", "i2->h1", "i1->h2"]])
def test_a_surface_is_not_over_one_weight_twice_nor_over_three(names):
    assert "two different ones" in refusal(pdpsim.load("xor").surface, names)


@pytest.mark.parametrize(("scale", "is_advised"), [("none", True), ("standard", False)])
def test_scaling_is_advised_for_a_diverged_net_only_if_it_has_none(scale, is_advised):
    patterns = (100 * np.array(XOR[0]), XOR[1])
    spec = net(2, 1, patterns=patterns, output={"activation": "linear"}, scale=scale, lrate=50)
    (finding,) = pdpsim.train(spec).diagnosis
    assert finding.code == "diverged"
    assert ("`scale: standard`" in finding.message) == is_advised


def test_a_linear_net_s_least_tss_counts_the_patterns_that_have_targets():
    patterns = ([*XOR[0], [2, 2]], [*XOR[1], [np.nan]])
    spec = net(2, 1, patterns=patterns, output={"activation": "linear"}, update="epoch", lrate=0.02)
    run = pdpsim.train(spec, epochs=500)
    # The best line through XOR gives 0.5 everywhere, so its tss is 4 * 0.25.
    assert run.final_tss == pytest.approx(1)
    assert "the least tss that linear units can reach is 1." in run.diagnosis[0].message
