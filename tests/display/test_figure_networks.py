"""What the pictures of a net show: its pools, its positions, its links and its activations."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import net, refusal, write
from matplotlib.collections import LineCollection, PatchCollection

import pdpsim
from pdpsim.display import links, live
from pdpsim.display.plots.pool_layout import lay_out_pools
from pdpsim.display.terminal import page_lines


def texts_of(figure):
    axes = figure.axes[0]
    return [text.get_text() for text in axes.texts] + [figure.legends[0].get_title().get_text()]


def line_counts(figure):
    """How many positive links are drawn, and how many negative."""
    collections = [each for each in figure.axes[0].collections if isinstance(each, LineCollection)]
    return [len(each.get_segments()) for each in collections]


def test_the_necker_cube_is_two_cubes():
    run = pdpsim.load("necker")
    assert line_counts(pdpsim.plot("network", run)) == [24, 16]
    for pool in lay_out_pools(run.model).values():
        first, second = np.nonzero(np.triu(run.weights[f"{pool.layer.name}->{pool.layer.name}"]))
        edges = (pool.centres[second] - pool.centres[first]).round(6)
        assert np.unique(edges, axis=0, return_counts=True)[1].tolist() == [4, 4, 4]


def test_a_memory_is_pools_with_one_mark_each_and_only_its_real_links():
    figure = pdpsim.plot("network", "animals")
    assert line_counts(figure) == [25 * 6, 0]
    assert sum("each inhibits the others (-1)" in text for text in texts_of(figure)) == 7
    assert "upwards" not in figure.axes[0].get_ylabel()


def test_units_are_shaded_by_their_activation():
    figure = pdpsim.plot("network", "animals", inputs="wren")
    names, *_ = (each for each in figure.axes[0].collections if isinstance(each, PatchCollection))
    lightness = names.get_facecolors()[:, 0]
    assert lightness[0] < 0.4 and lightness[1:].min() > 0.9
    assert "wren  0.81" in texts_of(figure)
    assert "i2\n1.00" in texts_of(pdpsim.plot("network", "xor-hand-folded", only=["p01"]))


@pytest.mark.parametrize(("strong", "drawn"), [(0, 0), (3, 3)])
def test_no_part_of_some_equal_weights_is_drawn(monkeypatch, strong, drawn):
    monkeypatch.setattr(links, "MOST_DRAWN_LINKS", 5)
    spec = net(8, 1, patterns="0 0 0 0 0 0 0 0 0\n")
    weights = [[2] * strong + [1] * (8 - strong)]
    spec["connections"] = [{"from": "input", "to": "output", "weights": weights}]
    figure = pdpsim.plot("network", pdpsim.train(spec, epochs=0))
    assert line_counts(figure) == [drawn, 0] and "Grey stands for" in texts_of(figure)[-1]


def test_positions_need_a_pair_for_each_unit():
    assert "each of 2 units, but has 1" in refusal(
        pdpsim.load, "xor", set={"hidden.positions": [0, 1]}
    )
    assert "an [x, y] for each" in refusal(pdpsim.load, "xor", set={"hidden.positions": [0, 1, 2]})


def test_layers_with_no_positions_go_below_or_above_those_that_have():
    run = pdpsim.load("xor", set={"hidden.positions": [[0, 0], [1, 1]]})
    pools = lay_out_pools(run.model)
    low, middle, high = (pools[name].centres[:, 1] for name in ("input", "hidden", "output"))
    assert low.max() < middle.min() and middle.max() < high.min()


def test_an_input_layer_may_have_positions():
    run = pdpsim.load("xor", set={"input.positions": [[0, 0], [0, 1]]})
    lower, upper = lay_out_pools(run.model)["input"].centres
    assert lower[0] == upper[0] and lower[1] < upper[1]


@pytest.mark.parametrize(("weights", "is_said"), [([[1, 0]], True), ([[1, 2]], False)])
def test_a_weight_of_0_is_said_to_be_left_out(weights, is_said):
    spec = net(2, 1, patterns="0 0 0\n", epochs=0)
    spec["connections"] = [{"from": "input", "to": "output", "weights": weights}]
    key = texts_of(pdpsim.plot("network", pdpsim.train(spec)))[-1]
    assert ("A weight of 0 is not drawn" in key) == is_said


def test_a_link_that_skips_a_level_goes_round_the_unit_there():
    spec = net(1, 1, 1, patterns="0 0\n", epochs=0)
    pairs = (("input", "hidden", 1), ("hidden", "output", 1), ("input", "output", -1))
    spec["connections"] = [{"from": a, "to": b, "weights": weight} for a, b, weight in pairs]
    axes = pdpsim.plot("network", pdpsim.train(spec)).axes[0]
    (skip,) = axes.collections[1].get_segments()
    assert abs(skip[len(skip) // 2, 0] - 0.5) > 0.1


def test_the_one_active_word_is_seen_and_named_among_hundreds():
    axes = pdpsim.plot("activations", "words", inputs="WORK").axes[-1]
    assert "work" in [label.get_text() for label in axes.get_xticklabels()]
    shades = axes.images[0].get_array()
    assert shades.max() > 0.7 and shades.shape[1] < 200


@pytest.mark.parametrize(
    ("name", "cue", "unit"), [("necker", "Lful", "██Lful"), ("words", "WORK", "work ███")]
)
def test_a_watched_net_fits_the_screen(name, cue, unit):
    settled = pdpsim.load(name).settle(inputs=cue)
    (course,) = settled.patterns
    page = live.cycle_frame(settled, course, course.cycle_count - 1, 80, 24)
    lines = list(page_lines(page, 80, styled=False))
    assert len(lines) <= 24 and max(map(len, lines)) <= 80 and unit in "\n".join(lines)


def test_watching_a_wide_net_shows_all_its_outputs():
    _, left, right = live.frame(pdpsim.train("semantic", epochs=1), 39, 24)
    assert not right and len(left[-1].columns[1].cells[0]) == 31


def test_cycles_names_the_units_that_move_or_those_that_are_asked_for():
    def legend(**options):
        figure = pdpsim.plot("cycles", "animals", inputs="wren", **options)
        return [text.get_text().strip() for text in figure.legends[0].get_texts()]

    assert legend() == [
        "wren",
        "bird & flies & small",
        "woods & insects",
        "_wren",
        "_swift & _finch",
    ]
    assert legend(unit="owl,_wren") == ["owl", "_wren"]


def test_the_shell_plots_the_cycles_that_it_has_run(cli):
    typed = "input wren\ncycle 60\ncycle 5 --all\nplot cycles\nplot network\n"
    printed = cli("shell animals", input=typed).stdout
    assert (
        "Settling on wren" in printed and "wren, in cycle 65" in printed and "tortoise" in printed
    )


def test_weights_from_a_shaped_layer_do_not_crowd_out_the_others():
    run = pdpsim.train("letters", epochs=1, set={"input.shape": [5, 5]})

    def titles(**options):
        return [
            axes.get_title()
            for axes in pdpsim.plot("weights", run, **options).axes
            if axes.get_title()
        ]

    assert titles() == ["Weights from input", "Weights into hidden", "Weights into output"]
    assert titles(layer="output") == ["Weights into output"]


@pytest.mark.parametrize(("option", "cue"), [("", "wren"), ("--input carp", "carp")])
def test_the_report_of_a_memory_shows_it_in_use(cli, option, cue):
    cli(f"report animals {option} --out a.html")
    page = Path("a.html").read_text(encoding="utf-8")
    assert f"pdpsim settle animals --input {cue}" in page and f"_{cue}</td>" in page
    assert "files have changed" not in page


def test_settle_shows_a_unit_that_its_input_holds_below_0(cli):
    spec = "layers:\n  pool: {units: UNITS, activation: tanh, external: hold}\n"
    spec += "connections: [{from: pool, to: pool, weights: 0}]\nsettling: {cycles: 2}\n"
    write(
        "a.yaml",
        spec.replace("UNITS", " ".join(letter * 2 for letter in "abcdefghijklmpqrstuvwxyz")),
    )
    assert re.search(r"cc +-1.00", cli("settle a.yaml --input cc=-1").stdout)


def test_averaging_says_when_no_names_are_alike(cli):
    assert "such as pine.isa" in cli("test xor-hand-folded --average").stderr
