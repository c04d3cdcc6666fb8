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
from pdpsim.cli.shell.actions import ACTIONS, Quit, meant
from pdpsim.cli.shell.session import Session
from pdpsim.cli.streams import can_prompt
from pdpsim.display.heading import heading
from pdpsim.display.page import STRONG, Paragraph
from pdpsim.display.terminal import show

STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")  # or else quoted text, to be kept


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
    session = Session()
    if model:
        session.hold(open_model(model, options))
        show(heading(session.run.model))
    else:
        warn_of_unused(SPEC_OPTIONS, "no MODEL is given")
    with suppress(Quit):
        if script or not can_prompt():
            follow(session, script)
        else:
            converse(session)


def converse(session: Session) -> None:
    from pdpsim.cli.shell.prompt import typed_lines

    show([Paragraph("Type `help` for the commands, and `quit` to leave.")])
    for line in typed_lines(session):
        try:
            with suppress(click.exceptions.Exit), errors_as_messages():
                obey(session, line)
        except Quit:
            return
        except Exception:  # the net outlives any mistake, even one of pdpsim's own
            traceback.print_exc()


def script_lines(script: Path | None) -> Iterator[str]:
    if script:
        yield from read_text(script).split("\n")
        return
    for data in sys.stdin.buffer:  # a line at a time, so that another program can hold a dialogue
        data += sys.stdin.buffer.read() if b"\0" in data else b""  # UTF-16 cannot be cut by line
        yield from decode(data, "stdin").removesuffix("\n").split("\n")


def follow(session: Session, script: Path | None) -> None:
    for number, line in enumerate(script_lines(script), 1):
        try:
            if words_of(line):
                show([Paragraph(""), Paragraph(f"pdp> {line.strip()}", STRONG)])
                obey(session, line)
                sys.stdout.flush()
        except PdpsimError as error:
            raise PdpsimError(error.message, f"{script or 'stdin'}:{number}") from None


def words_of(line: str) -> list[str]:
    lexer = shlex.shlex(COMMENT.sub(r"\1", line.translate(STRAIGHT_QUOTES)), posix=True)
    lexer.whitespace_split = True
    lexer.escape = lexer.commenters = ""  # a backslash or a # may be part of a path
    try:
        return list(lexer)
    except ValueError:
        raise PdpsimError("a quote is not closed. Close it.") from None


def obey(session: Session, line: str) -> None:
    if not (words := words_of(line)):
        return
    try:
        ACTIONS[meant(words[0])].action(session, words[1:])
    except click.ClickException as error:
        raise PdpsimError(f"{error.format_message()} See `help {meant(words[0])}`.") from None
    except click.exceptions.Exit:  # after --help
        pass
