"""Files and arrays at the edge of what each reader takes."""

import numpy as np
import pytest
from helpers import XOR_INPUTS, auto, net, refusal, table, values, write

import pdpsim
from pdpsim.base.notation import spreadsheet_text, without_guard


def read(spec, patterns):
    return pdpsim.load(spec, patterns=patterns).model.patterns


def test_a_frequency_may_be_0_but_not_below():
    text = "a,b,target,frequency / 0,1,1,{} / 1,0,0,2"
    assert read(net(2, 1), table(text.format(0))).frequencies.tolist() == [0, 2]
    np.savez("a.npz", inputs=[[0, 1], [1, 0]], targets=[[1], [0]], frequencies=[-1, 2])
    assert "frequencies must be 0 or more" in refusal(read, net(2, 1), "a.npz")


def test_curly_quotes_hold_a_cell_together_as_straight_ones_do():
    path = table("name,a,b,target / “Smith, J”,0,1,1 / “Lee, K”,1,0,0")
    patterns = read(net(2, 1), path)
    assert (patterns.names, values(patterns)) == (["Smith, J", "Lee, K"], [[0, 1, 1], [1, 0, 0]])


def test_arff_labels_may_have_escapes_of_unicode():
    header = "@relation r / @attribute a real / @attribute t {'\\u4e2d',b,c} / @data"
    path = table(f"{header} / 0,'\\u4e2d' / 1,b / 2,c", "a.arff")
    assert "中" in pdpsim.load(auto(), patterns=path).test().expected


@pytest.mark.parametrize("first", ["-1", "0.5"])
def test_a_lens_range_must_begin_at_a_whole_unit(first):
    path = write("a.ex", f"I: (input {first}) 1 T: 1;")
    assert "a whole number from 0" in refusal(read, net(2, 1), path)


def test_a_lens_range_may_begin_at_unit_0():
    assert values(read(net(2, 1), write("a.ex", "I: (input 0) 1 0 T: 1;"))) == [[1, 0, 1]]


def test_arrays_with_words_on_one_side_are_coded_as_a_table_is():
    patterns = read(auto(), ([["red"], ["blue"], ["green"], ["red"]], [[1, 0], [0, 1]] * 2))
    assert patterns.inputs.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("size", [3, 6, 12])
def test_orthogonal_patterns_need_a_power_of_2(size):
    assert "a power of 2" in refusal(pdpsim.generate, "orthogonal", size=size)


@pytest.mark.parametrize("size", [2, 4, 16])
def test_orthogonal_patterns_are_orthogonal_at_each_size(size):
    inputs = pdpsim.generate("orthogonal", size=size).inputs
    assert (inputs @ inputs.T == size * np.eye(size)).all()


def test_a_memory_needs_a_heading_over_every_property(cli):
    table("name,,size / wren,brown,small / swan,white,large / crow,black,small")
    assert "a memory needs a header" in cli("generate memory --table a.csv", status=2).stderr


def test_a_table_s_plus_and_minus_are_values_even_beside_measurements():
    rows = [f"{k * 1.7:.1f},{'+-'[k % 2]},{k % 2}" for k in range(24)]
    patterns = read(net(2, 1), table(" / ".join(["size,sign,target", *rows])))
    assert patterns.inputs[:4, 1].tolist() == [1, -1, 1, -1]


def test_a_net_with_no_outputs_leaves_a_column_of_classes_out():
    rows = [f"{a},{b},{a ^ b}" for a, b in XOR_INPUTS]
    spec = {"layers": {"input": "auto", "output": 2}, "training": {"rule": "competitive"}}
    assert read(spec, table(" / ".join(["a,b,class", *rows]))).inputs.tolist() == XOR_INPUTS


@pytest.mark.parametrize("text", ["=1+1", "-ed", "'tis", "'", "x=1", "plain"])
def test_a_cell_s_guard_comes_off_again_and_nothing_else_does(text):
    assert without_guard(spreadsheet_text(text)) == text
