from pathlib import Path

import numpy as np
import pytest
from helpers import refusal, write
from numpy.testing import assert_allclose

import pdpsim


def net_file(units, inputs, outputs, network, biases, constraints=""):
    constraints = f"constraints:\n{constraints}\nend\n" if constraints else ""
    return (
        f"definitions:\nnunits {units}\nninputs {inputs}\nnoutputs"
        f" {outputs}\nend\n{constraints}network:\n{network}\nend\nbiases:\n{biases}\nend\n"
    )


XOR_NET = net_file(5, 2, 1, "%r 2 2 0 2\n%r 4 1 2 2", "%r 2 3")
ONE_LAYER = net_file(3, 2, 1, "...\n...\nrr.", "..r")
XOR_PAT = "p00 0 0 0\np01 0 1 1\np10 1 0 1\np11 1 1 0\n"


def imported(net=XOR_NET, patterns=XOR_PAT, script="", weights=None, **options):
    write("old/a.net", net), write("old/a.pat", patterns)
    if weights is not None:
        write("old/a.wts", " ".join(map(str, weights)))
    loads = "get network a.net\nget patterns a.pat\n" + "get weights a.wts\n" * (
        weights is not None
    )
    return pdpsim.load(
        pdpsim.import_project(write("old/a.str", loads + script), "new", force=True, **options)
    )


def notes():
    return " ".join(
        line[2:] for line in Path("new/a.yaml").read_text().splitlines() if line.startswith("#")
    )


def test_a_dos_disk_with_upper_case_names_and_short_commands():
    script = (
        "get net xor.net\nset dlevel 3 get pat xor.pat\nget unames in1 in2 h1 h2 out end\nset"
        " mode lgr e\nset/ param/ lr .25\nset nep 30\nexam ecrit\nset step epoch\nset weight out"
        " h2 1.5\ntall\n\x1a"
    )
    for name, text in (("XOR.STR", script), ("XOR.NET", XOR_NET), ("XOR.PAT", XOR_PAT)):
        write(name, text.replace("\n", "\r\n").encode())
    run = pdpsim.load(pdpsim.import_project("XOR.STR"))
    assert [run.settings[key] for key in ("update", "lrate", "momentum", "epochs", "ecrit")] == [
        "epoch",
        0.25,
        0.9,
        30,
        0,
    ]
    assert (run.weights["hidden->output"][0, 1], run.model.unit_names["output"]) == (1.5, ["out"])
    assert Path("XOR.PAT").read_bytes().startswith(b"p00 0 0 0\r\n")


def test_nothing_is_overwritten_without_force(cli):
    imported()
    write("new/a.yaml", "mine")
    assert "--force" in cli("import old/a.str --out new", 2).stderr
    assert Path("new/a.yaml").read_text() == "mine"


def test_a_net_file_takes_the_files_beside_it():
    imported(weights=range(11))
    run = pdpsim.load(pdpsim.import_project("old/a.net", "other"))
    assert (run.weights["hidden->output"].tolist(), run.biases["hidden"].tolist()) == (
        [[4, 5]],
        [8, 9],
    )


def test_constraint_letters():
    letters = "a 0.3 linked\nb pos rand\nc -2\nd positive"
    run = imported(
        net_file(6, 3, 1, "% 3 2 0 3\nabC\n.an\n% 5 1 3 2\nad", "% 3 3\nrCa", letters),
        "p 1 1 1 0\nq 0 1 1 1\n",
    )
    lower = run.weights["input->hidden"]
    assert (lower[0, 0], lower[0, 2], lower[1, 0], run.weights["hidden->output"][0, 1]) == (
        0.3,
        -2,
        0,
        0,
    )
    done = run.train(epochs=200)
    lower = done.weights["input->hidden"]
    assert (
        lower[0, 0]
        == lower[1, 1]
        == done.weights["hidden->output"][0, 0]
        == done.biases["output"][0]
        != 0.3
    )
    assert (lower[0, 2], lower[1, 0], done.biases["hidden"][1]) == (-2, 0, -2)
    assert lower[0, 1] >= 0 >= lower[1, 2]


def bp_outputs(matrix, biases, rows, inputs, mu):
    """The forward pass as bp's manual has it: unit by unit, in place."""
    act, found = np.zeros(len(biases)), []
    for row in rows:
        for i, value in enumerate(row):
            act[i] = mu * act[i] + act[int(-value)] if value < 0 else value
        for i in range(inputs, len(act)):
            act[i] = 1 / (1 + np.exp(-biases[i] - matrix[i] @ act))
        found.append(act[-2:].copy())
    return found


@pytest.mark.parametrize("seed", range(12))
def test_any_wiring_with_context_and_feedback_computes_as_bp_does(seed):
    draw = np.random.default_rng(seed)
    exists = draw.random((9, 9)) < 0.5
    matrix, biases = draw.normal(size=(9, 9)).round(3) * exists, draw.normal(size=9).round(3)
    pointers = -draw.integers(4, 9, 2)
    rows = [[round(draw.random(), 2), *pointers, draw.integers(2)] for _ in range(6)]
    letters = "\n".join("".join("r" if link else "." for link in row) for row in exists)
    patterns = "".join(f"p {' '.join(map(str, row))} 1 -1\n" for row in rows)
    tested = imported(
        net_file(9, 4, 2, letters, "r" * 9), patterns, "set param mu .3", [*matrix.ravel(), *biases]
    ).test()
    assert_allclose(tested.outputs, bp_outputs(matrix, biases, rows, 4, 0.3))
    assert np.isnan(tested.targets[:, 1]).all()


def test_plain_values_in_place_of_pointers_begin_a_sequence():
    run = imported(patterns="a 1 0 1\nb 1 -4 0\nc 0 0 1\nd 0 -4 1\n")
    tested = run.test()
    assert tested.activations["context"][:, 0].tolist() == [
        0,
        tested.outputs[0, 0],
        0,
        tested.outputs[2, 0],
    ]


@pytest.mark.parametrize(
    ("script", "patterns", "rule", "activation"),
    [
        ("set mode lt 1", XOR_PAT, "perceptron", "threshold"),
        ("set mode linear 1 set mode hebb 1", XOR_PAT, "hebb", "linear"),
        ("set param temp 1", XOR_PAT, "delta", "stochastic"),
        ("", "p + - +\nq - + -\n", "delta", "stochastic"),
        ("set param momentum 0", XOR_PAT, "backprop", "logistic"),
    ],
)
def test_the_files_show_which_program_is_meant(script, patterns, rule, activation):
    run = imported(ONE_LAYER, patterns, script)
    assert (run.settings["rule"], run.model.spec.layers["output"].activation) == (rule, activation)


def test_where_they_do_not_the_user_is_asked():
    assert "--program bp or --program pa" in refusal(imported, ONE_LAYER)
    assert imported(ONE_LAYER, program="pa").settings["lrate"] == 2


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("set mode cascade 1", "In cascade mode"),
        ("run touch ran end", "not executed"),
        ("set config epsilon 4 2 .1", "learning rate of their own"),
        ("ptrain\nset param lrate 9", "not imported"),
    ],
)
def test_what_has_no_equivalent_is_named(script, named):
    assert imported(script=script).settings["lrate"] == 0.5
    assert named in notes()
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"script": "set lrate .1"}, "a.str:3: 'lrate' is not known here"),
        ({"script": "get weights gone.wts"}, "a.str:3: there is no file 'gone.wts'"),
        ({"script": "do a.str 1"}, "without end"),
        ({"patterns": "p 0 0 0\nq 0 1\nr 1 1 0"}, "a.pat:3: expected one of the 2 inputs"),
        ({"patterns": "p + - +\nq - + -"}, "--program pa"),
        ({"net": XOR_NET.replace("4 1 2 2", "4 3 2 2")}, "a.net:8: a block's count of units"),
    ],
)
def test_faults(files, message):
    assert message in refusal(imported, **files)


@pytest.mark.parametrize(
    "before",
    [
        "disp opt standout 0",
        "disp opt\ntss digits\n3",
        "test p00",
        "test #a E 1 0 end",
        "log\nx.log",
        "save weights a*.wts",
        "set state activation 2 .5",
        "set mode lgrain\n\n",
        "set step ep",
        "do a.str 0",
    ],
)
def test_commands_may_share_a_line_or_span_several(before):
    assert imported(script=f"{before} set param lrate .1").settings["lrate"] == 0.1
