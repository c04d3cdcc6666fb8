"""Results in the data's own terms, against hand arithmetic."""

from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest
from helpers import EGGS, KIND, auto, measurements, net, refusal, strict_json, table
from pytest import approx

import pdpsim


def passing_through(text, output, weight=1, **training):
    """A net whose net inputs are the file's inputs."""
    spec = auto(output={"bias": False, **output}, patterns=table(text), **training)
    spec["columns"] = {"ignore": "site"} if text.startswith("site") else {}
    spec["connections"] = [
        {"from": "input", "to": "output", "links": "one-to-one", "weights": weight}
    ]
    return pdpsim.load(spec)


CLASSES = "site,a,b,kind / n,2,0,ash / n,0,1,ash / S,0,3,oak / s,1,1,oak / n,0,1,*"


def test_a_confusion_has_a_row_per_true_class_and_a_tie_is_wrong():
    tested = passing_through(CLASSES, {}).test()
    assert tested.to_dict()["confusion"] == {"classes": ["ash", "oak"], "counts": [[1, 1], [1, 1]]}
    assert (tested.percent_correct, tested.rmse, tested.cross_entropy) == (50, None, None)
    assert tested.averaged().confusion.counts.sum() == 4


def test_an_ash_that_is_called_oak_counts_in_the_row_of_ash():
    tested = passing_through("a,b,kind / 1,0,ash / 0,1,ash / 0,2,ash / 0,1,oak", {}).test()
    assert tested.confusion.counts.tolist() == [[1, 2], [0, 1]]


def test_two_classes_in_one_unit_have_a_confusion_too():
    spec = net(1, 1, patterns=table("a,t / 1,yes / 2,yes / -1,yes / -1,no"), output={"bias": 0})
    spec["connections"] = [{"from": "input", "to": "output", "weights": 1}]
    classes, counts = pdpsim.load(spec).test().confusion
    assert (classes, counts.tolist()) == (["no", "yes"], [[1, 0], [1, 2]])


def test_cross_entropy_is_summed_as_tss_is():
    text = "a,b,kind / 0,0,ash / 0,1.0986122886681098,oak"
    softmax = passing_through(text, {"activation": "softmax"}, loss="cross-entropy").test()
    logistic = passing_through(text, {}, loss="cross-entropy").test()
    assert softmax.to_dict()["cross_entropy"] == approx(-log(0.5) - log(0.75))
    assert logistic.cross_entropy == approx(-3 * log(0.5) - log(0.75))


def test_rmse_and_r_squared():
    text = "a,b,target1,target2 / 1,10,1,10 / 2,20,4,20 / 3,30,4,60"
    found = passing_through(text, {"activation": "linear"}).test().to_dict()
    each = [(sqrt(5 / 3), 1 - 5 / 6), (sqrt(900 / 3), 1 - 900 / 1400)]
    assert np.array([(fit["rmse"], fit["r2"]) for fit in found["fits"]]) == approx(np.array(each))
    assert (found["rmse"], found["r2"]) == approx((sqrt(905 / 6), (each[0][1] + each[1][1]) / 2))
    assert "confusion" not in found and found["percent_correct"] is None


def test_two_held_out_amounts_are_not_two_classes():
    run = pdpsim.train(auto(columns=EGGS, patterns=measurements(), epochs=5))
    tested = run.test(table("wing,mass,eggs / 190,0.4,1000 / 200,0.5,1100"))
    assert (tested.percent_correct, tested.confusion) == (None, None)
    assert tested.rmse == approx(sqrt(((tested.outputs - tested.targets) ** 2).mean()))


def test_by_an_ignored_column_an_input_or_the_class(cli):
    run = passing_through(CLASSES, {})
    run.save("a.npz")
    groups = strict_json(cli("test a.npz --by SITE --format json"))["groups"]
    assert [(g["value"], g["count"], g["percent_correct"]) for g in groups] == [
        ("n", 3, 50),
        ("S", 2, 50),
    ]
    assert sum(group["tss"] for group in groups) == approx(run.test().tss)
    assert list(run.test().by("kind")) == ["(missing)", "ash", "oak"]
    assert list(run.test().by("a")) == list(run.test().by("2")) == ["0", "1", "2"]
    assert cli("test a.npz --by site --format csv").stdout.startswith(
        "site,count,tss,percent_correct\nn,3,"
    )
    assert "Did you mean 'site'" in refusal(run.test().by, "sight")


def test_csv_and_tables_are_in_the_files_units(cli):
    pdpsim.train(auto(2, columns=EGGS, patterns=measurements(), epochs=200), save="a.npz")
    header, row = (
        line.split(",") for line in cli("test a.npz --format csv").stdout.splitlines()[:2]
    )
    cells, given = (
        dict(zip(header, row, strict=True)),
        Path("birds.csv").read_text().splitlines()[1].split(","),
    )
    assert [float(cells[key]) for key in ("input.wing", "target.eggs")] == [
        float(given[1]),
        float(given[3]),
    ]
    assert abs(float(cells["output.eggs"]) - float(given[3])) < 100
    assert f"{given[1]}  {given[2]}" in cli("test a.npz --only p1").stdout


@pytest.mark.parametrize(("columns", "shown"), [(KIND, "taken for"), (EGGS, "R squared")])
def test_plot_fit(cli, columns, shown):
    run = pdpsim.train(
        auto(2, columns=columns, patterns=measurements(), holdout=0.3, epochs=50), save="a.npz"
    )
    assert shown in cli("plot fit a.npz").stdout
    axes, held = pdpsim.plot("fit", run).axes[-1], run.test(held_out=True)
    if held.confusion:
        assert sum(int(text.get_text()) for text in axes.texts) == 27
    else:
        assert (
            axes.collections[1].get_offsets().tolist()
            == np.hstack([held.targets, held.outputs]).tolist()
        )


def test_an_auto_associator_has_no_cross_entropy():
    tested = pdpsim.train("hopfield", loss="cross-entropy").test()
    assert tested.cross_entropy is None and tested.tss == pdpsim.train("hopfield").test().tss
