"""What `plot items` draws, from a file written by hand."""

import numpy as np
import pandas as pd
import pytest
from helpers import refusal, table
from numpy.testing import assert_allclose

import pdpsim

HEADER = "seed,layers.hidden.size,test,repeat,pattern,frequency,kind,correct,pss,rt"
T_FOR_THREE_SEEDS = 4.302653


@pytest.fixture
def items():
    """An item's time is 10, plus 2 if it is rare, 4 if it is odd, its net's size, and its seed."""
    lines = [HEADER]
    for seed, size, rare, odd in np.ndindex(3, 2, 2, 2):
        frequency, kind = ["high", "low"][rare], ["regular", "odd"][odd]
        start = f"{seed},{[16, 8][size]},intact,1,w,{frequency},{kind}"
        rt = 10 + 2 * rare + 4 * odd + [16, 8][size] + seed
        lines += [f"{start},1,0.5,{rt - 1}", f"{start},1,0.5,{rt + 1}"]
        lines += [f"{start},0,0.5,"] * 2 * odd
    return table(" / ".join(lines))


def drawn(axes):
    """Each line's means, and the half lengths of its error bars."""
    lines = {}
    for series in axes.containers:
        line, _, (bars,) = series.lines
        margins = [np.ptp(bar[:, 1]) / 2 for bar in bars.get_segments()]
        lines[series.get_label()] = [line.get_ydata().tolist(), margins]
    return lines


@pytest.mark.parametrize("is_frame", [False, True])
def test_the_first_condition_goes_across_and_a_varied_key_has_panels(items, is_frame):
    source = pd.read_csv(items) if is_frame else items
    small, large = pdpsim.plot("items", source, by="frequency,kind", measure="rt").axes
    assert (small.get_title(), large.get_title()) == ("hidden.size 8", "hidden.size 16")
    assert [tick.get_text() for tick in small.get_xticklabels()] == ["high", "low"]
    margins = [T_FOR_THREE_SEEDS / 3**0.5] * 2
    assert_allclose(drawn(small)["regular"], [[19, 21], margins], rtol=1e-6)
    assert_allclose(drawn(large)["odd"], [[31, 33], margins], rtol=1e-6)
    assert small.get_ylim() == large.get_ylim()


def test_correct_is_a_percentage_and_a_varied_key_may_go_across(items):
    (axes,) = pdpsim.plot("items", items, by=["hidden.size", "kind"]).axes
    assert drawn(axes) == {"regular": [[100, 100], [0, 0]], "odd": [[50, 50], [0, 0]]}
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("hidden.size", "% correct")


def test_the_terminal_has_the_same_means_from_a_file_that_a_spreadsheet_saved(cli, items):
    shown = cli(f"plot items {items} --by kind --measure pss").stdout
    items.write_text(items.read_text().replace(",", ";").replace("0.5", "0,5").upper())
    again = cli(f"plot items {items} --by kind --measure pss").stdout
    assert again.lower().split().count("0.5000") == shown.split().count("0.5000") == 4


def test_a_wrong_file_column_or_measure_is_one_error(items):
    assert "unknown column 'knd'" in refusal(pdpsim.plot, "items", items, by="knd")
    assert "unknown measure 'time'" in refusal(pdpsim.plot, "items", items, measure="time")
    assert "not a file of items" in refusal(pdpsim.plot, "items", table("a,b / 1,2", "b.csv"))
    untimed = pdpsim.load("xor").test()
    assert "Give --reaches" in refusal(pdpsim.plot, "items", untimed, measure="rt")
    items.write_text(items.read_text().replace(",0.5,27", ",0.5,slow", 1))
    assert "a.csv:3: 'slow' (under rt)" in refusal(pdpsim.plot, "items", items, measure="rt")
