"""Diagnoses of a score that means less than it seems to. Even a solved run may get one."""

import numpy as np

from pdpsim.analysis.diagnosis.decay import stronger_decay
from pdpsim.analysis.diagnosis.evidence import NEAR_CHANCE, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.base.array_types import Floats
from pdpsim.engine import HELD_OUT_SERIES, OPTIMIZERS, TSS_SERIES
from pdpsim.model.changing import with_settings
from pdpsim.testing.measures import errors_of_mean
from pdpsim.testing.results import TestResult

# To count as overfitting, held-out tss must rise from its least by both of these.
LEAST_OVERFIT = 1.1  # a factor
LEAST_RISE = 0.01  # a share of the held-out tss of a net at chance

# Training tss has risen if it is above its least by this factor, and by `LEAST_RISE` too.
LEAST_RELAPSE = 1.25
LEAST_EPOCHS = 10
MOST_WAVER = 1.05  # training tss may go up by this factor, from one epoch to another, by chance

FAR_BETTER = 0.5  # a share of the tss that guessing leaves


def held_out_tss(evidence: Evidence) -> Floats:
    """Return the held-out tss of each epoch since the present patterns came into use.

    The array is empty unless every one of those epochs has a value.
    """
    progress = evidence.progress
    history = progress.history[progress.held_out_since :]
    series = history[:, HELD_OUT_SERIES : HELD_OUT_SERIES + 1].ravel()  # the column may be absent
    if evidence.model.held_out and np.isfinite(series).all():
        return series
    return np.zeros(0)


def training_tss(evidence: Evidence) -> Floats:
    """Return the tss of each epoch since the patterns, the settings or the phase last changed."""
    progress = evidence.progress
    changes = [progress.since]
    changes += [stretch.until for stretch in progress.stretches[:-1]]
    changes += [phase.until - phase.epochs for phase in progress.phases]
    return progress.history[max(changes) :, TSS_SERIES]


def relapse(evidence: Evidence) -> tuple[float, float] | None:
    """Return the least training tss and its late mean, if the second is well above the first."""
    tss = training_tss(evidence)
    if len(tss) < LEAST_EPOCHS:
        return None
    tenth = len(tss) // 10
    spec = evidence.model.spec
    # Where patterns are drawn or distorted at random, a few epochs may be low by luck.
    is_noisy = spec.draws_within_trial or spec.training.order == "sampled"
    span = tenth if is_noisy else max(1, tenth // 10)
    sums = np.cumsum(np.append(0, tss))
    least = float((sums[span:] - sums[:-span]).min() / span)
    lately = float(tss[-tenth:].mean())
    return (least, lately) if lately > LEAST_RELAPSE * least else None


def rising_tss(evidence: Evidence) -> Finding | None:
    """Report training tss that has gone up again on a table, which small enough steps never do."""
    model = evidence.model
    if evidence.progress.status == "solved" or not evidence.tested.is_of_table:
        return None
    if not model.lrate or OPTIMIZERS[model.training.optimizer].lrate_only_starts:
        return None
    found = relapse(evidence)
    if found is None:
        return None
    least, lately = found
    if lately - least < LEAST_RISE * evidence.tss_of_mean:
        return None
    lower = float(f"{model.lrate / 3:.2g}")
    if model.training.weight_decay:  # decay can raise tss too, so the remedy is tried first
        tss = evidence.trained_afresh(with_settings(model, lrate=lower)).final_tss
        if tss is None or not LEAST_OVERFIT * tss < lately:
            return None
    return Finding(
        "rising-tss",
        f"Training tss fell to {least:.4g}, but has lately been about {lately:.4g}: at an lrate of"
        f" {model.lrate:g}, the changes overshoot. Train afresh with"
        f" `lrate: {lower:g}`.",
    )


def overfitting(evidence: Evidence) -> Finding | None:
    """Report held-out tss that fell at first, and has since risen and stayed up.

    It is not overfitting if training tss has risen too.
    """
    model = evidence.model
    progress = evidence.progress
    if progress.best or not (model.is_judged_by_fit and model.held_out):
        return None
    held_out = held_out_tss(evidence)
    if not held_out.size or held_out.argmin() == 0:
        return None
    least = held_out.min()
    # Held-out tss wavers, so a rise counts only if it has lasted for the last tenth of the epochs.
    lately = held_out[-1 - len(held_out) // 10 :].min()
    count = len(evidence.tested.patterns)
    at_chance = evidence.tss_of_mean * len(model.held_out) / count
    if lately < LEAST_OVERFIT * least or lately - least < LEAST_RISE * at_chance:
        return None
    best_epoch = progress.held_out_since + held_out.argmin() + 1
    tss_then = progress.history[best_epoch - 1, TSS_SERIES]
    tss_lately = progress.history[-1 - len(held_out) // 10 :, TSS_SERIES].mean()
    if tss_lately > MOST_WAVER * tss_then:
        return None
    return Finding(
        "overfitting",
        f"Held-out tss was least in epoch {best_epoch:,} ({least:.4g}), and has since risen to"
        f" {held_out[-1]:.4g}: the net is learning the noise in its training patterns. Train afresh"
        f" with `keep: best`, or with {stronger_decay(model)}, or fewer hidden units.",
    )


def beats_guessing(tested: TestResult) -> bool:
    """True unless a test of a table scores no better than guessing, or better only by luck."""
    if not tested.is_of_table:
        return True
    guessed = tested.correct_by_guessing
    if guessed is None or tested.correct is None:
        return tested.r2 is None or tested.r2 > 1 - NEAR_CHANCE
    if tested.percent_correct == 100:
        return True
    # If the net were no better, its gains and losses would differ by about the root of their count.
    gains = np.nan_to_num(tested.correct - guessed)
    return bool(gains.sum() > np.sqrt(abs(gains).sum()))


def beats_training_mean(evidence: Evidence) -> bool:
    """True if held-out amounts are predicted far better than by the mean of the training targets.

    R squared goes by their own mean, which no guesser would know. At the end of a series with a
    trend, the two means are far apart.
    """
    held_out = evidence.held_out
    if held_out is None or held_out.guessing is not None:
        return False
    has_target = ~np.isnan(evidence.targets)
    means = np.nansum(evidence.targets, axis=0) / np.maximum(1, has_target.sum(axis=0))
    return bool(held_out.tss < FAR_BETTER * np.nansum((held_out.net_targets - means) ** 2))


def like_guessing(evidence: Evidence) -> str | None:
    """Return a sentence that sets a score beside that of guessing, if it is no better.

    The score is that of the held-out patterns, if there are any.
    """
    tested = evidence.held_out or evidence.tested
    if not evidence.was_trained or beats_guessing(tested) or beats_training_mean(evidence):
        return None
    lead = f"On the {'held-out' if evidence.held_out else 'training'} patterns, the net does"
    guessing = tested.guessing
    if guessing is None or tested.percent_correct is None:
        return f"{lead} no better than guessing the mean: R squared is {tested.r2:.3f}."
    better = "hardly" if tested.percent_correct > guessing.percent_correct else "no"
    return (
        f"{lead} {better} better than guessing: {tested.percent_correct:.1f}% correct, against"
        f" {guessing.percent_correct:.1f}%."
    )


def loose_criterion(evidence: Evidence) -> Finding | None:
    """Report a solved run, if the mean of the targets would be solved too, and nearly as good."""
    if evidence.progress.status != "solved":
        return None
    tss_of_mean = evidence.tss_of_mean
    is_little_better = evidence.tested.tss > tss_of_mean / 2 > 0
    if evidence.misses_criterion(errors_of_mean(evidence.targets)) or not is_little_better:
        return None
    if evidence.model.training.tolerance is None:
        stricter = f"ecrit: {tss_of_mean / 100:.1g}"
    else:  # a tolerance is in the file's units
        largest_error = np.nanmax(abs(errors_of_mean(evidence.tested.targets)))
        stricter = f"tolerance: {largest_error / 10:.1g}"
    return Finding(
        "loose-criterion",
        f"But the mean of the targets does as well (tss {tss_of_mean:.4g}), so the net may have"
        f" learnt nothing of the inputs. Use a stricter criterion, such as `{stricter}`.",
    )
