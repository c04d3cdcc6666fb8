import pytest
from helpers import AND, XOR, XOR_INPUTS, net

import pdpsim

KEYS = [
    "layers.hidden.bias",
    "layers.output.bias",
    "connections.0.weights",
    "connections.1.weights",
]
ALIKE = dict.fromkeys(KEYS, 0.5)
SHORT = {"epochs": 3}

# By code: a run that has the fault, what its message names, and a near miss that is unsolved too.
CASES = {
    "not-separable": (("xor-perceptron", {}), "output o1", ("and", SHORT)),
    "not-linear": (
        ("lms", {}),
        "0.25",
        ("lms", {"patterns": (XOR_INPUTS, [0, 1, 1, 2]), "epochs": 2}),
    ),
    "cycle": (("xor-perceptron", {}), "every epoch", ("xor-perceptron", {"order": "shuffled"})),
    "interference": (
        ("hebb-interference", {}),
        "first and third",
        ("hebb-superposition", {"epochs": 2}),
    ),
    "wrong-scale": (("hebb-superposition", {"epochs": 2}), "2 times", ("hebb-interference", {})),
    "contradictory-patterns": (
        ("xor", {"patterns": "a 0 1 1\nb 1 1 0\nc 0 1 0\n"}),
        "a and c",
        ("xor", {"patterns": "a 0 1 1\nb 1 1 0\nc 0 1 *\nd 0 1 1\n", **SHORT}),
    ),
    "unreachable-target": (
        ("xor", {"patterns": (XOR_INPUTS, [0, 4, 1, 0])}),
        "relu or linear",
        ("xor", SHORT),
    ),
    "identical-hidden-units": (
        ("xor", ALIKE),
        "h1 and h2",
        ("xor", ALIKE | {"layers.hidden.bias": [0.5, 0.51], **SHORT}),
    ),
    "saturated": (
        ("encoder-838", {"update": "epoch"}),
        "wrong end",
        ("encoder-838", {"epochs": 50}),
    ),
    "plateau": (
        ("xor-handbook", {"epochs": 60}),
        "solved in epoch 289",
        ("xor-handbook", {"epochs": 270}),
    ),
    "still-improving": (
        ("xor-handbook", {"epochs": 270}),
        "solved in epoch 289",
        ("xor-handbook", {"epochs": 60}),
    ),
    "diverged": (("lms", {"lrate": 0.35}), "lower lrate", ("lms", {"lrate": 0.31})),
}


def findings(source, overrides=None):
    run = pdpsim.train(source, set=overrides)
    assert run.status != "solved"
    return dict(run.diagnosis)


@pytest.mark.parametrize("code", CASES)
def test_each_fault_is_found(code):
    case, named, _ = CASES[code]
    assert named in findings(*case)[code]


@pytest.mark.parametrize("code", CASES)
def test_a_near_miss_is_not_taken_for_it(code):
    assert code not in findings(*CASES[code][2])


def test_a_solved_run_has_no_diagnosis():
    assert pdpsim.train("xor").diagnosis == []


def test_a_local_minimum_is_a_plateau():
    seed = next(
        row["seed"]
        for row in pdpsim.sweep("xor", seeds=50, epochs=5000).runs
        if row["status"] != "solved"
    )
    assert "local minimum" in findings("xor", {"seed": seed, "epochs": 5000})["plateau"]


def test_only_the_unit_that_cannot_be_separated_is_named():
    both = [[a[0], x[0]] for a, x in zip(AND[1], XOR[1], strict=True)]
    assert (
        "for output o2:"
        in findings(net(2, 2, patterns=(XOR_INPUTS, both), epochs=20))["not-separable"]
    )


def test_and_cannot_be_separated_without_a_bias_but_or_can():
    found = findings(
        net(2, 1, patterns=AND, output={"bias": False}, rule="perceptron", init_range=0, epochs=20)
    )
    assert "no bias" in found["not-separable"]
    assert "not-separable" not in findings(
        "or", {"layers.output.bias": False, "connections.0.weights": -9, **SHORT}
    )


def test_the_same_input_is_no_contradiction_where_there_is_context():
    assert "contradictory-patterns" not in findings("elman-xor", SHORT)


def test_hidden_units_driven_flat_by_large_inputs():
    large = ([[900, 700], [800, 300], [100, 900], [600, 600]], XOR[1])
    found = findings("xor", {"patterns": large})
    assert list(found) == ["unscaled-inputs", "saturated"]
    assert "scale the inputs" in found["saturated"]
