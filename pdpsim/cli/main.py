"""The `pdpsim` command, which finds the subcommand that is meant and runs it."""

import atexit
import gc
import sys
from typing import Any

import click

from pdpsim import __version__
from pdpsim.base.errors import PdpsimError, unknown
from pdpsim.cli.base import COMMANDS, GROUPS, errors_as_messages, tell
from pdpsim.cli.commands import find_command
from pdpsim.cli.streams import discard, is_closed_pipe, prepare_streams, while_read


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return find_command(cmd_name)
        if ctx.resilient_parsing:
            return None
        from pdpsim.cli.shell.actions import ACTIONS

        is_of_shell = cmd_name in ACTIONS and cmd_name != "help"
        hint = f"`{cmd_name}` is typed in the shell. Start that with `pdpsim shell MODEL`."
        return ctx.fail(hint if is_of_shell else unknown("command", cmd_name, COMMANDS))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), about) for name, about in group.items()])

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with errors_as_messages():
            try:
                try:
                    return super().invoke(ctx)
                finally:
                    with while_read(sys.stdout):
                        sys.stdout.flush()
            except OSError as error:
                discard(sys.stdout)
                if is_closed_pipe(error):
                    raise click.exceptions.Exit(0) from None
                raise PdpsimError(
                    f"{error.strerror or error}.", error.filename or "output"
                ) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pdpsim", message="%(prog)s %(version)s")
def main() -> None:
    """Train and examine the networks of Parallel Distributed Processing.

    \b
    Examples:
      pdpsim train xor.yaml
      pdpsim train --help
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
