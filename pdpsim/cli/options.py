"""Options that several commands share, and what is done with them."""

import io
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from pdpsim.api.loading import load
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, notice, quiet, quoted, warn, warn_unused
from pdpsim.cli.base import SETTLING, TRAINING, SharedOption
from pdpsim.cli.streams import while_read
from pdpsim.display.formats import Rows, csv_pieces, json_pieces
from pdpsim.display.heading import untrained_notice
from pdpsim.display.live import training_bar
from pdpsim.display.page import Page
from pdpsim.display.terminal import show
from pdpsim.model.curriculum import epoch_limit
from pdpsim.spec import values
from pdpsim.spec.overrides import OPTION_KEYS, from_text, full_key, option_for
from pdpsim.spec.schema import LEARNING_KEYS, SETTLING_KEYS, TRAINING_KEYS

IN_MEMORY = "(the net in memory)"  # the MODEL that the shell gives; the run is the context's object
MORE_OPTIONS = "Every training and settling key is an option here too: see `pdpsim train --help`."
REHEARSAL_SECONDS = 1.0
SPEC_OPTIONS = (*OPTION_KEYS, "set")

Decorator = Callable[[Any], Any]


class Value(click.ParamType):  # type: ignore[type-arg]
    """An option that is read as a spec's values are: 0,5 and 1e3 included."""

    def __init__(self, name: str, read: values.Reader) -> None:
        self.name, self.read = name, read

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return values.checked(param.opts[0] if param else self.name, self.read, value)


COUNT, EPOCH = Value("n", values.whole(1)), Value("epoch", values.whole(0))
AMOUNT = Value("x", values.between(0))


shared_option = partial(click.option, cls=SharedOption)


def stacked(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def spec_options(listed_in_help: bool = False, without: Collection[str] = ()) -> Decorator:
    """They reach the command as keyword arguments, for `overrides_from`."""
    return stacked(
        *(
            shared_option(
                option_for(key),
                section=SETTLING if key in SETTLING_KEYS else TRAINING,
                is_switch=field.type is bool,
                metavar="[true|false]" if field.type is bool else "X",
                help=field.metadata["about"],
                hidden=not listed_in_help,
            )
            for key, field in (TRAINING_KEYS | SETTLING_KEYS).items()
            if key not in without
        ),
        shared_option(
            "--patterns", metavar="FILE", help="Use these patterns in place of the spec's."
        ),
        shared_option(
            "--test-patterns", metavar="FILE", help="Held-out patterns.", hidden=not listed_in_help
        ),
        shared_option(
            "--set",
            multiple=True,
            metavar="KEY=VALUE",
            help="Set any key, such as layers.hidden.size=4.",
        ),
    )


def format_option(*more: str) -> Decorator:
    choices = click.Choice(["table", "csv", "json", *more], case_sensitive=False)
    return shared_option(
        "--format", "form", type=choices, default="table", help="How to print the results."
    )


train_option = shared_option("--train", is_flag=True, help="Train first.")
at_option = shared_option("--at", type=EPOCH, help="Look at the snapshot from this epoch.")
trained_options = stacked(train_option, at_option)
restart_option = click.option(
    "--restart", is_flag=True, help="Train a saved run afresh, through all its phases."
)
held_out_option = click.option("--held-out", is_flag=True, help="Take the held-out patterns.")
average_option = click.option(
    "--average", is_flag=True, help="Average patterns whose names agree up to a full stop."
)
layer_options = stacked(
    click.option(
        "--layer", metavar="NAME", help="The layer to look at; by default the first hidden one."
    ),
    average_option,
)


def assignment(text: str, option: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise PdpsimError(f"{quoted(text)} is not KEY=VALUE. Write it like {example}.", option)
    return full_key(key), value.strip()


def overrides_from(options: dict[str, Any]) -> dict[str, Any]:
    pairs = [assignment(text, "--set", "layers.hidden.size=4") for text in options["set"]]
    pairs += [(k, options[k]) for k in OPTION_KEYS if options.get(k) is not None]
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            warn(f"{key} is given more than once. Only {dict(pairs)[key]} is used.")
    return {key: from_text(key, text) for key, text in pairs}


def open_model(
    model: str, options: dict[str, Any], form: str = "table", unused: Collection[str] = ()
) -> Run:
    """The `unused` keys could only change training that this command is not going to do."""
    overrides = overrides_from(options)
    for key in [key for key in overrides if key in unused]:
        warn_unused(option_for(key), "there is no --train")
        del overrides[key]
    source = click.get_current_context().obj if model == IN_MEMORY else model
    run = load(source, set=overrides, restart=options.get("restart", False))
    if run.model.document.bundled and form != "table" and model != IN_MEMORY:  # a table says so
        notice(f"Using the bundled example {run.model.name}.")
    return run


def set_aside_for_cascade(model: str, options: dict[str, Any]) -> dict[str, Any]:
    """For a net with no settling block, removes the settling options and returns them."""
    with quiet():  # the command reads them again, and warns then
        given = {k: value for k, value in overrides_from(options).items() if k in SETTLING_KEYS}
    others = [text for text in options["set"] if assignment(text, "--set", "")[0] not in given]
    without = options | dict.fromkeys(given) | {"set": others}
    with suppress(PdpsimError), quiet():  # a net with loops may need these options to be read
        if given and not open_model(model, without).model.spec.settling:
            options |= without
            return given
    return {}


def open_trained(
    model: str,
    options: dict[str, Any],
    form: str = "table",
    insist: bool = False,
    rehearse: Callable[[Run], object] | None = None,
    **keeping: Any,
) -> Run:
    """Obeys --train and --at. With `insist`, random start weights are refused.

    If training turns out long, `rehearse` is given the run so far. It should raise whatever the
    command would raise at the end, so that a limit or a mistyped name costs no waiting.
    """
    unused = () if options["train"] or form == "yaml" else LEARNING_KEYS
    run, at = open_model(model, options, form, unused), options["at"]
    if options["train"]:
        run = trained(run, at, rehearse, **keeping)
    if at is not None:
        return run.at(at)
    if insist and model != IN_MEMORY:
        run.check_trained()
    unexpected = not run.is_set_by_hand or (form == "figure" and run.model.training.epochs > 0)
    if run.status == "untrained" and unexpected and form != "table":
        notice(untrained_notice(run))
    return run


def trained(
    start: Run,
    at: int | None,
    rehearse: Callable[[Run], object] | None,
    snapshots: int = 0,
    points: int = 0,
    gcor: bool = False,
) -> Run:
    """With `points`, it trains once to find the length, then again with so many snapshots."""
    last = start.epochs + epoch_limit(start.phases_ahead)
    due = time.monotonic() + REHEARSAL_SECONDS
    if at is not None and at > last:
        raise PdpsimError(f"training ends by epoch {last:,}. Give more --epochs.", "--at")

    def watch(run: Run) -> None:
        nonlocal rehearse
        show_progress(run)
        if rehearse and run.status == "interrupted" and time.monotonic() > due:
            with quiet():
                rehearse(run)
            rehearse = None

    with training_bar(start) as show_progress:
        if points:
            snapshots = 1 + (start.train(watch=watch).epochs - start.epochs) // points
        return start.train(snapshots=snapshots or at or 0, gcor=gcor, watch=watch)


def warn_of_unused(keys: Collection[str], reason: str) -> None:
    """Warn that each option in `keys` has no effect, if the user typed it."""
    context = click.get_current_context()
    for option in context.command.params:
        is_typed = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if option.name in keys and is_typed:
            warn_unused(option.opts[0], reason)


def print_data(pieces: Iterable[str]) -> None:
    """In UTF-8, whatever a terminal would show."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.writelines(pieces)


def emit(
    form: str,
    page: Callable[[], Page],
    rows: Callable[[], Rows],
    content: Callable[[], dict[str, Any]],
) -> None:
    with while_read(sys.stdout):
        if form == "table":
            show(page())
        else:
            print_data(csv_pieces(rows()) if form == "csv" else json_pieces(content()))
