"""Training one run, in chunks of epochs: between them come progress and faster tiers."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdpsim import limits
from pdpsim.array_types import Floats
from pdpsim.engine import (
    FIRST_NAMED_SERIES,
    HELD_OUT_SERIES,
    OPTIMIZERS,
    RULES,
    RUNNING,
    STATUSES,
    values_per_pattern,
)
from pdpsim.errors import PdpsimError, counted, notice, warn, warn_unused
from pdpsim.simulation.learnable import check_trainable, unreachable_message
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import (
    INTERRUPTED,
    LIMIT,
    Best,
    Progress,
    digests,
    going_on,
    one_run,
    set_names_of,
    state_of,
    training_job,
)

CHUNK_SECONDS = 0.2
INTERPRETED_CHUNK_SECONDS = 0.04  # about as long as it takes to load a kernel instead
MOST_RESERVED_EPOCHS = 20_000_000
USUAL_EPOCHS = 100  # a run that may stop early is expected to last at least this long


def check_can_train(model: Model) -> None:
    if model.spec.settling and model.training.epochs > 0:  # which may need no patterns at all
        check_trainable(model.spec, model.network, model.document)
    patterns = model.need_patterns(with_targets=True)
    if model.spec.competes and (model.scaling.inputs.to_net(patterns.inputs) < 0).any():
        message = "the competitive rule shares out each input's sum, so no value may be below 0."
        raise PdpsimError(f"{message} Use `scale: range`.", patterns.source)
    if model.training.keep == "best" and model.test_patterns is None:
        message = (
            "`keep: best` goes by the held-out patterns. Add `holdout: 0.3`, or test_patterns."
        )
        raise PdpsimError(message, model.document.where("training", "keep"))
    if model.training.epochs > 0:
        check_trainable(model.spec, model.network, model.document)
        check_span(model)


def check_span(model: Model) -> None:
    """Every step that error goes back through is kept in memory."""
    if not model.learns_in_time:
        return
    problem = model.problem(model.need_patterns())
    each = values_per_pattern(problem)
    if problem.is_unrolled and problem.span * each > limits.TRIAL_VALUES:
        most = limits.TRIAL_VALUES // each
        remedy = (
            f"Write `update: {min(most, 50)}`, or any number up to {most:,}."
            if most
            else "Use fewer cycles."
        )
        raise PdpsimError(
            f"error would go back through {counted(problem.span, 'pattern')} at once, which takes"
            f" {problem.span * each:,} values, and the limit is {limits.TRIAL_VALUES:,}. {remedy}",
            model.document.where("training", "update"),
        )


def check_ready(model: Model) -> None:
    """Raise what would stop training, and warn of what would make it fail."""
    check_can_train(model)
    t, patterns = model.training, model.need_patterns()
    count, targets = len(patterns), model.scaling.targets.to_net(model.targets_of(patterns))
    if (
        patterns.has_targets
        and not patterns.is_text
        and (message := unreachable_message(model.spec, targets))
    ):
        warn(message)
    if t.through_time and t.batch(count) == 1 < count and not model.spec.settling:
        warn_unused(
            "through_time", "error stops at each update, and there is one for every pattern"
        )
    by_option = [
        model.document.where("training", key).startswith("--") for key in ("optimizer", "lrate")
    ]
    if by_option == [True, False] and "lrate" in model.spec.said and t.optimizer != "momentum":
        notice(f"The spec's lrate is kept. For {t.optimizer}'s own, add --lrate none.")
    if by_option[0] and model.document.is_filled_in and "lrate" not in model.spec.said:
        notice(f"With {t.optimizer}, lrate is now {model.lrate:g}, and update is {t.update}.")
    if OPTIMIZERS[t.optimizer].needs_whole_gradient and t.batch(count) == 1 < count:
        warn(
            f"{t.optimizer} compares each gradient with the last, so it seldom learns by"
            " pattern. Use `update: epoch`."
        )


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
    names = set_names_of(model, progress.set_names)
    job = training_job(model, names, "intact" in progress.state, gcor)
    progress = replace(going_on(model, progress), set_names=names)
    runs = one_run(model, job, progress)
    first = epoch = progress.epochs
    last, kept = first + epochs, progress.snapshots
    series = (
        FIRST_NAMED_SERIES + len(names)
        if gcor or model.test_patterns
        else progress.history.shape[1]
    )
    expected = 0 if may_stop_early(model) else min(epochs, MOST_RESERVED_EPOCHS)
    history = with_room(progress.history, first, first + expected, series)
    chosen_at, best = -np.inf, progress.best
    while runs.statuses[0] == RUNNING:
        if not job.is_compiled or time.monotonic() > chosen_at + CHUNK_SECONDS / 2:
            ahead = max(3 * (epoch - first), USUAL_EPOCHS) if may_stop_early(model) else epochs
            job.expect(min(ahead, last - epoch) + 0.5)
            chosen_at = time.monotonic()
        seconds = CHUNK_SECONDS if job.is_compiled else INTERPRETED_CHUNK_SECONDS
        end = min(last, epoch + (most_at_once or 1 + int(seconds / job.epoch_seconds)))
        room = max(1, limits.KEPT_VALUES // len(progress.weights) - len(kept))
        end = min(end, epoch - epoch % snapshots + room * snapshots) if snapshots else end
        history = with_room(history, epoch, end, series)
        runs.last_epochs[0] = end
        taken = job.train(runs, history[None, epoch:end], end < last, snapshots=snapshots)
        began, epoch, status = epoch, int(runs.epochs[0]), int(runs.statuses[0])
        weights = runs["weights"][0].copy()
        least = float(runs["best_tss"][0]) if "best_tss" in runs else np.inf
        if least < (best.test_tss if best else np.inf):
            at = began + 1 + int(np.argmax(history[began:epoch, HELD_OUT_SERIES] == least))
            best = Best(at, least, weights, best.among if best else first, digests(model))
        taken |= {epoch: weights} if snapshots and status != RUNNING else {}
        kept = kept | taken if taken else kept  # a new dict, as earlier yields still hold the old
        if snapshots and status == RUNNING and (len(kept) + 1) * len(weights) > limits.KEPT_VALUES:
            warn(f"There is no room for snapshots after epoch {max(kept):,}. Training goes on.")
            snapshots = 0
        if status != RUNNING:
            job.note_epochs(epoch - first)
        if best:
            best, weights = best._replace(latest=weights), runs["best_weights"][0].copy()
            if status != RUNNING:
                job.end_at_best(runs)
                status = int(runs.statuses[0])
        yield replace(
            progress,
            weights=weights,
            state=state_of(runs),
            history=history[:epoch],
            snapshots=kept,
            status=INTERRUPTED if status == RUNNING else STATUSES[status],
            final_tss=None if status == RUNNING else float(runs["final_tss"][0]),
            best=best,
        )


def judged(model: Model, progress: Progress) -> Progress:
    """With the status that these weights earn, on these patterns and by this criterion."""
    if progress.final_tss is not None or progress.status not in ("solved", LIMIT):
        return progress
    if not model.has_error(model.patterns):
        return replace(progress, status=LIMIT)
    weights_alone = replace(progress, history=progress.history[:0], best=None, state={})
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
    if filled < needed <= len(history) and history.shape[1] == series:
        return history
    grown = np.empty((max(needed, 2 * filled), series))
    grown[:, 1:] = np.nan
    grown[:filled, : history.shape[1]] = history[:filled]
    return grown
