"""What the pages of `train`, `test`, `settle` and `sweep` show, and what they leave out."""

import numpy as np
import pytest
from helpers import AS_GIVEN, EGGS, XOR, auto, measurements, net

import pdpsim
from pdpsim.display import testing
from pdpsim.display.glances import bars
from pdpsim.display.heading import settings_line, weights_heading
from pdpsim.display.page import Paragraph, Table
from pdpsim.display.scores import confusion_page, details_page
from pdpsim.display.settling import course_page, shown_cycles
from pdpsim.display.sweep import sweep_page
from pdpsim.display.training import shown_epochs, tss_table
from pdpsim.display.verdict import verdict
from pdpsim.display.weights import weights_page
from pdpsim.testing.settle import Course
from pdpsim.testing.summaries import Confusion


def first_table(page):
    return next(part for part in page if isinstance(part, Table))


def cells_by_heading(table):
    return {column.heading: column.cells for column in table.columns}


def texts(page):
    return [part.text for part in page if isinstance(part, Paragraph)]


def settings(source, **options):
    return settings_line(pdpsim.load(source, **options).model).text.split(", ")


def test_the_settings_line_has_the_usual_settings_and_any_that_were_changed():
    spec = net(2, 3, 1, patterns=XOR, lrate=0.25, momentum=0.5, update=2, noise=0.1, tolerance=0.2)
    assert settings(spec) == [
        *("2-3-1", "backprop every 2 patterns", "lrate 0.25", "momentum 0.5"),
        *("noise 0.1", "tolerance 0.2", "seed 1"),
    ]


def test_the_settings_line_names_the_scale_if_there_is_one_or_measurements_lack_one():
    assert "scale standard" in settings("xor", scale="standard", tolerance=0.1)
    assert "scale none" in settings(auto(columns=EGGS, patterns=str(measurements()), scale="none"))
    assert "scale none" not in settings("xor")


def test_the_settings_line_of_several_models_has_what_they_share():
    models = [pdpsim.load("xor", lrate=lrate, momentum=0.5).model for lrate in (0.1, 0.2)]
    text = settings_line(*models, without=("seed",)).text
    assert "momentum 0.5" in text and "lrate" not in text and "seed" not in text


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"epochs": 2}, "Weights after 2 epochs, not solved."),
        ({"epochs": 2, "ecrit": 0}, "Weights after 2 epochs."),
        ({"ecrit": 9}, "Weights after 1 epoch, solved."),
    ],
)
def test_weights_are_called_not_solved_only_if_they_could_have_been(options, line):
    assert texts(weights_heading(pdpsim.train("xor", **options)))[1] == line


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"ecrit": 0.5}, "Not solved after 1 epoch: final tss 1.0000, not below ecrit 0.5."),
        ({"ecrit": 2}, "Solved in epoch 1: final tss 1.0000, below ecrit 2."),
        (
            {"ecrit": 0},
            "Finished after 1 epoch: final tss 1.0000. Its ecrit is 0, so it runs every epoch.",
        ),
        (
            {"tolerance": 0.1},
            "Not solved after 1 epoch: final tss 1.0000, with some outputs outside tolerance 0.1.",
        ),
    ],
)
def test_the_verdict_gives_tss_beside_the_criterion(options, line):
    # With no weights every output is 0.5, and XOR's four errors cancel, so nothing is learnt.
    run = pdpsim.train(net(2, 1, patterns=XOR, init_range=0, update="epoch", epochs=1, **options))
    assert texts(verdict(run, diagnose=False)) == [line]


@pytest.mark.parametrize(("size", "shown"), [(16, 16), (17, 0)])
def test_a_test_shows_a_layer_of_up_to_sixteen_units(size, shown):
    page = testing.test_page(pdpsim.load(net(2, size, 1, patterns=XOR)).test())
    assert [column.group for column in first_table(page).columns].count("hidden") == shown
    assert any("left out" in text for text in texts(page)) == (shown == 0)


@pytest.mark.parametrize(("count", "rows"), [(200, range(200)), (201, range(200, 190, -1))])
def test_a_test_of_over_two_hundred_patterns_shows_the_ten_worst(count, rows):
    # Every output is 0.5, so the error grows with the target.
    targets = np.linspace(0.5, 1, count)[:, None]
    run = pdpsim.load(net(1, 1, patterns=(targets, targets), init_range=0, **AS_GIVEN))
    table = first_table(testing.test_page(run.test()))
    assert table.columns[0].cells == [run.test().names[row] for row in rows]
    assert "repeats" not in table.title


def test_confusions_have_a_row_for_each_true_class():
    (table,) = confusion_page(Confusion(["a", "b"], np.array([[3, 1], [0, 2]])), "")
    assert cells_by_heading(table) == {"true class": ["a", "b"], "a": ["3", "."], "b": ["1", "2"]}


def test_of_many_classes_only_the_commonest_confusions_are_named():
    classes = np.arange(81) % 27
    answers = np.where(classes == 4, 0, np.where(np.arange(81) == 1, 2, classes))
    spec = net(27, 27, patterns=(np.eye(27)[answers], np.eye(27)[classes]))
    spec["connections"] = [{"from": "input", "to": "output", "weights": 9 * np.eye(27)}]
    (errors,) = details_page(pdpsim.load(spec).test())
    assert [column.cells for column in errors.columns] == [["o5", "o2"], ["o1", "o3"], ["3", "1"]]


def test_the_epochs_shown_are_the_first_the_last_and_round_numbers():
    assert shown_epochs(1, 30, None).tolist() == list(range(1, 31))
    assert shown_epochs(1, 31, None).tolist() == [1, *range(2, 31, 2), 31]
    assert shown_epochs(1, 500, None).tolist() == [1, *range(25, 501, 25)]
    assert shown_epochs(17, 42, 10).tolist() == [17, 20, 30, 40, 42]
    assert shown_epochs(5, 5, None).tolist() == [5]


def test_the_table_of_tss_shows_both_sides_of_a_change_of_phase():
    phases = [{"name": "early", "epochs": 3}, {"name": "late", "epochs": 4}]
    run = pdpsim.train(net(2, 1, patterns=XOR, ecrit=0) | {"phases": phases})
    assert cells_by_heading(tss_table(run, 0, every=100)) == {
        "phase": ["early", "", "late", ""],
        "epoch": ["1", "3", "4", "7"],
        "tss": [f"{run.tss[index]:.4f}" for index in (0, 2, 3, 6)],
    }


def test_too_many_weights_are_summed_up_by_connection():
    spec = net(2, 1, output={"bias": False})
    spec["connections"] = [{"from": "input", "to": "output", "weights": [[1, -3]]}]
    run = pdpsim.load(spec)
    table = first_table(weights_page(run.model, run.progress.weights, most=1))
    row = [column.cells[0] for column in table.columns]
    assert row == ["input->output", "2", "-1.000", "2.000", "-3.000", "1.000"]


def test_the_cycles_shown_are_the_first_the_last_and_round_numbers():
    assert (shown_cycles(6, None) + 1).tolist() == [1, 2, 3, 4, 5, 6]
    assert (shown_cycles(7, None) + 1).tolist() == [1, 2, 4, 6, 7]
    assert (shown_cycles(45, 20) + 1).tolist() == [1, 20, 40, 45]


def test_a_bar_begins_at_rest():
    layer = pdpsim.load("animals").model.spec.layers["name"]
    assert (layer.resting_act, layer.bounds[1]) == (-0.1, 1)
    acts = np.array([-0.2, -0.1, 0.45, 1])
    assert [len(bar) for bar in bars(layer, acts)] == [0, 0, 4, 8]


def test_a_large_net_has_a_row_only_for_the_units_that_become_active():
    model = pdpsim.load("animals").model
    acts = {name: np.zeros((2, layer.size)) for name, layer in model.spec.layers.items()}
    acts["name"][0, [1, 2, 3]] = [0.2, 0.1, 0.9]
    table = first_table(course_page(model, Course("probe", acts, None, None, {}), first=4))
    cells = cells_by_heading(table)
    assert cells["unit"] == [model.unit_names["name"][k] for k in (1, 3)]
    assert (cells["layer"], cells["4"], cells["5"]) == (
        ["name", ""],
        ["0.20", "0.90"],
        ["0.00"] * 2,
    )


def test_a_sweeps_table_counts_the_solved_runs_of_each_combination():
    spec = net(2, 1, patterns=XOR, init_range=0, update="epoch", epochs=2)
    page = sweep_page(pdpsim.sweep(spec, seeds=2, vary={"ecrit": [0.5, 2]}, jobs=1))
    assert "2 seeds (1 to 2), with a limit of 2 epochs" in texts(page)
    assert cells_by_heading(first_table(page)) == {
        "ecrit": ["0.5", "2"],
        "runs": ["2", "2"],
        "n": ["0", "2"],
        "95% CI": ["0-66%", "34-100%"],
        "div.": ["0", "0"],
        "median": ["-", "1"],
        "Q1-Q3": ["-", "1-1"],
        "tss": ["1.0000", "1.0000"],
    }


def test_a_run_that_missed_its_tolerance_is_not_solved_whatever_its_ecrit(cli):
    cli("train xor --ecrit 0 --tolerance .01 --epochs 2 --save t.npz")
    assert "after 2 epochs, not solved" in cli("weights t.npz").output
