"""What all commands share: their list, exit statuses, error messages and option parsing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from pdpsim.base.errors import PdpsimError, warn
from pdpsim.base.notation import visible
from pdpsim.cli.streams import discard

# These are the exit statuses.
NOT_SOLVED = FAILED = 1  # the second is for a worksheet in which a command fails
BAD_INPUT = 2
INTERRUPTED = 130

# `pdpsim --help` lists the commands under these headings, each with its summary.
GROUPS = {
    "Run a net": {
        "train": "Train a net, and print tss by epoch, a verdict and the weights.",
        "test": "Show what a net does with each pattern.",
        "predict": "Give the class or the amount for each row of a file.",
        "settle": "Show a net's activations cycle by cycle.",
        "sweep": "Train many seeds at many settings.",
        "shell": "Explore a net step by step.",
    },
    "Look inside it": {
        "describe": "Show a net's layers, its settings and facts about its patterns.",
        "weights": "Print or export a net's weights.",
        "trace": "Show the arithmetic of each presentation.",
        "analyze": "Compare what a layer makes of the patterns.",
        "plot": "Draw a net or its training, in the terminal or to a file.",
        "report": "Write one HTML page about a run.",
    },
    "Get nets and patterns": {
        "examples": "List the bundled networks, or copy them out.",
        "generate": "Write a standard set of patterns.",
        "import": "Convert a 1988 PDP or a tlearn project.",
    },
}
COMMANDS = {name: about for group in GROUPS.values() for name, about in group.items()}

# A command's `--help` lists its options under these headings.
OWN = "Options"
SHARED = "Shared options"
TRAINING = "Training settings"
SETTLING = "Settling settings"
SECTIONS = (OWN, SHARED, TRAINING, SETTLING)


def print_message(message: str) -> None:
    """Print a message on stderr, with any control characters made visible."""
    try:
        click.echo(visible(message), err=True)
    except OSError:  # no one is listening, which is no reason to stop
        discard(sys.stderr)


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Turn an error or a Ctrl-C into a message and an exit status. No other place does so."""
    try:
        yield
    except PdpsimError as error:
        print_message(f"Error: {error.message}")
        raise click.exceptions.Exit(BAD_INPUT) from None
    except MemoryError:
        print_message("Error: out of memory. Try a smaller job.")
        raise click.exceptions.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        print_message("Interrupted.")
        raise click.exceptions.Exit(INTERRUPTED) from None


class SharedOption(click.Option):
    """An option that many commands take. `--help` lists it after a command's own options."""

    def __init__(
        self, *arguments: Any, section: str = SHARED, is_switch: bool = False, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.section = section  # its heading in `--help`
        self.is_switch = is_switch  # a switch takes true or false, and means true if it is alone


class Command(click.Command):
    """A subcommand of `pdpsim`, which has sections in its help and catches slips in its options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the options' part of `--help`, with each option under its section's heading."""
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in SECTIONS}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections[self.section_of(option)].append(record)
        for name, records in sections.items():
            if records:
                with formatter.section(name):
                    formatter.write_dl(records)

    def section_of(self, option: click.Option) -> str:
        """Return the heading under which `--help` lists an option."""
        if isinstance(option, SharedOption):
            return option.section
        return OWN if option in self.params else SHARED  # only --help is not among the params

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments as click does, but allow bare switches and explain common slips."""
        is_completing = ctx.resilient_parsing  # the user has pressed Tab, so nothing is reported
        if not is_completing:
            args = self.with_switch_values(ctx, args)
            self.warn_of_repeats(ctx, args)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if "extra argument" not in error.message:
                raise
            if any(word.startswith(("–", "—")) for word in args):
                ctx.fail(f"{error.message}. An option begins with two hyphens, as in --lrate.")
            ctx.fail(f'{error.message}. Put double quotes around a value with spaces, as in "1 0".')

    def warn_of_repeats(self, ctx: click.Context, args: list[str]) -> None:
        """Warn of each option that takes one value but is given more than once."""
        _values, _leftovers, given = self.make_parser(ctx).parse_args(list(args))
        for option in dict.fromkeys(given):
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1:
                warn(f"{option.opts[0]} is given more than once. Only the last is used.")

    def with_switch_values(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Return the arguments with a bare switch `--x` as `--x true`, and `--no-x` as `--x false`.

        An option that lacks its value is refused, as click would take the next option for it.
        """
        from pdpsim.spec.values import NO, YES  # not for `pdpsim --help`: it imports NumPy

        truth_values = (*YES, *NO, "1", "0")
        options = {name: each for each in self.params for name in each.opts if name[0] == "-"}
        words = []
        for word, next_word in zip(args, [*args[1:], ""], strict=False):
            option = options.get(word)
            negated = options.get(word.replace("--no-", "--", 1))
            if isinstance(option, SharedOption) and option.is_switch:
                words.append(word)
                if next_word.lower() not in truth_values:
                    words.append("true")
            elif isinstance(negated, SharedOption) and negated.is_switch:
                words += [negated.opts[0], "false"]
            elif isinstance(option, click.Option) and not option.is_flag and next_word in options:
                ctx.fail(f"{word} needs a value. {option.help}")
            else:
                words.append(word)
        return words
