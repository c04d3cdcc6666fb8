"""Under `columns.ahead`, a row has the targets of a later one."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits, auto, net, refusal, table, values, write
from numpy import nan
from numpy.testing import assert_array_equal

import pdpsim

LEVELS = (10 + 5 * np.sin(np.arange(40) / 3)).round(3)


def ahead(rows, spec=None, **columns):
    return (spec or auto()) | {"columns": {"ahead": rows, **columns}}


def series(levels=LEVELS, name="a.csv"):
    return table(" / ".join(["level", *map(str, levels)]), name)


@pytest.mark.parametrize(
    ("spec", "text", "expected"),
    [
        (ahead(1), "x / 1.5 / 2.5 / 4.5", [[1.5, 2.5], [2.5, 4.5]]),
        (ahead(2, net(1, 1)), "1.5 / 2.5 / 4.5", [[1.5, 4.5]]),
        (ahead(1, net(1, 1)), "x / 1.5 / 2.5 / 4.5", [[1.5, 2.5], [2.5, 4.5]]),
        (ahead(1), "day,x / mon,1.5 / tue,2.5", [[1.5, 2.5]]),
        (ahead(1), "sky / sun / rain / sun / sun", [[0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 1]]),
        (ahead(1), "a,x / 7,1.5 / 3,2.5", [[7, 2.5]]),
        (ahead(1, net(2, 1)), "a,x / 7,1.5 / 3,2.5", [[7, 1.5, 2.5]]),
        (ahead(1, net(2, 2)), "a,x / 7,1.5 / 3,2.5", [[7, 1.5, 3, 2.5]]),
        (ahead(1, inputs=["a", "x"], targets="a"), "a,x / 7,1.5 / 3,2.5", [[7, 1.5, 3]]),
        (ahead(1), "sequence,x / 1,1.5 / 1,2 / 2,3 / 3,4 / 3,5", [[1.5, 2], [4, 5]]),
        (ahead(1), "x / 1.5 / 2 / --- / 4 / 5", [[1.5, 2], [4, 5]]),
        (ahead(1, missing="drop"), "x / 1.5 / 2 / NA / 4 / 5", [[1.5, 2], [4, 5]]),
        (
            ahead(1, missing="mean"),
            "x / 1.5 / 2 / NA / 4.5 / 5",
            [[1.5, 2], [3, 4.5], [4.5, 5]],
        ),
    ],
)
def test_the_targets_are_those_of_a_later_row(spec, text, expected):
    assert values(pdpsim.load(spec, patterns=table(text)).model.patterns) == expected


def test_arrays_are_moved_too_but_not_across_sequences():
    steps = np.arange(5.0)[:, None] + 0.5
    arrays = {"inputs": steps, "targets": steps * [1, 2], "resets": [1, 0, 0, 1, 0]}
    patterns = pdpsim.load(ahead(1, net(1, 2)), patterns=arrays).model.patterns
    assert values(patterns) == [[0.5, 1.5, 3], [1.5, 2.5, 5], [3.5, 4.5, 9]]
    assert patterns.resets.tolist() == [True, False, True]


def test_training_is_that_on_a_table_moved_by_hand():
    by_hand = pd.DataFrame({"now": LEVELS[:-2], "later": LEVELS[2:]})
    run = pdpsim.train(ahead(2, auto(3)), patterns=series(), epochs=5)
    assert_same_bits(run, pdpsim.train(auto(3), patterns=by_hand, epochs=5))
    swept = pdpsim.sweep(
        ahead(1, auto(3, patterns="a.csv")), seeds=[1], epochs=5, vary={"columns.ahead": [1, 2]}
    )
    assert swept.to_frame()["final_tss"].tolist()[1] == run.final_tss


def test_the_end_of_a_series_is_held_out():
    model = pdpsim.load(ahead(1), patterns=series(), holdout=0.25).model
    assert model.held_out.targets[:, 0].tolist() == LEVELS[-10:].tolist()


@pytest.mark.parametrize("kept_as", ["r.npz", "r.yaml"])
def test_a_kept_net_has_its_patterns_and_reads_later_files_alike(kept_as):
    run = pdpsim.train(ahead(2, auto(3)), patterns=series(), epochs=5, holdout=0.25, save="r.npz")
    write("r.yaml", run.to_spec())
    kept = pdpsim.load(kept_as)
    assert kept.model.patterns.digest == run.model.patterns.digest
    assert kept.model.held_out.digest == run.model.held_out.digest
    tested = kept.test(series([9, 10, 11, 12], "b.csv"))
    assert_array_equal(values(tested.patterns), [[9, 11], [10, 12], [11, nan], [12, nan]])
    assert kept.predict("b.csv").responses == tested.outputs[:, 0].tolist()
    assert kept.predict([12]).responses == tested.outputs[3].tolist()


def test_a_later_phase_is_moved_too():
    phases = [{"name": "one"}, {"name": "two", "patterns": str(series([9, 10, 11], "b.csv"))}]
    run = pdpsim.train(ahead(1, auto(patterns=series(), epochs=1)) | {"phases": phases})
    assert values(run.model.patterns) == [[9, 10], [10, 11]]


def test_what_cannot_be_moved_is_refused():
    assert "Give `ahead` a smaller number" in refusal(pdpsim.load, ahead(40), patterns=series())
    run = pdpsim.train(ahead(1), patterns=series(), epochs=1)
    assert "ahead cannot change" in refusal(run.train, set={"columns.ahead": 2})


def test_in_a_stream_a_target_comes_from_across_a_sequence_mark():
    table("x / 1.5 / --- / 2.5 / --- / 3.5")
    columns = {"ahead": 1, "stream": True}
    patterns = pdpsim.load(auto(columns=columns, patterns="a.csv")).model.patterns
    assert values(patterns)[:2] == [[1.5, 2.5], [2.5, 3.5]]
