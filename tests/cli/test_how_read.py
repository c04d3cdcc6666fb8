"""Every command says what was chosen or left out in reading a file, in every format."""

import pytest
from helpers import table

SKIPPED = "skipped line 1 ('Our survey')"


@pytest.fixture(autouse=True)
def files():
    for name in ("a.csv", "b.csv"):
        table("Our survey,, / p,q,sick / 0,1,1 / 1,1,0 / 0,0,0", name)
    table("layers: {input: 2, output: 1} / patterns: a.csv / training: {epochs: 1}", "a.yaml")


def said(text):
    return " ".join(text.split())


@pytest.mark.parametrize("form", ["table", "csv", "json"])
@pytest.mark.parametrize(
    "command",
    ["train", "test", "weights", "describe", "trace", "sweep --seeds 1", "analyze pca --train"],
)
def test_it_is_said_once_and_never_within_data(cli, command, form):
    result = cli(f"{command} a.yaml --format {form}")
    assert said(result.output).count(SKIPPED) == 1
    assert "target in column sick" in said(result.output)
    assert form == "table" or SKIPPED not in said(result.stdout)


@pytest.mark.parametrize(
    "command",
    [
        "train a.yaml --test-patterns b.csv --format json",
        "train a.yaml --set 'phases=[{}, {patterns: b.csv}]'",
        "train a.yaml --set test_patterns.new=b.csv",
        "sweep a.yaml --seeds 1 --vary patterns=a.csv,b.csv",
    ],
)
def test_it_is_said_of_every_file_that_a_command_reads(cli, command):
    output = said(cli(command).output)
    assert output.count(SKIPPED) == 2
    assert "b.csv" in output
