"""A memory that is made from a table of things."""

import pandas as pd
import pytest
from helpers import ROOT, refusal, table, write
from readers import xlsx

import pdpsim

CLEAN = (
    "name,kind,legs,flies / wren,bird,2,yes / grey seal,mammal,0,no / bat,mammal,2,yes / ant,,6,no"
)


def memory(text):
    return pdpsim.generate("memory", table=table(text)) | {"description": ""}


def test_each_column_is_a_pool_and_each_thing_a_hidden_unit():
    run = pdpsim.load(memory(CLEAN))
    assert run.model.unit_names == {
        "name": ["wren", "grey_seal", "bat", "ant"],
        "kind": ["bird", "mammal"],
        "legs": ["legs=0", "legs=2", "legs=6"],
        "flies": ["flies=yes", "flies=no"],
        "thing": ["_wren", "_grey_seal", "_bat", "_ant"],
    }
    assert run.weights["kind->thing"].tolist() == [[1, 0], [0, 1], [0, 1], [0, 0]]
    names = run.settle(inputs="mammal flies=yes").patterns[0].activations["name"][-1]
    assert names.argmax() == 2


@pytest.mark.parametrize(
    "text",
    [
        "Some animals;;; / " + CLEAN.replace(",", ";").replace("bat;mammal", " / bat; Mammal"),
        ",name,kind,legs,flies / 0,wren,bird,2,yes / 1,grey seal,mammal,0,no / 2,bat,mammal,2.0,yes"
        " / 3,ant,NA,6,no",
    ],
)
def test_a_table_as_people_save_it(text):
    assert memory(text) == memory(CLEAN)


def test_workbooks_and_data_frames():
    frame = pd.read_csv(table(CLEAN))
    write("a.xlsx", xlsx([row.split(",") for row in CLEAN.split(" / ")]))
    for given in (frame, frame.set_index("name"), "a.xlsx"):
        assert pdpsim.generate("memory", table=given) | {"description": ""} == memory(CLEAN)


def test_measurements_are_cut_into_three_ranges():
    spec = memory("name,age / " + " / ".join(f"n{age},{age}" for age in range(20, 29)))
    assert spec["layers"]["age"]["units"] == ["age=low", "age=middle", "age=high"]
    assert [sum(row) for row in spec["connections"][-1]["links"]] == [3, 3, 3]


def test_two_things_cannot_share_a_name():
    assert "a.csv:3: the first column must name each" in refusal(memory, "n,k / a,x / A,y")


def test_the_bundled_memory_is_that_of_its_table(cli):
    made = cli(f"generate memory --table {(ROOT / 'patterns/animals.csv').as_posix()}").stdout
    assert made == (ROOT / "networks/animals.yaml").read_text(encoding="utf-8")
