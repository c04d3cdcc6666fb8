"""A score on a table names its column, and stands beside the score of guessing."""

import csv
import io

import numpy as np
import pytest
from helpers import EGGS, auto, measurements, net, strict_json, table, write

import pdpsim

SETTINGS = {"lrate": 0.02, "weight_decay": 0, "epochs": 50}


def pets(kinds, name="a.csv"):
    rows = [f"{k * 1.5},{kind}" for k, kind in enumerate(kinds)]
    return table(" / ".join(["size,pet", *rows]), name)


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture
def saved():
    """Half of the training rows are dogs, but only a quarter of the new ones."""
    pets(["cat"] * 6 + ["dog"] * 15 + ["rat"] * 9)
    pets(["rat", "dog", "rat", "cat"], "new.csv")
    write("a.yaml", "layers: {input: auto, hidden: 3, output: auto}\npatterns: a.csv")
    return pdpsim.train("a.yaml", save="a.npz", test_patterns="new.csv", **SETTINGS)


def test_the_guess_is_the_commonest_class_in_training_whatever_is_tested(saved):
    assert saved.test().guessing == ("dog", 50)
    for run in (saved, pdpsim.load("a.npz")):
        for tested in (run.test(held_out=True), run.test("new.csv")):
            assert (tested.predicts, tested.guessing) == (["pet"], ("dog", 25))
    by_pet = saved.test().by("pet")
    assert [part.guessing.percent_correct for part in by_pet.values()] == [0, 100, 0]


def test_the_guess_follows_further_training(saved):
    assert saved.train(patterns="new.csv", epochs=1).test("a.csv").guessing == ("rat", 30)


def test_train_and_test_say_it_in_words_and_in_json(saved, cli):
    shown = words(cli("train a.yaml --test-patterns new.csv --epochs 5"))
    assert "The net predicts column pet. Guessing gets 50.0% and 25.0% correct, by always" in shown
    for options in ("", "--by pet"):
        shown = words(cli(f"test a.npz --patterns new.csv {options}"))
        assert "column pet. Guessing gets 25.0% correct, by always giving 'dog'" in shown
    tested = strict_json(cli("test a.npz --patterns new.csv --format json"))
    assert tested["predicts"] == ["pet"]
    assert tested["guessing"] == {"answer": "dog", "percent_correct": 25}
    scores = strict_json(cli("train a.npz --epochs 0 --format json"))["scores"]
    assert scores == saved.scores
    assert scores["held_out"]["guessing"] == tested["guessing"]


def test_each_named_set_has_its_own_guess(saved, cli):
    shown = words(cli("train a.yaml --epochs 5 --set test_patterns.later=new.csv"))
    assert "guessing gets 25.0%" in shown.partition("Test set later:")[2]


@pytest.mark.parametrize("tmax", [1, 0.9])
def test_two_classes_on_one_unit(tmax):
    spec = net(1, 1, patterns=pets(["dog"] * 8 + ["cat"] * 24), tmax=tmax, **SETTINGS)
    assert pdpsim.train(spec).test().guessing == ("cat", 75)


def test_several_targets_are_guessed_together():
    targets = [[1, 1]] * 10 + [[0, 1]] * 8 + [[0, 0]] * 7
    spec = net(1, 2, patterns=(np.arange(25.0)[:, None], targets), **SETTINGS)
    assert pdpsim.train(spec).test().guessing == (None, 40)


def test_a_table_of_yes_and_no_has_a_guess_too(cli):
    rows = [f"{k % 2},{k // 2 % 2},{int(k % 4 == 3)}" for k in range(24)]
    table(" / ".join(["fever,rash,ill", *rows]))
    write("a.yaml", "layers: {input: 2, output: 1}\npatterns: a.csv")
    assert "column ill. Guessing gets 75.0% correct" in words(cli("train a.yaml"))


def test_a_table_with_no_header_names_its_column_by_number(cli):
    table(" / ".join(f"{k * 1.5},{k % 7},{int(k > 5)}" for k in range(24)))
    write("a.yaml", "layers: {input: 2, output: 1}\npatterns: a.csv")
    cli("train a.yaml --epochs 5 --save a.npz")
    assert "The net predicts column 3. Guessing gets 75.0%" in words(cli("test a.npz"))


def test_amounts_have_r_squared_for_that(cli):
    run = pdpsim.train(auto(3, columns=EGGS, patterns=measurements(), **SETTINGS), save="a.npz")
    assert (run.test().predicts, run.test().guessing) == (["eggs"], None)
    assert "column eggs. Guessing the mean gets an R squared of 0." in words(cli("test a.npz"))


@pytest.mark.parametrize("command", ["train xor", "test xor --train", "test cue --at 0"])
def test_a_lab_problem_has_neither(cli, command):
    for form in ("table", "json"):
        shown = cli(f"{command} --format {form}").stdout.lower()
        assert "guessing" not in shown and "predicts" not in shown


def test_the_verdict_says_that_the_held_out_score_chose_the_epoch(saved, cli):
    shown = words(cli("train a.yaml --test-patterns new.csv --epochs 5 --keep best"))
    assert "That epoch was picked for its held-out score" in shown


def test_groups_show_the_winners_of_a_competitive_net(cli):
    table("kind,a,b / left,9,1 / left,8,1 / left,9,2 / right,1,9 / right,1,8")
    write(
        "a.yaml",
        "layers: {input: 2, output: 2}\npatterns: a.csv\ncolumns: {ignore: kind}\n"
        "connections: [{from: input, to: output, weights: [[0.6, 0.4], [0.4, 0.6]]}]\n"
        "training: {rule: competitive}",
    )
    command = "test a.yaml --train --by kind"
    groups = strict_json(cli(f"{command} --format json"))["groups"]
    assert [group["wins"] for group in groups] == [{"o1": 3, "o2": 0}, {"o1": 0, "o2": 2}]
    rows = list(csv.DictReader(io.StringIO(cli(f"{command} --format csv").stdout)))
    assert [(row["wins.o1"], row["wins.o2"]) for row in rows] == [("3", "0"), ("0", "2")]
    lines = [line.split() for line in cli(command).stdout.splitlines()]
    assert [line[-2:] for line in lines if line[:1] in (["left"], ["right"])] == [
        ["3", "."],
        [".", "2"],
    ]


def test_a_class_beside_an_amount_is_scored_by_itself(cli):
    kinds = ["cat"] * 6 + ["dog"] * 15 + ["rat"] * 9
    rows = [f"{k * 1.5},{k * k / 7:.2f},{kind}" for k, kind in enumerate(kinds)]
    table(" / ".join(["size,price,pet", *rows]), "a.csv")
    write("a.yaml", "layers: {input: auto, hidden: 3, output: auto}\npatterns: a.csv")
    shown = words(cli("train a.yaml --target price,pet --epochs 30 --save a.npz"))
    given = np.array(["cat", "dog", "rat"])[
        pdpsim.load("a.npz").test().outputs[:, 1:].argmax(axis=1)
    ]
    percent = 100 * np.mean(given == kinds)
    assert (
        f"amounts alone. Column pet is {percent:.1f}% correct, where guessing gets 50.0%." in shown
    )
    noisy = words(cli("test a.npz --noise 0.1"))
    assert "amounts alone." in noisy
    assert "Column pet is" not in noisy
