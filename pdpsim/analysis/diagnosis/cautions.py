"""Diagnoses of a low tss that means less than it seems to. Even a solved run may get one."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.base.array_types import Floats
from pdpsim.engine import HELD_OUT_SERIES
from pdpsim.testing.measures import errors_of_mean

# To count as overfitting, held-out tss must rise from its least by both of these.
LEAST_OVERFIT = 1.1  # a factor
LEAST_RISE = 0.01  # a share of the held-out tss of a net at chance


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


def overfitting(evidence: Evidence) -> Finding | None:
    """Report held-out tss that fell at first, and has since risen and stayed up."""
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
    decay = 0.1 * model.training.batch(count) / count  # that is 0.1 over the updates of an epoch
    return Finding(
        "overfitting",
        f"Held-out tss was least in epoch {best_epoch:,} ({least:.4g}), and has since risen to"
        f" {held_out[-1]:.4g}: the net is learning the noise in its training patterns. Train afresh"
        f" with `keep: best`, or with `weight_decay: {decay:.1g}`, or fewer hidden units.",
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
