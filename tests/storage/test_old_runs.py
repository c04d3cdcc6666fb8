"""Runs that each released version saved, beside what that version made of them."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import pdpsim
from pdpsim.storage.npz import FORMAT_VERSION

SAVED = Path(__file__).parent / "saved"
MAKER = runpy.run_path(str(SAVED / "make.py"))

every_run = pytest.mark.parametrize(
    "path", sorted(SAVED.glob("*/*.npz")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)


def assert_as_expected(run, path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    found = MAKER["account"](run)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        # Only the large net goes through BLAS, whose last bits differ between machines.
        np.testing.assert_allclose(
            found[name], values, 1e-12 * (path.stem == "large"), err_msg=name
        )


def test_every_format_has_its_runs():
    versions = {int(np.load(path)["format_version"]) for path in SAVED.glob("*/*.npz")}
    assert versions == set(range(1, FORMAT_VERSION + 1))


@every_run
def test_it_opens_whole_and_goes_on_as_it_did(path):
    assert_as_expected(pdpsim.load(path), path)


@every_run
def test_it_loses_nothing_when_it_is_saved_again(path):
    pdpsim.load(path).save("again.npz")
    assert_as_expected(pdpsim.load("again.npz"), path)


@every_run
def test_its_seed_still_gives_its_numbers(path):
    source = (MAKER["RUNS"] | MAKER["SINCE_FORMAT_2"])[path.stem]
    assert_as_expected(pdpsim.train(source, snapshots=2, gcor=True), path)
