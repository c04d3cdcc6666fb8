"""The `pdpsim` command. Subcommands are imported when they are called, to start quickly."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any

import click

from pdpsim import __version__
from pdpsim.errors import PdpsimError, unknown, warn
from pdpsim.notation import visible

NOT_SOLVED, BAD_INPUT, INTERRUPTED = 1, 2, 130

COMMANDS = {
    "train": "Train a net, and print tss by epoch, a verdict and the weights.",
    "test": "Show what a net does with each pattern.",
    "settle": "Show a net's activations cycle by cycle.",
    "weights": "Print or export a net's weights.",
    "describe": "Show a net's layers, its settings and facts about its patterns.",
    "trace": "Show the arithmetic of each presentation.",
    "sweep": "Train many seeds at many settings.",
    "analyze": "Compare what a layer makes of the patterns.",
    "plot": "Draw a net or its training, in the terminal or to a file.",
    "report": "Write one HTML page about a run.",
    "shell": "Explore a net step by step.",
    "examples": "List the bundled networks, or copy them out.",
    "generate": "Write a standard set of patterns.",
    "import": "Convert a 1988 PDP or a tlearn project.",
}


def find_command(name: str) -> click.Command:
    module = f"pdpsim.cli.{name}{'_' * (name == 'import')}"
    if module not in sys.modules:
        # Imports make many objects and no garbage, so collecting among them only slows the start.
        gc.disable()
        import_module(module)
        gc.freeze()
        gc.enable()
    command = sys.modules[module].command
    command.short_help = COMMANDS[name]
    return command


@contextmanager
def while_read(stream: IO[str]) -> Iterator[None]:
    """Once `| head` has seen all that it wants, the command goes on to its end and its status."""
    try:
        yield
    except BrokenPipeError:
        discard(stream)


def discard(stream: IO[str]) -> None:
    """Else Python tries the failed write again as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    try:
        click.echo(visible(message), err=True)
    except OSError:  # no one is listening, which is no reason to stop
        discard(sys.stderr)


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """The one place where an error becomes a message and an exit status."""
    try:
        yield
    except (PdpsimError, MemoryError) as error:
        message = (
            error.message if isinstance(error, PdpsimError) else "out of memory. Try a smaller job."
        )
        tell(f"Error: {message}")
        raise click.exceptions.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        tell("Interrupted.")
        raise click.exceptions.Exit(INTERRUPTED) from None


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in dict.fromkeys(given):
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1 and not ctx.resilient_parsing:
                warn(f"{option.opts[0]} is given more than once. Only the last is used.")
        return super().parse_args(ctx, args)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return find_command(cmd_name)
        return None if ctx.resilient_parsing else ctx.fail(unknown("command", cmd_name, COMMANDS))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        with errors_as_messages():
            try:
                try:
                    return super().invoke(ctx)
                finally:
                    with while_read(sys.stdout):
                        sys.stdout.flush()
            except OSError as error:
                discard(sys.stdout)
                if isinstance(error, BrokenPipeError):
                    raise click.exceptions.Exit(0) from None
                raise PdpsimError(
                    f"{error.strerror or error}.", error.filename or "output"
                ) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pdpsim", message="%(prog)s %(version)s")
def main() -> None:
    """Train and examine the networks of Parallel Distributed Processing.

    \b
    Example:
      pdpsim train xor.yaml
    """
    import logging

    atexit.register(gc.freeze)  # else Python searches all of numba's objects for garbage first

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            prefix = "Warning: " if record.levelno >= logging.WARNING else ""
            tell(prefix + vars(record)["with_options"])

    logger = logging.getLogger("pdpsim")
    logger.handlers, logger.propagate = [Notices()], False
    logger.setLevel(logging.INFO)
