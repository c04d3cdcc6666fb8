"""The shell's commands. Those that only look at the net are the command line's own."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from pdpsim.api.loading import load
from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, notice, quoted, warn_unused
from pdpsim.base.safe_writing import SPEC, check_output, write_text
from pdpsim.cli.base import COMMANDS
from pdpsim.cli.commands import find_command
from pdpsim.cli.commands.train import is_unsaved, train_in_view
from pdpsim.cli.options import IN_MEMORY
from pdpsim.cli.shell.session import Session
from pdpsim.display.heading import heading, settings_line, settling_values, what_was_read
from pdpsim.display.page import QUIET, Page, Paragraph, Verbatim, tss_text
from pdpsim.display.settling import course_page
from pdpsim.display.terminal import show
from pdpsim.display.testing import patterns_table
from pdpsim.display.trace.conventions import conventions
from pdpsim.display.trace.pages import trace_page
from pdpsim.display.training import progress_page
from pdpsim.model.changing import changed_model, filled_in
from pdpsim.model.curriculum import epoch_limit, heeds_seed
from pdpsim.model.model import Model
from pdpsim.model.names import find_weight
from pdpsim.spec import values
from pdpsim.spec.overrides import from_text, full_key
from pdpsim.spec.schema import SETTLING_KEYS, TRAINING_KEYS
from pdpsim.spec.sections import OTHER_NAMES
from pdpsim.spec.to_yaml import flow
from pdpsim.testing.probes import chosen_patterns
from pdpsim.testing.settle import NO_INPUT
from pdpsim.training.trace import Trace

Action = Callable[[Session, list[str]], None]
MOST_STEPS = 1000


class Quit(Exception):
    pass


def only_word(words: list[str], usage: str) -> str:
    if len(words) != 1:
        raise PdpsimError(f"write it like `{usage}`, with quotes around a name that has spaces.")
    return words[0]


def train(session: Session, words: list[str], **settings: str) -> None:
    words = ["--epochs", *words] if words and not words[0].startswith("--") else words
    options = find_command("train").make_context("train", [*words, IN_MEMORY]).params
    usual = session.start.settings
    if (
        options["set"]
        or options["patterns"]
        or options["test_patterns"]
        or options["restart"]
        or any(options[key] for key in SETTLING_KEYS)
        or options["form"] != "table"
    ):
        raise PdpsimError(
            "in the shell, use `set`, `patterns` and `reset` for that, and then `train`."
        )
    if options["check"]:
        warn_unused("--check", "the shell goes on either way")
    passing = {key: options[key] for key in usual if options[key] is not None} | settings
    lasting = ("scale", "holdout", "holdout_seed", "keep")  # the weights that result depend on them
    keys = [key for key in (*passing, "tolerance") if key not in lasting]
    start = session.start.changed(passing)
    run, trouble = train_in_view(start, **options)
    session.hold(with_settings_back(run, session.start, keys) if passing else run)
    show(progress_page(run, start.epochs, options["every"], diagnose="epochs" not in passing))
    if trouble:
        raise trouble


def with_settings_back(run: Run, earlier: Run, keys: list[str]) -> Run:
    """A trained run, with these settings as they were before it was given options for a while."""

    def put_back(model: Model, before: Model) -> dict[str, Any]:
        old, new = vars(before.training), vars(model.training)
        return {key: old[key] for key in keys} if any(old[k] != new[k] for k in keys) else {}

    pairs = zip(run.curriculum.phases, earlier.curriculum.phases, strict=True)
    phases = tuple(
        now._replace(model=changed_model(filled_in(now.model), put_back(now.model, before.model)))
        for now, before in pairs
    )
    before = earlier.model
    if earlier.phases_ahead[0].name:  # it has moved on through its phases
        number = min(run.curriculum.finished, len(phases) - 1)
        before = earlier.curriculum.phases[number].model
    alone = Run(run.model, run.progress, run.provenance).changed(put_back(run.model, before))
    epochs_done = min(run.curriculum.epochs_done, alone.model.training.epochs)
    curriculum = replace(run.curriculum, phases=phases, epochs_done=epochs_done, written=None)
    return replace(alone, curriculum=curriculum, overrides={})  # snapshots keep what they had


def step(session: Session, words: list[str]) -> None:
    count = values.checked(
        "the number of steps", values.whole(1), only_word(words or ["1"], "step 4")
    )
    limits.check(count, MOST_STEPS, "steps", remedy="Use `train` for more.")
    if not session.steps and not session.start.epochs:
        show([conventions(session.start.model), Paragraph("")])
    first = session.steps + 1
    steps = [session.step() for _ in range(count)]
    show(trace_page(Trace(session.start.model, steps), first))


def input_(session: Session, words: list[str]) -> None:
    model, text = session.run.model, " ".join(words)
    session.cue = np.asarray(chosen_patterns(model, text, False).inputs)[-1] if words else None
    session.cue_name = text or NO_INPUT
    if any(layer.external == "start" for layer in model.spec.layers.values()):
        session.cues = []  # such input says where to start, so it could do nothing part-way


def cycle(session: Session, words: list[str]) -> None:
    count = (
        values.checked("the number of cycles", values.whole(1), only_word(words, "cycle 20"))
        if words
        else None
    )
    first = len(session.cues) + 1
    show(course_page(*session.cycle(count), first=first))


def clear(session: Session, words: list[str]) -> None:
    session.cues, session.cue, session.cue_name = [], None, NO_INPUT


def is_netless_plot(kind: str) -> bool:
    from pdpsim.display.plots.drawing import KINDS

    return kind.lower() in KINDS and not KINDS[kind.lower()].is_of_runs


def looking(name: str) -> Action:
    def action(session: Session, words: list[str]) -> None:
        if name in ("test", "settle") and words and not words[0].startswith("-"):
            words = ["--only" if session.run.model.patterns else "--input", *words]
        needs_net = not (name == "plot" and words and is_netless_plot(words[0]))
        command = find_command(name)
        given = [*words, IN_MEMORY] if needs_net else words
        run = session.run if needs_net and "--help" not in words else None
        with command.make_context(name, given, obj=run) as context:
            command.invoke(context)

    return action


def set_(session: Session, words: list[str]) -> None:
    words = [part for word in words for part in word.split("=", 1) if part]
    if words and words[0].lower() in ("param", "mode"):  # the handbook wrote `set param lrate`
        words = words[1:]
    if len(words) < 2:
        raise PdpsimError("write it like `set lrate 0.25`, `set i1->h1 0.5` or `set bias h1 -1`.")
    kind, run = words[0].lower(), session.run
    if kind in ("bias", "threshold") and len(words) == 3:
        value = values.checked(kind, values.number, words[2])
        changed = run.with_weights({f"bias->{words[1]}": value if kind == "bias" else -value})
    elif kind == "weight" or ("->" in kind and not kind.startswith("connections.")):
        ends = [word for word in words[kind == "weight" : -1] if word != "->"]
        changed = run.with_weights(
            {"->".join(ends): values.checked("a weight", values.number, words[-1])}
        )
    else:
        key = OTHER_NAMES.get(kind, full_key(words[0]))
        changed = run.changed({key: from_text(key, " ".join(words[1:]))})
        show([settings_line(changed.model)])
    replace_run(session, changed)


def replace_run(session: Session, run: Run) -> None:
    if session.cues:
        notice("The units are back at rest.")
    if session.steps:
        notice("The weights keep the steps taken so far; the epoch will begin again.")
    session.hold(run)


def show_(session: Session, words: list[str]) -> None:
    run = session.run
    if words and "->" in (name := "".join(words)):
        show(
            [Paragraph(f"{name} {flow(float(run.progress.weights[find_weight(run.model, name)]))}")]
        )
    elif words:
        known = run.settings | settling_values(run.model)
        key = find_name("setting", full_key(only_word(words, "show lrate")), known)
        show([Paragraph(f"{key} {flow(known[key])}")])
    else:
        where = counted(run.epochs, "epoch") + f" and {counted(session.steps, 'step')}" * bool(
            session.steps
        )
        tss = (
            f"; tss is now {tss_text(run.final_tss)}"
            if run.model.has_error(run.model.patterns)
            else ""
        )
        limit = counted(epoch_limit(run.phases_ahead), "epoch")
        show(
            [
                *heading(run.model),
                Paragraph(f"Trained for {where}{tss}. `train` runs up to {limit}."),
            ]
        )


def reset(session: Session, words: list[str], seeds_on: int = 0) -> None:
    if words:
        raise PdpsimError(
            "this command takes no arguments. For another seed: `set seed 5`, then `reset`."
        )
    session.hold(session.start.restarted(seed=session.start.seed + seeds_on))
    same = (
        " The spec sets every weight, so they are as before."
        if seeds_on and not heeds_seed(session.start.phases_ahead, draws_weights=True)
        else ""
    )
    show([Paragraph(f"Untrained again, with seed {session.start.seed}.{same}")])


def load_(session: Session, words: list[str]) -> None:
    session.hold(load(only_word(words, "load xor.yaml")))
    clear(session, [])
    show(heading(session.run.model))


def patterns(session: Session, words: list[str]) -> None:
    if words:
        replace_run(session, session.run.changed(patterns=only_word(words, "patterns and.pat")))
    model = session.run.model
    page: Page = [Paragraph(what_was_read(model.need_patterns()), QUIET)]
    show(page if words else [*page, patterns_table(model)])


def save(session: Session, words: list[str]) -> None:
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
    names = [meant(only_word(words, "help test"))] if words else list(ACTIONS)
    usages = {name: f"{name} {ACTIONS[name].arguments}" for name in names}
    show([Paragraph(ACTIONS[name].about, hanging=f"{usage:17}") for name, usage in usages.items()])
    if words and names[0] in COMMANDS:
        command = find_command(names[0])
        formatter = click.HelpFormatter()
        command.format_options(click.Context(command), formatter)
        show([Verbatim(formatter.getvalue().splitlines())])


def quit_(session: Session, words: list[str]) -> None:
    raise Quit


class Entry(NamedTuple):
    action: Action
    about: str
    arguments: str = ""


ACTIONS = {
    "train": Entry(train, "Train for N more epochs; with no N, for up to `epochs`.", "[N]"),
    "step": Entry(step, "Present the next pattern, and show the arithmetic.", "[N]"),
    "test": Entry(looking("test"), COMMANDS["test"], "[PATTERN]"),
    "input": Entry(input_, "Set the input for `cycle`, such as `input wren`.", "[VALUES]"),
    "cycle": Entry(cycle, "Settle for N more cycles, from where the units are.", "[N]"),
    "clear": Entry(clear, "Put the units back at rest, with no input."),
    "settle": Entry(looking("settle"), COMMANDS["settle"], "[PATTERN]"),
    "weights": Entry(looking("weights"), COMMANDS["weights"]),
    "plot": Entry(looking("plot"), COMMANDS["plot"], "KIND"),
    "analyze": Entry(looking("analyze"), COMMANDS["analyze"], "KIND"),
    "describe": Entry(looking("describe"), COMMANDS["describe"]),
    "report": Entry(looking("report"), COMMANDS["report"], "--out F"),
    "set": Entry(set_, "Such as `set lrate 0.1`, `set i1->h1 2` or `set bias h1 -1`.", "KEY VALUE"),
    "show": Entry(show_, "Show the settings and the state, or one setting or weight.", "[KEY]"),
    "reset": Entry(reset, "Go back to the start weights of this seed."),
    "newstart": Entry(partial(reset, seeds_on=1), "Start again with the next seed."),
    "load": Entry(load_, "Load a spec or a saved run, in place of this net.", "MODEL"),
    "patterns": Entry(
        patterns, "List the patterns, or load others and keep the weights.", "[FILE]"
    ),
    "save": Entry(save, "Save the run as .npz, or its weights as a .yaml spec.", "FILE"),
    "strain": Entry(partial(train, order="sequential"), "Train in the file's order.", "[N]"),
    "ptrain": Entry(partial(train, order="shuffled"), "Train in shuffled order.", "[N]"),
    "tall": Entry(looking("test"), "Test all the patterns."),
    "help": Entry(help_, "List the commands, or show one's options.", "[COMMAND]"),
    "quit": Entry(quit_, "Leave the shell."),
}


def meant(word: str) -> str:
    """A command, or the beginning of only one."""
    said = {"exit": "quit", "?": "help"}.get(word.lower(), word.lower())
    found = [said] if said in ACTIONS else [name for name in ACTIONS if name.startswith(said)]
    found = [
        name
        for name in found
        if not any(name != other and name.startswith(other) for other in found)
    ]
    if len(found) > 1:
        raise PdpsimError(f"{quoted(word)} could be {listed(found, 'or')}. Type more of it.")
    if not found:
        remedy = "Type `help`."
        if said in TRAINING_KEYS:
            remedy = f"To change a setting: `set {said} VALUE`."
        elif said == "pdpsim":
            remedy = "You are in its shell: leave out `pdpsim` and the net's name, or `quit` first."
        elif close := get_close_matches(said, ACTIONS, n=1):
            remedy = f"Did you mean `{close[0]}`?"
        raise PdpsimError(f"unknown command {quoted(word)}. {remedy}")
    return found[0]
