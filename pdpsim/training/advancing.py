"""From what a cohort did in a phase to the state of one of its runs, in `train` and in sweeps."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import DIVERGED, RUNNING, STATUSES
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.training.carrying import carried_over
from pdpsim.training.progress import INTERRUPTED, PhaseRun, Progress, Stretch, with_change_noted
from pdpsim.training.provenance import Provenance
from pdpsim.training.run_state import RunState
from pdpsim.training.side_by_side import Outcome

AnyRun = TypeVar("AnyRun", bound=RunState)


def advanced(
    start: AnyRun, outcome: Outcome, row: int, provenance: Provenance, may_stop: bool = True
) -> AnyRun:
    """Return the run that `start` has become in its next phase: this row of the outcome.

    A run that may stop between two phases has its weights carried over to the second. That work is
    spared in a sweep, whose outcome of the second phase is about to replace them.
    """
    phase = start.phases_ahead[0]
    curriculum = start.curriculum
    progress = progress_after(start.progress, phase, outcome, row, curriculum.is_under_way)
    model = phase.model
    if not phase.name:
        return type(start)(model, progress, provenance, curriculum)
    if outcome.statuses[row] == RUNNING:
        epochs_done = phase.epochs_done + int(outcome.epochs[row])
        curriculum = replace(curriculum, is_under_way=True, epochs_done=epochs_done)
    elif outcome.statuses[row] == DIVERGED or len(start.phases_ahead) == 1:
        curriculum = curriculum.ended()
    else:
        curriculum = curriculum.at(curriculum.finished + 1)
        model = start.phases_ahead[1].model
        change_phase = carried_over if may_stop else with_change_noted
        progress = replace(change_phase(progress, phase.model, model), status=INTERRUPTED)
    return type(start)(model, progress, provenance, curriculum)


def progress_after(
    start: Progress, phase: Phase, outcome: Outcome, row: int, was_under_way: bool
) -> Progress:
    """Return the progress that one row of a phase's outcome adds to `start`."""
    cohort = outcome.cohort
    epochs = int(outcome.epochs[row])
    own_history = outcome.history[row, :epochs]
    if len(cohort) > 1:  # or the run would keep all the others' in memory
        own_history = own_history.copy()
    status = INTERRUPTED
    final_tss = None
    if outcome.statuses[row] != RUNNING:
        status = STATUSES[outcome.statuses[row]]
        final_tss = float(outcome.final_tss[row])
    phases = start.phases
    if phase.name:
        source = phase.model.need_patterns().source
        until = start.epochs + epochs
        done = PhaseRun(phase.name, epochs, status, until, final_tss, source, phase.lesions)
        phases = with_phase_noted(phases, done, was_under_way)
    return replace(
        start,
        weights=cohort.weights[row].copy(),
        state=cohort.state_of(row),
        history=stacked(start.history, own_history),
        snapshots=start.snapshots | outcome.snapshots if outcome.snapshots else start.snapshots,
        status=status,
        final_tss=final_tss,
        best=cohort.best_of(row),
        set_names=outcome.set_names,
        phases=phases,
        stretches=with_stretch_noted(start, phase.model, epochs),
        trained_rows=start.trained_rows.plus(phase.model.patterns if epochs else None),
    )


def with_phase_noted(
    earlier: tuple[PhaseRun, ...], done: PhaseRun, was_under_way: bool
) -> tuple[PhaseRun, ...]:
    """Add a phase to the record. One that was interrupted, and has gone on, is noted once."""
    if earlier and was_under_way:
        done = done._replace(epochs=earlier[-1].epochs + done.epochs, lesions=earlier[-1].lesions)
        earlier = earlier[:-1]
    return (*earlier, done)


def with_stretch_noted(start: Progress, model: Model, epochs: int) -> tuple[Stretch, ...]:
    """Note the model of these epochs. The one before is kept only if a snapshot needs it."""
    earlier = start.stretches
    if earlier:
        began_after = earlier[-2].until if len(earlier) > 1 else -1
        has_snapshot = max(start.snapshots) > began_after
        if not has_snapshot or differ_only_in_length(earlier[-1].model, model):
            earlier = earlier[:-1]
    return (*earlier, Stretch(start.epochs + epochs, model))


def differ_only_in_length(a: Model | None, b: Model) -> bool:
    """True if two models would train alike, but for their limits on epochs."""
    if a is None or a.data is not b.data or a.network is not b.network:
        return False
    same_settings = a.settings | {"epochs": 0} == b.settings | {"epochs": 0}
    return same_settings and a.spec.settling == b.spec.settling


def stacked(earlier: Floats, later: Floats) -> Floats:
    """Join two histories, end to end. A series that one of them lacks is NaN there."""
    if not len(earlier) and earlier.shape[1] <= later.shape[1]:
        return later
    whole = np.full((len(earlier) + len(later), max(earlier.shape[1], later.shape[1])), np.nan)
    whole[: len(earlier), : earlier.shape[1]] = earlier
    whole[len(earlier) :, : later.shape[1]] = later
    return whole
