"""What would stop a model from training, or make it fail: all is found before the first epoch."""

from collections.abc import Sequence

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, notice, warn, warn_unused
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OPTIMIZERS, values_per_pattern
from pdpsim.model.criterion import may_stop_early
from pdpsim.model.curriculum import Phase, located
from pdpsim.model.learnable import check_trainable, unreachable_message
from pdpsim.model.model import Model
from pdpsim.training.progress import Progress


def check_phases(phases: Sequence[Phase]) -> None:
    """Raise whatever would stop any of the phases, before the first is trained."""
    for phase in phases:
        with located(phase.name, phase.where):
            check_can_train(phase.model)
            phase.lesion()


def check_can_train(model: Model) -> None:
    """Raise whatever would stop this model from being trained."""
    if model.spec.settling and model.training.epochs > 0:  # which may need no patterns at all
        check_trainable(model.spec, model.network, model.document)
    patterns = model.need_patterns(with_targets=True)
    if model.spec.shares_out_inputs and (model.scaling.inputs.to_net(patterns.inputs) < 0).any():
        message = "the competitive rule shares out each input's sum, so no value may be below 0."
        raise PdpsimError(f"{message} Use `scale: range`.", patterns.source)
    if model.training.keep == "best" and model.held_out is None:
        message = (
            "`keep: best` goes by the held-out patterns. Add `holdout: 0.3`, or test_patterns."
        )
        raise PdpsimError(message, model.document.where("training", "keep"))
    if model.training.epochs > 0:
        check_trainable(model.spec, model.network, model.document)
        check_span(model)
        if model.spec.contrasts:
            check_patterns_stand_alone(patterns)


def check_patterns_stand_alone(patterns: Patterns) -> None:
    """Refuse sequences of several patterns, through which a test would carry the units on."""
    if patterns.resets.any() and not patterns.resets[1:].all():
        raise PdpsimError(
            "contrastive learning settles from rest for each pattern, so it cannot learn sequences."
            " Use backprop; or to take the patterns one by one, add `columns: {stream: true}`.",
            patterns.source,
        )


def check_span(model: Model) -> None:
    """Refuse a trial that is too long, as each step that error goes back through takes memory."""
    if not model.spec.learns_in_time:
        return
    problem = model.problem(model.need_patterns())
    per_pattern = values_per_pattern(problem)
    needed = problem.span * per_pattern
    if not problem.is_unrolled or needed <= limits.TRIAL_VALUES:
        return
    most_patterns = limits.TRIAL_VALUES // per_pattern
    if most_patterns:
        remedy = f"Write `update: {min(most_patterns, 50)}`, or any number up to {most_patterns:,}."
    else:
        remedy = "Use fewer cycles."
    raise PdpsimError(
        f"error would go back through {counted(problem.span, 'pattern')} at once, which takes"
        f" {needed:,} values, and the limit is {limits.TRIAL_VALUES:,}. {remedy}",
        model.document.where("training", "update"),
    )


def warn_of_likely_failure(model: Model) -> None:
    """Warn of targets and settings that can be trained with, but are unlikely to work."""
    training = model.training
    patterns = model.need_patterns()
    if patterns.has_targets and not patterns.is_sentences:
        targets = model.scaling.targets.to_net(model.targets_of(patterns))
        if message := unreachable_message(model.spec, targets):
            warn(message)
    updates_by_pattern = len(patterns) > 1 and training.batch(len(patterns)) == 1
    if training.through_time and updates_by_pattern and not model.spec.settling:
        reason = "error stops at each update, and there is one for every pattern"
        warn_unused("through_time", reason)
    if model.document.origin("training", "optimizer").is_option:
        tell_of_lrate(model)
    if OPTIMIZERS[training.optimizer].needs_whole_gradient and updates_by_pattern:
        warn(
            f"{training.optimizer} compares each gradient with the last, so it seldom learns by"
            " pattern. Use `update: epoch`."
        )


def warn_of_past_widths(phases: Sequence[Phase], epochs_so_far: int) -> None:
    """Warn if a map is given widths for epochs that will all be over by then."""
    for phase in phases:
        widths = phase.model.training.neighbourhood
        origin = phase.model.document.origin("training", "neighbourhood")
        is_new = "neighbourhood" in phase.own_keys or (origin.is_option and phase is phases[0])
        if is_new and isinstance(widths, dict) and len(widths) > 1 and max(widths) <= epochs_so_far:
            warn(
                "A neighbourhood counts its epochs from the start of the run, so only the last of"
                f" these widths will be used. Number them from epoch {epochs_so_far + 1} on."
            )
        epochs_so_far += phase.epoch_limit


def tell_of_lrate(model: Model) -> None:
    """Say what has become of the lrate, now that an option has chosen the optimizer."""
    optimizer = model.training.optimizer
    if "lrate" in model.spec.given_keys:
        lrate_is_option = model.document.origin("training", "lrate").is_option
        if not lrate_is_option and optimizer != "momentum":
            notice(f"The spec's lrate is kept. For {optimizer}'s own, add --lrate none.")
    elif model.document.is_filled_in:
        update = model.training.update
        notice(f"With {optimizer}, lrate is now {model.lrate:g}, and update is {update}.")


def check_room_for_snapshots(phases: Sequence[Phase], progress: Progress, every: int) -> None:
    """Refuse more snapshots than can be kept. A phase that may stop early is not counted."""
    epochs = sum(phase.epoch_limit for phase in phases if not may_stop_early(phase.model))
    if every and epochs:
        values = (len(progress.snapshots) + epochs // every) * len(progress.weights)
        limits.check(values, limits.KEPT_VALUES, "weights to keep", "--snapshots", "Take fewer.")
