"""The options that commands share, and the opening, training and printing that they ask for."""

import io
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pdpsim.api.loading import load
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, notice, quiet, quoted, warn, warn_unused
from pdpsim.base.safe_writing import ITEMS, check_output
from pdpsim.cli.base import SETTLING, TRAINING, SharedOption
from pdpsim.cli.reading_notes import say_how_read
from pdpsim.cli.streams import ignoring_closed_pipe
from pdpsim.display.formats import Rows, csv_pieces, json_pieces
from pdpsim.display.heading import untrained_notice
from pdpsim.display.live import training_bar
from pdpsim.display.page import Page
from pdpsim.display.terminal import show
from pdpsim.model.changing import filled_in
from pdpsim.model.curriculum import epoch_limit
from pdpsim.spec import values
from pdpsim.spec.overrides import OPTION_KEYS, from_text, full_key, option_for
from pdpsim.spec.schema import LEARNING_KEYS, SETTLING_KEYS, TRAINING_KEYS

# The shell gives this as a command's MODEL, and passes its run as the click context's object.
IN_MEMORY = "(the net in memory)"
# Under this key, click's `meta` has a function that gives the shell's cycles so far.
SHELLS_COURSE = "pdpsim.course"
MORE_OPTIONS = "Every training and settling key is an option here too: see `pdpsim train --help`."
REHEARSAL_SECONDS = 1.0  # training that lasts longer is worth a rehearsal: see `open_trained`
SPEC_OPTIONS = (*OPTION_KEYS, "target", "reaches", "set")  # the options that override a spec
# These options give names, which are checked before any training.
NAMING_OPTIONS = (
    "only",
    "inputs",
    "lesion",
    "blank",
    "by",
    "layer",
    "then",
    "choice",
    "test_name",
    "items",
)

Decorator = Callable[[Any], Any]


class Value(click.ParamType):  # type: ignore[type-arg]
    """The type of an option that is read as a spec's values are, 0,5 and 1e3 included."""

    def __init__(self, name: str, read: values.Reader) -> None:
        self.name = name  # `--help` shows it, in capitals, in place of the value
        self.read = read

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return values.checked(param.opts[0] if param else self.name, self.read, value)


COUNT = Value("n", values.whole(1))
EPOCH = Value("epoch", values.whole(0))
AMOUNT = Value("x", values.between(0))


shared_option = partial(click.option, cls=SharedOption)


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that acts as these would if they were written one above another."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def spec_options(listed_in_help: bool = False, without: Collection[str] = ()) -> Decorator:
    """Return a decorator that gives a command the options that override a spec.

    They are --patterns, --test-patterns, --target, --reaches, --set, and one for each training and
    settling key that is not in `without`. They reach the command as keywords, for `overrides_from`.
    """
    key_options = [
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
    ]
    return stacked(
        *key_options,
        shared_option(
            "--patterns", metavar="FILE", help="Use these patterns in place of the spec's."
        ),
        shared_option(
            "--test-patterns", metavar="FILE", help="Held-out patterns.", hidden=not listed_in_help
        ),
        shared_option(
            "--target",
            metavar="COLUMN",
            help="The column of a table to predict.",
            hidden=not listed_in_help,
        ),
        shared_option(
            "--reaches",
            metavar="X",
            help="Time each response: it is given when an output unit reaches X.",
        ),
        shared_option(
            "--set",
            multiple=True,
            metavar="KEY=VALUE",
            help="Set any key, such as layers.hidden.size=4.",
        ),
    )


def format_option(*more: str) -> Decorator:
    """Return the --format option, which offers table, csv, json and any `more` formats."""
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
by_option = click.option(
    "--by", multiple=True, metavar="A,B", help="Group the patterns by these conditions or columns."
)
items_option = click.option(
    "--items", type=Path, metavar="FILE.csv", help="Write a row for each pattern of each test."
)
layer_options = stacked(
    click.option(
        "--layer", metavar="NAME", help="The layer to look at; by default the first hidden one."
    ),
    average_option,
    by_option,
)


def split_assignment(text: str, option: str, example: str) -> tuple[str, str]:
    """Split KEY=VALUE into the key's full name and the value's text.

    `option` and `example` are for the error message.
    """
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise PdpsimError(f"{quoted(text)} is not KEY=VALUE. Write it like {example}.", option)
    return full_key(key), value.strip()


def split_set_option(text: str) -> tuple[str, str]:
    """Return the key and the value's text that one --set option gives."""
    return split_assignment(text, "--set", "layers.hidden.size=4")


def overrides_from(options: dict[str, Any]) -> dict[str, Any]:
    """Return the spec keys that the options set, with their values.

    If a key is given twice, its own option wins over --set, and a later --set over an earlier one.
    """
    pairs = [split_set_option(text) for text in options["set"]]
    for name in (*OPTION_KEYS, "target", "reaches"):
        if options.get(name) is not None:
            pairs.append((full_key(name), options[name]))
    last_given = dict(pairs)
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            warn(f"{key} is given more than once. Only {last_given[key]} is used.")
    return {key: from_text(key, text) for key, text in pairs}


def open_model(
    model: str,
    options: dict[str, Any],
    form: str = "table",
    unused: Collection[str] = (),
    has_heading: bool = False,
) -> Run:
    """Load a command's MODEL as `load_model` does, and say how its patterns were read.

    If the command's table `has_heading`, that says it for the first phase.
    """
    run = load_model(model, options, form, unused)
    already_said = []
    if model == IN_MEMORY:
        already_said = [phase.model for phase in click.get_current_context().obj.phases_ahead]
    if has_heading and form == "table":
        already_said.append(run.model)
    say_how_read([phase.model for phase in run.phases_ahead], already_said)
    return run


def load_model(model: str, options: dict[str, Any], form: str, unused: Collection[str] = ()) -> Run:
    """Load a command's MODEL as a run, with the overrides that the options give.

    `form` is the format of the output. Any `unused` keys are dropped with a warning, as they could
    only change training that this command is not going to do.
    """
    overrides = overrides_from(options)
    for key in [key for key in overrides if key in unused]:
        warn_unused(option_for(key), "there is no --train")
        del overrides[key]
    source = click.get_current_context().obj if model == IN_MEMORY else model
    run = load(source, set=overrides, restart=options.get("restart", False))
    # A table needs no such notice, as its heading says that the example is bundled.
    if run.model.document.bundled and form != "table" and model != IN_MEMORY:
        notice(f"Using the bundled example {run.model.name}.")
    return run


def set_aside_for_cascade(model: str, options: dict[str, Any]) -> dict[str, Any]:
    """Remove the settling keys from `options` and return them, if the net has no settling block.

    Such a net settles in cascade, and the keys are for that alone. For any other net, `options` is
    left as it is, and the result is empty.
    """
    with quiet():  # the command reads them again, and warns then
        overrides = overrides_from(options)
    settling = {key: value for key, value in overrides.items() if key in SETTLING_KEYS}
    if not settling:
        return {}
    other_sets = [text for text in options["set"] if split_set_option(text)[0] not in settling]
    without_settling = options | dict.fromkeys(settling) | {"set": other_sets}
    with suppress(PdpsimError), quiet():  # a net with loops may need these options to be read
        if not open_model(model, without_settling).model.spec.settling:
            options.update(without_settling)
            return settling
    return {}


def open_trained(
    model: str,
    options: dict[str, Any],
    form: str = "table",
    refuse_untrained: bool = False,
    rehearse: Callable[[Run], object] | None = None,
    **recording: Any,
) -> Run:
    """Load a command's MODEL, train it if --train is given, and go to any snapshot that --at names.

    `rehearse` should raise whatever the command would raise at the end, so that a limit or a
    mistyped name costs no waiting. It is called first if an option gives names or asks for items,
    and otherwise only if training turns out long.
    `recording` tells `train_first` what to record. `refuse_untrained` refuses random start weights.
    """
    uses_learning_keys = options["train"] or form == "yaml"  # an exported spec includes them
    run = open_model(model, options, form, unused=() if uses_learning_keys else LEARNING_KEYS)
    at = options["at"]
    if options.get("items"):
        check_output(options["items"], ITEMS, run.paths)
    checks_names = options["train"] and any(map(options.get, NAMING_OPTIONS))
    if rehearse and at is None and (checks_names or options.get("items")):
        rehearse_now(run, rehearse, options["train"])
        rehearse = None
    if options["train"]:
        run = train_first(run, at, rehearse, **recording)
    if at is not None:
        run = run.at(at)
        if rehearse and options.get("items"):  # only now are the snapshot's patterns known
            rehearse_now(run, rehearse, will_train=False)
        return run
    if refuse_untrained and model != IN_MEMORY:
        run.check_trained()
    if run.status == "untrained" and form != "table":  # a table says so in its heading
        is_figure_of_learner = form == "figure" and run.model.training.epochs > 0
        if not run.is_set_by_hand or is_figure_of_learner:
            notice(untrained_notice(run))
    return run


def rehearse_now(run: Run, rehearse: Callable[[Run], object], will_train: bool) -> None:
    """Rehearse a command with the present weights, and the model that it will have."""
    with quiet():
        if will_train:
            last_model = run.with_holdout_taken().phases_ahead[-1].model
            run = Run(filled_in(last_model), run.progress)
        rehearse(run)


def train_first(
    start: Run,
    at: int | None,
    rehearse: Callable[[Run], object] | None,
    snapshots: int = 0,
    points: int = 0,
    gcor: bool = False,
) -> Run:
    """Train a run for --train, with a progress bar.

    If that takes over a second, `rehearse` is called once on the unfinished run, so that the
    command's errors show early. A snapshot is kept every `snapshots` epochs, or else every `at`.
    With `points`, the net is trained twice: to count the epochs, and to keep about `points`
    snapshots.
    """
    last_epoch = start.epochs + epoch_limit(start.phases_ahead)
    rehearsal_time = time.monotonic() + REHEARSAL_SECONDS
    if at is not None and at > last_epoch:
        raise PdpsimError(f"training ends by epoch {last_epoch:,}. Give more --epochs.", "--at")

    def watch(run: Run) -> None:
        nonlocal rehearse
        show_progress(run)
        is_unfinished = run.status == "interrupted"
        if rehearse and is_unfinished and time.monotonic() > rehearsal_time:
            with quiet():
                rehearse(run)
            rehearse = None

    with training_bar(start) as show_progress:
        if points:
            epochs_needed = start.train(watch=watch).epochs - start.epochs
            snapshots = 1 + epochs_needed // points
        return start.train(snapshots=snapshots or at or 0, gcor=gcor, watch=watch)


def warn_of_unused(keys: Collection[str], reason: str) -> None:
    """Warn that each option in `keys` has no effect, if the user typed it."""
    context = click.get_current_context()
    for option in context.command.params:
        is_typed = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if option.name in keys and is_typed:
            warn_unused(option.opts[0], reason)


def print_data(pieces: Iterable[str]) -> None:
    """Write text to stdout. A file or a pipe gets UTF-8, whatever a terminal would show."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.writelines(pieces)


def print_result(
    form: str,
    page: Callable[[], Page],
    rows: Callable[[], Rows],
    content: Callable[[], dict[str, Any]],
) -> None:
    """Print a result as --format asks: its `page` as a table, `rows` as CSV, or `content` as JSON.

    Each is given as a function, so that only the one that is printed is worked out.
    """
    with ignoring_closed_pipe(sys.stdout):
        if form == "table":
            show(page())
        elif form == "csv":
            print_data(csv_pieces(rows()))
        else:
            print_data(json_pieces(content()))
