"""`pdpsim shell`: read the shell's commands from a prompt, a file or a pipe, and run them."""

import re
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import decode, read_text
from pdpsim.cli.base import Command, errors_as_messages
from pdpsim.cli.options import MORE_OPTIONS, SPEC_OPTIONS, open_model, spec_options, warn_of_unused
from pdpsim.cli.shell.actions import ACTIONS, Quit, full_command_name
from pdpsim.cli.shell.session import Session
from pdpsim.cli.streams import can_prompt
from pdpsim.display.heading import heading
from pdpsim.display.page import STRONG, Paragraph
from pdpsim.display.terminal import show

# A line that is pasted from a word processor may have curly quotes, and a dash for two hyphens.
CURLY_SINGLE_QUOTES = re.compile("‘([^‘’]*)’")
LONG_DASH = re.compile(r"(?<=\s)[–—](?=[a-z]{2})")
STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
# This matches a comment, or else quoted text as group 1, so that a # in quotes is kept.
COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")


@click.command("shell", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model", required=False)
@click.option(
    "--script",
    type=Path,
    metavar="FILE",
    help="Take the commands from a file, and stop at the first error.",
)
@spec_options()
def command(model: str | None, script: Path | None, **options: Any) -> None:
    """Explore a net step by step: train a little, look, change something, go on.

    Type `help` in the shell for its commands. They can also come from a file or a pipe.

    \b
    Example:
      pdpsim shell xor
    """
    session = click.get_current_context().obj or Session()  # a worksheet gives it one to keep
    if model:
        session.set_run(open_model(model, options, has_heading=True))
        show(heading(session.run.model))
    else:
        warn_of_unused(SPEC_OPTIONS, "no MODEL is given")
    with suppress(Quit):
        if script or not can_prompt():
            run_script(session, script)
        else:
            run_prompt(session)


def run_prompt(session: Session) -> None:
    """Run the commands that are typed at the prompt. An error is shown, and the shell goes on."""
    from pdpsim.cli.shell.prompt import typed_lines

    show([Paragraph("Type `help` for the commands, and `quit` to leave.")])
    for line in typed_lines(session):
        try:
            with suppress(click.exceptions.Exit), errors_as_messages():
                run_line(session, line)
        except Quit:
            return
        except Exception:  # the net outlives any mistake, even one of pdpsim's own
            traceback.print_exc()


def script_lines(script: Path | None) -> Iterator[str]:
    """Yield the lines of a script, or those of stdin if there is no script."""
    if script:
        yield from read_text(script).split("\n")
        return
    for data in sys.stdin.buffer:  # a line at a time, so that another program can hold a dialogue
        if b"\0" in data:  # this is UTF-16, whose bytes cannot be cut into lines
            data += sys.stdin.buffer.read()
        yield from decode(data, "stdin").removesuffix("\n").split("\n")


def run_script(session: Session, script: Path | None) -> None:
    """Echo and run each line of a script or of stdin. An error stops it, and names the line."""
    for number, line in enumerate(script_lines(script), 1):
        try:
            if words_of(line):
                show([Paragraph(""), Paragraph(f"pdp> {line.strip()}", STRONG)])
                run_line(session, line)
                sys.stdout.flush()
        except PdpsimError as error:
            raise PdpsimError(error.message, f"{script or 'stdin'}:{number}") from None


def words_of(line: str) -> list[str]:
    """Split a line into words, leaving out any comment. Text in quotes is one word."""
    line = CURLY_SINGLE_QUOTES.sub(r'"\1"', LONG_DASH.sub("--", line.translate(STRAIGHT_QUOTES)))
    without_comment = COMMENT.sub(r"\1", line)
    lexer = shlex.shlex(without_comment, posix=True)
    lexer.whitespace_split = True
    lexer.escape = lexer.commenters = ""  # a backslash or a # may be part of a path
    try:
        return list(lexer)
    except ValueError:
        raise PdpsimError("a quote is not closed. Close it.") from None


def run_line(session: Session, line: str) -> None:
    """Run the command on one line, if the line has one."""
    words = words_of(line)
    if not words:
        return
    name = full_command_name(words[0])
    try:
        ACTIONS[name].action(session, words[1:])
    except click.ClickException as error:
        raise PdpsimError(f"{error.format_message()} See `help {name}`.") from None
    except click.exceptions.Exit:  # click raises this after --help
        pass
