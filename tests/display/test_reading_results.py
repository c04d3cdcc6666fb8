"""Wide layers by name, figures in the user's own axes, and results in a notebook."""

import pickle

import numpy as np
import pytest
from helpers import net, write
from jupyter_client.manager import start_new_kernel
from matplotlib.figure import Figure

import pdpsim
from pdpsim.display.glances import shares_of_range
from pdpsim.display.plots.drawing import KINDS


def test_a_wide_output_is_read_by_name(cli):
    targets = np.eye(3, 20) + np.eye(3, 20, 5)
    spec = net(3, 20, patterns=(np.eye(3), targets), rule="delta", output={"bias": False})
    weights = np.column_stack([0.9 * targets[0], 0.8 * targets[2], targets[2] * np.eye(20)[2]])
    spec["connections"] = [{"from": "input", "to": "output", "weights": weights}]
    run = pdpsim.load(spec)
    assert [tuple(reading) for reading in run.test().readings] == [
        ({"o1": 0.9, "o6": 0.9}, [], [], None),
        ({"o3": 0.8, "o8": 0.8}, ["o2", "o7"], ["o3", "o8"], "p3"),
        ({"o3": 1}, ["o8"], [], None),
    ]
    run.save("a.npz")
    assert (
        "p2: o3 .80, o8 .80; missed: o2, o7; extra: o3, o8; nearest target: p3"
        in cli("test a.npz").output
    )


def test_the_worst_patterns_are_sorted_and_not_repeated(cli):
    shown = cli("test elman-xor --train --epochs 5").output.partition("most error")[2].splitlines()
    rows = [line.split() for line in shown if line.startswith(("xor ", "random "))]
    errors = [float(row[3]) for row in rows]
    assert len(rows) == 4 and errors == sorted(errors, reverse=True)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_draws_in_the_users_axes(kind):
    source = "tanh" if kind == "activation" else pdpsim.train("xor", snapshots=50, gcor=True)
    source = pdpsim.sweep("xor", seeds=2, curves=True) if kind in ("sweep", "curves") else source
    source = pdpsim.sweep("xor", seeds=2, items=True) if kind == "items" else source
    source = pdpsim.train("map-animals") if kind == "map" else source
    figure = Figure()
    mine, other = figure.subplots(1, 2)
    assert pdpsim.plot(kind, source, ax=mine) is figure
    assert any(axes.has_data() for axes in figure.axes) and not other.has_data()


def test_snapshots_side_by_side_say_their_epochs(cli):
    run = pdpsim.train("xor", snapshots=50)
    figure = pdpsim.plot("boundary", run, at=[50, 100])
    assert [part.get_suptitle() for part in figure.subfigs] == [
        f"xor.yaml, after {n} epochs" for n in (50, 100)
    ]
    assert (
        pickle.loads(pickle.dumps(pdpsim.plot("weights", run)))
        .get_suptitle()
        .endswith("206 epochs")
    )
    assert cli("plot weights xor --train --at 40,100").output.count("Weights after") == 2


def test_outputs_by_epoch_are_those_of_the_snapshots():
    run = pdpsim.train("xor", snapshots=100)
    (line,) = pdpsim.plot("outputs", run, only="p01").axes[0].lines
    assert line.get_ydata().tolist() == [run.at(n).test().outputs[1, 0] for n in (0, 100, 200, 206)]


def test_a_shape_makes_images(cli):
    assert "██······██" in cli("plot activations hopfield --train").output
    image = pdpsim.plot("weights", run := pdpsim.train("hopfield")).axes[0].images[0].get_array()
    np.testing.assert_array_equal(image[2:7, :5].ravel(), run.weights["pool->pool"][0])


def test_errors_in_python_name_keywords():
    with pytest.raises(pdpsim.PdpsimError, match=r"^init_range=: "):
        pdpsim.load("xor", init_range=-1)
    with pytest.raises(pdpsim.PdpsimError, match=r'^set=\{"hidden.size": \.\.\.\}: '):
        pdpsim.load("xor", set={"hidden.size": "many"})


def test_results_have_short_reprs_and_frames():
    run = pdpsim.train("xor")
    found = run.representations()
    results = [run.test(), run.settle(), run.trace(), run.describe(), run.surface(points=3), found]
    for result in (
        run,
        run.model.patterns,
        *results,
        found.pca(),
        found.cluster(),
        found.similarity(),
    ):
        assert len(repr(result)) < 100
    assert all("<table" in each._repr_html_() for each in (run, *results[:4], found.similarity()))
    assert run.test().to_frame()["pss"].tolist() == run.test().pss.tolist()
    assert (
        run.to_frame()["tss"].tolist() == run.tss.tolist() and len(run.settle().to_frame()) == 200
    )


@pytest.mark.filterwarnings("ignore:Proactor event loop")  # from pyzmq, on Windows
def test_in_a_jupyter_kernel():
    manager, client = start_new_kernel()

    def shown(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok"
        return [message["content"]["data"] for message in messages if "data" in message["content"]]

    try:
        (table,) = shown("import pdpsim; run = pdpsim.train('xor'); run.test()")
        assert "<table>" in table["text/html"] and len(table["text/plain"]) < 100
        assert "image/png" in shown("pdpsim.plot('error', run)")[0]
        bars = shown(
            "pdpsim.base.notebook.PATIENCE_SECONDS = 0; _ = pdpsim.train('xor', snapshots=50)"
        )
        assert "<progress" in bars[0]["text/html"] and not bars[-1]["text/html"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_only_takes_one_name_as_it_takes_a_list():
    run = pdpsim.train("xor")
    assert run.test(only="p01").names == ["p01"]
    assert [course.name for course in run.settle(only="p01").patterns] == ["p01"]


def test_a_unit_is_shaded_by_its_place_in_its_own_range():
    spec = net(1, 1, output={"activation": "threshold", "range": [-5, 5]}, rule="perceptron")
    layer = pdpsim.load(spec).model.spec.layers["output"]
    assert shares_of_range(layer, np.array([-5.0, 0, 1])).tolist() == [0, 0.5, 0.6]


def test_activations_are_drawn_on_a_terminal_narrower_than_the_names(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "16")
    write("a.pat", "a_very_long_name_indeed 1 1 0\n")
    assert "█" in cli("plot activations xor-hand-folded --patterns a.pat").stdout


def test_a_plot_names_its_options_as_they_are_typed(cli):
    assert (
        "for --log. It takes --only, --input and --unit."
        in cli("plot cycles necker --log", 2).stderr
    )
    assert pdpsim.train("xor").surface("i1->h1", points=3).tss.shape == (3,)
