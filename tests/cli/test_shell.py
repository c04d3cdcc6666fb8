from pathlib import Path

import numpy as np
import pexpect
import pytest
from helpers import COMMAND, assert_same_bits, heeding_signals, posix_only, write

import pdpsim


def saved_after(cli, model, script):
    cli(f"shell {model}", input=f"{script}\nsave a.npz\n")
    return pdpsim.load("a.npz")


@pytest.mark.parametrize("order", ["sequential", "shuffled"])
def test_ten_short_trainings_equal_one_long_one(cli, order):
    run = saved_after(cli, f"xor-handbook --ecrit 0 --order {order}", "train 30\n" * 10)
    assert_same_bits(run, pdpsim.train("xor-handbook", ecrit=0, epochs=300, order=order))
    assert run.settings["epochs"] == 1000


def test_steps_are_the_presentations_of_training(cli):
    assert np.allclose(saved_after(cli, "or", "step\nstep").progress.weights, [-0.5, 0.7, 0.1])
    stepped = saved_after(cli, "xor --update pattern --order shuffled", "step 6\ntrain 3")
    assert_same_bits(stepped, pdpsim.train("xor", update="pattern", order="shuffled", epochs=4))


def test_set_changes_a_setting_a_weight_or_a_bias(cli):
    run = saved_after(
        cli,
        "xor",
        "set i1->h2 3\nset weight h1 o1 −2\nset bias h1 0,5\nset threshold o1 4\nset param"
        " lrate .1\nset momentum=0",
    )
    found = (
        run.weights["input->hidden"][1, 0],
        run.weights["hidden->output"][0, 0],
        run.biases["hidden"][0],
        run.biases["output"][0],
    )
    assert (*found, run.settings["lrate"], run.settings["momentum"]) == (3, -2, 0.5, -4, 0.1, 0)


def test_reset_keeps_the_seed_and_newstart_takes_the_next(cli):
    assert_same_bits(saved_after(cli, "xor", "train 5\nreset\ntrain"), pdpsim.train("xor"))
    larger = saved_after(cli, "xor", "train 5\nnewstart\nset layers.hidden.size 3\ntrain")
    assert_same_bits(larger, pdpsim.train("xor", seed=2, set={"layers.hidden.size": 3}))


def test_the_handbooks_commands(cli):
    run = saved_after(cli, "xor", "set nepochs 3\nptrain\nstrain\ntall")
    assert_same_bits(run, pdpsim.train("xor", epochs=3, order="shuffled").train(order="sequential"))


def test_looking_gives_what_the_command_line_gives(cli):
    text = cli(
        "shell",
        input="lo xor\ntr\nsa a.npz\nte p01\nw\npl error\nan cluster\n"
        "pat\nsh\nhelp\nhelp test\nq\nnever run",
    ).stdout
    for command in (
        "test a.npz --only p01",
        "weights a.npz",
        "plot error a.npz",
        "analyze cluster a.npz",
    ):
        below_heading = cli(command).stdout.partition("\n\n")[2]
        assert below_heading and below_heading in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("!ls", "unknown command"),
        ("s", "could be step, set"),
        ("set lrate x", "must be a number"),
        ("test --nosuch", "No such option"),
        ("load 'a", "not closed"),
        ("train -1", "whole number"),
    ],
)
def test_an_error_in_a_script_stops_it_with_its_line(cli, line, message):
    result = cli("shell xor", 2, input=f"# a comment\n{line}\nshow\n")
    assert result.stderr.startswith("Error: stdin:2: ")
    assert message in result.stderr
    assert "Trained for" not in result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_as_windows_saves_it(cli, encoding):
    data = "LOAD\xa0or\r\n\r\nTrain\t5  # go\r\nsave “é a.npz”\r\n".encode(encoding)
    assert "Solved in epoch 2" in cli("shell", input=data).stdout
    assert "Saved to é a.npz" in cli(f"shell --script {write('s.txt', data)}").stdout


@posix_only
@pytest.mark.parametrize("word", ["quit", "exit"])
def test_quit_leaves_the_shell_at_a_terminal(monkeypatch, word):
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "shell"], encoding="utf-8", timeout=60)
    child.expect("pdp>")
    child.send(f"{word}\r")
    assert child.expect([pexpect.EOF, "Traceback"]) == 0 == child.wait()


@posix_only
def test_at_a_terminal_there_is_completion_and_history_and_the_net_outlives_mistakes(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    child = pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], "shell", "xor-handbook"],
        encoding="utf-8",
        timeout=120,
        preexec_fn=heeding_signals,
    )

    def answer(keys, expected):
        child.expect("pdp>")
        child.send(keys)
        child.expect(expected)

    answer("train 30\r", "after 30 epochs")
    answer("\x1b[A\r", "after 60 epochs")
    answer("set mome\t", "ntum")
    child.send(" 2\r")
    child.expect("Error: .*momentum must be")
    answer("half a line\x03", "\n")
    answer("train 1e12 --ecrit 0\r", r"epoch [\d,]+, tss \d")
    child.sendintr()
    child.expect(r"Interrupted after ([\d,]+) epochs")
    answer("show\r", f"Trained for {child.match[1]} epochs")
    answer("\x04", pexpect.EOF)
    assert child.wait() == 0


def test_only_a_word_that_begins_with_a_hash_begins_a_comment(cli):
    Path("C#").mkdir()
    cli("shell or", input='train # it\'s quick\nsave C#/a.npz\nsave "b #1.npz"\n')
    assert pdpsim.load("C#/a.npz").epochs == pdpsim.load("b #1.npz").epochs == 2


def test_too_many_steps_are_refused_and_not_cut_short(cli):
    assert "Use `train`" in cli("shell xor", 2, input="step 1500\n").stderr
