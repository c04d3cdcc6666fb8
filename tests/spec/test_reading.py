import numpy as np
import pytest
from helpers import XOR, assert_same_bits, net, refusal, write

import pdpsim

SPEC = """\
description: "XOR, für Anfänger"
layers:
  input: 2
  hidden: {size: 2, activation: logistic}
  output:
    size: 1
    bias: -0.25
patterns: |
  p00 0 0 0
  p01 0 1 1
training:
  update: epoch
  lrate: 0.25
  epochs: 5
"""

VARIANTS = {
    "byte-order mark": SPEC.encode("utf-8-sig"),
    "UTF-16": SPEC.encode("utf-16"),
    "cp1252": SPEC.encode("cp1252"),
    "CRLF": SPEC.replace("\n", "\r\n"),
    "CR": SPEC.replace("\n", "\r"),
    "tabs": SPEC.replace("    ", "\t\t").replace("  ", "\t"),
    "letter case": SPEC.replace("lrate", "LRate")
    .replace("layers", "Layers")
    .replace(": epoch", ": EPOCH"),
    "curly quotes": SPEC.replace('"XOR', "“XOR")
    .replace('r"', "r”")
    .replace(": epoch", ": ‘epoch’"),
    "non-breaking spaces": SPEC.replace(" ", "\xa0"),
    "Unicode minus": SPEC.replace("-0", "−0"),
    "decimal commas": SPEC.replace("0.25", "0,25"),
    "no space after a colon": SPEC.replace("lrate: ", "lrate:"),
    "other numerals": SPEC.replace("lrate: 0.25", "lrate: 25e-2")
    .replace("-0.", "-.")
    .replace(": 5", ": 05"),
    "document marks": f"---\n{SPEC}\n\n...\n",
    "rows as a list": SPEC.replace(" |", "").replace("  p0", "  - p0"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_spec_as_people_save_it_reads_as_the_clean_one(name):
    text = VARIANTS[name]
    run = pdpsim.train(write("a.yaml", text if isinstance(text, bytes) else text.encode()))
    assert_same_bits(run, pdpsim.train(write("clean.yaml", SPEC)))
    assert run.model.spec.description == "XOR, für Anfänger"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lrate", "momentun", "a.yaml:13: unknown key 'momentun'. Did you mean 'momentum'?"),
        ("lrate", "learning-rate", "Did you mean 'lrate'?"),
        ("epochs: 5", "lrate: 1", "a.yaml:14: 'lrate' is given twice, on line 13 and line 14"),
        ("  epochs", "epochs", "a.yaml:14: the key 'epochs' belongs under training"),
        ("lrate: 0.25", "lrate: fast", "a.yaml:13: lrate must be a number, not 'fast'"),
        ("lrate: 0.25", "lrate: .nan", "a.yaml:13: lrate must be a number"),
        ("lrate: 0.25", "lrate: 1,250", "ambiguous: write 1.250 or 1250"),
        ("lrate: 0.25", "momentum: 1", "momentum must be at least 0 and below 1"),
        ("epochs: 5", "epochs: 1.000", "a.yaml:14: epochs is ambiguous"),
        ("epochs: 5", "epochs: 2.5", "must be a whole number"),
        (
            "logistic}",
            "logistc}",
            "a.yaml:4: activation has an unknown value 'logistc'. Did you mean 'logistic'?",
        ),
        ("logistic}", "logistic", "a.yaml:4: this is not valid YAML"),
        ("bias: -0.25", "bias: [1, 2]", "a.yaml:7: bias needs 1 value, one per unit, but has 2"),
        ("bias: -0.25", "decay: 1", "a.yaml:7: layer 'output' has `decay`, which needs `copy"),
        ("bias: -0.25", "units: [a, b]", "has size 1, but `units` names 2"),
        ("input: 2", "input: {size: 2, bias: 1}", "a.yaml:3: layer 'input' receives no connection"),
        ("input: 2", "input: 0", "a.yaml:3: size must be a whole number of 1 or more"),
        ("0 1 1", "0 1", "a.yaml:10: expected 3 values (2 inputs and 1 target), but found 2"),
        ("update: epoch", "rule: delta", "a.yaml:4: the delta rule cannot train the hidden layer"),
        ("logistic}", "threshold}", "a.yaml:4: backprop cannot learn through the threshold units"),
        ("input: 2", "input: 2\n  c: {copy: c}", "copies itself"),
        ("input: 2", "input: 2\n  c: {copy: hidden, size: 3}", "as large as the layer it copies"),
        ("input: 2", "input: 200000", "too many units"),
        ("input: 2", "input: 9000\n  wide: 9000", "too many weights"),
        ("input: 2", "input: " + "[" * 30 + "]" * 30, "too many levels of nesting"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    assert message in refusal(pdpsim.train, write("a.yaml", SPEC.replace(old, new)))


@pytest.mark.parametrize(
    ("connection", "message"),
    [
        ({"from": "output", "to": "input"}, "does not go forward"),
        ({"from": "inptu", "to": "output"}, "Did you mean 'input'?"),
        ({"to": "output"}, "needs both"),
        ({"from": "input", "to": "output", "weights": [[1], [2]]}, "Swap its rows and columns"),
        ({"from": "input", "to": "output", "weights": [[1, 2], [2]]}, "rows of one length"),
        ({"from": "input", "to": "output", "limits": [1, 0]}, "min above its max"),
        ({"from": "input", "to": "output", "links": "one-to-one"}, "layers of one size"),
        (
            {"from": "input", "to": "output", "tied": "a", "weights": [1, 2]},
            "start at different values",
        ),
        ({"from": "input", "to": "output", "tied": [1, 0]}, "label 0, which is ambiguous"),
    ],
)
def test_a_faulty_connection_is_explained(connection, message):
    assert message in refusal(pdpsim.load, net(2, 1) | {"connections": [connection]})


def test_aliases_work_but_cannot_explode():
    shared = (
        "layers:\n  input: 2\n  a: &unit {size: 3, activation: tanh}\n  b: {<<: *unit, size: 1}\n"
    )
    layer = pdpsim.load(write("a.yaml", shared)).model.spec.layers["b"]
    assert (layer.size, layer.activation) == (1, "tanh")
    bomb = "a0: &a0 [1]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(12))
    assert "too many values" in refusal(pdpsim.load, write("a.yaml", bomb))


def test_names_are_kept_as_typed():
    names = ["on", "no", "010", "00", "1e3"]
    rows = "".join(f"  {name} 0 0 0 0 0 1\n" for name in names)
    run = pdpsim.load(
        write("a.yaml", f"layers:\n  in: [{', '.join(names)}]\n  out: 1\npatterns: |\n{rows}")
    )
    assert run.model.unit_names["in"] == run.test().names == names


@pytest.mark.parametrize(
    ("given", "expected"), [("0", [0]), ("1", [1]), ("false", None), ("none", None)]
)
def test_a_bias_of_0_or_1_is_a_value(given, expected):
    biases = pdpsim.load(write("a.yaml", SPEC.replace("-0.25", given))).biases
    assert biases.get("output") == expected


@pytest.mark.parametrize(
    ("rule", "activation", "lrate", "momentum", "epochs"),
    [
        ("hebb", "linear", 1, 0, 1),
        ("perceptron", "threshold", 0.5, 0, 1000),
        ("delta", "linear", 0.1, 0, 1000),
        ("backprop", "logistic", 0.5, 0.9, 1000),
    ],
)
def test_each_rule_has_its_defaults(rule, activation, lrate, momentum, epochs):
    run = pdpsim.load(net(2, 1, patterns=XOR, rule=rule))
    assert [run.settings[key] for key in ("lrate", "momentum", "epochs")] == [
        lrate,
        momentum,
        epochs,
    ]
    assert run.model.spec.layers["output"].activation == activation
    assert bool(run.biases) == run.progress.weights.any() == (rule != "hebb")


def test_set_reaches_any_key():
    changes = {
        "layers.hidden.size": 4,
        "Training.LRate": "0,1",
        "connections.input->hidden.frozen": "yes",
    }
    run = pdpsim.train("xor", set=changes, epochs=3)
    assert (run.weights["input->hidden"].shape, run.settings["lrate"]) == ((4, 2), 0.1)
    np.testing.assert_array_equal(run.weights["input->hidden"], run.at(0).weights["input->hidden"])


def test_an_ecrit_given_now_replaces_the_specs_tolerance():
    assert pdpsim.load("symmetry", ecrit=0.1).settings["tolerance"] is None


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("lrat", "--set lrat: unknown key 'lrat'. Did you mean 'lrate'?"),
        ("layers.hiden.size", "Did you mean 'hidden'?"),
        ("connections.7.frozen", "unknown connection"),
        ("momentum", "--momentum: momentum must be"),
    ],
)
def test_a_faulty_override_names_its_option(key, message):
    assert message in refusal(pdpsim.load, "xor", set={key: 2})
