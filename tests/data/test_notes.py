"""The notes on a set of patterns say which lines of its file were not used."""

from helpers import net, table, values

import pdpsim


def read(text, spec):
    return pdpsim.load(spec | {"columns": {"missing": "drop"}}, patterns=table(text)).model.patterns


def test_a_short_title_is_not_the_header_of_a_table_with_gaps():
    text = "Birds,Oxford / 2,3,4,5,0 / 6,7,,9,1 / 2,4,6,,0 / 3,5,7,9, / 3,6,9,2,1 / 8,6,4,2,0"
    patterns = read(text, net(4, 1))
    assert patterns.notes == (
        "skipped line 1 ('Birds Oxford')",
        "dropped 3 rows with missing values, at lines 3, 4 and 5",
    )
    assert values(patterns) == [[2, 3, 4, 5, 0], [3, 6, 9, 2, 1], [8, 6, 4, 2, 0]]


def test_many_skipped_or_dropped_lines_are_summed_up():
    text = " / ".join(["One", "Two", "Three", "2,3,0", *["4,NA,1"] * 7, "5,6,1", "Source: us"])
    assert read(text, net(2, 1)).notes == (
        "skipped lines 1-3 and 13",
        "dropped 7 rows with missing values, at lines 5, 6, 7, 8, 9 and 2 more",
    )
