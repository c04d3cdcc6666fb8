"""Work survives: outputs replace only their own kind, and signals and limits lose nothing."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    COMMAND,
    XOR,
    assert_same_bits,
    heeding_signals,
    posix_only,
    refusal,
    table,
    write,
)

import pdpsim
from pdpsim.base import limits
from pdpsim.cli import options
from pdpsim.display.sweep import sweep_page
from pdpsim.storage import checkpoints
from pdpsim.sweeps.runs_file import read_summary

OUTPUTS = {
    "run.npz": "train xor --epochs 3 --save",
    "page.html": "report or --train --out",
    "figure.png": "plot activation relu --out",
    "figure.svg": "plot activation relu --out",
    "figure.pdf": "plot activation relu --out",
    "curves.csv": "sweep xor --seeds 1 --epochs 3 --vary lrate=0.1,0.2 --curves",
    "runs.csv": "sweep xor --seeds 1 --epochs 3 --out",
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_replaces_its_own_kind_and_no_other(cli, name):
    command, path = f"{OUTPUTS[name]} {name}", write(name, b"")
    cli(command)
    cli(command)
    pdpsim.train("or", save="other.npz")
    np.savez("patterns.npz", inputs=XOR[0], targets=XOR[1])
    others = [b"a,b,y\n0,1,1\n", b"<html>mine</html>", Path("patterns.npz").read_bytes()]
    for data in others + [Path("other.npz").read_bytes()] * (name != "run.npz"):
        path.write_bytes(data)
        assert "left as it is" in cli(command, 2).stderr
        assert path.read_bytes() == data


def test_the_shell_saves_a_spec_only_over_a_spec(cli):
    write("notes.yaml", "mine: 1\n")
    assert (
        "is not a spec" in cli("shell xor", 2, "save a.yaml\nsave a.yaml\nsave notes.yaml\n").stderr
    )


@pytest.mark.parametrize("option", ["--curves", "--out"])
def test_a_sweep_never_writes_over_patterns_that_it_varies(cli, option):
    table("0,0,0 / 1,1,1", "A.csv")
    data = table("0,1,1 / 1,1,0", "B.csv").read_bytes()
    cli(f"sweep xor --vary patterns=A.csv,B.csv {option} B.csv", 2)
    assert Path("B.csv").read_bytes() == data


@pytest.mark.parametrize("checkpoint_seconds", [30, -1])
def test_a_run_that_diverges_does_not_replace_a_good_one(cli, monkeypatch, checkpoint_seconds):
    good = pdpsim.train("lms", save="good.npz")
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", checkpoint_seconds)
    said = cli("train good.npz --lrate 0.9 --snapshots 1 --save good.npz", 1).stderr
    assert "it is not saved" in said and "Saved the run" not in said
    assert_same_bits(pdpsim.load("good.npz"), good)
    assert "this run diverged" in refusal(pdpsim.train("good.npz", lrate=50).save, "good.npz")
    good.train(lrate=50, save="good.npz")
    assert_same_bits(pdpsim.load("good.npz"), good)
    pdpsim.train("lms", lrate=50, save="good.npz")  # a new run, which a script will look for there
    assert pdpsim.load("good.npz").status == "diverged"


@pytest.mark.parametrize("checkpoint_seconds", [30, -1])
def test_a_run_that_diverges_is_kept_beside_another_nets(cli, monkeypatch, checkpoint_seconds):
    pdpsim.train("xor", save="run.npz")
    good = Path("run.npz").read_bytes()
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", checkpoint_seconds)
    said = cli("train lms --lrate 0.9 --pace 1000 --save run.npz", 1).stderr
    assert "saved to run-2.npz" in said and "Saved the run" not in said
    shown = cli("shell run-2.npz", input="save run.npz\n")
    assert "saved to run-3.npz" in shown.stderr and "Saved to" not in shown.stdout
    assert Path("run.npz").read_bytes() == good
    assert [pdpsim.load(f"run-{k}.npz").status for k in (2, 3)] == ["diverged"] * 2
    assert len(list(Path().iterdir())) == 3


def fill_the_disk(monkeypatch, failures=100):
    outcomes = iter([True] * failures)

    def fsync(descriptor):
        if next(outcomes, False):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize(
    ("command", "typed", "result"),
    [
        ("train xor-handbook --save a.npz", None, "Solved in epoch 289"),
        ("train xor-handbook --save a.npz --format json", None, '"epochs":289'),
        ("shell xor-handbook", "train --save a.npz\n", "Solved in epoch 289"),
        ("sweep xor --seeds 3 --curves a.csv", None, "3 seeds"),
    ],
)
def test_results_are_shown_though_the_last_save_fails(cli, monkeypatch, command, typed, result):
    fill_the_disk(monkeypatch)
    shown = cli(command, 2, typed)
    assert result in shown.stdout and "Saved" not in shown.stderr
    assert shown.stderr.count("Error") == 1 and "no space left" in shown.stderr


def test_the_error_of_a_failed_save_has_the_run(monkeypatch):
    fill_the_disk(monkeypatch)
    with pytest.raises(pdpsim.PdpsimError, match="no space left") as caught:
        pdpsim.train("xor-handbook", save="a.npz")
    assert_same_bits(caught.value.run, pdpsim.train("xor-handbook"))


def test_a_failed_checkpoint_does_not_end_the_training(monkeypatch):
    fill_the_disk(monkeypatch, failures=1)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    pdpsim.train("xor-handbook", save="a.npz", watch_every=100)
    assert pdpsim.load("a.npz").epochs == 289


@posix_only
@pytest.mark.parametrize(
    ("names", "status"),
    # STOP makes two signals arrive together, though a busy machine may delay the second.
    [("TERM", -15), ("HUP", -1), ("INT " * 30, 130), ("STOP INT TERM CONT", -15)],
)
def test_a_signal_leaves_a_whole_run_and_no_stray_file(names, status):
    # The first checkpoint shows that training is under way.
    code = (
        "from pdpsim.storage import checkpoints as c; from pdpsim.cli.main import main;"
        " c.CHECKPOINT_SECONDS = 0.3; main()"
    )
    words = ["train", "xor", "--ecrit", "0", "--epochs", "1e9", "--save", "run.npz"]
    child = subprocess.Popen(
        [COMMAND[0], "-c", code, *words],
        preexec_fn=heeding_signals,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"PDPSIM_ENGINE": "interpreted"},
    )
    while not Path("run.npz").exists() and child.poll() is None:
        time.sleep(0.01)
    checkpoint = pdpsim.load("run.npz").epochs
    for name in names.split():
        child.send_signal(getattr(signal, f"SIG{name}"))
    said = child.communicate(timeout=60)[1].decode()
    assert child.returncode in (status, -2 if status == 130 else status)
    run = pdpsim.load("run.npz")
    assert (f"Stopped after {run.epochs:,} epoch" in said) == (status != 130)
    assert [path.name for path in Path().iterdir()] == ["run.npz"] and run.epochs >= checkpoint
    assert (run.tss == pdpsim.train("xor", ecrit=0, epochs=run.epochs).tss).all()


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("epochs", [7, None])
def test_signals_during_the_last_save_wait_for_it(monkeypatch, name, epochs):
    number, fsync, heard = getattr(signal, name), os.fsync, []

    def watch(run):
        if run.epochs == epochs:
            signal.raise_signal(number)

    monkeypatch.setattr(os, "fsync", lambda file: (signal.raise_signal(number), fsync(file)))
    usual = signal.signal(number, lambda *_: heard.append(pdpsim.load("run.npz").epochs))
    try:
        pdpsim.load("xor-handbook").train(save="run.npz", watch=watch, watch_every=1)
    except pdpsim.Interrupted as interruption:
        assert interruption.run.epochs == epochs
    finally:
        signal.signal(number, usual)
    assert heard == [epochs or 289] and [path.name for path in Path().iterdir()] == ["run.npz"]


def test_a_signal_before_the_first_epoch_saves_the_start_but_over_nothing(monkeypatch):
    trained = pdpsim.train("xor", save="old.npz")
    monkeypatch.setattr(
        "pdpsim.api.train.train_in_phases", lambda *_: map(signal.raise_signal, [2])
    )
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for name in ("old.npz", "new.npz"):
            with pytest.raises(pdpsim.Interrupted):
                pdpsim.train("xor", save=name)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert [pdpsim.load(name).epochs for name in ("old.npz", "new.npz")] == [trained.epochs, 0]


def test_a_saved_run_opens_however_large_it_is(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    run = pdpsim.train("xor", gcor=True, save="long.npz")
    assert_same_bits(pdpsim.load("long.npz"), run)
    np.savez_compressed("packed.npz", **np.load("long.npz"))
    assert "once unpacked" in refusal(pdpsim.load, "packed.npz")


def test_the_limit_on_snapshots_is_met_first_or_loses_nothing(monkeypatch):
    monkeypatch.setattr(limits, "KEPT_VALUES", 900)
    seen = []
    assert "--snapshots" in refusal(pdpsim.train, "xor", ecrit=0, snapshots=1, watch=seen.append)
    run = pdpsim.train("xor-handbook", snapshots=1)
    assert not seen and (run.status, run.snapshots) == ("solved", [*range(100), 289])


def test_the_limit_on_curves_is_met_before_any_run(cli):
    vary = "--vary update=pattern,epoch --vary epochs=5,2000000"
    assert "for a curve" in cli(f"sweep xor {vary} --curves c.csv --out runs.csv", 2).stderr
    assert not list(Path().iterdir())


def test_a_run_too_large_to_test_still_shows_its_training(cli, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_VALUES", 10)
    assert "Not solved after 5 epochs" in (shown := cli("train xor --epochs 5").stdout)
    assert "too many activations" in shown


@pytest.mark.parametrize(
    "words",
    [
        "test xor --only nobody",
        "test xor --at 2000000000",
        "analyze cluster xor",
        "plot cluster xor",
        "plot boundary xor --unit nobody",
        "weights xor --format yaml",
    ],
)
def test_what_would_fail_after_long_training_fails_at_its_start(cli, monkeypatch, words):
    monkeypatch.setattr(options, "REHEARSAL_SECONDS", 0)
    monkeypatch.setattr(limits, "COMPARED_PATTERNS", 3)
    monkeypatch.setattr(
        "pdpsim.storage.export.limits", type("L", (), vars(limits) | {"SPEC_VALUES": 4})
    )
    assert cli(f"{words} --train --ecrit 0 --epochs 1e9", 2).stderr.count("Error") == 1


def test_a_sweeps_cells_keep_no_nets_and_share_their_patterns():
    table("0 0 0 / 1 1 1", "b.pat")
    vary = {"hidden.size": "2-5", "patterns": ["b.pat"]}
    found = pdpsim.sweep("xor", seeds=2, epochs=1, vary=vary, out="runs.csv")
    sweep_page(found)
    assert not any("network" in vars(cell.model) for cell in found.grid.combinations)
    assert len({id(cell.model.patterns) for cell in found.grid.combinations}) == 1


def test_two_sweeps_cannot_share_one_file():
    refusals = []

    def begin_another(sweep):
        refusals.append(refusal(pdpsim.sweep, "xor", seeds=5, out="runs.csv"))

    pdpsim.sweep("xor", seeds=5, out="runs.csv", watch=begin_another)
    lines = Path("runs.csv").read_text().splitlines(keepends=True)
    assert "another sweep is writing" in refusals[0] and len(lines) == 6
    assert read_summary(write("twice.csv", "".join(lines + lines[1:])))[0]["runs"] == 5
