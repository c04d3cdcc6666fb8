"""Training one run, in chunks of epochs: between them come progress, snapshots and faster tiers."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdpsim import limits
from pdpsim.engine.driver import drive
from pdpsim.engine.job import NO_LOGS, Job
from pdpsim.engine.packs import Floats
from pdpsim.engine.records import (
    BEST_TSS,
    CEILING,
    EPOCH,
    FINAL_TSS,
    HELD_OUT_SERIES,
    LAST_EPOCH,
    RUNNING,
    STATUS,
    STATUSES,
)
from pdpsim.engine.rules import RULES
from pdpsim.engine.tiers import choose_kernel, note_work
from pdpsim.errors import PdpsimError, warn
from pdpsim.simulation.learnable import check_trainable, unreachable_message
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import INTERRUPTED, LIMIT, Best, Progress, digests, going_on, seated

CHUNK_SECONDS = 0.2
MOST_RESERVED_EPOCHS = 20_000_000
USUAL_EPOCHS = 100  # a run that may stop early is expected to last at least this long


def check_can_train(model: Model) -> None:
    model.need_patterns(with_targets=True)
    if model.training.keep == "best" and model.test_patterns is None:
        message = (
            "`keep: best` goes by the held-out patterns. Add `holdout: 0.3`, or test_patterns."
        )
        raise PdpsimError(message, model.document.where("training", "keep"))
    if model.training.epochs > 0:
        check_trainable(model.spec, model.network, model.document)


def check_ready(model: Model) -> None:
    """Raise what would stop training, and warn of what would make it fail."""
    check_can_train(model)
    targets = model.scaling.targets.to_net(model.targets_of(model.need_patterns()))
    if message := unreachable_message(model.spec, targets):
        warn(message)


def may_stop_early(model: Model) -> bool:
    training = model.training
    has_criterion = training.ecrit > 0 or training.tolerance is not None
    return has_criterion and RULES[training.rule].corrects_errors


def train_in_chunks(
    model: Model,
    progress: Progress,
    epochs: int,
    snapshots: int = 0,
    gcor: bool = False,
    most_at_once: int = 0,
) -> Iterator[Progress]:
    """Yield the run after each chunk. Until the last, its status is `interrupted`."""
    job = Job(model.problem(model.need_patterns(), model.test_patterns, tracks_gcor=gcor))
    progress = going_on(model, progress)
    batch = seated(model, job, progress)
    first = epoch = progress.epochs
    last, kept = first + epochs, dict(progress.snapshots)
    series = 3 if gcor or model.test_patterns else progress.history.shape[1]
    expected = 0 if may_stop_early(model) else min(epochs, MOST_RESERVED_EPOCHS)
    history = with_room(progress.history, first, first + expected, series)
    chosen_at, best = -np.inf, progress.best
    while batch.counters[0, STATUS] == RUNNING:
        if time.monotonic() > chosen_at + CHUNK_SECONDS / 2:
            ahead = max(3 * (epoch - first), USUAL_EPOCHS) if may_stop_early(model) else epochs
            kernel = choose_kernel(job, min(ahead, last - epoch) + 0.5)
            chosen_at = time.monotonic()
        end = min(last, epoch + (most_at_once or 1 + int(CHUNK_SECONDS / kernel.epoch_seconds)))
        end = min(end, epoch - epoch % snapshots + snapshots) if snapshots else end
        history = with_room(history, epoch, end, series)
        batch.counters[0, LAST_EPOCH] = end
        drive(job, kernel, batch, NO_LOGS._replace(history=history[None, epoch:end]), end < last)
        began, epoch, status = epoch, int(batch.counters[0, EPOCH]), int(batch.counters[0, STATUS])
        weights = batch.weights[0].copy()
        if (least := float(batch.dials[0, BEST_TSS])) < (best.test_tss if best else np.inf):
            at = began + 1 + int(np.argmax(history[began:epoch, HELD_OUT_SERIES] == least))
            best = Best(at, least, weights, best.among if best else first, digests(model))
        if snapshots and (epoch % snapshots == 0 or status != RUNNING):
            kept[epoch] = weights
            if (len(kept) + 1) * len(weights) > limits.KEPT_VALUES and status == RUNNING:
                warn(f"There is no room for snapshots after epoch {epoch:,}. Training goes on.")
                snapshots = 0
        if status != RUNNING:
            note_work(job, epoch - first)
        if best:
            best, weights = best._replace(latest=weights), batch.best[0].copy()
            if status != RUNNING:
                job.end_at_best(kernel, batch)
                status = int(batch.counters[0, STATUS])
        yield replace(
            progress,
            weights=weights,
            change=batch.change[0].copy(),
            context=batch.context[0].copy(),
            previous_gradient=batch.previous_gradient[0].copy(),
            history=history[:epoch],
            snapshots=kept,
            status=INTERRUPTED if status == RUNNING else STATUSES[status],
            ceiling=float(batch.dials[0, CEILING]),
            final_tss=None if status == RUNNING else float(batch.dials[0, FINAL_TSS]),
            best=best,
        )


def judged(model: Model, progress: Progress) -> Progress:
    """With the status that these weights earn, on these patterns and by this criterion."""
    if progress.final_tss is not None or progress.status not in ("solved", LIMIT):
        return progress
    if not (model.patterns and model.patterns.has_targets):
        return replace(progress, status=LIMIT)
    weights_alone = replace(progress, history=progress.history[:0], best=None, ceiling=np.inf)
    (tested,) = train_in_chunks(model, weights_alone, 0)
    status = "solved" if tested.status == "solved" else LIMIT
    return replace(progress, status=status, final_tss=tested.final_tss)


def check_room_for_snapshots(model: Model, progress: Progress, every: int) -> None:
    """A run that may stop early is given the benefit of the doubt."""
    if every and not may_stop_early(model):
        values = (len(progress.snapshots) + model.training.epochs // every) * len(progress.weights)
        limits.check(values, limits.KEPT_VALUES, "weights to keep", "--snapshots", "Take fewer.")


def with_room(history: Floats, filled: int, needed: int, series: int) -> Floats:
    """Grown by doubling, so that a high epoch limit takes no memory until it is used."""
    if filled < needed <= len(history):
        return history
    grown = np.empty((max(needed, 2 * filled), series))
    grown[:, 1:] = np.nan
    grown[:filled, : history.shape[1]] = history[:filled]
    return grown
