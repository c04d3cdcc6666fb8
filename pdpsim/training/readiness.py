"""What would stop a model from training, or make it fail: all is found before the first epoch."""

from collections.abc import Sequence

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, notice, warn, warn_unused
from pdpsim.engine import OPTIMIZERS, RULES, values_per_pattern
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


def warn_of_likely_failure(model: Model) -> None:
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


def check_room_for_snapshots(phases: Sequence[Phase], progress: Progress, every: int) -> None:
    """Refuse more snapshots than can be kept. A phase that may stop early is not counted."""
    epochs = sum(phase.epoch_limit for phase in phases if not may_stop_early(phase.model))
    if every and epochs:
        values = (len(progress.snapshots) + epochs // every) * len(progress.weights)
        limits.check(values, limits.KEPT_VALUES, "weights to keep", "--snapshots", "Take fewer.")
