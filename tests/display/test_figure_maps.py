"""What `plot map` draws, for a map that is set by hand."""

import numpy as np
from helpers import refusal, table, write
from numpy.testing import assert_allclose

import pdpsim

WEIGHTS = np.array([[0, 0], [1, 0], [4, 0], [0, 2], [1, 2], [4, 2]])


def two_by_three(**settings):
    spec = {
        "layers": {"input": ["x", "y"], "map": {"shape": [2, 3]}},
        "connections": [{"from": "input", "to": "map", "weights": WEIGHTS}],
        "patterns": table("name,x,y,kind / ant,4,0,a / bee,3.5,0.5,b / cod,0,2,b"),
        "columns": {"ignore": "kind"},
        "training": {"rule": "kohonen"},
    }
    return pdpsim.load(spec, **settings)


def test_names_stand_at_their_winners_on_a_grid_that_is_shaded_by_its_borders():
    grid = pdpsim.plot("map", two_by_three()).axes[0]
    assert {text.get_text(): text.get_position() for text in grid.texts} == {
        "ant\nbee": (3, 1),
        "cod": (1, 2),
    }
    assert_allclose(grid.images[0].get_array(), [[1.5, 2, 2.5]] * 2)


def test_the_mesh_joins_neighbours_in_the_files_units():
    run = two_by_three(scale="range")
    lines = [line.get_xydata() for line in pdpsim.plot("map", run).axes[1].lines]
    mesh = (WEIGHTS * [4, 2]).reshape(2, 3, 2)
    assert [line.tolist() for line in lines] == [*mesh.tolist(), *mesh.swapaxes(0, 1).tolist()]


def test_each_group_is_marked_at_the_units_that_win_it():
    first, second = pdpsim.plot("map", two_by_three(), by="kind").axes[0].collections
    assert first.get_offsets().round().tolist() == [[3, 1]]
    assert second.get_offsets().round().tolist() == [[3, 1], [1, 2]]


def test_in_the_terminal_the_grid_is_a_table(cli):
    write("a.yaml", two_by_three().to_spec())
    rows = [line.split() for line in cli("plot map a.yaml").stdout.splitlines()]
    first = rows.index(["1", ".", ".", "ant"])
    assert rows[first + 1 : first + 3] == [["bee"], ["2", "cod", ".", "."]]


def test_no_other_plot_takes_a_maps_weights_for_a_weighted_sum(cli):
    write("a.yaml", two_by_three().to_spec())
    assert "is at (4, 2)" in cli("plot network a.yaml").stdout
    assert not pdpsim.plot("boundary", "a.yaml").axes[0].lines


def test_another_net_is_no_map():
    assert "not a map" in refusal(pdpsim.plot, "map", "xor-hand-folded")
