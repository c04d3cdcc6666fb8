"""What every command builds on: their table, exit statuses, options' sections and errors."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from pdpsim.base.errors import PdpsimError, warn
from pdpsim.base.notation import visible
from pdpsim.cli.streams import discard

NOT_SOLVED, BAD_INPUT, INTERRUPTED = 1, 2, 130

GROUPS = {
    "Run a net": {
        "train": "Train a net, and print tss by epoch, a verdict and the weights.",
        "test": "Show what a net does with each pattern.",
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
OWN, SHARED, TRAINING, SETTLING = SECTIONS = (
    *("Options", "Shared options"),
    *("Training settings", "Settling settings"),
)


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


class SharedOption(click.Option):
    """One that many commands take. `--help` lists it after a command's own."""

    def __init__(
        self, *arguments: Any, section: str = SHARED, is_switch: bool = False, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.section, self.is_switch = section, is_switch  # a switch may stand alone, for `true`


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in SECTIONS}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                usual = OWN if option in self.params else SHARED  # only --help is not among them
                sections[getattr(option, "section", usual)].append(record)
        for name, records in sections.items():
            if records:
                with formatter.section(name):
                    formatter.write_dl(records)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = args if ctx.resilient_parsing else self.spelt_out(ctx, args)
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in dict.fromkeys(given):
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1 and not ctx.resilient_parsing:
                warn(f"{option.opts[0]} is given more than once. Only the last is used.")
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if "extra argument" not in error.message:
                raise
            ctx.fail(f'{error.message}. Put double quotes around a value with spaces, as in "1 0".')

    def spelt_out(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With a value for each switch. No option may take the next option for its value."""
        from pdpsim.spec.values import NO, YES  # not for `pdpsim --help`: it imports NumPy

        options = {name: each for each in self.params for name in each.opts if name[0] == "-"}
        words = []
        for word, following in zip(args, [*args[1:], ""], strict=False):
            option, negated = options.get(word), options.get(word.replace("--no-", "--", 1))
            if getattr(option, "is_switch", False):
                words += [word] if following.lower() in (*YES, *NO, "1", "0") else [word, "true"]
            elif negated and getattr(negated, "is_switch", False):
                words += [negated.opts[0], "false"]
            elif isinstance(option, click.Option) and not option.is_flag and following in options:
                ctx.fail(f"{word} needs a value. {option.help}")
            else:
                words.append(word)
        return words
