import csv
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pexpect
import pytest
from helpers import (
    COMMAND,
    heeding_signals,
    posix_only,
    process,
    random_patterns,
    strict_json,
    wait_for_rows,
    write,
)

import pdpsim

PRINTING = [
    *(
        f"{name} run.npz"
        for name in ("train", "test", "weights", "describe", "trace", "sweep --seeds 2")
    ),
    *(f"analyze {kind} run.npz" for kind in ("similarity", "cluster", "pca")),
]
DIVERGING = (
    "layers:\n  input: 1\n  output: {size: 1, bias: false}\npatterns: |\n  2 1\ntraining:"
    " {rule: delta, lrate: 1, init_range: 0}\n"
)


def epoch_rows(text):
    return [int(found) for found in re.findall(r"(?m)^ *(\d+) +\d+\.\d{4}$", text)]


def test_train_shows_about_twenty_epochs_a_verdict_and_the_weights(cli):
    text = cli("train xor-handbook").stdout
    assert epoch_rows(text) == [1, *range(20, 289, 20), 289]
    for part in (
        "bundled example",
        "seed 1",
        "1  1.0507",
        "Solved in epoch 289",
        "Weights into hidden",
        "bias",
    ):
        assert part in text
    assert epoch_rows(cli("train xor-handbook --every 1").stdout) == list(range(1, 290))
    assert epoch_rows(cli("train and").stdout) == list(range(1, 7))


def test_csv_and_json_hold_every_epoch_at_full_precision(cli):
    expected = pdpsim.train("xor").tss.tolist()
    assert strict_json(cli("train xor --every 50 --format json"))["tss"] == expected
    assert [
        float(row["tss"])
        for row in csv.DictReader(cli("train xor --format csv").stdout.splitlines())
    ] == expected


@pytest.mark.parametrize("command", [*PRINTING, "examples", "generate xor"])
def test_every_format_of_every_command(cli, command):
    pdpsim.train("semantic", epochs=2, save="run.npz")
    assert max(map(len, cli(command).stdout.splitlines())) <= 80
    assert strict_json(cli(f"{command} --format json"))
    rows = list(csv.reader(cli(f"{command} --format csv").stdout.splitlines()))
    assert len(rows) > 1
    assert len({len(row) for row in rows}) == 1


def test_exit_statuses(cli):
    cli("train xor-perceptron")
    cli("train xor-perceptron --check", 1)
    cli("train xor --check")
    assert (
        cli("train xro.yaml", 2).stderr
        == "Error: xro.yaml: there is no such file. Did you mean 'xor.yaml'?\n"
    )
    assert "Did you mean 'train'" in cli("trian xor", 2).stderr
    assert cli("--version").stdout == f"pdpsim {pdpsim.__version__}\n"


@pytest.mark.parametrize("lrate", [1, 1e200])
def test_divergence_is_explained_with_no_nan(cli, lrate):
    write("a.yaml", DIVERGING)
    result = cli(f"train a.yaml --lrate {lrate} --save run.npz", 1)
    assert "lower lrate" in " ".join(result.stdout.split())
    assert not re.search(r"\bnan\b|\binf\b", result.stdout)
    assert (
        strict_json(cli(f"train a.yaml --lrate {lrate} --format json", 1))["status"] == "diverged"
    )
    assert strict_json(cli("test run.npz --format json"))["patterns"]


def test_a_saturated_unit_gives_0_in_silence(cli):
    write(
        "a.yaml",
        "layers: {i: 1, o: {size: 1, bias: no}}\nconnections:"
        " [{from: i, to: o, weights: -1000}]\npatterns: |\n  1 0\n",
    )
    result = cli("test a.yaml --format json")
    assert (strict_json(result)["patterns"][0]["output"], result.stderr) == ([0], "")


@pytest.mark.parametrize(("target", "able"), [(4, "relu or linear"), (-1, "tanh or linear")])
def test_an_unreachable_target_is_said_before_training(cli, target, able):
    write("p.pat", f"0 1 {target}\n")
    result = cli("train xor --patterns p.pat --epochs 1")
    assert result.output.startswith(f"Warning: The target {target} cannot be reached")
    assert able in result.stderr


def test_a_large_net_gets_a_summary(cli):
    inputs, targets = random_patterns(300, 784, 10)
    np.savez("data.npz", inputs=inputs, targets=targets)
    write(
        "a.yaml",
        "layers: {input: 784, hidden: 128, output: 10}\npatterns: data.npz\ntraining:"
        " {epochs: 2, update: 50}",
    )
    for command in (
        "train a.yaml --save run.npz",
        "test run.npz",
        "weights run.npz",
        "describe run.npz",
    ):
        assert 10 < len(cli(command).stdout.splitlines()) < 60


def test_a_narrow_terminal_cuts_tables_and_not_numbers(cli, monkeypatch):
    def numbers(text):
        return sorted(re.findall(r"-?\d\.\d{3}\b", text))

    wide = cli("train encoder-838").stdout
    monkeypatch.setenv("COLUMNS", "30")
    narrow = cli("train encoder-838").stdout
    assert max(map(len, narrow.splitlines())) <= 30
    assert numbers(narrow) == numbers(wide)


@pytest.mark.parametrize(
    "command", ["analyze cluster xor", "plot hidden xor", "report xor --out a.html"]
)
def test_random_weights_are_not_passed_off_as_a_result(cli, command):
    assert "--train" in cli(command, 2).stderr
    cli(f"{command} --train")
    cli(f"{command} --at 0")


def test_a_test_of_an_untrained_net_says_so(cli):
    assert "Untrained" in cli("test xor").stdout
    assert "Untrained" in cli("weights xor --format csv").stderr


HOSTILE = ["[red]a", "<script>", "=1+1", "$x^$", "\x1b[2J"]


def hostile_run():
    layers = {"[b]in": HOSTILE[:2], "<i>": HOSTILE[2:4], "@out": HOSTILE[4:]}
    patterns = {"inputs": np.eye(5, 2), "targets": [0, 1, 1, 0, 0], "names": HOSTILE}
    pdpsim.train(
        {"description": "</title><script>", "layers": layers, "patterns": patterns}, save="run.npz"
    )


@pytest.mark.parametrize("command", [each for each in PRINTING if "sweep" not in each])
def test_names_stay_text_in_tables_and_csv(cli, command):
    hostile_run()
    text = cli(command).stdout
    assert "\x1b" not in text
    assert "[red]a" in text
    cells = [
        cell
        for row in csv.reader(cli(f"{command} --format csv").stdout.splitlines())
        for cell in row
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "@")) or "\x1b" in cell]


def test_names_stay_text_in_figures_and_the_report(cli):
    hostile_run()
    cli("plot network run.npz --out a.svg")
    assert "<!-- $x^$ -->" in Path("a.svg").read_text(encoding="utf-8")
    cli("report run.npz --out a.html")
    page = Path("a.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_copied_examples_run_and_edits_are_kept(cli):
    cli("examples --copy labs")
    assert "bundled" not in cli("train labs/xor.yaml").stdout
    write("labs/xor.yaml", "mine")
    cli("examples --copy labs")
    assert Path("labs/xor.yaml").read_text() == "mine"


def test_an_output_never_replaces_an_input(cli):
    cli("train xor --save run.npz")
    cli("train run.npz --save run.npz")
    write("p.csv", "0,1,1\n")
    for command in (
        "report run.npz --out run.npz",
        "sweep xor --patterns p.csv --out p.csv",
        "sweep xor --patterns p.csv --curves p.csv",
        "sweep xor --out r.csv --curves r.csv",
    ):
        assert "one of the command's inputs" in cli(command, 2).stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("command", ["train", "plot error --train", "analyze cluster --train"])
def test_a_terminal_without_unicode(encoding, command):
    write("p.pat", "猫 0 1 1\nb 1 1 0\n")
    done = process(
        *command.split(), "xor", "--patterns", "p.pat", env={"PYTHONIOENCODING": encoding}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"\\u2" not in done.stdout


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_closed_pipe_ends_quietly(form):
    child = subprocess.Popen(
        [*COMMAND, "test", "elman-xor", "--all", "--at", "0", "--format", form],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    child.stdout.read(10)
    child.stdout.close()
    assert (child.wait(), b"Error" in child.stderr.read()) == (0, False)


@posix_only
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_weights_are_coloured_by_sign_on_a_terminal(monkeypatch, env, coloured):
    for name, value in {"TERM": "xterm", **env}.items():
        monkeypatch.setenv(name, value)
    text = pexpect.run(" ".join([*COMMAND, "train", "xor"]), encoding="utf-8")
    assert (
        bool(re.search(r"\x1b\[91m +-\d", text))
        == bool(re.search(r"\x1b\[36m +\d", text))
        == coloured
    )


@posix_only
def test_ctrl_c_prints_and_saves_what_there_is(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    child = pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], *["train", "xor", "--ecrit", "0", "--epochs", "1e12", "--save", "a.npz"]],
        encoding="utf-8",
        timeout=120,
        preexec_fn=heeding_signals,
    )
    child.expect(r"epoch [\d,]+, tss \d")  # the progress bar
    child.sendintr()
    child.expect("Interrupted after")
    child.expect(pexpect.EOF)
    assert child.wait() == 130
    saved = pdpsim.load("a.npz")
    assert saved.status == "interrupted"
    assert (
        saved.progress.weights == pdpsim.train("xor", ecrit=0, epochs=saved.epochs).progress.weights
    ).all()


@posix_only
def test_ctrl_c_in_a_sweep_keeps_the_rows():
    child = subprocess.Popen(
        [*COMMAND, "sweep", "xor", "--seeds", "5000000", "--out", "r.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=heeding_signals,
    )
    wait_for_rows(Path("r.csv"), child)
    child.send_signal(signal.SIGINT)
    assert b"goes on from" in child.communicate()[1]
    assert child.returncode == 130
    assert "running" not in Path("r.csv").read_text()


@posix_only
def test_watch_shows_the_net_as_it_changes(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    text = pexpect.run(
        " ".join([*COMMAND, "train", "xor-handbook", "--watch", "--pace", "1000"]), encoding="utf-8"
    )
    for part in ("epoch 100 ", "epoch 200 ", "Weights into hidden", "Solved in epoch 289"):
        assert part in text


def test_shell_completion():
    env = {
        "_PDPSIM_COMPLETE": "bash_complete",
        "COMP_WORDS": "pdpsim train --mom",
        "COMP_CWORD": "2",
    }
    assert b"--momentum" in process(env=env).stdout
