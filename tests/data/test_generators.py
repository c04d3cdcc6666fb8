import numpy as np
import pytest
from helpers import net, refusal

import pdpsim
from pdpsim.api.generating import KINDS, SPEC_KINDS


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("and", "0001"),
        ("or", "0111"),
        ("nand", "1110"),
        ("nor", "1000"),
        ("xor", "0110"),
        ("xnor", "1001"),
        ("majority", "00010111"),
    ],
)
def test_boolean_functions(kind, column):
    made = pdpsim.generate(kind)
    assert "".join(f"{t:g}" for t in made.targets[:, 0]) == column
    assert (pdpsim.generate("boolean", table=column).targets == made.targets).all()


def test_addition_adds():
    made = pdpsim.generate("addition", size=3)
    assert (made.inputs @ [4, 2, 1, 4, 2, 1] == made.targets @ [8, 4, 2, 1]).all()


def test_symmetry_and_parity_have_the_right_counts():
    assert [pdpsim.generate(kind, size=6).targets.sum() for kind in ("symmetry", "parity")] == [
        8,
        32,
    ]


def test_orthogonal_sets_are_orthogonal():
    inputs = pdpsim.generate("orthogonal", size=16, count=5, seed=2).inputs
    assert (inputs @ inputs.T == 16 * np.eye(5)).all()


def test_the_xor_stream():
    made = pdpsim.generate("xor-stream", count=300)
    assert not (made.inputs.reshape(-1, 3).sum(axis=1) % 2).any()
    assert (made.inputs[1:] == made.targets[:-1]).all()


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in (*SPEC_KINDS, "sentences")])
@pytest.mark.parametrize("name", ["a.pat", "a.csv"])
def test_what_is_generated_reads_back(cli, kind, name):
    cli(f"generate {kind} --bipolar --out {name}")
    made = pdpsim.generate(kind, bipolar=True)
    inputs, targets = made.inputs.shape[1], made.targets.shape[1]
    spec = net(inputs, targets) if targets else net(inputs, 2, rule="competitive")
    read = pdpsim.load(spec, patterns=name).model.patterns
    assert (read.digest, read.names) == (made.digest, made.names)
    assert "--force" in cli(f"generate {kind} --out {name}", 2).stderr


def test_what_cannot_be_made_is_refused():
    assert "too many values" in refusal(pdpsim.generate, "parity", size=10**9)
    assert "power of 2" in refusal(pdpsim.generate, "orthogonal", size=6)
    assert "has no count" in refusal(pdpsim.generate, "xor", count=3)


@pytest.mark.parametrize("option", [{"density": 7}, {"seed": "a"}, {"size": 0}, {"count": 1.5}])
def test_an_option_out_of_its_range_is_named(option):
    assert next(iter(option)) in refusal(pdpsim.generate, "random", **option)


def test_a_size_may_be_one_of_numpys_integers():
    assert len(pdpsim.generate("parity", size=np.int64(3))) == 8
