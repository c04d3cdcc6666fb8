"""How the command line reads its options, and when the shell prompts."""

import io
from types import SimpleNamespace

import pytest

import pdpsim
from pdpsim.cli import streams


@pytest.mark.parametrize("text", ["lrate", "=0.5"])
def test_set_needs_both_a_key_and_an_equals_sign(cli, text):
    assert "is not KEY=VALUE" in cli(f"describe xor --set {text}", 2).stderr


@pytest.mark.parametrize("option", ["--cycles 3", "--set settling.cycles=3"])
def test_a_settling_key_sets_the_cascade_of_a_net_with_no_settling_block(cli, option):
    command = "settle xor-hand-folded --only p01 --format csv"
    in_full = cli(command).stdout.splitlines()
    cut_short = cli(f"{command} {option}").stdout.splitlines()
    assert len(cut_short) < len(in_full)
    assert cut_short == in_full[: len(cut_short)]


def test_train_keeps_snapshots_on_the_way_only_if_it_is_asked_to(cli):
    cli("train xor --epochs 6 --save plain.npz")
    cli("train xor --epochs 6 --snapshots 2 --save kept.npz")
    assert pdpsim.load("plain.npz").snapshots == [0, 6]
    assert pdpsim.load("kept.npz").snapshots == [0, 2, 4, 6]


def test_a_plot_at_several_epochs_names_the_net_once_and_each_epoch(cli):
    text = cli("plot hidden xor --train --at 20,30").stdout
    assert text.count(text.splitlines()[0]) == 1
    assert text.index("after 20 epochs") < text.index("after 30 epochs")


@pytest.mark.parametrize(
    ("system", "stdin", "stdout", "prompts"),
    [
        ("posix", "terminal", "pipe", True),
        ("posix", "pipe", "terminal", False),
        ("nt", "terminal", "terminal", True),
        ("nt", "terminal", "pipe", False),
        ("nt", "pipe", "terminal", False),
        ("nt", "NUL", "terminal", False),
    ],
)
def test_a_prompt_needs_a_terminal_and_on_windows_at_both_ends(
    monkeypatch, system, stdin, stdout, prompts
):
    with io.FileIO("plain-file", "w") as file:
        kinds = {
            "terminal": SimpleNamespace(isatty=lambda: True, buffer=None),
            "pipe": SimpleNamespace(isatty=lambda: False, buffer=None),
            "NUL": SimpleNamespace(isatty=lambda: True, buffer=SimpleNamespace(raw=file)),
        }
        ends = SimpleNamespace(stdin=kinds[stdin], stdout=kinds[stdout])
        monkeypatch.setattr(streams, "os", SimpleNamespace(name=system))
        monkeypatch.setattr(streams, "sys", ends)
        assert streams.can_prompt() == prompts
