import re
import shlex
from html import unescape
from itertools import combinations
from pathlib import Path

import pytest
from helpers import assert_same_bits, net, random_patterns, refusal
from matplotlib.text import Text

import pdpsim
from pdpsim.display.plots.boundary import boundary
from pdpsim.display.plots.charts import thinned

OF_A_RUN = ["error", "weights", "network", "boundary", "hidden", "surface", "cluster", "pca"]


def source_for(kind, name):
    if kind == "sweep":
        return pdpsim.sweep(
            "xor", seeds=4, epochs=300, vary={"lrate": [0.5, 1], "momentum": [0, 0.9]}
        )
    if name == "64-32-10":
        return pdpsim.train(
            net(64, 32, 10, patterns=random_patterns(100, 64, 10), epochs=5, lrate=0.1)
        )
    return "tanh" if kind == "activation" else pdpsim.train(name)


def drawn_texts(figure, monkeypatch):
    drawn, draw = [], Text.draw
    figure.canvas.draw()
    monkeypatch.setattr(
        Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer))
    )
    figure.canvas.draw()
    return [text for text in dict.fromkeys(drawn) if text.get_visible() and text.get_text().strip()]


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (kind, name)
        for kind in OF_A_RUN
        for name in ("xor", "64-32-10", "semantic", "xor-hand-skip")
        if (kind, name)
        not in (("boundary", "64-32-10"), ("boundary", "semantic"), ("error", "xor-hand-skip"))
    ]
    + [("activations", name) for name in ("xor", "64-32-10", "semantic", "hopfield", "cue")]
    + [
        ("error", "catastrophe"),
        ("network", "cue"),
        ("weights", "letters"),
        ("weights", "hopfield"),
    ]
    + [("activation", ""), ("sweep", ""), ("cycles", "attractor")],
)
def test_a_figure_has_labelled_axes_and_no_text_overlaps_or_is_cut_off(kind, name, monkeypatch):
    figure = pdpsim.plot(
        kind, source_for(kind, name), **({"points": 5} if kind == "surface" else {})
    )
    assert figure.axes[0].get_xlabel()
    assert figure.axes[0].get_ylabel()
    boxes = [
        (text.get_text(), text.get_window_extent().padded(-1))
        for text in drawn_texts(figure, monkeypatch)
    ]
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    assert [
        text for text, box in boxes if not all(figure.bbox.contains(*c) for c in box.corners())
    ] == []


@pytest.mark.parametrize(
    "what", [*(f"{kind} xor --train" for kind in OF_A_RUN), "activation", "sweep runs.csv"]
)
def test_every_kind_fits_the_terminal(cli, what):
    cli("sweep or --seeds 2 --vary lrate=0.1,1 --out runs.csv")
    lines = cli(f"plot {what}").stdout.splitlines()
    assert len(lines) > 4
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_file_kinds(cli, suffix, start):
    cli(f"plot error xor xor-skip --train --log --out a.{suffix}")
    assert Path(f"a.{suffix}").read_bytes().startswith(start)


def test_a_boundary_has_each_units_line_and_the_outputs_map():
    space = boundary(pdpsim.load("xor-hand-skip"))
    assert space.lines == [("h1", 1, 1, -1.5)]
    assert space.shading[[0, 0, -1, -1], [0, -1, 0, -1]].tolist() == [0, 1, 1, 0]


def test_a_long_curve_keeps_its_spikes():
    values = pdpsim.generate("random", size=1, count=50_000).inputs[:, 0]
    values[31_234] = 9
    curve = thinned("", values)
    assert len(curve.x) < 2100
    assert curve.x[curve.y.argmax()] == 31_235


def test_a_plot_that_does_not_apply_says_why():
    assert "two inputs" in refusal(pdpsim.plot, "boundary", pdpsim.train("encoder-424"))
    assert "no use for --layer" in refusal(pdpsim.plot, "error", pdpsim.train("or"), layer="x")
    assert ".png, .svg or .pdf" in refusal(pdpsim.plot, "activation", out="a.bmp")


def test_a_report_stands_alone_and_its_commands_reproduce_the_run(cli):
    cli("train xor --lrate 0.3 --set layers.hidden.size=3 --epochs 50 --save a.npz")
    cli("train a.npz --epochs 900 --save b.npz")
    cli("report b.npz --out a.html")
    page = Path("a.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == 6
    assert "href" not in page
    assert "Solved in epoch" in page
    for command in re.findall(r"pdpsim (train [^<\n]*)", page):
        cli(shlex.join([*shlex.split(unescape(command)), "--save", "run.npz"]))
    assert_same_bits(pdpsim.load("run.npz"), pdpsim.load("b.npz"))


def test_a_hinton_diagram_has_each_weights_place_sign_and_size(cli):
    spec = net(3, 1, output={"bias": False})
    spec["connections"] = [{"from": "input", "to": "output", "weights": [[1, -0.25, 0]]}]
    run = pdpsim.load(spec)
    filled, hollow = pdpsim.plot("weights", run).axes[0].collections
    for squares, column, side in ((filled, 0, 0.9), (hollow, 1, 0.45)):
        (square,) = squares.get_paths()
        box = square.get_extents()
        assert (box.x0 + box.x1) / 2 == pytest.approx(column)
        assert (box.width, box.height) == pytest.approx((side, side))
    assert hollow.get_facecolor().tolist() == [[1, 1, 1, 1]] != filled.get_facecolor().tolist()
    run.save("a.npz")
    assert re.search(r"o1 +\+{5} +- +\.", cli("plot weights a.npz").stdout)
