import pytest
from helpers import net, refusal, write
from numpy import nan
from numpy.testing import assert_array_equal

import pdpsim


def read(text, *sizes):
    return pdpsim.load(net(*sizes), patterns=write("a.ex", text)).model.patterns


@pytest.mark.parametrize(
    ("example", "inputs", "targets"),
    [
        ("I: 1 - 0.5 T: 1;", [1, 0, 0.5, 0], [1, nan]),
        ("i: 0-2 t: 1;", [0.9, 0.9, 0.9, 0], [nan, 1]),
        ("i: {0.3} 1 3 (2) 7 T: (1) 0.2;", [0, 0.3, 7, 0.3], [nan, 0.2]),
        ("b: 0;", [0.9, 0, 0, 0], [0.9, nan]),
        ("I: (input 1) 5 6 t: {-} * {output 0.7} 0;", [0, 5, 6, 0], [0.7, nan]),
        ("i: {nosuch} 1 T: 0 1;", [0, 0, 0, 0], [0, 1]),
        ("i: 0 -2 T: 1e-1 .5;", [0.9, 0.9, 0.9, 0], [0.1, 0.5]),
        ("I:(a) 1 2 (b) 3 4 T:1 0;", [1, 2, 3, 4], [1, 0]),
        (";", [0, 0, 0, 0], [nan, nan]),
    ],
)
def test_dense_and_sparse_values(example, inputs, targets):
    patterns = read(f"defT:- actI:0.9;\n# a comment\n{example}", 4, 2)
    assert_array_equal(patterns.inputs, [inputs])
    assert_array_equal(patterns.targets, [targets])


def test_events_are_sequences():
    text = "name: {a b} freq: 2 3 [0-1 defT:-] I: 1 I: 2 [2] T: 5;\n2 I: 3 I: 4 T: 6 T: 7;"
    patterns = read(text, 1, 1)
    assert_array_equal(patterns.inputs[:, 0], [1, 1, 2, 3, 4])
    assert_array_equal(patterns.targets[:, 0], [nan, nan, 5, 6, 7])
    assert patterns.resets.tolist() == [True, False, False, True, False]
    assert (patterns.names[1], patterns.frequencies[0]) == ("a b.2", 2)


def test_tcl_is_skipped(tmp_path):
    patterns = read("proc: {exec touch ran; if {1} {puts \\}}}\n;\nI: 1 T: 1;", 1, 1)
    assert (len(patterns), patterns.notes) == (1, ("Tcl in proc: skipped",))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I: 1;\ni: 0 - ;", "a.ex:2: expected"),
        ("I: 1 T: 1", "found the end"),
        ("I: 1;\nI: 1 2;", "a.ex:2: this example has 2 inputs"),
        ("I: 1 I: 0;", "event 2 of an example with 1"),
        ("name: {a", "never closed"),
    ],
)
def test_faults(text, message):
    assert message in refusal(read, text, 1, 1)
