import io
import zipfile

import numpy as np
import openpyxl
import pytest
from helpers import XOR, net, refusal, values, write
from numpy.testing import assert_array_equal

import pdpsim

ROWS = [["a", "0.5", "-1", "1"], ["b", "1", "0", "0"], ["c", "-0.25", "1", "1"]]
HEADER = ["name", "x", "y", "out"]


def read(name, text, spec=None):
    path = write(name, text if isinstance(text, bytes) else text.encode())
    return pdpsim.load(spec or net(2, 1), patterns=path).model.patterns


def joined(rows, separator):
    return "".join(separator.join(row) + "\n" for row in rows)


CHANGES = {
    "clean": lambda text, sep: text,
    "byte-order mark and CRLF": lambda text, sep: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text, sep: text.encode("utf-16"),
    "cp1252 title": lambda text, sep: f"Übung 3 für Anfänger im Labor\n{text}".encode("cp1252"),
    "CR": lambda text, sep: text.replace("\n", "\r"),
    "title and empty rows": lambda text, sep: (
        f"Patterns{sep * 3}\n" + text.replace("\n", f"\n{sep * 3}\n")
    ),
    "trailing separators": lambda text, sep: text.replace("\n", f"{sep * 2}\n"),
    "margin": lambda text, sep: "".join(sep + line for line in text.splitlines(True)),
    "non-breaking spaces": lambda text, sep: text.replace(sep, f"{sep}\xa0"),
    "Unicode minus": lambda text, sep: text.replace("-", "−"),
    "decimal commas": lambda text, sep: (
        text.replace(".", ",")
        if sep != ","
        else text.replace("0.5", '"0,5"').replace("-0.25", '"-0,25"')
    ),
    "quoted": lambda text, sep: joined(
        [[f'"{c}"' for c in line.split(sep)] for line in text.splitlines()], sep
    ),
    "comments": lambda text, sep: "# 3 patterns, 2 inputs\n" + text.replace("\n", " # 1, 2\n"),
    "no last line end": lambda text, sep: text.rstrip(),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("layout", ["bare", "names", "header", "both"])
@pytest.mark.parametrize(
    ("suffix", "separator"), [("pat", " "), ("csv", ","), ("csv", ";"), ("txt", "\t")]
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(suffix, separator, layout, change):
    rows = [HEADER] * (layout in ("header", "both")) + ROWS
    named = layout in ("names", "both")
    patterns = read(
        f"a.{suffix}",
        CHANGES[change](joined([row[not named :] for row in rows], separator), separator),
    )
    assert values(patterns) == [[0.5, -1, 1], [1, 0, 0], [-0.25, 1, 1]]
    assert patterns.names == (["a", "b", "c"] if named else ["p1", "p2", "p3"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + - .\nb . + *\n", [[1, -1, 0], [0, 1, np.nan]]),
        ("0,5;1;1\n", [[0.5, 1, 1]]),
        ("p1 0,5 1 1\n", [[0.5, 1, 1]]),
        ("a 0 1 | 1\nb 1 1|0\n", [[0, 1, 1], [1, 1, 0]]),
        ("a\n 0\n 1 1\nb 1\n 1 0\n", [[0, 1, 1], [1, 1, 0]]),
        ("a\t0 1\t\t1\nlong\t1 1\t0\n", [[0, 1, 1], [1, 1, 0]]),
        ("a 0 1 1\n1 1 0\n", [[0, 1, 1], [1, 1, 0]]),
        ("0 1\n1 1\n", [[0, 1, np.nan], [1, 1, np.nan]]),
        ("1 0 1 1\n2 1 1 0\n", [[0, 1, 1], [1, 1, 0]]),
        ("FALSE,TRUE,TRUE\n50%,1,FALSE\n", [[0, 1, 1], [0.5, 1, 0]]),
        (",0,1,2\n0,0,1,1\n1,1,1,0\n", [[0, 1, 1], [1, 1, 0]]),
        ('"x" "y" "t"\n"1" 0 1 1\n"2" 1 1 0\n', [[0, 1, 1], [1, 1, 0]]),
        ('"first\ninput",b,t\n0,1,1\n', [[0, 1, 1]]),
        ("```text\n０ １ 1\n```\n", [[0, 1, 1]]),
        ("id,a,b,xor\n1,0,0,\n2,0,1,\n", [[0, 0, np.nan], [0, 1, np.nan]]),
        ("x,y,c\n1,2,a\n.5,0,b\n0,1,a\n1,0,b\n", [[1, 2, 0], [0.5, 0, 1], [0, 1, 0], [1, 0, 1]]),
        ("1,2,a\n.5,0,b\n0,1,a\n1,0,b\n", [[1, 2, 0], [0.5, 0, 1], [0, 1, 0], [1, 0, 1]]),
        ("target,x1,x2\n1,2,3\n", [[2, 3, 1]]),
        ("Exercise 3\n0 1 1\n1 1 0\nSource: our own survey\n", [[0, 1, 1], [1, 1, 0]]),
        ("Lab 3 XOR\n0 1 1\n1 1 0\n", [[0, 1, 1], [1, 1, 0]]),
        ("XOR data,2024\n0,1,1\n1,1,0\n", [[0, 1, 1], [1, 1, 0]]),
        ("7\n0 1\n1\n8\n1 1\n0\n", [[0, 1, 1], [1, 1, 0]]),
        (",x,y\n0,1,1\n1,0,1\n", [[1, 1, np.nan], [0, 1, np.nan]]),
        ("sep=;\n1,234;1;0\n", [[1.234, 1, 0]]),
        ('"1,234.5",1,0\n"2,000.0",1,0.5\n', [[1234.5, 1, 0], [2000, 1, 0.5]]),
        ("x,y,ok\n0,1,yes\n1,1,no\n", [[0, 1, 1], [1, 1, 0]]),
    ],
)
def test_each_notation(text, expected):
    assert_array_equal(values(read("a.txt", text)), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1;0;1\n1;;0\n", "a.txt:2: column 2 is empty"),
        ("1\t0\t1\n1\t\t0\n", "a.txt:2: column 2 is empty"),
        (
            "a 0 0 0\nb 0 1 1\nc 1 1\n",
            "a.txt:3: expected 3 values (2 inputs and 1 target), but found 2",
        ),
        ("a 0 0\nb 0 1 1\nc 1 1 0\n", "a.txt:1: expected 3 values"),
        ("a 0 0\n0 1 1\n", "If it is the pattern's name, the row lacks a value"),
        ("a 0 O 0\nb 0 1 1\nc 1 1 0\n", "a.txt:1: column 3 is 'O', not a number"),
        ("O 0 0\n0 1 1\n1 1 0\n", "a.txt:1: column 1 is 'O', not a number"),
        (
            "0 0 0 0\n0 0 1 1\n1 1 0 0\n",
            "a.txt:1: expected 3 values (2 inputs and 1 target), but found 4",
        ),
        ("a * 0 0\n", "column 2 is '*'"),
        ("0 0 nan\n0 1 1\n1 0 1\n", "a.txt:1: column 3 is 'nan'"),
        ("a 0 | 0 0\n", "1 before the | and 2 after it"),
        ("1,234\t1\t0\n", "1,234 in column 1 is ambiguous"),
        ("0,5;1.234;0\n", "1.234 in column 2 is ambiguous"),
        ("#DIV/0!,0,0\n0,1,1\n1,0,1\n", "a.txt:1: column 1 is '#DIV/0!'"),
        ("big dog about 0 1 1\nb 1 1 0\nc 1 0 0\n", "a.txt:1: expected 3 values"),
        ("# nothing\n", "there are no patterns here"),
        ("\0\0\1\2", "not a text file"),
    ],
)
def test_a_fault_is_named_and_nothing_shifts(text, message):
    assert message in refusal(read, "a.txt", text)


NAMED = {"layers": {"input": ["x", "y"], "output": ["out"]}}


def test_a_header_that_names_the_units_orders_the_columns():
    patterns = read("a.csv", "OUT,note,Y,name,x\n1,hard,2,a,3\n0,easy,4,b,5\n", NAMED)
    assert (values(patterns), patterns.names) == ([[3, 2, 1], [5, 4, 0]], ["a", "b"])
    assert "Add or respell x" in refusal(read, "a.csv", "y,ex,out\n1,2,3\n", NAMED)


@pytest.mark.parametrize(
    "text",
    [
        "#,y,x,out\n1,2,3,1\n2,4,5,0\n",
        "# y,x,out\n2,3,1\n4,5,0\n",
        "y,x,out,notes\n2,3,1,\n4,5,0,hard\n",
    ],
)
def test_a_header_still_counts_behind_a_hash_or_above_ragged_notes(text):
    assert values(read("a.csv", text, NAMED)) == [[3, 2, 1], [5, 4, 0]]


def test_sequences_and_frequencies():
    patterns = read("a.csv", "sequence,x,y,t,frequency\ns,0,0,0,2\n,0,1,1,2\nu,1,0,1,5\n")
    assert (patterns.resets.tolist(), patterns.frequencies.tolist()) == (
        [True, False, True],
        [2, 2, 5],
    )
    assert read("a.pat", "0 0 0\n---\n0 1 1\n1 0 1\n").resets.tolist() == [False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "1,2,oak\n3,4,ash\n5,6,elm\n7,8,Oak\n",
        "class,x,y\noak,1,2\nash,3,4\nelm,5,6\noak,7,8\n",
        "Id,x,y,Species\n1,1,2,oak\n2,3,4,ash\n3,5,6,elm\n4,7,8,oak\n",
        "a 1 2 oak\nb 3 4 ash\nc 5 6 elm\nd 7 8 oak\n",
        "1,2,2\n3,4,0\n5,6,1\n7,8,2\n",
    ],
)
def test_a_class_column_becomes_a_unit_per_class(text):
    patterns = read("a.csv", text, net(2, 3))
    assert (patterns.inputs[:, 0].tolist(), patterns.targets.argmax(axis=1).tolist()) == (
        [1, 3, 5, 7],
        [2, 0, 1, 2],
    )
    assert "classes number 3" in refusal(read, "a.csv", "1,2,a\n1,3,b\n1,4,c\n", net(2, 4))


def test_held_out_classes_keep_the_training_sets_units():
    write("train.csv", "1,2,oak\n3,4,ash\n5,6,elm\n"), write("test.csv", "1,1,oak\n")
    run = pdpsim.load(net(2, 3), patterns="train.csv", test_patterns="test.csv")
    assert run.test(held_out=True).targets.tolist() == [[0, 0, 1]]
    assert run.model.unit_names["output"] == ["ash", "elm", "oak"]


@pytest.mark.parametrize("fault", ["0 1", "0 x 1", "0 nan 1", "0 1 1 1"])
def test_a_fault_deep_in_a_long_file_has_its_line(fault):
    assert refusal(read, "a.pat", "# c\n\n" + "0 1 1\n" * 500 + f"{fault}\n1 1 0\n").startswith(
        "a.pat:503:"
    )


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def test_a_workbook_with_notes_a_title_and_a_margin():
    rows = [
        ["Lab 3"],
        [],
        [None, *HEADER],
        [None, "a", 1.234, "0,5", True],
        [],
        [None, 7, 1, 0, False],
    ]
    patterns = read("a.xlsx", workbook([["Read me"]], rows))
    assert (values(patterns), patterns.names) == ([[1.234, 0.5, 1], [1, 0, 0]], ["a", "7"])
    assert "a.xlsx:2: column 2 is empty" in refusal(
        read, "a.xlsx", workbook([[0, 0, 0], [1, None, 1], [1, 1, 0]])
    )


def test_a_workbook_that_is_damaged_or_vast_is_refused():
    assert "not a whole .xlsx file" in refusal(read, "a.xlsx", workbook(ROWS)[:900])
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save("far.xlsx")
    assert "too many cells" in refusal(pdpsim.load, net(2, 1), patterns="far.xlsx")


def test_npz_files_and_arrays():
    np.savez("a.npz", inputs=XOR[0], targets=[0, 1, 1, 0])
    rows = np.hstack(XOR)
    for given in (
        "a.npz",
        XOR,
        [np.array(side) for side in XOR],
        dict(zip(("inputs", "targets"), XOR, strict=True)),
        rows,
        rows.tolist(),
    ):
        assert values(pdpsim.load(net(2, 1), patterns=given).model.patterns) == rows.tolist()
    assert "needs (patterns, 3)" in refusal(pdpsim.load, net(3, 1), patterns="a.npz")


def test_an_npz_is_never_unpickled_nor_believed_about_its_size():
    np.savez("a.npz", inputs=np.array([{}], dtype=object))
    assert "not safe to load" in refusal(pdpsim.load, net(2, 1), patterns="a.npz")
    with zipfile.ZipFile("b.npz", "w") as archive, archive.open("inputs.npy", "w") as member:
        np.lib.format.write_array_header_1_0(
            member, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}
        )
    assert "cut short" in refusal(pdpsim.load, net(2, 1), patterns="b.npz")
