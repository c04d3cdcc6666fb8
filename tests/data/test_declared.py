"""What another simulator's file declares is believed."""

import pytest
from helpers import auto, net, refusal, table, values, write

import pdpsim


def arff(attributes, rows, name="a.arff"):
    declared = " / ".join(f"@attribute {each}" for each in attributes.split("; "))
    return table(f"@relation r / {declared} / @data / {rows}", name)


def load(path, spec=None):
    return pdpsim.load(spec or auto(), patterns=path).model


YES_NO = "a numeric; b numeric; c {yes,no}"


@pytest.mark.parametrize(
    "rows",
    [
        "0,1,yes % a note, with 'quotes / 1,0,no%",
        "0 1 yes / 1\t0\tno",
        "0, 1 'yes' / 1 ,0, \"no\" % it's",
        "{1 1} % sparse / {0 1,2 'no'}",
        "0,1,yes, /   % indented / 1,0,no,",
    ],
)
def test_arff_rows_are_cut_as_weka_cuts_them(rows):
    assert values(load(arff(YES_NO, rows)).patterns) == [[0, 1, 0, 1], [1, 0, 1, 0]]


@pytest.mark.parametrize(
    ("labels", "cells", "units"),
    [
        ("{NA,EU}", ["NA", "EU"], ["NA", "EU"]),
        ("{a,A}", ["a", "A"], ["a", "A"]),
        ("{Yes,yes,yes.}", ["Yes", "yes", "yes."], ["Yes", "yes", "yes."]),
        ("{'it\\'s',\"a, b\"} % c", ['"it\'s"', "'a, b'"], ["it's", "a, b"]),
        ("{'5%','{x}','a\\\\b'}", ["'5\\%'", "'{x}'", "'a\\\\b'"], ["5%", "{x}", "a\\b"]),
        ("{1,1.0,01}", ["1", "1.0", "01"], ["1", "1.0", "01"]),
        ("{?,m,f}", ["m", "f"], ["m", "f"]),
        ("{0.5,1.5}", ["0.5", "1.5"], ["0.5", "1.5"]),
        ("{'?',*,null}", ["'?'", "*", "null"], ["?", "*", "null"]),
        ("{New York, Ayr}", ["New York", "Ayr"], ["New York", "Ayr"]),
    ],
)
def test_arff_labels_are_exactly_as_declared(labels, cells, units):
    path = arff(f"x real; c {labels}", " / ".join(f"0,{cell}" for cell in cells))
    pdpsim.load(auto(), patterns=path).save("a.npz")
    for model in (load(path), load(path, "a.npz")):
        assert sorted(model.unit_names["output"]) == sorted(units)
        assert [model.unit_names["output"][k] for k in model.patterns.targets.argmax(1)] == units


def test_a_declared_label_has_a_unit_though_only_a_later_file_uses_it():
    attributes = "s {wet,dry,icy}; c {z,y,x}"
    run = pdpsim.load(auto(), patterns=arff(attributes, "wet,z / dry,y / wet,y"))
    assert run.model.unit_names == {"input": ["s=dry", "s=icy", "s=wet"], "output": list("xyz")}
    assert values(run.test(arff(attributes, "icy,x", "b.arff")).patterns) == [[0, 1, 0, 1, 0, 0]]
    assert load("a.arff", net("auto", 2)).unit_names["output"] == ["y", "z"]


def test_labels_that_are_numbers_match_a_later_files_spelling():
    run = pdpsim.load(auto(), patterns=arff("w {TRUE,FALSE}; c {01,02}", "TRUE,01 / FALSE,02"))
    assert run.model.unit_names == {"input": ["w=FALSE", "w=TRUE"], "output": ["01", "02"]}
    assert values(run.test(table("w,c / true,2")).patterns) == [[0, 1, 0, 1]]


def test_a_numeric_attribute_is_classes_only_if_the_spec_says_so():
    path = arff("x real; class numeric", " / ".join(f"{k},{k % 3}" for k in range(9)))
    assert load(path).patterns.targets[:3].tolist() == [[0], [1], [2]]
    assert "write `columns: {classes: class}`" in refusal(load, path, net(1, 3))
    as_classes = net(1, 3) | {"columns": {"classes": "class"}}
    assert load(path, as_classes).unit_names["output"] == ["0", "1", "2"]


def test_arff_weights_are_frequencies():
    weighted = arff(YES_NO, "0,0,no,{5} / 0,1,yes / {0 1}, {0.5} / 1,1,no {2} % c")
    plain = arff(YES_NO, "0,0,no / 1,1,yes", "b.arff")
    for trained_on in (weighted, plain):
        run = pdpsim.load(auto(), patterns=trained_on)
        assert run.test(weighted).patterns.frequencies.tolist() == [5, 1, 0.5, 2]
        assert values(run.test(plain).patterns) == [[0, 0, 1, 0], [1, 1, 0, 1]]
    assert load(weighted).patterns.frequencies.tolist() == [5, 1, 0.5, 2]


@pytest.mark.parametrize(
    ("attributes", "rows", "message"),
    [
        (YES_NO, "0,1,no / 0,1,yse", "a.arff:7: column 3 is 'yse' (under c), but its @attribute"),
        (YES_NO, "0,1,no / 0,1,Yes", "a.arff:7: column 3 is 'Yes'"),
        (YES_NO, "0,1,no / 0,1,?", "a.arff:7: column 3 is '?', a missing value"),
        (YES_NO, "x,1,no / y,1,yes", "a.arff:6: column 1 is 'x', not a number"),
        (YES_NO, "0,1,'no", "a.arff:6: a quote is not closed"),
        (YES_NO, "0,1,no,{x}", "a.arff:6: a row's weight is a number"),
        ("a b real; c real", "0,1", "a.arff:2: after @attribute, write a name"),
        ("a real; c {yes,no", "0,no", "a.arff:3: after @attribute, write a name"),
    ],
)
def test_what_breaks_an_arff_declaration_is_refused(attributes, rows, message):
    assert message in refusal(load, arff(attributes, rows))


@pytest.mark.parametrize("spec", [net(2, 1), auto()], ids=["sized", "auto"])
@pytest.mark.parametrize("rows", ["0 0 0 / 0 1 1 / 1 0 1 / 1 1 0", "0 0 0 0 1 1 / 1 0 1 1 1 0"])
def test_fann_counts_that_hold_are_no_pattern(rows, spec):
    patterns = load(table(f"4 2 1 / {rows}", "a.data"), spec).patterns
    assert values(patterns) == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert "FANN" in patterns.notes


def test_three_numbers_that_do_not_count_the_rest_are_a_pattern():
    assert len(load(table("4 2 1 / 3 5 0 / 6 1 1", "a.pat"), net(2, 1)).patterns) == 3


@pytest.mark.parametrize(
    "text", ["I: 0,1 T: 1;", "I: 0, 1 T: 1;", "i: 0,1 T: 1;", "actI:0,5; i: 0;", "i: {0,5} 1;"]
)
def test_a_comma_in_lens_is_refused(text):
    assert "a.ex:1: LENS has no commas" in refusal(load, write("a.ex", text), net(2, 1))


@pytest.mark.parametrize("span", ["0 - 2", "0- 2", "0 -2"])
def test_a_lens_span_may_have_spaces(span):
    path = write("a.ex", f"name:a 3 [{span}] i: {span} T: 1;")
    assert values(load(path, net(4, 1)).patterns) == [[1, 1, 1, 0, 1]] * 3


def test_mesh_comments_begin_with_a_percent_sign():
    lines = ["% a set", "BeginItem % one", *["% more"] * 7, 'Name "a % b" % its name']
    lines += ["Input 0 1 Target 1 % on", "%Input 1 1 Target 0", "EndItem"]
    patterns = load(table(" / ".join(lines), "a.set")).patterns
    assert (values(patterns), patterns.names) == ([[0, 1, 1]], ["a % b"])


@pytest.mark.parametrize("spec", [net(2, 2), auto()], ids=["sized", "auto"])
@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize(
    "headings",
    [
        "$Name in0 in1 out0 out1",
        "$Name %Input[1:0]<1:2> %Input[1:1] %Output[1:0]<1:2> %Output[1:1]",
        "$Name #Ortho[1:0]<1:2> #Ortho[1:1] |Phono[1:0]<1:2> |Phono[1:1]",
    ],
)
def test_emergent_names_are_never_inputs(headings, separator, spec):
    text = f'_H: {headings}\n_D: "7" 0 1 1 0\n_D: 7 1 1 0 1\n_D: 9 1 0 1 0\n'
    path = write("a.dat", text.replace(" ", separator))
    run = pdpsim.load(spec, patterns=path)
    for patterns in (run.model.patterns, run.test(path).patterns):
        assert values(patterns) == [[0, 1, 1, 0], [1, 1, 0, 1], [1, 0, 1, 0]]
        assert patterns.names == ["7", "7", "9"]


def test_an_emergent_table_may_have_a_title_but_must_have_its_header():
    patterns = load(table("XOR / _h: $name in0 out0 / _D: a 0 1", "a.dat")).patterns
    assert (values(patterns), patterns.notes[1]) == ([[0, 1]], "skipped line 1 ('XOR')")
    assert "a.dat:1: expected a row whose first cell is `_H:`" in refusal(
        load, table("_D: a 0 1", "a.dat")
    )


def test_emergent_layers_go_to_those_of_the_same_name():
    text = "_H: $Group %Say[1:0] %Ear[1:0] %Eye[2:0,0]<2:1,2> %Eye[2:0,1] / _D: g 1 0.2 0.3 0.4"
    links = [{"from": name, "to": "say"} for name in ("eye", "ear")]
    spec = {"layers": {"eye": 2, "ear": 1, "say": 1}, "connections": links}
    patterns = load(table(text, "a.dat"), spec).patterns
    assert (values(patterns), list(patterns.unused)) == ([[0.3, 0.4, 0.2, 1]], ["Group"])


@pytest.mark.parametrize(
    ("row", "message"), [("_D: b 1", "expected 3 values"), ("b 1 0", "expected a row whose first")]
)
def test_a_faulty_emergent_row_has_its_line(row, message):
    path = table(f"_H: $Name in0 out0 / _D: a 0 1 / {row}", "a.dat")
    assert f"a.dat:3: {message}" in refusal(load, path)
