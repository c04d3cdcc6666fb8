"""NumPy's parser is only a quicker way of cutting lines, and a file's length changes nothing."""

import numpy as np
import pytest
from helpers import auto, net, write
from hypothesis import given, settings
from hypothesis import strategies as st

import pdpsim
from pdpsim.data.tables import text

ROWS = [
    *("{k} {x} 1 0", "p{k} {x} + *", "p{k},{x},1,0", "p{k} {x} 1 | 0", "{x};0,5;1", "{x}\t1.5\t1"),
    *('"n {k}",{x},1e-3,1', "{x},1,c{y}", ",{x},2,{y},,", "---\n{x} 1 0\n1 1 0", "p{k}\n{x} 1\n0"),
    *("{k},{x},1.234,{y}", "w{y},{x},{y}", "{x} 1|0 # note"),
]
ODD_LINES = [
    *("", " ", ",,,", "# bad,9,9,0", "#1,9,9,0", "---", "Total,1,1,2", "d,NA,NA", "a,b,c", "7"),
    *("Source: our survey", "1,,0", "1 nan 0", "1,inf,0", "1_0,1,0", '1,"2,000",0', "0 1 1", "|"),
    *("q 0 1 1", "1,.,0", '"open,1,0', "1 | 1 0", "1,1,0,9", "1e999;1;1", "é,−1,0,1", "1, 2 ,0"),
]


def outcome(content, spec):
    try:
        model = pdpsim.load(spec, patterns=write("a.txt", content.encode())).model
    except pdpsim.PdpsimError as error:
        return str(error)
    p = model.patterns
    return p.digest, p.names, p.notes, p.coding, p.target_columns, model.unit_names


def lines(row, count):
    return [row.format(k=f"{k:04}", x=k % 7, y=k % 2) for k in range(count)]


@settings(max_examples=400)
@given(
    row=st.sampled_from(ROWS),
    count=st.sampled_from([1, 2, 5, 49, 51, 130, 300]),
    odd=st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.sampled_from(ODD_LINES)), max_size=2),
    spec=st.sampled_from([net(2, 1), auto(), auto(columns={"missing": "drop"})]),
)
def test_both_ways_of_cutting_give_one_result(row, count, odd, spec):
    content = lines(row, count)
    for share, line in odd:
        content.insert(int(share * len(content)), line)
    either = outcome("\n".join(content), spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "even_table", lambda *arguments: None)
        assert outcome("\n".join(content), spec) == either


@pytest.mark.parametrize(
    "row", [row for row in ROWS if not row.startswith("p{k}\n") and "1|0" not in row]
)
@pytest.mark.parametrize("count", [3, 400])
def test_even_files_are_cut_by_numpy_at_any_length(row, count, monkeypatch):
    monkeypatch.setattr(text, "make_table", None)
    spec = auto() if row.startswith("w") else net(2, 1)
    assert len(outcome("\n".join(["My own title", *lines(row, count)]), spec)[1]) >= count


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize("row", ["p{k},{x},1,0", "{x},1,{y}", "p{k} {x} 1 0"])
@pytest.mark.parametrize("rows_after", [0, 70])
def test_a_line_is_read_alike_after_few_rows_and_after_many(row, odd, rows_after):
    def effect(count):
        content = [*lines(row, count), odd, *lines(row, rows_after)]
        try:
            patterns = pdpsim.load(
                net(2, 1), patterns=write("a.txt", "\n".join(content).encode())
            ).model.patterns
        except pdpsim.PdpsimError as error:
            return str(error).replace(f":{count + 1}:", "")
        return np.nan_to_num(patterns.inputs[count:]).tolist(), patterns.resets[count:].tolist()

    assert effect(14) == effect(200) == effect(300) == effect(1500)
