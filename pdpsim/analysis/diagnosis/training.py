"""Diagnoses of the way that training has gone, and of whether more of it would help."""

import numpy as np

from pdpsim.analysis.diagnosis import settings
from pdpsim.analysis.diagnosis.cautions import held_out_tss, overfitting, rising_tss
from pdpsim.analysis.diagnosis.decay import strong_decay
from pdpsim.analysis.diagnosis.depth import too_deep
from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.time import stalls
from pdpsim.analysis.diagnosis.unlearnable import separations
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.engine import HIDDEN, OUTPUT, TSS_SERIES
from pdpsim.model.criterion import may_stop_early
from pdpsim.model.model import Model
from pdpsim.training.progress import Progress
from pdpsim.training.single_run import trained_further

LOOKAHEAD_WORK = 40_000  # weights times presentations: a tenth of a second, interpreted
# A diagnosis trains on for at most so many epochs, to look for each of these.
EPOCHS_FOR_CYCLE = 60
EPOCHS_FOR_TREND = 1000
EPOCHS_FOR_CONVERGENCE = 100_000

FEW_EPOCHS = 50  # a net first learns the mean of the targets, and may rest there this long
LEAST_GAIN = 0.01  # tss must fall by this share in a tenth of the run, to count as improving


def hindrances(evidence: Evidence, unexplained: float) -> list[Cause]:
    """Return what has held training back, in a net that could do better.

    Any one of them may account for all the unexplained tss, so the root causes are listed first.
    """
    if cause := cycle(evidence, unexplained):
        return [cause]
    causes = specific_causes(evidence, unexplained)
    # Saturation is often only a symptom, so if it is all that was found, the search goes on.
    if causes and causes[0].code != "saturated":
        return causes
    is_judged_by_fit = evidence.model.is_judged_by_fit
    tss_trend = trend(evidence, unexplained)
    is_improving = tss_trend.code == "still-improving"
    if cause := too_deep(evidence, unexplained, has_stalled=tss_trend.code == "plateau"):
        return [cause]
    if not is_improving and not is_judged_by_fit:
        causes = stalls(evidence, unexplained) + causes
    # More of the same training is no help once the held-out patterns have stopped gaining.
    if is_improving and is_judged_by_fit and held_out_has_stopped_gaining(evidence):
        return causes
    if overfitting(evidence) or rising_tss(evidence):
        return causes
    return [*causes, tss_trend]


def specific_causes(evidence: Evidence, unexplained: float) -> list[Cause]:
    """Return the causes that can be named without a look at the trend of tss, root causes first."""
    checks = (
        sure_to_converge,
        settings.tight_bound,
        settings.unscaled_inputs,
        settings.sorted_patterns,
        settings.unsuited_lrate,
        strong_decay,
        settings.saturated,
    )
    results = [check(evidence, unexplained) for check in checks]
    causes = [cause for cause in results if cause]
    if any(cause.code == "unscaled-inputs" for cause in causes):  # scaling changes what lrate suits
        return [cause for cause in causes if cause.code != "unsuited-lrate"]
    return causes


def held_out_has_stopped_gaining(evidence: Evidence) -> bool:
    """True if, over more than ten epochs, held-out tss was least before the last tenth of them."""
    held_out = held_out_tss(evidence)
    return len(held_out) > 10 and int(held_out.argmin()) < 0.9 * len(held_out)


def lookahead(
    evidence: Evidence, most_epochs: int, snapshots: int = 0, budget: int = LOOKAHEAD_WORK
) -> Progress | None:
    """Return the run as it would go on, for as many epochs as the budget of work allows.

    Return None if that is not even one, or if there is neither a criterion to meet nor a snapshot
    to look at.
    """
    model = evidence.model
    epochs = min(most_epochs, budget // evidence.work_per_epoch)
    if not epochs or not (may_stop_early(model) or snapshots):
        return None
    return trained_further(model, evidence.progress, epochs, snapshots)


def advice_to_train_on(evidence: Evidence, later: Progress | None) -> str:
    """Advise more epochs, and say how many it takes if the `later` run is solved."""
    if later and later.status == "solved":
        return f"Train on: it is solved in epoch {later.epochs:,}."
    return f"Train for longer, as with `epochs: {max(100, 5 * evidence.progress.epochs)}`."


def cycle(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report weights that go round and round the same values, in a net with threshold outputs."""
    model = evidence.model
    if not has_threshold_outputs(model) or model.spec.draws_while_training:
        return None
    if model.lrate == 0 or not evidence.was_trained:
        return None
    later = lookahead(evidence, EPOCHS_FOR_CYCLE, snapshots=1)
    if later is None or later.status == "solved":
        return None
    progress = evidence.progress
    to_come = [weights for epoch, weights in later.snapshots.items() if epoch > progress.epochs]
    period = period_of(np.array([progress.latest, *to_come]), rounding=1e-9 * model.lrate)
    if period is None:
        return None
    every = "epoch" if period == 1 else f"{period} epochs"
    return Cause(
        "cycle",
        f"The weights come back to the same values every {every}, with errors left, so more epochs"
        " cannot help.",
        unexplained,
    )


def has_threshold_outputs(model: Model) -> bool:
    return all(layer.kind.is_step for layer in model.spec.having(OUTPUT))


def period_of(weights: Floats, rounding: float) -> int | None:
    """Return the fewest epochs in which weights (epoch, weight) repeat at their end; or None.

    Two whole rounds must be alike, so that momentum repeats too.
    """
    for period in range(1, len(weights) // 2 + 1):
        last_round, round_before = weights[-period:], weights[-2 * period : -period]
        if np.allclose(last_round, round_before, rtol=0, atol=rounding):
            return period
    return None


def sure_to_converge(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report that more epochs will solve the run, if the perceptron convergence theorem holds."""
    if not (evidence.is_one_layer and is_plain_perceptron(evidence.model)):
        return None
    units_with_errors = int(evidence.errors.any(axis=0).sum())
    answers = [separable for _, separable in separations(evidence)]
    if len(answers) != units_with_errors or not all(answers):
        return None
    later = lookahead(evidence, EPOCHS_FOR_CONVERGENCE, budget=3 * LOOKAHEAD_WORK)
    advice = advice_to_train_on(evidence, later)
    message = "The patterns are linearly separable, so the perceptron rule will converge."
    return Cause("still-improving", f"{message} {advice}", unexplained)


def is_plain_perceptron(model: Model) -> bool:
    """True if threshold outputs learn with nothing added to the rule, and every weight is free."""
    training = model.training
    additions = (
        training.momentum,
        training.weight_decay,
        training.noise,
        training.zero_error_radius,
        training.target_radius,
    )
    if any(additions) or training.optimizer != "momentum" or model.lrate <= 0:
        return False
    network = model.network
    all_learn = model.learning_weights[model.exists].all()
    none_is_limited = np.isinf(network.wiring.low).all() and np.isinf(network.wiring.high).all()
    none_is_tied = not network.wiring.has_ties
    return bool(has_threshold_outputs(model) and all_learn and none_is_limited and none_is_tied)


def trend(evidence: Evidence, unexplained: float) -> Cause:
    """Report whether tss is still at chance, still falling, or on a plateau.

    This goes by the last two tenths of the epochs that were run on the present patterns. Where
    units settle at random, tss is so unsteady that it goes by the last two thirds.
    """
    model = evidence.model
    progress = evidence.progress
    tss = progress.history[progress.since :, TSS_SERIES]
    if len(tss) < 2:  # the test that followed a single epoch gives a second value
        tss = np.append(tss, evidence.tested.tss)
    window = max(1, (len(tss) + 1) // (3 if model.spec.settles_at_random else 10))
    last_two_windows = tss[-2 * window :]
    earlier, recent = last_two_windows[:window].mean(), tss[-window:].mean()
    # This is how far a window's mean would wander, if all the changes in tss were noise.
    changes = np.diff(last_two_windows)
    scatter = changes.std() / np.sqrt(window) if changes.size else 0.0
    is_falling = earlier - recent > max(LEAST_GAIN * earlier, 2 * scatter)
    means = (
        f"It averaged {recent:.4g} in the last {counted(window, 'epoch')}, and {earlier:.4g} in the"
        f" {window:,} before."
    )
    if window == 1:
        means = f"It was {recent:.4g} in the last epoch, and {earlier:.4g} in the one before."

    later = lookahead(evidence, EPOCHS_FOR_TREND)
    is_solved_later = later is not None and later.status == "solved"
    advice = advice_to_train_on(evidence, later)
    if evidence.is_at_chance and (is_falling or len(tss) < FEW_EPOCHS):
        message = "The net does no better so far than the mean of the targets, which leaves a tss"
        return Cause("at-chance", f"{message} of {evidence.tss_of_mean:.4g}. {advice}", unexplained)
    if is_falling:
        return Cause("still-improving", f"tss is still falling. {means} {advice}", unexplained)
    if is_solved_later and not model.spec.having(HIDDEN):
        return Cause("still-improving", f"tss has yet to fall. {means} {advice}", unexplained)

    if is_solved_later:
        reason = f"The net is crossing a flat region. {advice}"
    elif model.is_judged_by_fit and not evidence.is_at_chance and model.training.weight_decay:
        reason = "That is usual under weight decay, which keeps the net from fitting noise."
        reason += f" If the score is too low, the net may be too small. {way_off_plateau(model)}"
    elif model.is_judged_by_fit and not evidence.is_at_chance:
        reason = "The net is too small, or what is left is noise in the data."
        reason += f" {way_off_plateau(model)}"
    else:
        reason = f"The net is in a local minimum or a flat region. {way_off_plateau(model)}"
    return Cause("plateau", f"tss has stopped falling. {means} {reason}", unexplained)


def way_off_plateau(model: Model) -> str:
    """Return the advice for a run whose tss has stopped falling."""
    hidden = model.spec.having(HIDDEN)
    if not hidden:
        lower = f"a lower rate, such as `lrate: {model.lrate / 5:.2g}`"
        return f"Try {lower}, or a hidden layer with `rule: backprop`."
    narrowest = min(hidden, key=lambda layer: layer.size)
    more = f"more hidden units, such as `{narrowest.name}: {max(8, 2 * narrowest.size)}`"
    return f"Try {more}. Or try another seed, another lrate, or many more epochs."


def unlearnt(evidence: Evidence) -> Finding | None:
    """Report the trend of tss for a net that reads sentences, but only if it is still at chance.

    With sentences, much of tss is left however well the net does.
    """
    if not (evidence.is_at_chance and evidence.was_trained):
        return None
    cause = trend(evidence, 0.0)
    return Finding(cause.code, cause.message)


def unassociated(evidence: Evidence) -> Finding | None:
    """Report whether tss is still falling, for an unsolved auto-associator under the delta rule."""
    progress = evidence.progress
    if progress.status == "solved" or not (may_stop_early(evidence.model) and evidence.was_trained):
        return None
    tss = progress.history[progress.since :, TSS_SERIES]
    window = max(1, len(tss) // 10)
    earlier, recent = tss[-2 * window : -window], tss[-window:]
    if len(tss) < 3 or recent.mean() < (1 - LEAST_GAIN) * earlier.mean():
        advice = advice_to_train_on(evidence, None)
        return Finding("still-improving", f"tss is still falling. {advice}")
    if evidence.model.training.flip or evidence.model.training.noise:
        reason = "Flips and noise cannot be predicted"
    else:
        reason = (
            "Some units cannot be predicted from the others by any weights, or the rate is too high"
        )
    return Finding(
        "plateau",
        f"tss has stopped falling. {reason}; `test --flip 0.1` shows whether it recalls even so.",
    )
