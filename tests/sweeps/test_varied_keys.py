"""A varied key is read according to where it was given: in the spec, or as an option."""

from pathlib import Path

import pytest
from helpers import refusal, write

import pdpsim

SPEC = "layers: {input: 1, output: 1}\npatterns: a.pat\nsweep:\n  seeds: 1\n  vary:\n    %s\n"


@pytest.fixture(autouse=True)
def two_files_of_one_name(in_empty_folder):
    Path("lab").mkdir()
    write("lab/a.pat", "1 1\n")
    write("a.pat", "1 1\n0 0\n")


@pytest.mark.parametrize(("vary", "pattern_count"), [(None, 1), ({"patterns": ["a.pat"]}, 2)])
def test_the_spec_means_the_file_beside_it_and_an_option_the_working_folders(vary, pattern_count):
    spec = write("lab/a.yaml", SPEC % "patterns: [a.pat]")
    sweep = pdpsim.sweep(spec, vary=vary, measure=lambda run: {"count": len(run.model.patterns)})
    assert [row["count"] for row in sweep.runs] == [pattern_count]


def test_an_error_points_to_the_line_or_the_option_that_gave_the_values():
    spec = write("lab/a.yaml", SPEC % "lrate: [1, 1]")
    assert "a.yaml:6: a value is repeated" in refusal(pdpsim.sweep, spec)
    assert "--vary LRate: there are no values" in refusal(pdpsim.sweep, spec, vary={"LRate": []})
