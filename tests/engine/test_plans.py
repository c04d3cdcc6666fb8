"""A plan takes each short cut where it is sound, and no two values share a place in memory.

A short cut that is wrongly left out changes no result, so only the plan can show it.
"""

from dataclasses import replace

import numpy as np
import pytest
from helpers import AS_GIVEN, net, random_patterns

import pdpsim
from pdpsim.base.one_hot import OneHot
from pdpsim.engine import Job
from pdpsim.engine.backend import processors, tiers
from pdpsim.engine.planning.layout import make_plan
from pdpsim.engine.planning.memory import Places
from pdpsim.engine.planning.state import PACK, PACK_OF_PACKS


def plan_of(*sizes, count=4, density=None, wants=None, **training):
    patterns = random_patterns(count, sizes[0], sizes[-1], density=density)
    model = pdpsim.load(net(*sizes, patterns=patterns, **AS_GIVEN | training)).model
    return make_plan(model.problem(model.patterns, **wants or {}))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"fused"}),
        ({"weight_decay": 0.1}, {"direct"}),
        ({"optimizer": "adam"}, {"direct"}),
        ({"update": 2}, {"gathers"}),
        ({"max_gradient": 1}, {"gathers"}),
        ({"wants": {"lesioned": True}}, {"gathers"}),
        ({"wants": {"tracks_gcor": True}}, {"fused", "gathers"}),
        ({"wants": {"traces": True}, "optimizer": "adam"}, {"gathers"}),
    ],
)
def test_a_gradient_is_gathered_only_if_it_is_summed_altered_or_shown(changes, expected):
    plan = plan_of(3, 2, **{"update": "pattern"} | changes)
    assert {name for name in ("fused", "direct", "gathers") if getattr(plan, name)} == expected


@pytest.mark.parametrize(
    ("inputs", "outputs", "width", "block"),
    [
        (15, 16, 1, 1),  # 256 weights, with the biases
        (256, 1, 16, 1),
        (1998, 1, 16, 1),
        (99, 20, 16, 96),  # 2,000
        (499, 100, 16, 384),  # 50,000
    ],
)
def test_packs_and_blocks_grow_with_the_number_of_weights(inputs, outputs, width, block):
    plan = plan_of(inputs, outputs)
    assert (plan.width, plan.block, plan.blas) == (width, block, block > 1)


@pytest.mark.parametrize(
    ("count", "update", "pairs"),
    [(4, "epoch", True), (6, 4, True), (5, 2, False), (6, 3, False), (4, "pattern", False)],
)
def test_patterns_go_in_pairs_only_if_every_batch_is_even(count, update, pairs):
    assert plan_of(3, 2, count=count, update=update).pairs == pairs


@pytest.mark.parametrize(
    ("density", "noise", "sparse"), [(0.05, 0, True), (0.3, 0, False), (0.05, 0.1, False)]
)
def test_silent_inputs_are_skipped_if_they_are_many_and_get_no_noise(density, noise, sparse):
    plan = plan_of(100, 5, density=density, noise=noise)
    assert any(c.sparse for c in plan.connections) == sparse


@pytest.mark.parametrize("hidden", [3, 70])
def test_no_two_values_share_a_place_in_memory(hidden):
    plan = plan_of(5, hidden, 2, optimizer="adam", wants={"traces": True})
    places = Places(plan)
    # The sums that take a pack or so are working space, whose places no one asks for.
    needed = [
        name
        for name, piece in places.pieces.items()
        if piece.needed(plan) and piece.per not in (PACK, PACK_OF_PACKS)
    ]
    used = np.concatenate([places.of(name, list(plan.layers)) for name in needed])
    assert len(set(used)) == len(used)
    assert used.min() == 0 and used.max() < plan.size


@pytest.mark.parametrize(("units", "sparse"), [(6, False), (7, True), (100, True)])
def test_one_hot_inputs_are_sparse_if_one_unit_is_a_small_share_of_the_layer(units, sparse):
    model = pdpsim.load(net(units, 50, patterns=random_patterns(4, units, 50), **AS_GIVEN)).model
    problem = model.problem(model.patterns)
    examples = replace(problem.examples, inputs=OneHot(np.arange(4), units))
    plan = make_plan(replace(problem, examples=examples))
    assert any(c.sparse for c in plan.connections) == sparse


@pytest.mark.parametrize(
    ("features", "lanes"), [("+avx2,+avx512f", 16), ("+avx2,-avx512f", 8), ("+neon", 8)]
)
def test_the_lanes_follow_the_processors_registers(monkeypatch, features, lanes):
    processor = processors.Processor("", "", features)
    monkeypatch.setattr(processors, "wanted_processor", lambda: processor)
    model = pdpsim.load("parity").model
    plan = Job(model.problem(model.patterns)).plan
    assert tiers.variant_for(plan, 100, tailored=True).lanes == lanes
    assert tiers.variant_for(plan, 100, tailored=False).lanes == 2 * lanes
