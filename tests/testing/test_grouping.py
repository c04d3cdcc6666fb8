"""Grouping a test's patterns by a column of their file."""

from helpers import auto, table

import pdpsim


def sizes_by_column(cells):
    rows = " / ".join(f"{cell},{number % 2},1" for number, cell in enumerate(cells))
    spec = auto(columns={"inputs": "x", "targets": "y"}, patterns=table(f"group,x,y / {rows}"))
    return [
        (value, len(part.names)) for value, part in pdpsim.load(spec).test().by("group").items()
    ]


def test_numbers_come_in_the_order_of_their_size():
    found = sizes_by_column(["10", "0.5", "0", "-1", "2", "2.0"])
    assert found == [("-1", 1), ("0", 1), ("0.5", 1), ("2", 2), ("10", 1)]


def test_words_come_in_the_order_of_the_alphabet_whatever_their_case():
    assert sizes_by_column(["Oak", "ash", "oak", "Elm"]) == [("ash", 1), ("Elm", 1), ("Oak", 2)]
