"""The `pdpsim train` commands that make a run again.

A run's provenance records its source, and the options of each stage of its training. Files may have
changed since then, so no command is given on trust. Its files are read as the command would read
them, and must give the model that was trained.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.api.loading import load
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import typed_word
from pdpsim.model.curriculum import Curriculum
from pdpsim.model.phase_models import changed_after_training, rows_trained_after
from pdpsim.spec.overrides import as_texts, from_text, option_for
from pdpsim.training.provenance import Options, Provenance, Stage, stage_of


def commands(run: Run) -> list[str]:
    """Return the commands that would make a trained run again; or [] if none would."""
    for provenance in ways_to_make(run):
        with suppress(PdpsimError):
            start = load_source(provenance, provenance.stages[0].options)
            if reproduces(start, provenance.stages):
                return as_commands(provenance, [stage.options for stage in provenance.stages])
    return []


def ways_to_make(run: Run) -> Iterator[Provenance]:
    """Yield the histories that might make a run again, the best first.

    One starts from the run's spec. Since that may have been edited, another starts from the copy
    of the spec in the saved run.
    """
    provenance = run.provenance
    if not provenance.stages:
        return
    for ending in possible_endings(run):
        extended = replace(provenance, stages=provenance.stages + ending)
        yield extended
        if provenance.saved_as:
            with suppress(PdpsimError):
                yield restarted_from_saved_run(extended)


def possible_endings(run: Run) -> list[tuple[Stage, ...]]:
    """Return the stages that might be added to a run's own, the best first.

    Patterns or a criterion that were given after training have a say in the verdict. So the first
    choice is to add a stage of 0 epochs that gives them. The last choice is always to add none.
    """
    provenance = run.provenance
    options = (provenance.pending or {}) | {"epochs": "0"}
    judging = stage_of(run.phases_ahead, options)._replace(epochs=0)
    if provenance.pending and judging.fingerprint != provenance.stages[-1].fingerprint:
        return [(judging,), ()]
    return [()]


def restarted_from_saved_run(provenance: Provenance) -> Provenance:
    """Return the same history, but begun by restarting the saved run rather than from its spec.

    The saved run has its last settings, so the first stage needs an option for each that differs.
    """
    saved_settings = as_texts(load(provenance.saved_as, restart=True).settings) or {}
    options = {
        key: text for key, text in provenance.first_settings.items() if saved_settings[key] != text
    }
    first, *later = provenance.stages
    if "epochs" in first.options:
        options["epochs"] = first.options["epochs"]
    stages = (first._replace(options=options), *later)
    return Provenance(provenance.saved_as, restarts=True, stages=stages)


def next_command(run: Run, seed: int) -> str | None:
    """Return the one command that trains this run from where it stands, with this seed.

    Return None if no single command would.
    """
    provenance = untrained_history(run)
    if provenance is None:
        return None
    return as_commands(provenance, [(provenance.pending or {}) | {"seed": str(seed)}])[0]


def opening_command(run: Run, name: str) -> str | None:
    """Return the command of this name that opens a run as it stands, or None if none would."""
    provenance = untrained_history(run)
    if provenance is None:
        return None
    (training,) = as_commands(provenance, [provenance.pending or {}])
    return training.replace("train", name, 1)


def untrained_history(run: Run) -> Provenance | None:
    """Return a file and some options that give this run with no training, or None if none do."""
    provenance = run.provenance
    if provenance.saved_as:  # the file holds all the training so far
        provenance = Provenance(provenance.saved_as, pending=provenance.pending)
    if not provenance.source or provenance.stages or provenance.pending is None:
        return None
    with suppress(PdpsimError):
        start = load_source(provenance, provenance.pending)
        same_weights = np.array_equal(start.progress.weights, run.progress.weights, equal_nan=True)
        if same_weights and reproduces(start, [stage_of(run.phases_ahead, provenance.pending)]):
            return provenance
    return None


def parsed(options: Options) -> dict[str, Any]:
    """Turn options from the text that would be typed into the values that it stands for."""
    return {key: from_text(key, text) for key, text in options.items()}


def load_source(provenance: Provenance, options: Options) -> Run:
    """Load the spec or saved run that a history starts from, as a command with these options."""
    return load(provenance.source, set=parsed(options), restart=provenance.restarts)


def reproduces(start: Run, stages: Sequence[Stage]) -> bool:
    """True if the stages' options, given in turn, make the models that the stages record.

    `start` already has the options of the first stage. Nothing is trained.
    """
    phases = start.phases_ahead
    trained_rows = start.progress.trained_rows
    for number, stage in enumerate(stages):
        if number > 0:
            for phase in phases:
                trained_rows = rows_trained_after(phase, trained_rows)
            model, curriculum = changed_after_training(
                phases[-1].model, Curriculum(), parsed(stage.options), {}, trained_rows
            )
            phases = curriculum.ahead(model)
        _, epochs, fingerprint = stage_of(phases, {})
        # An old file may record no epochs and no fingerprint, and is then taken to agree.
        if stage.epochs not in (None, epochs) or stage.fingerprint not in ("", fingerprint):
            return False
    return True


def as_commands(provenance: Provenance, stages: list[Options]) -> list[str]:
    """Return a command for each stage. Each but the last saves the run for the next to open."""
    between_stages = unused_file_name()
    lines = []
    for number, options in enumerate(stages, 1):
        if number > 1:
            words = [between_stages]
        elif provenance.restarts:
            words = [provenance.source, "--restart"]
        else:
            words = [provenance.source]
        for key, text in options.items():
            option, _, path = option_for(key).partition(" ")  # "--lrate", or "--set PATH"
            words += [option, f"{path}={text}" if path else text]
        if number < len(stages):
            words += ["--save", between_stages]
        lines.append(f"pdpsim train {' '.join(map(typed_word, words))}")
    return lines


def unused_file_name() -> str:
    """Return the first of run.npz, run-2.npz, run-3.npz and so on that does not exist."""
    names = chain(["run.npz"], (f"run-{number}.npz" for number in count(2)))
    return next(name for name in names if not Path(name).exists())
