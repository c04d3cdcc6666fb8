import numpy as np
import pytest
from helpers import net, random_patterns, refusal
from numpy.testing import assert_allclose

import pdpsim


def identity(targets, inputs, **training):
    size = len(inputs[0])
    spec = net(
        size,
        size,
        patterns=(inputs, targets),
        output={"activation": "linear", "bias": False},
        **training,
    )
    return pdpsim.load(
        spec
        | {"connections": [{"from": "input", "to": "output", "links": "one-to-one", "weights": 1}]}
    )


def test_the_associators_measures():
    measures = identity([[1, -1, 1, 1]], [[3, 0, 0, 4]]).test().measures
    assert_allclose([measures[name][0] for name in ("ndp", "nvl", "vcor")], [7 / 4, 2.5, 0.7])


@pytest.mark.parametrize(
    ("targets", "outputs", "training", "percent"),
    [
        ([[1, 1], [0, 0]], [[0.6, 1.9], [0.4, 0.6]], {}, 50),
        ([[1, -1], [-1, -1]], [[0.1, -0.1], [-3, -0.2]], {}, 100),
        ([[1, 0], [0, 1]], [[0.3, 0.2], [0.9, 0.9]], {}, 50),
        ([[1, np.nan], [1, 1]], [[0.9, 0], [0.7, 1]], {"tolerance": 0.2}, 50),
        ([[0.2, 0.5], [0.7, 1]], [[0.2, 0.5], [0.7, 1]], {}, None),
    ],
)
def test_percent_correct(targets, outputs, training, percent):
    assert identity(targets, outputs, **training).test().percent_correct == percent


def test_noise_adds_its_variance_and_each_repeat_differs():
    result = identity([[1, 0]], [[1, 0]]).test(noise=0.5, repeats=4000)
    assert result.tss == pytest.approx(2 * 0.25, rel=0.05)
    assert len(set(result.repeats[:, 0])) == 4000


@pytest.mark.parametrize(
    ("lesion", "outputs"),
    [
        ("h1", [0, 1, 0, 0]),
        ("hidden.2", [0, 0, 1, 0]),
        ("h1,h2", [0] * 4),
        ("hidden", [0] * 4),
        ("o1", [0] * 4),
        ("i2->h1", [0, 1, 1, 1]),
    ],
)
def test_a_named_lesion(lesion, outputs):
    assert pdpsim.load("xor-hand-folded").test(lesion=lesion).outputs[:, 0].tolist() == outputs


@pytest.mark.parametrize("lesion", ["input:25%", "input->output:0.25"])
def test_a_lesion_of_a_share_takes_that_many_at_random(lesion):
    result = identity([[1] * 8], [[1] * 8]).test(lesion=lesion, repeats=400)
    assert set(result.repeats[:, 0]) == {2}
    assert_allclose(result.outputs, 0.75, atol=0.08)


def test_a_lesion_reaches_the_context_that_copies_it():
    assert not pdpsim.load("elman-xor").test(lesion="h1").activations["context"][:, 0].any()


def test_probes_by_value_and_by_name():
    run = pdpsim.load("semantic")
    assert (run.test(inputs="wren can").outputs == run.test(only=["wren.can"]).outputs).all()
    assert pdpsim.load("xor-hand-skip").test(inputs=["0 1", "1,1", "0,6 0"]).outputs.tolist() == [
        [1],
        [0],
        [1],
    ]
    assert "has 2 inputs, not 3" in refusal(pdpsim.load("xor").test, inputs="0 1 1")


def test_patterns_without_targets_can_be_tested_but_not_trained():
    run = pdpsim.load("xor", patterns="0 1\n1 1\n")
    assert run.test().outputs.shape == (2, 1)
    assert "no row has targets" in refusal(run.train)


def test_averaging_by_name_keeps_the_totals():
    whole = pdpsim.load("elman-xor").test()
    mean = whole.averaged()
    assert (mean.names, mean.tss) == (["random", "xor"], whole.tss)
    assert mean.pss[1] == pytest.approx(whole.pss[1::3].mean())
    assert mean.percent_correct == pytest.approx(whole.percent_correct)


def test_an_untrained_net_is_tested_on_other_patterns_with_its_own_scaling():
    inputs, targets = random_patterns(30, 3, 2)
    run = pdpsim.load(net(3, 2, patterns=(100 * inputs, targets)))
    assert (run.test((100 * inputs[:2], targets[:2])).outputs == run.test().outputs[:2]).all()


@pytest.mark.parametrize("lesion", ["legs=0", "LEGS=0", "i2,legs=0", "legs=0->o1"])
def test_a_unit_whose_name_has_an_equals_sign_can_be_lesioned(lesion):
    run = pdpsim.load(net(["legs=0", "i2"], 1, patterns="1 0 1\n", rule="hebb")).train()
    assert [run.test(lesion=each).outputs[0, 0] for each in ((), lesion)] == [1, 0]


def test_the_totals_of_some_averages_are_of_the_patterns_behind_them():
    rows = "a.1 0 1 1\na.2 1 0 1\nb.1 1 1 1\nb.2 0 0 0\n"
    averaged = pdpsim.load("xor-hand-folded", patterns=rows).test().averaged()
    assert [averaged.only([name]).percent_correct for name in "ab"] == [100, 50]


def test_results_that_have_no_readings_say_what_to_use():
    with pytest.raises(pdpsim.PdpsimError, match="Use `likeliest`"):
        _ = pdpsim.load("elman-sentences").test(inputs="girl").readings
    no_outputs = pdpsim.load("necker").test(inputs="Lful")
    with pytest.raises(pdpsim.PdpsimError, match="Use `activations`"):
        _ = no_outputs.readings
    assert no_outputs.to_dict()["patterns"][0]["output"] == []
