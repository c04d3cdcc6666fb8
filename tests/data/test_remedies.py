"""Rows with no target, and what is said of columns that do not suit. Each remedy is applied."""

import re

import pytest
import yaml
from helpers import auto, net, refusal, table, values
from numpy import nan
from numpy.testing import assert_array_equal

import pdpsim

KINDS = "a,b,kind / 1,2,p / 3,6,q / 2,1,p / 6,3,q"
NEW = "a,b,kind / 1,2,p / 3,6, / 2,,p / 6,3,?"


def lines_in(message):
    """The pieces of a spec that a message offers."""
    return [yaml.load(line, yaml.BaseLoader) for line in re.findall(r"`(\w+: \{.*?\})`", message)]


@pytest.mark.parametrize(("missing", "names"), [("drop", "p1 p2 p4"), ("mean", "p1 p2 p3 p4")])
def test_a_new_row_with_no_target_is_answered_and_not_scored(missing, names, caplog):
    run = pdpsim.train(auto(columns={"missing": missing}), patterns=table(KINDS), epochs=5)
    result = run.test(table(NEW, "b.csv"))
    assert result.names == names.split()
    assert ("leaves out 1 row of b.csv" in caplog.text) == (missing == "drop")
    assert "2 rows with a missing target, which is not scored" in result.patterns.notes
    assert_array_equal(result.outputs[[0, 1, -1]], run.test().outputs[[0, 1, 3]])
    assert result.confusion.counts.sum() == len(result.names) - 2


def test_a_later_phase_still_drops_a_row_with_no_target():
    phases = [{"name": "one"}, {"name": "two", "patterns": str(table(NEW, "b.csv"))}]
    spec = auto(columns={"missing": "mean"}, patterns=table(KINDS), epochs=1) | {"phases": phases}
    assert pdpsim.train(spec).model.patterns.names == ["p1", "p3"]


def test_a_target_under_another_heading_can_be_named():
    run = pdpsim.load(net(2, 1), patterns=table("a,b,sick / 1,2,0 / 3,4,1")).train(epochs=1)
    named = run.changed({"columns.targets": "ill"})
    assert named.test(table("a,b,ill / 1,2,1", "b.csv")).targets.tolist() == [[1]]


@pytest.mark.parametrize("missing", ["error", "drop", "mean"])
@pytest.mark.parametrize(
    "text",
    [
        "sequence,x,t / 1,0, / 1,1, / 1,1,1 / 2,0, / 2,0,0",
        "x,t / 0, / 1,? / 1,1 / --- / 0, / 0,0",
    ],
)
def test_blank_targets_within_a_sequence_are_ignored(text, missing):
    patterns = pdpsim.load(auto(columns={"missing": missing}), patterns=table(text)).model.patterns
    assert_array_equal(values(patterns), [[0, nan], [1, nan], [1, 1], [0, nan], [0, 0]])
    assert patterns.sequence_count == 2


@pytest.mark.parametrize(("choice", "units"), [(0, 8), (1, 1)])
def test_words_among_numbers_may_be_classes_or_be_left_out(choice, units):
    cars = table("doors,seats,age,kind / 2,2,1,p / 3,4,5,q / 4,more,2,p / 5more,2,1,q")
    spec = auto(patterns=cars)
    for word in ("5more", "more"):
        message = refusal(pdpsim.load, spec)
        assert f"is '{word}', not a number" in message
        spec |= lines_in(message)[choice]
    assert pdpsim.load(spec).model.patterns.inputs.shape == (4, units)


@pytest.mark.parametrize("spec", [auto(), net(2, 2), auto(columns={"missing": "mean"})])
@pytest.mark.parametrize(
    "text",
    [
        "a,b,kind,notes / 1,2,p, / 3,5,q, / 2,2,p, / 7,1,q,",
        "a,notes,b,kind / 1,,2,p / 3,,5,q / 2,,2,p / 7,,1,q",
        "a,b,kind,notes / 1,2,p, / 3,5,q,odd / 2,2,p, / 7,1,q, / 4,4,p, / 4,3,q,",
    ],
)
def test_an_empty_column_is_named(spec, text):
    (line,) = lines_in(refusal(pdpsim.load, spec, patterns=table(text)))
    assert line == {"columns": {"ignore": "notes"}}
    patterns = pdpsim.load(spec | line, patterns="a.csv").model.patterns
    assert values(patterns)[:2] == [[1, 2, 1, 0], [3, 5, 0, 1]]


@pytest.mark.parametrize("columns", [{}, {"targets": "kind"}])
@pytest.mark.parametrize("text", [KINDS, "who,a,b,kind / u,1,2,p / v,3,6,q / w,2,1,p / x,6,3,q"])
def test_a_competitive_net_has_no_use_for_a_column_of_classes(text, columns):
    spec = net(2, 2, rule="competitive", patterns=table(text)) | {"columns": columns}
    message = refusal(pdpsim.load, spec)
    assert "this net takes no targets, so it has no use for column kind" in message
    (line,) = lines_in(message)
    spec["columns"] = columns | line["columns"]
    assert values(pdpsim.load(spec).model.patterns) == [[1, 2], [3, 6], [2, 1], [6, 3]]


@pytest.mark.parametrize(("inputs", "columns"), [(["a", "b"], {}), ("auto", {"inputs": "1-2"})])
def test_a_competitive_net_whose_inputs_are_known_passes_over_the_classes(inputs, columns):
    spec = net(inputs, 2, rule="competitive", patterns=table(KINDS)) | {"columns": columns}
    assert values(pdpsim.load(spec).model.patterns) == [[1, 2], [3, 6], [2, 1], [6, 3]]


@pytest.mark.parametrize("outputs", ["auto", 1])
@pytest.mark.parametrize("classes", ["pqr", ["3", "4", "5"], ["no", "yes", "so so"]])
def test_a_class_of_a_later_phase_can_be_given_a_unit(classes, outputs):
    one, two, three = classes
    first = table(f"a,class / 1,{one} / 2,{two} / 3,{one} / 4,{two}")
    second = table(f"a,class / 5,{three} / 6,{one}", "b.csv")
    spec = net(1, outputs, patterns=first, epochs=1) | {"columns": {"classes": "class"}}
    spec["phases"] = [{"name": "one"}, {"name": "two", "patterns": str(second)}]
    (line,) = lines_in(refusal(pdpsim.train, spec))
    spec["layers"] |= line
    assert values(pdpsim.train(spec).model.patterns) == [[5, 0, 0, 1], [6, 1, 0, 0]]
