"""The `pdpsim` command, which finds the subcommand that is meant and runs it."""

import atexit
import gc
import sys
from typing import Any

import click

from pdpsim import __version__
from pdpsim.base import blas_threads
from pdpsim.base.errors import PdpsimError, unknown
from pdpsim.cli.base import COMMANDS, GROUPS, errors_as_messages, print_message
from pdpsim.cli.commands import find_command
from pdpsim.cli.streams import discard, ignoring_closed_pipe, is_closed_pipe, prepare_streams


class Commands(click.Group):
    """The group of pdpsim's subcommands, each of which is imported only when it is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Return the subcommand of this name, or fail with a hint at what was meant."""
        if cmd_name in COMMANDS:
            return find_command(cmd_name)
        if ctx.resilient_parsing:  # the user has pressed Tab, so nothing is reported
            return None
        from pdpsim.cli.shell.actions import ACTIONS

        if cmd_name in ACTIONS and cmd_name != "help":
            message = f"`{cmd_name}` is typed in the shell. Start that with `pdpsim shell MODEL`."
        else:
            message = unknown("command", cmd_name, COMMANDS)
        return ctx.fail(message)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the list of commands in `pdpsim --help`, in groups whose columns line up."""
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), about) for name, about in group.items()])

    def main(self, *arguments: Any, **options: Any) -> Any:
        blas_threads.start_with_one()
        prepare_streams()
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand, and turn its errors into messages. A closed pipe is no error."""
        with errors_as_messages():
            try:
                try:
                    return super().invoke(ctx)
                finally:  # a write that fails must do so here, where it can be reported
                    with ignoring_closed_pipe(sys.stdout):
                        sys.stdout.flush()
            except OSError as error:
                discard(sys.stdout)
                if is_closed_pipe(error):
                    raise click.exceptions.Exit(0) from None
                reason = error.strerror or error
                raise PdpsimError(f"{reason}.", error.filename or "output") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pdpsim", message="%(prog)s %(version)s")
def main() -> None:
    """Train and examine the networks of Parallel Distributed Processing.

    \b
    Examples:
      pdpsim train xor.yaml
      pdpsim train --help
    """
    atexit.register(gc.freeze)  # else Python searches all of numba's objects for garbage first
    send_notices_to_stderr()


def send_notices_to_stderr() -> None:
    """Have pdpsim's logger print its notices and warnings on stderr, and nowhere else."""
    import logging

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            prefix = "Warning: " if record.levelno >= logging.WARNING else ""
            # This form of the message names options, where the usual one names Python's keywords.
            print_message(prefix + vars(record)["with_options"])

    logger = logging.getLogger("pdpsim")
    logger.handlers = [Notices()]
    logger.propagate = False
    logger.setLevel(logging.INFO)
