"""A user's own measure in a sweep."""

from pathlib import Path

import pytest
from helpers import assert_same_bits, refusal

import pdpsim


def spread(run):
    return {"spread": run.weights["input->hidden"].std(), "late": run.seed > 2}


def test_its_numbers_become_columns_and_the_file_goes_on():
    pdpsim.sweep("xor", seeds=2, measure=spread, out="runs.csv")
    seen = []
    sweep = pdpsim.sweep(
        "xor", seeds=3, measure=lambda r: seen.append(r) or spread(r), out="runs.csv"
    )
    (run,) = seen
    assert_same_bits(run, pdpsim.train("xor", seed=3))
    assert_same_bits(
        run.train(epochs=2, ecrit=0), pdpsim.train("xor", seed=3).train(epochs=2, ecrit=0)
    )
    expected = [spread(pdpsim.train("xor", seed=seed))["spread"] for seed in (1, 2, 3)]
    assert sweep.to_frame()["spread"].tolist() == expected
    assert sweep.summary[0]["median_spread"] == sorted(expected)[1]
    assert Path("runs.csv").read_text().startswith("seed,status,epochs,final_tss,spread,late,")
    assert "columns differ" in refusal(pdpsim.sweep, "xor", seeds=4, out="runs.csv")


def test_an_error_names_the_run_and_keeps_the_finished_rows():
    with pytest.raises(
        pdpsim.PdpsimError, match=r"seed 4, lrate=0\.5: ZeroDivisionError"
    ) as caught:
        pdpsim.sweep(
            "xor",
            seeds=6,
            vary={"lrate": [0.5]},
            out="a.csv",
            measure=lambda r: {"x": 1 / (4 - r.seed)},
        )
    assert [row["seed"] for row in caught.value.sweep.runs] == [1, 2, 3]
    assert caught.value.run.seed == 4 and len(Path("a.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("given", "reason"), [(3, "a dict"), ({"a": [1, 2]}, "one number"), ({"epochs": 1}, "Rename")]
)
def test_what_cannot_be_a_column(given, reason):
    assert reason in refusal(pdpsim.sweep, "or", seeds=1, measure=lambda run: given)


def test_a_measured_run_keeps_its_seed_when_it_is_restarted():
    sweep = pdpsim.sweep("xor", seeds=[7], measure=lambda run: {"a": run.restarted(lrate=0.3).seed})
    assert sweep.runs[0]["a"] == 7


def test_a_measure_cannot_add_a_column_once_rows_are_in_the_file():
    def late(run):
        return {"a": 1} if run.settings["update"] == "pattern" else {}

    vary = {"update": ["epoch", "pattern"]}
    said = refusal(pdpsim.sweep, "xor", seeds=2, vary=vary, measure=late, out="runs.csv")
    assert "the file has no column 'a'" in said
