"""What `plot sweep` and `plot curves` draw, from files written by hand."""

import numpy as np
import pytest
from helpers import table
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.display.plots.drawing import plot_in_text

# These are the epochs that four seeds took, by lrate and momentum. None was not solved in 100.
EPOCHS = {
    (0.1, 0): [40, 80, 50, None],
    (0.1, 0.9): [10, 20, 30, 60],
    (0.5, 0): [20, None, None, None],
    (0.5, 0.9): [8, 12, None, None],
}


@pytest.fixture
def runs_file():
    lines = ["seed,lrate,momentum,status,epochs,test_tss,epoch_limit"]
    for (lrate, momentum), by_seed in EPOCHS.items():
        for seed, epochs in enumerate(by_seed):
            ending = f"solved,{epochs}" if epochs else "limit,100"
            lines.append(f"{seed},{lrate},{momentum},{ending},{seed + lrate + momentum},100")
    return table(" / ".join(lines))


def ranges_of(errorbar):
    """Return the x, the middle, the low and the high value of each point."""
    line, _, (bars,) = errorbar.lines
    ends = [bar[:, 1] for bar in bars.get_segments()]
    return np.hstack([line.get_xydata(), ends])


def test_a_sweep_has_its_first_setting_across_and_a_series_for_the_other(runs_file):
    success, epochs, held_out = pdpsim.plot("sweep", runs_file).axes
    assert [series.get_label() for series in success.containers] == ["momentum 0", "momentum 0.9"]
    assert [tick.get_text() for tick in success.get_xticklabels()] == ["0.1", "0.5"]
    assert (success.get_xlabel(), success.get_title()) == ("lrate", "Solved within 100 epochs")
    plain, with_momentum = map(ranges_of, success.containers)
    # These are Wilson's intervals for 3, 1, 4 and 2 successes in 4.
    assert_allclose(plain, [[-0.0625, 75, 30.06, 95.44], [0.9375, 25, 4.56, 69.94]], atol=0.01)
    assert_allclose(with_momentum, [[0.0625, 100, 51.01, 100], [1.0625, 50, 15, 85]], atol=0.01)
    plain, with_momentum = map(ranges_of, epochs.containers)
    assert_allclose(plain[:, 1:], [[50, 45, 65], [20, 20, 20]])
    assert_allclose(with_momentum[:, 1:], [[25, 17.5, 37.5], [10, 9, 11]])
    assert_allclose([line.get_ydata() for line in held_out.lines], [[1.6, 2], [2.5, 2.9]])
    assert held_out.get_title() == "held-out tss"


def test_a_sweep_in_characters_has_bars_on_one_scale_for_all_its_series(runs_file):
    _, with_momentum, _ = plot_in_text("sweep", [runs_file], 80)
    assert with_momentum.title == "momentum 0.9"
    assert [column.cells for column in with_momentum.columns] == [
        ["0.1", "0.5"],
        ["100%", "50%"],
        ["#" * 20, "#" * 10 + "." * 10],
        ["25", "10"],
        ["#" * 10, "#" * 4],
        ["2.5", "2.9"],
    ]


def curves_in(axes):
    return {
        line.get_label(): (line.get_xydata().tolist(), line.get_linestyle())
        for line in axes.lines
        if not line.get_label().startswith("_")
    }


def test_curves_are_divided_by_the_sizes_of_their_sets_and_begin_at_their_first_epoch():
    headings = "phase,epoch,mean_tss,mean_test_tss.AB,patterns_in_tss,patterns_in_test_tss.AB"
    path = table(f"{headings} / old,5,8,3,4,2 / old,6,4,5,4,2 / new,7,6,1,3,2")
    axes = pdpsim.plot("curves", path).axes[0]
    assert curves_in(axes) == {
        "training": ([[5, 2], [6, 1], [7, 2]], "-"),
        "AB": ([[5, 1.5], [6, 2.5], [7, 0.5]], "--"),
    }
    assert axes.lines[-1].get_xdata() == [6.5, 6.5]
    assert axes.get_ylabel() == "mean tss per pattern"


def test_each_combination_has_a_curve_and_a_log_scale_leaves_out_zeros():
    path = table("lrate,epoch,mean_tss / 0.1,1,4 / 0.1,2,3 / 0.5,1,0.5 / 0.5,2,0")
    axes = pdpsim.plot("curves", path, log=True).axes[0]
    assert curves_in(axes) == {"lrate 0.1": ([[1, 4], [2, 3]], "-"), "lrate 0.5": ([[1, 0.5]], "-")}
    assert (axes.get_ylabel(), axes.get_yscale()) == ("mean tss", "log")


def test_curves_from_which_rows_were_deleted_keep_their_epochs():
    axes = pdpsim.plot("curves", table("epoch,mean_tss / 10,3 / 20,2 / 40,1")).axes[0]
    assert curves_in(axes) == {"training": ([[10, 3], [20, 2], [40, 1]], "-")}
