from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import XOR, assert_same_bits, net, random_patterns, refusal, write
from numpy.testing import assert_allclose

import pdpsim


def presented(spec, steps):
    return [step.pattern for step in pdpsim.load(spec).trace(steps).steps]


def test_a_seed_fixes_the_run():
    first, again, other = (pdpsim.train("xor", seed=seed, order="shuffled") for seed in (1, 1, 2))
    assert_same_bits(first, again)
    assert first.tss[0] != other.tss[0]


def test_a_seed_keeps_its_numbers_between_versions():
    run = pdpsim.train("xor", order="shuffled", noise=0.1, update="pattern", epochs=50)
    assert run.final_tss.hex() == "0x1.00580c1199396p+0"


def test_shuffling_is_uniform_and_fresh_each_epoch():
    names = presented(net(1, 1, patterns="a 0 0\nb 1 1\nc 2 0\n", order="shuffled"), 3 * 600)
    orders = Counter("".join(names[k : k + 3]) for k in range(0, len(names), 3))
    assert {"".join(sorted(order)) for order in orders} == {"abc"}
    assert len(orders) == 6
    assert all(65 < count < 135 for count in orders.values())


def test_shuffling_moves_whole_sequences():
    names = "".join(
        presented(net(1, 1, patterns="a 0 0\nb 1 1\n---\nc 2 0\n", order="shuffled"), 60)
    )
    assert {names[k : k + 3] for k in range(0, 60, 3)} == {"abc", "cab"}


def test_sampling_follows_the_frequencies():
    rows = "name x t frequency\na 0 0 3\nb 1 1 1\nc 2 0 0\n"
    counts = Counter(presented(net(1, 1, patterns=rows, order="sampled"), 2000))
    assert counts["c"] == 0
    assert counts["a"] == pytest.approx(1500, abs=60)


def test_noise_has_the_stated_deviation_and_spares_the_clean_pass():
    run = pdpsim.load(net(1, 1, patterns=([[2]], [[1]]), noise=0.3, lrate=0))
    inputs = [step.activations["input"][0] for step in run.trace(2000).steps]
    assert (np.mean(inputs), np.std(inputs)) == pytest.approx((2, 0.3), abs=0.02)
    assert run.train(epochs=3).final_tss == run.changed(noise=0).test().tss


def echo(rows, **context):
    layers = {"input": 1, "context": {"copy": "input", **context}, "output": 1}
    return pdpsim.load({"layers": layers, "patterns": rows, "training": {"epochs": 1, "ecrit": 0}})


def contexts(run, steps):
    return [step.activations["context"][0] for step in run.trace(steps).steps]


def test_context_decays_and_carries_over_between_epochs():
    run = echo("1 0\n2 0\n", decay=0.5, start=4)
    assert contexts(run, 4) == [4, 3, 3.5, 2.75]
    assert contexts(run.train(), 2) == [3.5, 2.75]  # the clean pass left it alone
    assert run.train().test().activations["context"][:, 0].tolist() == [4, 3]


def test_a_sequence_mark_restarts_the_context():
    assert contexts(echo("---\n1 0\n2 0\n---\n3 0\n"), 5) == [0.5, 1, 0.5, 0.5, 1]


def test_context_layers_make_a_delay_line():
    layers = {
        "input": 1,
        "last": {"copy": "input", "start": 0},
        "context": {"copy": "last", "start": 0},
        "output": 1,
    }
    assert contexts(pdpsim.load({"layers": layers, "patterns": "1 0\n2 0\n3 0\n4 0\n"}), 4) == [
        0,
        0,
        1,
        2,
    ]


def test_a_jordan_net_feeds_its_output_back():
    spec = net(2, 2, 1, patterns=XOR)
    spec["layers"]["state"] = {"copy": "output"}
    run = pdpsim.load(spec)
    assert "state->hidden" in run.weights
    assert (run.test().activations["state"][1:] == run.test().outputs[:-1]).all()


def test_columns_run_through_several_inputs_and_outputs_in_order():
    linear = {"size": 1, "activation": "linear", "bias": False}
    connections = [
        {"from": "b", "to": "x", "weights": 10},
        {"from": "a", "to": "y", "weights": 100},
    ]
    run = pdpsim.load(
        {
            "layers": {"a": 1, "b": 1, "x": linear, "y": linear},
            "connections": connections,
            "patterns": "1 2 20 97\n",
        }
    )
    assert (run.test().outputs.tolist(), run.test().tss) == ([[20, 100]], 9)


def test_tolerance_stops_when_every_output_is_near():
    run = pdpsim.train("xor", tolerance=0.3, snapshots=1)
    worst = [abs(each.test().outputs - XOR[1]).max() for each in (run.at(run.epochs - 2), run)]
    assert worst[0] > 0.3 >= worst[1]


def test_held_out_tss_is_a_clean_pass_after_each_epoch():
    run = pdpsim.train("letters", epochs=3, snapshots=1)
    assert run.test_tss.tolist() == [run.at(epoch).test(held_out=True).tss for epoch in (1, 2, 3)]


def test_gcor_is_the_cosine_of_successive_gradients():
    run = pdpsim.train("xor-handbook", momentum=0, epochs=2, snapshots=1, gcor=True)
    first, second = np.diff([run.at(epoch).progress.weights for epoch in range(3)], axis=0)
    assert_allclose(run.gcor, [0, first @ second / np.linalg.norm(first) / np.linalg.norm(second)])


def test_a_one_layer_rule_trains_above_a_frozen_hidden_layer():
    keys = {"connections.1.weights": 0, "connections.0.frozen": True}
    assert (
        pdpsim.train("xor-hand-folded", rule="perceptron", epochs=50, set=keys).status == "solved"
    )


def test_hebbs_growth_is_not_divergence():
    assert pdpsim.train("hebb-superposition", epochs=5000).status == "limit"


def test_a_vast_epoch_limit_is_accepted():
    assert pdpsim.train("xor-handbook", epochs=10**15).epochs == 289


@pytest.mark.parametrize("update", ["pattern", 5, "epoch"])
@pytest.mark.parametrize("scale", [1, 30])
@pytest.mark.parametrize(
    ("rule", "hidden"),
    [
        ("delta", None),
        ("backprop", None),
        ("backprop", "logistic"),
        ("backprop", "tanh"),
        ("backprop", "relu"),
        ("backprop", "linear"),
    ],
)
def test_the_default_lrate_is_stable_for_linear_outputs(rule, hidden, scale, update):
    inputs = scale * (random_patterns(40, 32, 2)[0] > 0)
    targets = 5 * inputs[:, :2] / scale
    middle = [{"size": 8, "activation": hidden}] if hidden else []
    run = pdpsim.train(
        net(
            32,
            *middle,
            2,
            patterns=(inputs, targets),
            output={"activation": "linear"},
            rule=rule,
            update=update,
            epochs=100,
        )
    )
    assert run.final_tss < 0.9 * run.at(0).test().tss


def test_the_delta_rule_converges_on_long_bipolar_inputs():
    patterns = pdpsim.generate("random", size=32, count=12, outputs=4, bipolar=True)
    assert pdpsim.train(net(32, 4, patterns=patterns, rule="delta")).status == "solved"


def test_patterns_are_found_beside_the_spec_then_in_patterns_then_here():
    write("lab/nets/a.yaml", "layers: {input: 1, output: 1}\npatterns: p.pat\n")
    for value, name in enumerate(["p.pat", "lab/patterns/p.pat", "lab/nets/P.PAT"]):
        write(name, f"{value} 1\n")
        assert pdpsim.load("lab/nets/a.yaml").test().inputs[0, 0] == value
    assert pdpsim.load("lab/nets/a.yaml", patterns="p.pat").test().inputs[0, 0] == 0


def test_a_users_spec_never_trains_on_bundled_patterns():
    write("xor.yaml", "layers: {input: 2, output: 1}\npatterns: xor.pat\n")
    assert "xor.yaml:2: there is no pattern file 'xor.pat'" in refusal(pdpsim.train, "xor")


def test_a_path_with_spaces_and_accents():
    write("mes réseaux/où.yaml", "layers: {input: 1, output: 1}\npatterns: été 1.pat\n")
    write("mes réseaux/été 1.pat", "1 1\n")
    pdpsim.train("mes réseaux/où.yaml", save=Path("mes réseaux/ça va.npz"))
    assert pdpsim.load("mes réseaux/ça va.npz").status == "solved"
