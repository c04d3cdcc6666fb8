from pathlib import Path

import numpy as np
import pytest
from helpers import refusal, write
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim

PLAIN = "1-3 from 0\n1-2 from i1-i2\n3 from 1-2"


def imported(
    links=PLAIN,
    special="",
    nodes=3,
    outputs=(3,),
    data="distributed 3 0 1 1 0 1 1",
    teach="distributed 3 1 1 0",
    weights=None,
):
    top = (
        f"NODES:\nnodes = {nodes}\ninputs = 2\noutputs = {len(outputs)}\noutput nodes are"
        f" {','.join(map(str, outputs))}"
    )
    write("a.cf", f"{top}\nCONNECTIONS:\ngroups = 2\n{links}\nSPECIAL:\n{special}\n")
    write("a.data", data), write("a.teach", teach)
    if weights is not None:
        blocks = (f"# TO NODE {k}\n" + "\n".join(map(str, row)) for k, row in enumerate(weights, 1))
        weights = write(
            "a.wts",
            "NETWORK CONFIGURED BY TLEARN\n# weights after 0 sweeps\n# WEIGHTS\n"
            + "\n".join(blocks),
        )
    return pdpsim.load(pdpsim.import_project("a.cf", "new", weights=weights, force=True))


@pytest.mark.parametrize(
    ("teach", "expected"),
    [
        ("distributed 3 1 * -9999", [1, nan, nan]),
        ("distributed 3 0 1 1 0 2 1", [1, 0, 1]),
        ("distributed 1 1 0.5", [nan, 0.5, 0.5]),
        ("distributed 2 0 1", [0, 1, 1]),
        ("localist 3 1 2 1", [1, 0, 1]),
    ],
)
def test_both_dialects_of_teach(teach, expected):
    assert_array_equal(imported(teach=teach).test().targets[:, 0], expected)


def test_localist_data_and_lists_typed_with_spaces():
    run = imported(PLAIN.replace("i1-i2", "i1, i2"), data="localist\r3\r1,2\r0\r2")
    assert run.test().inputs.tolist() == [[1, 1], [0, 0], [0, 1]]


@pytest.mark.parametrize(("special", "limit"), [("", 1), ("weight_limit = 0.3", 0.3)])
def test_start_weights_fill_the_weight_limit_on_both_sides(special, limit):
    run = imported(special=special)
    drawn = np.concatenate([run.changed(seed=seed).progress.weights for seed in range(20)])
    assert -limit <= drawn.min() < -0.9 * limit and 0.9 * limit < drawn.max() <= limit


def tlearn_tss(weights, exists, kinds, outputs, inputs, targets, epochs):
    """tlearn's arithmetic, node by node, at its default rate."""
    act, history = np.zeros(weights.shape[1]), []
    for _ in range(epochs):
        history.append(0)
        for given, target in zip(inputs, targets, strict=True):
            old, slope, delta = act.copy(), np.zeros(len(weights)), np.zeros(len(weights))
            act[:3] = [1, *given]
            for i, kind in enumerate(kinds):
                total = weights[i] @ act
                a = act[3 + i] = (
                    total
                    if kind == "linear"
                    else np.tanh(total / 2)
                    if kind == "bipolar"
                    else 1 / (1 + np.exp(-total))
                )
                slope[i] = (
                    1 if kind == "linear" else (1 - a * a) / 2 if kind == "bipolar" else a * (1 - a)
                )
            errors = dict(zip(outputs, target - act[[2 + node for node in outputs]], strict=True))
            history[-1] += sum(error**2 for error in errors.values())
            for i in reversed(range(len(weights))):
                delta[i] = slope[i] * errors.get(i + 1, weights[i + 1 :, 3 + i] @ delta[i + 1 :])
            for i in range(len(weights)):
                weights[i] += 0.1 * delta[i] * np.append(act[: 3 + i], old[3 + i :]) * exists[i]
    return history


@pytest.mark.parametrize("seed", range(20))
def test_any_wiring_learns_as_tlearn_does(seed):
    draw = np.random.default_rng(seed)
    exists = draw.random((6, 9)) < 0.4
    weights, kinds = (
        draw.uniform(-0.6, 0.6, (6, 9)).round(3) * exists,
        draw.choice(["linear", "bipolar", "", ""], 6),
    )
    outputs, names = sorted(draw.choice(6, 2, replace=False) + 1), ["0", "i1", "i2", *"123456"]
    links = "\n".join(f"{i + 1} from {names[j]}" for i, j in np.argwhere(exists))
    special = "\n".join(f"{kind} = {i + 1}" for i, kind in enumerate(kinds) if kind)
    run = imported(links, special, 6, outputs, teach="distributed 3 1 0 0 1 1 1", weights=weights)
    expected = tlearn_tss(weights, exists, kinds, outputs, run.test().inputs, run.test().targets, 5)
    assert_allclose(run.train(epochs=5).tss, expected, rtol=1e-10)


def test_a_copy_with_a_fixed_self_link_is_a_decaying_context():
    run = imported(
        f"{PLAIN}\n1-2 from 4\n4 from 3 = 1. & 1. fixed one-to-one\n4 from 4 = .5 & .5 fixed",
        "linear = 4",
        4,
    )
    context = run.model.spec.layers["context"]
    assert (context.copy, context.decay, context.start) == ("output", 0.5, 0)


def test_groups_are_tied_and_the_difference_is_named():
    run = imported(f"{PLAIN}\n1-2 from i1 = group 1\ngroup 1 = -0.1 & 0.1").train(epochs=20)
    first, second = run.weights["input->hidden"][:, 0]
    assert first == second
    assert abs(first) <= 0.1
    assert "averaged the weights of a group" in Path("new/a.yaml").read_text()


def test_real_time_recurrent_learning_is_named(cli):
    imported(special="delayed = 1")
    assert "real-time recurrent learning" in cli("import a.cf --out other").stderr


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"special": "binary = 3"}, "binary nodes"),
        ({"links": "1-4 from 0"}, "a.cf:8: there is no 1-4"),
        ({"data": "distributed 4\n0 1\n"}, "a.data:2: the file ends"),
        ({"weights": [[1, 2]]}, "needs 18"),
    ],
)
def test_faults(files, message):
    assert message in refusal(imported, **files)


def test_a_reset_file_marks_where_sequences_begin():
    write("a.reset", "2 0 2")
    assert imported().model.patterns.resets.tolist() == [True, False, True]


def test_a_group_starts_at_the_mean_of_its_weights():
    weights = [[0, 1, 5, 0, 0, 0], [0, 2, 7, 0, 0, 0], [0, 0, 0, 1, 1, 0]]
    run = imported(f"{PLAIN}\n1-2 from i1 = group 1", weights=weights)
    assert run.weights["input->hidden"].tolist() == [[1.5, 5], [1.5, 7]]


def test_a_fixed_link_starts_within_its_range_and_stays_there():
    weights = [[0, 3, 0, 0, 0, 0], [0, -3, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0]]
    run = imported(f"{PLAIN}\n1-2 from i1 = -1 & 2 fixed", weights=weights).train(epochs=2)
    assert run.weights["input->hidden"][:, 0].tolist() == [2, -1]
    assert "start outside their range" in Path("new/a.yaml").read_text()


def test_a_recurrent_link_reads_the_last_patterns_value():
    weights = [[0, 2, 0, 0, 0], [0, 0, 0, 3, 0]]
    run = imported("1 from i1\n2 from 1 = recurrent", "linear = 1-2", 2, (2,), weights=weights)
    assert run.test().outputs[:, 0].tolist() == [0, 0, 6]  # i1 is 0, 1, 1


@pytest.mark.parametrize("senders", ["2-1", "i1-2", "one"])
def test_a_list_that_is_not_well_formed_is_quoted(senders):
    assert f"but found '{senders}'" in refusal(imported, f"3 from {senders}")
