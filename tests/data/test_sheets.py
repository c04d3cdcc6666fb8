"""Which sheet of a workbook is read."""

import openpyxl
import pytest
from helpers import auto, net, refusal, table, values, write

import pdpsim

HEADER = ["a", "b", "t"]
TRAIN = [[0, 0, 0], [0, 1, 1], [1, 0, 1]]
TEST = [[1, 1, 0]]
MORE = [[0.5, 0.5, 1], [1, 0.5, 0]]
NOTES = [["About"], ["Collected in May"]]


def book(name="a.xlsx", **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in [HEADER, *rows] if rows and len(rows[0]) == len(HEADER) else rows:
            sheet.append(row)
    workbook.save(name)
    return name


def load(sheet=None, spec=None, **keys):
    columns = {"sheet": sheet} if sheet else {}
    return pdpsim.load((spec or net(2, 1)) | {"patterns": "a.xlsx", "columns": columns} | keys)


@pytest.mark.parametrize("spec", [net(2, 1), auto()], ids=["sized", "auto"])
def test_several_sheets_that_fit_are_asked_about(spec):
    book(notes=NOTES, test=TEST, train=TRAIN * 9)
    message = refusal(load, spec=spec)
    assert "sheet 'test' or 'train'. Say which, as in `columns: {sheet: test}`" in message
    assert values(load("test", spec).model.patterns) == TEST


@pytest.mark.parametrize("sheet", ["train", "Train", 3, "3"])
def test_a_sheet_is_given_by_name_or_number(sheet):
    book(empty=[], test=TEST, train=TRAIN)
    patterns = load(sheet).model.patterns
    assert (values(patterns), patterns.notes[0]) == (TRAIN, "sheet train")


def test_a_name_wins_over_a_number():
    book(**{"2": TEST, "1": TRAIN})
    assert values(load(1).model.patterns) == TRAIN


def test_the_only_sheet_that_fits_needs_no_name():
    book(notes=NOTES, wide=[[1, 2, 3, 4.5, 5, 6]] * 4, train=TRAIN)
    assert values(load().model.patterns) == TRAIN


def test_no_sheet_stands_in_for_a_faulty_or_misspelt_one():
    book(test=TEST, train=[*TRAIN, [1, "x", 0]], empty=[])
    assert "sheet 'test' or 'train'" in refusal(load)
    assert "a.xlsx:5: in sheet 'train', column 2 is 'x'" in refusal(load, "train")
    assert "unknown sheet 'trian'. Did you mean 'train'?" in refusal(load, "trian")
    assert "in sheet 'empty', there are no patterns" in refusal(load, "empty")


def test_one_workbook_holds_the_training_and_the_held_out_patterns():
    book(train=TRAIN, notes=NOTES, test=TEST)
    assert values(load("train", test_patterns="./a.xlsx").model.held_out) == TEST
    load("train").train(epochs=1).save("a.npz")
    for changes in ({}, {"columns.sheet": "test"}):
        run = pdpsim.load("a.npz", test_patterns="a.xlsx", set=changes)
        assert values(run.model.held_out) == TEST


def test_a_held_out_set_may_be_named_for_its_sheet():
    book(train=TRAIN, test=TEST, more=MORE)
    assert "`test_patterns: {test: FILE}`" in refusal(load, "train", test_patterns="a.xlsx")
    run = load("train", test_patterns={"more": "a.xlsx", "test": "a.xlsx"})
    assert values(run.model.held_out) == MORE + TEST


def test_a_later_file_need_not_have_the_sheet(cli):
    book(train=TRAIN, test=TEST)
    run = load("train").train(epochs=1)
    for later in (book("b.xlsx", new=MORE), book("c.xlsx", old=TEST, train=MORE)):
        assert values(run.test(later).patterns) == MORE
    run.save("a.npz")
    book("d.xlsx", old=TEST, new=MORE)
    assert "`--set columns.sheet=old`" in refusal(run.test, "d.xlsx")
    assert "0.5" in cli("test a.npz --patterns d.xlsx --set columns.sheet=new").stdout
    table("a,b,t / 1,1,0")
    write("exported.yaml", run.to_spec())
    for command in ("test a.npz --patterns a.csv", "test exported.yaml"):
        result = cli(command)
        assert result.exit_code == 0 and "no effect" not in result.stderr


def test_phases_and_sweeps_may_change_the_sheet():
    book(train=TRAIN, test=TEST)
    second = {"set": {"columns.sheet": "test"}, "epochs": 1}
    assert "Give this phase `patterns` too" in refusal(
        load, "train", phases=[{"epochs": 1}, second]
    )
    run = load("train", phases=[{"epochs": 1}, second | {"patterns": "a.xlsx"}])
    assert values(run.train().model.patterns) == TEST
    sheets = ["train", "test"]
    swept = pdpsim.sweep(load("train"), seeds=1, epochs=1, vary={"columns.sheet": sheets})
    alone = [load(sheet).train(epochs=1).final_tss for sheet in sheets]
    assert [row["final_tss"] for row in swept.runs] == alone


def test_a_sheet_without_a_workbook_is_warned_of(cli):
    table("a,b,t / 1,1,0")
    write("a.yaml", "layers: {input: 2, output: 1}\npatterns: a.csv\ncolumns: {sheet: x}\n")
    reason = "has no effect, as the patterns are not in a workbook."
    assert f"columns.sheet (a.yaml:3) {reason}" in " ".join(cli("test a.yaml").stderr.split())
    warning = " ".join(cli("test xor --set columns.sheet=2").stderr.split())
    assert f"--set columns.sheet {reason}" in warning
