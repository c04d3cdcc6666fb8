"""The `pdpsim train` commands that make a run again.

Files change, so none is given on trust: each is read as the command would read it, and must give
the model that was trained.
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
    """For a run that has been trained; none if no commands would make it."""
    for provenance in ways_to_make(run):
        with suppress(PdpsimError):
            if gives(opened(provenance, provenance.stages[0].options), provenance.stages):
                return as_commands(provenance, [stage.options for stage in provenance.stages])
    return []


def ways_to_make(run: Run) -> Iterator[Provenance]:
    """From its spec; or, as that may have been edited, from the copy of it in the saved run."""
    if not (provenance := run.provenance).stages:
        return
    # Patterns or a criterion that were given afterwards have a say in the verdict.
    options = (provenance.pending or {}) | {"epochs": "0"}
    judging = stage_of(run.phases_ahead, options)._replace(epochs=0)
    is_changed = provenance.pending and judging.fingerprint != provenance.stages[-1].fingerprint
    for last in [(judging,), ()] if is_changed else [()]:
        yield replace(provenance, stages=provenance.stages + last)
        with suppress(PdpsimError):
            if provenance.saved_as:
                now = as_texts(load(provenance.saved_as, restart=True).settings) or {}
                options = {
                    k: text for k, text in provenance.first_settings.items() if now[k] != text
                }
                first = provenance.stages[0]
                options |= {"epochs": first.options["epochs"]} if "epochs" in first.options else {}
                stages = (first._replace(options=options), *provenance.stages[1:], *last)
                yield Provenance(provenance.saved_as, True, stages)


def next_command(run: Run, seed: int) -> str | None:
    """The one that trains this run as it stands, with this seed."""
    provenance = run.provenance
    provenance = (
        Provenance(provenance.saved_as, pending=provenance.pending)
        if provenance.saved_as
        else provenance
    )
    if not provenance.source or provenance.stages or provenance.pending is None:
        return None
    with suppress(PdpsimError):
        found = opened(provenance, provenance.pending)
        same_start = np.array_equal(found.progress.weights, run.progress.weights, equal_nan=True)
        if same_start and gives(found, [stage_of(run.phases_ahead, provenance.pending)]):
            return as_commands(provenance, [provenance.pending | {"seed": str(seed)}])[0]
    return None


def typed(options: Options) -> dict[str, Any]:
    return {key: from_text(key, text) for key, text in options.items()}


def opened(provenance: Provenance, options: Options) -> Run:
    return load(provenance.source, set=typed(options), restart=provenance.restarts)


def gives(start: Run, stages: Sequence[Stage]) -> bool:
    """Would the stages' options, given in turn, make the models that the stages record?"""
    phases, trained_rows = start.phases_ahead, start.progress.trained_rows
    for number, stage in enumerate(stages):
        if number:
            for phase in phases:
                trained_rows = rows_trained_after(phase, trained_rows)
            model, curriculum = changed_after_training(
                phases[-1].model, Curriculum(), typed(stage.options), {}, trained_rows
            )
            phases = curriculum.ahead(model)
        _, epochs, fingerprint = stage_of(phases, {})
        if stage.epochs not in (None, epochs) or stage.fingerprint not in ("", fingerprint):
            return False
    return True


def as_commands(provenance: Provenance, stages: list[Options]) -> list[str]:
    names = chain(["run.npz"], (f"run-{number}.npz" for number in count(2)))
    between = next(name for name in names if not Path(name).exists())
    lines = []
    for number, options in enumerate(stages):
        words = [between] if number else [provenance.source, *["--restart"] * provenance.restarts]
        for key, text in options.items():
            option, _, path = option_for(key).partition(" ")
            words += [option, f"{path}={text}" if path else text]
        words += ["--save", between] * (number < len(stages) - 1)
        lines.append(f"pdpsim train {' '.join(map(typed_word, words))}")
    return lines
