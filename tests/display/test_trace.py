import pytest
from helpers import assert_same_bits, featured_nets, strict_json

import pdpsim

NETS = featured_nets(4)


def test_the_perceptrons_table(cli):
    rows = [line.split() for line in cli("trace or").stdout.splitlines()[-5:]]
    assert [" ".join(row[-3:]) for row in rows] == [
        "0.2 0.1 1.0",
        "0.2 0.1 1.0",
        "0.7 0.1 0.5",
        "0.7 0.6 0.0",
        "0.7 0.6 0.0",
    ]


def test_backprops_two_passes(cli):
    words = cli("trace backprop-step").stdout.split()
    assert {"0.622459", "0.422815", "0.140858", "-0.016551", "0.491724", "-0.456161"} <= set(words)


def test_the_change_is_the_gradients_share_plus_momentums(cli):
    first, second = strict_json(cli("trace xor --update pattern --steps 2 --format json"))["steps"]
    share, change = (second[key]["biases"]["output"][0] for key in ("momentum_share", "change"))
    assert share == 0.9 * first["change"]["biases"]["output"][0]
    assert change == 0.5 * second["deltas"]["output"][0] + share
    assert (
        second["deltas"]["output"][0]
        == second["errors"]["output"][0] * second["slopes"]["output"][0]
    )


@pytest.mark.parametrize("name", NETS)
def test_a_trace_is_what_training_does(cli, name):
    run = pdpsim.load(NETS[name])
    traced = run.trace(14)
    assert (traced.steps[-1].after == run.train(epochs=2).progress.weights).all()
    assert_same_bits(run.train(), pdpsim.train(NETS[name]))  # and it changed nothing
    run.save("a.npz")
    assert "nan" not in cli("trace a.npz").stdout
