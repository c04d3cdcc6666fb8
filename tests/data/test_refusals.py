"""A table that cannot be read is refused with its own cause, and with a remedy."""

import pytest
from helpers import auto, net, refusal, table, write

import pdpsim


def refused(text, spec, name="a.csv", **columns):
    spec = spec | {"columns": columns} if columns else spec
    return refusal(pdpsim.load, spec, patterns=table(text, name))


def rows(header, row, count=22):
    return " / ".join([header, *(row.format(k=k) for k in range(count))])


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("1,,2,0 / 3,,4,1", 2, "column 2 of a.csv is empty"),
        ("a,t,t / 1,2,3", "t", "a.csv has two columns 't'. Write 2 or 3."),
        ("1,2,0 / 3,5,1", "t", "has 3 columns and no header, so there is no 't'"),
        ("1,2,0 / 3,5,1", 4, "has 3 columns, so there is no '4'. Give numbers from 1 to 3."),
    ],
)
def test_a_column_that_the_spec_names_must_be_there_once(text, target, message):
    assert message in refused(text, net(2, 1), targets=target)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,class,y / 0.5,0,1 / 0.7,1,0", "not clear which column is the target"),
        ("a,freq,t / 0.5,2,1 / 0.7,3,0", "{frequency: freq}`, or `columns: {inputs: [a, freq]}"),
        (rows("a,note", "0.{k},w{k}"), "column note holds 22 different words"),
        (rows("a,note,t", "0.{k},w{k},0.5"), "column note holds 22 different words"),
    ],
)
def test_auto_sizes_do_not_guess_where_a_column_has_two_meanings(text, message):
    assert message in refused(text, auto())


@pytest.mark.parametrize(
    ("text", "spec", "columns", "message"),
    [
        ("a / 0.5 / 0.7", auto(), {}, "it takes a column of inputs and a column of targets"),
        (
            "a,site,t / 1,u,0 / 2,v,1 / 3,w,1",
            net(2, 1),
            {"inputs": ["a", "site"]},
            "the inputs (a and site) make 4 units, but the net has 2.",
        ),
        (
            "a,b,c / 1,2,3 / 4,5,6",
            net(1, 3),
            {"targets": ["b", "c"]},
            "the targets (b and c) make 2 units, but the net has 3.",
        ),
        (
            "a,kind / 0.1,u / 0.2,v / 0.3,w",
            net(1, 2),
            {},
            "the net has 2 outputs, but the classes number 3 ('u', 'v' and 'w').",
        ),
        (
            "k,a,b / 1,0.1,0.2 / 2,0.3,0.4 / 3,0.5,0.6 / 1,0.7,0.8",
            net(2, 3),
            {},
            "the target may be k. Say which column it is, as in `columns: {targets: k}`.",
        ),
    ],
)
def test_a_table_that_does_not_suit_the_net_is_told_why(text, spec, columns, message):
    assert message in refused(text, spec, **columns)


def test_not_every_row_may_be_dropped():
    text = "a,b,t / 2,NA,0 / NA,3,1 / 4,5,NA"
    assert "every row has a missing value" in refused(text, net(2, 1), missing="drop")


def test_a_column_that_is_mostly_empty_may_be_left_out():
    text = "a,b,t / 2,7,0 / 3,,1 / 4,,0 / 5,,1 / 6,,0"
    message = refused(text, net(2, 1))
    assert message.startswith("a.csv:3: column 2 is empty, as in most rows (under b).")
    assert "`columns: {ignore: b}`" in message


def test_a_name_does_not_make_up_for_a_missing_value():
    message = refused("0 0 0 / 0 1 1 / odd 1 0 / 1 1 0", net(2, 1), "a.pat")
    assert message.startswith(
        "a.pat:3: column 1 is 'odd', not a number. Give it a number. If it is the pattern's name,"
        " the row lacks a value."
    )


@pytest.mark.parametrize(
    ("spec", "first", "later", "message"),
    [
        (
            auto(),
            "a,site,t / 0.5,u,0 / 0.7,v,1",
            "0.5,1,0,1,1",
            "these are not the training file's columns, which are a (numbers), site (words) and t",
        ),
        (
            auto(columns={"ignore": "year"}),
            "year,a,t / 2020,0.5,0 / 2021,0.7,1",
            "3,1",
            "may be those that the training file has as (year, a) or (a, t).",
        ),
    ],
)
def test_a_later_file_with_no_header_must_match_in_just_one_way(spec, first, later, message):
    options = {"patterns": table(first), "test_patterns": table(later, "b.csv")}
    assert message in refusal(pdpsim.load, spec, **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("i: 1-0 T: 1;", "the span 1-0 must rise"),
        ("name:a 2 [1] I: 0 1 [1] I: 1 0;", "event 1 is given two sets of values"),
    ],
)
def test_a_lens_example_cannot_contradict_itself(text, message):
    assert message in refusal(pdpsim.load, net(2, 1), patterns=write("a.ex", text))


def test_two_pools_of_a_memory_cannot_share_a_name():
    things = table("name,kind,Kind / wren,bird,small / seal,mammal,large")
    assert "two columns are headed 'kind'" in refusal(pdpsim.generate, "memory", table=things)
