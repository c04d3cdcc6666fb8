"""The progress bar and the live screens, on a terminal and a clock that are stand-ins."""

import io
import re
import sys

import numpy as np
import pytest
from helpers import net, random_patterns

import pdpsim
from pdpsim.display import live


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Clock:
    """A stand-in for the `time` module, in which only sleeping takes any time."""

    def __init__(self):
        self.seconds = 0.0

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(live, "time", clock)
    return clock


def terminal_on_stderr(monkeypatch):
    """Call this within a test, since pytest puts its own stderr back after the fixtures."""
    terminal = Terminal()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    return terminal


def test_a_progress_bar_appears_only_once_the_work_has_lasted(clock, monkeypatch):
    terminal = terminal_on_stderr(monkeypatch)
    with live.progress_bar() as update:
        update(1, 3, "early")
        clock.sleep(1)
        update(2, 3, "late")
        update(3, 3, "last")
    assert "last" in terminal.getvalue() and "early" not in terminal.getvalue()


def test_a_progress_bar_is_not_written_to_a_file(clock, capsys):
    with live.progress_bar() as update:
        clock.sleep(1)
        update(1, 2, "late")
    assert capsys.readouterr().err == ""


def test_watched_settling_skips_cycles_to_keep_pace_and_ends_on_the_last(clock, monkeypatch):
    settled = pdpsim.load("necker").settle(cycles=8)
    terminal = terminal_on_stderr(monkeypatch)
    live.watch_settling(settled, pace=30)
    assert set(re.findall(r"cycle (\d+)", terminal.getvalue())) == {"2", "5", "8"}
    assert clock.seconds == pytest.approx(0.3)


def test_settling_is_not_played_to_a_file(clock):
    live.watch_settling(pdpsim.load("necker").settle(cycles=8), pace=30)
    assert clock.seconds == 0


def test_watched_training_is_held_to_its_pace(clock, monkeypatch):
    runs = [pdpsim.train("xor", epochs=epochs) for epochs in (1, 7)]
    terminal = terminal_on_stderr(monkeypatch)
    with live.live_screen(pace=2) as watch:
        for run in runs:
            watch(run)
    assert clock.seconds == 3.5
    assert f"epoch 7   tss {runs[1].tss[6]:.4f}" in terminal.getvalue()


def test_the_usual_pace_takes_a_minute_but_is_slow_for_the_perceptron():
    examples = [("xor", 600), ("xor", 6), ("or", 600)]
    paces = [live.usual_pace(pdpsim.load(name, epochs=epochs)) for name, epochs in examples]
    assert paces == [10, 2, 2]


def test_the_live_screen_has_numbers_if_they_fit_and_otherwise_shades():
    run = pdpsim.load(net(2, 9, 9, patterns=random_patterns(12, 2, 9)))
    _, (table,), _ = live.frame(run, width=47, height=30)
    assert [column.heading for column in table.columns] == ["pattern", "output", "hidden"]
    assert {len(cell) for column in table.columns[1:] for cell in column.cells} == {9}
    run = pdpsim.load(net(2, 3, 2, patterns=random_patterns(12, 2, 2)))
    _, (table,), _ = live.frame(run, width=47, height=30)
    assert [column.heading for column in table.columns] == ["pattern", "h1", "h2", "h3", "o1", "o2"]
    shown = np.array(table.columns[-1].cells, dtype=float)
    np.testing.assert_allclose(shown, run.test().outputs[:8, 1], atol=5e-4)
