"""The shell's commands. Those that only look at the net are the command line's own.

Each is an action: a function of the session and of the words that follow the command's name.
"""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from pdpsim.api.loading import load
from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, notice, quoted
from pdpsim.base.safe_writing import SPEC, check_output, write_text
from pdpsim.cli.base import COMMANDS
from pdpsim.cli.commands import find_command
from pdpsim.cli.commands.train import is_unsaved, train_in_view
from pdpsim.cli.options import IN_MEMORY, SHELLS_COURSE
from pdpsim.cli.shell.session import Session
from pdpsim.cli.shell.train_options import (
    LASTING_KEYS,
    check_train_options,
    read_train_options,
    with_settings_back,
)
from pdpsim.display.heading import heading, settings_line, settling_values, what_was_read
from pdpsim.display.page import QUIET, Page, Paragraph, Verbatim, tss_text
from pdpsim.display.settling import course_page
from pdpsim.display.terminal import show
from pdpsim.display.testing import patterns_table
from pdpsim.display.trace.conventions import conventions
from pdpsim.display.trace.pages import trace_page
from pdpsim.display.training import progress_page
from pdpsim.model.curriculum import epoch_limit, heeds_seed
from pdpsim.model.names import find_weight
from pdpsim.spec import values
from pdpsim.spec.overrides import from_text, full_key
from pdpsim.spec.schema import TRAINING_KEYS
from pdpsim.spec.sections import OTHER_NAMES
from pdpsim.spec.to_yaml import flow
from pdpsim.testing.probes import NO_INPUT, chosen_patterns
from pdpsim.training.trace import Trace

Action = Callable[[Session, list[str]], None]
MOST_STEPS = 1000  # for one `step` command
ALIASES = {"exit": "quit", "?": "help"}
USAGE_WIDTH = 19  # of the first column of `help`


class Quit(Exception):
    """Raised by `quit`, to leave the shell."""


def only_word(words: list[str], usage: str) -> str:
    """Return a command's one argument. If it has more or fewer, show `usage` in an error."""
    if len(words) != 1:
        raise PdpsimError(f"write it like `{usage}`, with quotes around a name that has spaces.")
    return words[0]


def train(session: Session, words: list[str], **settings: str) -> None:
    """Train the shell's net, and show its progress. `settings` are taken as if they were options.

    Options hold for this one command, except those in `LASTING_KEYS`.
    """
    options = read_train_options(words)
    given = {key: options[key] for key in session.start.settings if options[key] is not None}
    check_train_options(options)
    given |= settings
    start = session.start.changed(given)
    run, error = train_in_view(start, **options)
    if given:
        temporary_keys = [key for key in (*given, "tolerance") if key not in LASTING_KEYS]
        session.set_run(with_settings_back(run, session.start, temporary_keys))
    else:
        session.set_run(run)
    show(progress_page(run, start.epochs, options["every"], diagnose="epochs" not in given))
    if error:
        raise error


def step(session: Session, words: list[str]) -> None:
    """Present the next pattern, or the next N, and show the arithmetic of each."""
    count = 1
    if words:
        count = values.checked("the number of steps", values.whole(1), only_word(words, "step 4"))
    limits.check(count, MOST_STEPS, "steps", remedy="Use `train` for more.")
    if not session.steps and not session.start.epochs:  # the first step explains the notation
        show([conventions(session.start.model), Paragraph("")])
    first = session.steps + 1
    steps = [session.step() for _ in range(count)]
    show(trace_page(Trace(session.start.model, steps), first))


def input_(session: Session, words: list[str]) -> None:
    """Set the input that `cycle` gives the net. With no words, take the input away."""
    model = session.run.model
    text = " ".join(words)
    if words:
        probe = chosen_patterns(model, text, False)
        session.cue = np.asarray(probe.inputs)[-1]
    else:
        session.cue = None
    session.cue_name = text or NO_INPUT
    if any(layer.external == "start" for layer in model.spec.layers.values()):
        session.cues = []  # such input says where to start, so it could do nothing part-way


def cycle(session: Session, words: list[str]) -> None:
    """Run N more cycles of settling, or the spec's number of them, and show the activations."""
    count = None
    everything = "--all" in words
    if words := [word for word in words if word != "--all"]:
        word = only_word(words, "cycle 20")
        count = values.checked("the number of cycles", values.whole(1), word)
    first = len(session.cues) + 1
    model, course = session.cycle(count)
    show(course_page(model, course, everything=everything, first=first))


def clear(session: Session, words: list[str]) -> None:
    """Put the units back at rest, with no input."""
    session.clear_input()


def is_netless_plot(kind: str) -> bool:
    """True if `kind` is a kind of plot that is not drawn from a net."""
    from pdpsim.display.plots.drawing import KINDS

    return kind.lower() in KINDS and not KINDS[kind.lower()].is_of_runs


def from_command_line(name: str) -> Action:
    """Return an action that runs the command line's command of this name on the shell's net."""

    def action(session: Session, words: list[str]) -> None:
        if name in ("test", "settle") and words and not words[0].startswith("-"):
            # A bare word names a pattern, or gives the input if the net has no patterns.
            option = "--only" if session.run.model.patterns else "--input"
            words = [option, *words]
        needs_net = not (name == "plot" and words and is_netless_plot(words[0]))
        command = find_command(name)
        arguments = [*words, IN_MEMORY] if needs_net else words
        run = session.run if needs_net and "--help" not in words else None
        with command.make_context(name, arguments, obj=run) as context:
            context.meta[SHELLS_COURSE] = session.course_so_far
            command.invoke(context)

    return action


def set_(session: Session, words: list[str]) -> None:
    """Change one bias, threshold, weight or setting. `KEY=VALUE` is the same as `KEY VALUE`."""
    words = [part for word in words for part in word.split("=", 1) if part]
    if words and words[0].lower() in ("param", "mode"):  # the handbook wrote `set param lrate`
        words = words[1:]
    if len(words) < 2:
        raise PdpsimError("write it like `set lrate 0.25`, `set i1->h1 0.5` or `set bias h1 -1`.")
    run = session.run
    first_word = words[0].lower()
    if first_word in ("bias", "threshold") and len(words) == 3:
        value = values.checked(first_word, values.number, words[2])
        bias = value if first_word == "bias" else -value
        changed = run.with_weights({f"bias->{words[1]}": bias})
    elif first_word == "weight":
        changed = with_weight_set(run, words[1:])
    elif ("->" in first_word or words[1] == "->") and not first_word.startswith("connections."):
        changed = with_weight_set(run, words)
    else:
        key = OTHER_NAMES.get(first_word, full_key(words[0]))
        changed = run.changed({key: from_text(key, " ".join(words[1:]))})
        show([settings_line(changed.model)])
    replace_run(session, changed)


def with_weight_set(run: Run, words: list[str]) -> Run:
    """Return a run with one weight changed, by words such as `i1->h1 2` or `i1 h1 2`."""
    *name_words, value = words
    name = "->".join(word for word in name_words if word != "->")
    return run.with_weights({name: values.checked("a weight", values.number, value)})


def replace_run(session: Session, run: Run) -> None:
    """Give the session a changed run, and say what becomes of any cycles or steps under way."""
    if session.cues:
        notice("The units are back at rest.")
    if session.steps:
        notice("The weights keep the steps taken so far; the epoch will begin again.")
    session.set_run(run)


def show_(session: Session, words: list[str]) -> None:
    """Show one weight or one setting or, with no words, the net's settings and state."""
    run = session.run
    name = "".join(words)
    if "->" in name:
        weight = float(run.progress.weights[find_weight(run.model, name)])
        show([Paragraph(f"{name} {flow(weight)}")])
    elif words:
        settings = run.settings | settling_values(run.model)
        key = find_name("setting", full_key(only_word(words, "show lrate")), settings)
        show([Paragraph(f"{key} {flow(settings[key])}")])
    else:
        sentence = training_so_far(session)
        show([*heading(run.model), Paragraph(sentence)])


def training_so_far(session: Session) -> str:
    """Return two sentences: how long the net has trained, and how long `train` would go on."""
    run = session.run
    text = f"Trained for {counted(run.epochs, 'epoch')}"
    if session.steps:
        text += f" and {counted(session.steps, 'step')}"
    if run.model.has_error(run.model.patterns):
        text += f"; tss is now {tss_text(run.final_tss)}"
    limit = counted(epoch_limit(run.phases_ahead), "epoch")
    return f"{text}. `train` runs up to {limit}."


def reset(session: Session, words: list[str], next_seed: bool = False) -> None:
    """Make the net untrained again, with the start weights of its seed or of the next seed."""
    if words:
        raise PdpsimError(
            "this command takes no arguments. For another seed: `set seed 5`, then `reset`."
        )
    seed = session.start.seed + 1 if next_seed else session.start.seed
    session.set_run(session.start.restarted(seed=seed))
    message = f"Untrained again, with seed {session.start.seed}."
    if next_seed and not heeds_seed(session.start.phases_ahead, draws_weights=True):
        message += " The spec sets every weight, so they are as before."
    show([Paragraph(message)])


def load_(session: Session, words: list[str]) -> None:
    """Load a spec or a saved run in place of the shell's net, and show its heading."""
    session.set_run(load(only_word(words, "load xor.yaml")))
    session.clear_input()
    show(heading(session.run.model))


def patterns(session: Session, words: list[str]) -> None:
    """List the net's patterns or, if a file is named, give the net that file's patterns."""
    if words:
        replace_run(session, session.run.changed(patterns=only_word(words, "patterns and.pat")))
    model = session.run.model
    page: Page = [Paragraph(what_was_read(model.need_patterns()), QUIET)]
    if not words:
        page.append(patterns_table(model))
    show(page)


def save(session: Session, words: list[str]) -> None:
    """Save the run, or write a spec that holds its weights if the file is a .yaml."""
    path = Path(only_word(words, "save xor.npz"))
    if path.suffix.lower() in (".yaml", ".yml"):
        check_output(path, SPEC, session.run.paths)
        write_text(path, session.run.to_spec())
    else:
        session.run.save(path)
        if is_unsaved(session.run, path):  # a warning has said where it went
            return
    show([Paragraph(f"Saved to {path}.")])


def help_(session: Session, words: list[str]) -> None:
    """List the shell's commands, or describe one, with any options that it has."""
    names = [full_command_name(only_word(words, "help test"))] if words else list(ACTIONS)
    page: Page = []
    for name in names:
        usage = f"{name} {ACTIONS[name].arguments}"
        page.append(Paragraph(ACTIONS[name].about, hanging=usage.ljust(USAGE_WIDTH)))
    show(page)
    if words and names[0] in COMMANDS:
        command = find_command(names[0])
        formatter = click.HelpFormatter()
        command.format_options(click.Context(command), formatter)
        show([Verbatim(formatter.getvalue().splitlines())])


def quit_(session: Session, words: list[str]) -> None:
    raise Quit


class Entry(NamedTuple):
    """One of the shell's commands: what it does, and what `help` says of it."""

    action: Action
    about: str  # a one-line summary
    arguments: str = ""  # what may follow its name, such as "[N]"


ACTIONS = {
    "train": Entry(train, "Train for N more epochs; with no N, for up to `epochs`.", "[N]"),
    "step": Entry(step, "Present the next pattern, and show the arithmetic.", "[N]"),
    "test": Entry(from_command_line("test"), COMMANDS["test"], "[PATTERN]"),
    "input": Entry(input_, "Set the input for `cycle`, such as `input wren`.", "[VALUES]"),
    "cycle": Entry(cycle, "Settle for N more cycles, from where the units are.", "[N] [--all]"),
    "clear": Entry(clear, "Put the units back at rest, with no input."),
    "settle": Entry(from_command_line("settle"), COMMANDS["settle"], "[PATTERN]"),
    "weights": Entry(from_command_line("weights"), COMMANDS["weights"]),
    "plot": Entry(from_command_line("plot"), COMMANDS["plot"], "KIND"),
    "analyze": Entry(from_command_line("analyze"), COMMANDS["analyze"], "KIND"),
    "describe": Entry(from_command_line("describe"), COMMANDS["describe"]),
    "report": Entry(from_command_line("report"), COMMANDS["report"], "--out F"),
    "set": Entry(set_, "Such as `set lrate 0.1`, `set i1->h1 2` or `set bias h1 -1`.", "KEY VALUE"),
    "show": Entry(show_, "Show the settings and the state, or one setting or weight.", "[KEY]"),
    "reset": Entry(reset, "Go back to the start weights of this seed."),
    "newstart": Entry(partial(reset, next_seed=True), "Start again with the next seed."),
    "load": Entry(load_, "Load a spec or a saved run, in place of this net.", "MODEL"),
    "patterns": Entry(
        patterns, "List the patterns, or load others and keep the weights.", "[FILE]"
    ),
    "save": Entry(save, "Save the run as .npz, or its weights as a .yaml spec.", "FILE"),
    "strain": Entry(partial(train, order="sequential"), "Train in the file's order.", "[N]"),
    "ptrain": Entry(partial(train, order="shuffled"), "Train in shuffled order.", "[N]"),
    "tall": Entry(from_command_line("test"), "Test all the patterns."),
    "help": Entry(help_, "List the commands, or show one's options.", "[COMMAND]"),
    "quit": Entry(quit_, "Leave the shell."),
}


def full_command_name(word: str) -> str:
    """Return the command that a word stands for: by its name, an alias, or its first letters."""
    typed = ALIASES.get(word.lower(), word.lower())
    if typed in ACTIONS:
        return typed
    matches = [name for name in ACTIONS if name.startswith(typed)]
    # A name that only extends another match gives way to it, so `se` is `set` and not `settle`.
    matches = [name for name in matches if not extends_another(name, matches)]
    if len(matches) > 1:
        raise PdpsimError(f"{quoted(word)} could be {listed(matches, 'or')}. Type more of it.")
    if not matches:
        raise PdpsimError(f"unknown command {quoted(word)}. {remedy_for_unknown(typed)}")
    return matches[0]


def extends_another(name: str, names: list[str]) -> bool:
    """True if `name` begins with one of the other `names`."""
    return any(name != other and name.startswith(other) for other in names)


def remedy_for_unknown(typed: str) -> str:
    """Return advice for a user who has typed a word that is not a command."""
    if typed in TRAINING_KEYS:
        return f"To change a setting: `set {typed} VALUE`."
    if typed == "pdpsim":
        return "You are in its shell: leave out `pdpsim` and the net's name, or `quit` first."
    if close := get_close_matches(typed, ACTIONS, n=1):
        return f"Did you mean `{close[0]}`?"
    return "Type `help`."
