import pytest
from helpers import XOR, assert_same_bits, featured_nets, net, strict_json

import pdpsim
from pdpsim.display.trace.conventions import conventions
from pdpsim.display.trace.cycle import cycle_page
from pdpsim.testing.trace_cycle import Cycle, Update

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


def test_a_threshold_learns_as_a_weight_from_a_sender_of_minus_one(cli):
    # net = 2 * 0.5 - 0.25, so the error is 0.25, and each change is 0.5 * 0.25 * sender.
    output = {"activation": "linear", "threshold": 0.25}
    spec = net(1, 1, patterns=([[2]], [[1]]), output=output, rule="delta", lrate=0.5, momentum=0)
    spec["connections"] = [{"from": "input", "to": "output", "weights": [[0.5]]}]
    pdpsim.load(spec).save("a.npz")
    rows = [line.split(",") for line in cli("trace a.npz --format csv").stdout.splitlines()[1:]]
    values = {(quantity, of): float(value) for *_, quantity, of, value in rows}
    quantities = ("gradient", "change", "weight")
    assert [values[each, "i1->o1"] for each in quantities] == [0.5, 0.25, 0.75]
    assert [values[each, "threshold->o1"] for each in quantities] == [-0.25, -0.125, 0.125]


def test_the_equations_above_a_trace_follow_the_settings():
    options = {"lrate": 0.25, "momentum": 0.5, "weight_decay": 0.01, "target_radius": 0.1}
    model = pdpsim.load(net(2, 1, patterns=XOR, rule="delta", update="epoch", **options)).model
    assert conventions(model).text == (
        "net = sum(weight * sender) + bias. error = target - act. It is moved 0.1 towards 0."
        " delta = error. change = 0.25 * (sum(delta * sender) - 0.01 * weight) + 0.5 * previous"
        " change. The sender of a bias is 1."
    )


def test_a_long_cycle_merges_like_units_and_keeps_those_that_moved_most():
    moves = [0.9, 0.9, *(k / 100 for k in range(1, 32))]
    updates = [Update("a", f"u{k}", 0, 0, None, None, 0, move) for k, move in enumerate(moves)]
    *_, table, notice = cycle_page(Cycle(pdpsim.load("animals").model, "probe", 1, updates))
    assert table.columns[0].cells == ["u0 and 1 more", *(f"u{k}" for k in range(4, 33))]
    assert notice.text.startswith("These moved most, of 33 updates")


def test_each_step_is_headed_by_its_number(cli):
    assert "\nStep 2: epoch 1, pattern p01\n" in cli("trace xor --steps 2").stdout
    assert "\nStep 1: epoch 1\n" in cli("trace xor --cycles 3 --steps 1").stdout
