"""Carrying out a worksheet's steps in this process, and keeping what each prints or draws."""

import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import click

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import explained
from pdpsim.base.safe_writing import ANY, check_output, write_text
from pdpsim.cli.base import errors_as_messages
from pdpsim.cli.commands import shell
from pdpsim.cli.main import main
from pdpsim.cli.shell.actions import Quit
from pdpsim.cli.shell.session import Session
from pdpsim.cli.worksheet.steps import File, Outcome, Step, Typed, Unclosed

OTHER_SHELLS_SIGNS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
FIGURE_ENDINGS = (".png", ".svg")
OWN_FAULT = 70  # the status of a step in which pdpsim itself went wrong


class Transcript(io.StringIO):
    """A stream that keeps the beginning of what is written to it, up to a limit."""

    def write(self, text: str) -> int:
        room = limits.WORKSHEET_OUTPUT_CHARACTERS - self.tell()
        if room >= 0:
            super().write(
                text if len(text) <= room else f"{text[:room]}\n(The rest is left out.)\n"
            )
        return len(text)


class Performer:
    """It carries out steps in the present folder. pdpsim's shell stays open between them."""

    def __init__(self) -> None:
        self.session = Session()

    def perform(self, step: Step) -> Outcome:
        """Carry out a step, and return its outcome. An error is returned, and not raised."""
        figures_before = figure_stamps()
        transcript = Transcript()
        status = 0
        with redirect_stdout(transcript), redirect_stderr(transcript), no_keyboard():
            try:
                with errors_as_messages():
                    self.carry_out(step)
            except click.exceptions.Exit as ending:
                status = ending.exit_code
            except click.ClickException as error:
                error.show()
                status = error.exit_code
            except Exception:  # the later steps outlive any mistake, even one of pdpsim's own
                traceback.print_exc()
                status = OWN_FAULT
        figures = {}
        if isinstance(step, Typed):
            drawn = figure_stamps().items() - figures_before.items()
            figures = {path.as_posix(): path.read_bytes() for path, _ in sorted(drawn)}
        return Outcome(status, transcript.getvalue(), figures)

    def carry_out(self, step: Step) -> None:
        if isinstance(step, Unclosed):
            raise PdpsimError(
                "this block is not closed. End it with a line of three backticks: ```"
            )
        if isinstance(step, File):
            write_file(Path(step.name), step.text)
        elif step.is_for_shell:
            with suppress(Quit):
                shell.run_line(self.session, step.text)
        else:
            words, file = command_words(step.text)
            with output_to(file):
                self.run_command(words)

    def run_command(self, words: list[str]) -> None:
        """Run what follows `pdpsim`. A shell that it opens becomes the one for `pdp>` lines."""
        session = None
        if words[:1] == ["shell"]:
            session = self.session = Session()
        status = main.main(words, "pdpsim", standalone_mode=False, obj=session)
        if status:
            raise click.exceptions.Exit(status)


def command_words(text: str) -> tuple[list[str], Path | None]:
    """Return the words that follow `pdpsim`, and any file that a final `> FILE` names."""
    words = shell.words_of(text)
    if words[0].lower() != "pdpsim":
        raise PdpsimError(f"a worksheet runs only pdpsim, and not {quoted(words[0])}. Remove it.")
    if words[-1].startswith(">") and words[-1][1:2] not in ("", ">"):
        words[-1:] = [">", words[-1][1:]]
    file = None
    if len(words) > 2 and words[-2] == ">":
        file = Path(words[-1])
        words = words[:-2]
    for word in words:
        if word in OTHER_SHELLS_SIGNS:
            message = f"a worksheet cannot use {quoted(word)}."
            raise PdpsimError(f"{message} Write one pdpsim command on each line.")
    return words[1:], file


def write_file(path: Path, text: str) -> None:
    with explained(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
    check_output(path, ANY)
    write_text(path, text)


@contextmanager
def output_to(path: Path | None) -> Iterator[None]:
    """Send stdout to a file within a `with` block, if a file is given."""
    if path is None:
        yield
        return
    with explained(path, "write"):
        file = path.open("w", encoding="utf-8", newline="")
    with file, redirect_stdout(file):
        yield


@contextmanager
def no_keyboard() -> Iterator[None]:
    """Make stdin empty within a `with` block."""
    keyboard = sys.stdin
    sys.stdin = io.TextIOWrapper(io.BytesIO())
    try:
        yield
    finally:
        sys.stdin = keyboard


def figure_stamps() -> dict[Path, tuple[int, int]]:
    """Return, for each figure in the present folder, some numbers that change if it is redrawn."""
    paths = (path for path in Path().rglob("*") if path.suffix.lower() in FIGURE_ENDINGS)
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths if path.is_file()}
