"""Files from `pdpsim sweep NAME --seeds 2 --epochs 3 --out NAME.csv`, as 0.2.0 wrote them."""

from pathlib import Path

import pytest
from helpers import copy_folder, refusal

import pdpsim


@pytest.fixture(autouse=True)
def old_files(in_empty_folder):
    copy_folder(Path(__file__).with_name("runs-0.2.0"), ".")


@pytest.mark.parametrize("name", ["attractor", "catastrophe"])
def test_a_sweep_goes_on_from_rows_that_were_right(name):
    counts = []
    options = {"seeds": 3, "epochs": 3}
    sweep = pdpsim.sweep(name, out=f"{name}.csv", watch=lambda s: counts.append(s.done), **options)
    assert counts[0] == 2 and sweep.runs == pdpsim.sweep(name, **options).runs


@pytest.mark.parametrize("name", ["new-steps", "stale-best"])
def test_rows_that_were_wrong_are_not_mixed_with_right_ones(name):
    said = refusal(pdpsim.sweep, name, seeds=3, epochs=3, out=f"{name}.csv")
    assert "a different experiment" in said
    assert pdpsim.plot("sweep", f"{name}.csv").axes
