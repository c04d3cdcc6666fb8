"""The last column is the target only if no other has a claim, and each line offered settles it."""

import re

import pytest
import yaml
from helpers import auto, net, refusal, table

import pdpsim


def rows(header, *lines):
    return table(" / ".join([header, *lines, *lines]).removeprefix(" / "))


def offered(spec, path):
    """Apply each `columns` line that the error offers, and give the inputs and targets of each."""
    lines = re.findall(r"`(columns: [^`]*)`", refusal(pdpsim.load, spec, patterns=path))
    return [roles(spec | yaml.safe_load(line), path) for line in lines]


def roles(spec, path):
    coding = pdpsim.load(spec, patterns=path).model.patterns.coding
    sides = (" ".join(f.label for f in coding.having(role)) for role in ("inputs", "targets"))
    return " > ".join(sides)


NUMBERS = ["1.5,2,0,1", "2.5,7,1,0"]
DIAGNOSES = ["ill,1.5,2.5", "well,3.5,4.25"]


@pytest.mark.parametrize(
    ("header", "lines", "spec", "choices"),
    [
        ("x1,x2,y1,y2", NUMBERS, auto(), ["x1 x2 > y1 y2", "x1 x2 y1 > y2"]),
        ("a,b,is_ash,is_oak", NUMBERS, auto(), ["a b > is_ash is_oak", "a b is_ash > is_oak"]),
        ("a,b,IsAsh,isOak", NUMBERS, auto(), ["a b > IsAsh isOak", "a b IsAsh > isOak"]),
        ("x1,x2,y1,y2", NUMBERS, net("auto", 1), ["x1 x2 > y2", "x1 x2 y1 > y2"]),
        ("x,y1,y2,y3", NUMBERS, net("auto", 2), ["x > y2 y3", "x y1 > y2 y3"]),
        ("age,class,fare,ok", NUMBERS, auto(), ["age class fare > ok", "age fare ok > class"]),
        ("a,Label,b,c", NUMBERS, net(3, 1), ["a Label b > c", "a b c > Label"]),
        ("class,a,b,y", NUMBERS, auto(), ["a b y > class", "class a b > y", "a b > class y"]),
        ("state,a,b", DIAGNOSES, auto(), ["a b > state", "state a > b"]),
        ("", DIAGNOSES, auto(), ["2 3 > 1", "1 2 > 3"]),
        ("id,state,a,b", [f"7,{d}" for d in DIAGNOSES], auto(), ["a b > state", "state a > b"]),
    ],
)
def test_a_column_with_a_claim_brings_a_question(header, lines, spec, choices):
    assert offered(spec, rows(header, *lines)) == choices


@pytest.mark.parametrize(
    ("header", "lines", "spec", "read_as"),
    [
        ("class,a,b,c", NUMBERS, auto(), "a b c > class"),
        ("a,b,out1,out2", NUMBERS, auto(), "a b > out1 out2"),
        ("v1,v2,v3,v4", NUMBERS, auto(), "v1 v2 v3 > v4"),
        ("x1,x2,y1,y2", NUMBERS, net("auto", 2), "x1 x2 > y1 y2"),
        ("x1,x2,y1,y2", NUMBERS, net(3, 1), "x1 x2 y1 > y2"),
        ("x1,x2,y1,y2", NUMBERS, auto(columns={"inputs": "1-3"}), "x1 x2 y1 > y2"),
        ("site,a,b", ["bog,1.5,ash", "fen,2.5,oak"], net("auto", 2), "site a > b"),
        ("state,a,target", DIAGNOSES, auto(), "state a > target"),
        ("state,a,b", ["ill,1.5,0", "well,2.5,1"], auto(), "state a > b"),
        ("state,a,b", ["ill,1.5,ash", "well,2.5,oak"], auto(), "state a > b"),
    ],
)
def test_with_no_claim_or_with_sizes_that_settle_it_nothing_is_asked(header, lines, spec, read_as):
    assert roles(spec, rows(header, *lines)) == read_as


def test_words_that_nearly_all_differ_become_inputs_only_if_asked():
    path = table("a,who,b,t / 0,ann,0,0 / 0,bo,1,1 / 1,cy,0,1 / 1,di,1,0")
    assert offered(auto(), path) == ["a b > t", "a b > t", "a who b > t"]


@pytest.mark.parametrize("last", ["", "oak"])
def test_a_last_column_that_is_empty_or_of_one_class_is_named_with_a_remedy(last):
    path = rows("a,t,notes", f"1.5,0,{last}", f"2.5,1,{last}")
    assert "column notes" in refusal(pdpsim.load, auto(), patterns=path)
    assert offered(auto(), path) == ["a > t"]


def test_target_is_short_for_the_key_in_columns(cli):
    rows("x1,x2,y1,y2", *NUMBERS)
    table("layers: {input: auto, output: auto} / patterns: a.csv", "a.yaml")
    assert "targets in columns y1 and y2" in " ".join(
        cli("train a.yaml --target y1,y2").output.split()
    )
    assert "Did you mean 'y1'?" in cli("test a.yaml --target y11", 2).output
    assert pdpsim.load("a.yaml", target="x1").model.unit_names["output"] == ["x1"]
