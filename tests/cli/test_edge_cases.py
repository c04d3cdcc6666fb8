"""What commands say and draw where there is nothing to do, or only some of it."""

from pathlib import Path

import pytest
from helpers import XOR, net

import pdpsim
from pdpsim.cli.commands import plot as plot_command


def test_a_run_of_no_epochs_is_saved_and_said_to_be(cli):
    assert "Saved the run to a.npz." in cli("train xor --epochs 0 --save a.npz").stderr


def test_copying_the_examples_counts_those_that_were_there(cli):
    Path("labs").mkdir()
    for name in ("xor.yaml", "xor.pat"):
        Path("labs", name).write_text("mine")
    assert "; 2 were there already" in cli("examples --copy labs").stderr


def test_a_trace_of_an_associator_says_what_a_sender_gives_under_hebb_alone(cli):
    sentence = "a sender gives its external input"
    assert sentence in " ".join(cli("trace hopfield --steps 1").stdout.split())
    by_delta = cli("trace hopfield --steps 1 --rule delta").stdout
    assert sentence not in " ".join(by_delta.split())


def test_an_export_leaves_limits_as_they_were_written():
    spec = net(2, 1, patterns=XOR)
    spec["connections"] = [{"from": "input", "to": "output", "limits": [0, 1]}]
    assert "limits: [0, 1]" in pdpsim.train(spec, epochs=2).to_spec()


@pytest.mark.parametrize("epoch", [50, 127, 200])
def test_outputs_are_drawn_up_to_an_epoch_of_training(cli, monkeypatch, epoch):
    drawn = []
    monkeypatch.setattr(plot_command, "plot", lambda kind, run, **options: drawn.append(run))
    cli(f"plot outputs xor --train --at {epoch} --out a.png")
    (run,) = drawn
    assert (run.snapshots[0], run.snapshots[-1]) == (0, epoch)
    assert len(run.snapshots) > 40


def test_the_shell_sets_a_weight_whose_arrow_has_spaces_around_it(cli):
    cli("shell xor", input="set i1 -> h1 2\nsave a.npz\n")
    assert pdpsim.load("a.npz").weights["input->hidden"][0, 0] == 2
