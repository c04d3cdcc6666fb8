"""The diagnosis of a weight decay that is too strong, and the advice on one that is too weak."""

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.model.changing import with_settings
from pdpsim.model.chosen_decay import has_auto_decay, updates_in_epoch
from pdpsim.model.defaults import auto_decay_obstacle
from pdpsim.model.model import Model
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.testing import test_net

# These are decays for a whole epoch: that of one update, times the updates in an epoch.
USUAL_DECAY = 0.1
MOST_USEFUL_DECAY = 1.0  # noisy tables gain by as much as this

CLEARLY_LESS = 0.9  # the copy's tss must be below this share of the net's own
POOR_FIT = 0.5  # a net fits poorly above this share of the tss that the targets' mean leaves


def stronger_decay(model: Model) -> str:
    """Return the line of a spec that gives a net more decay than it has."""
    decay = model.training.weight_decay
    may_be_auto = model.is_of_measurements and not auto_decay_obstacle(model.spec, model.patterns)
    if not decay and may_be_auto:
        return "`weight_decay: auto`"
    return f"`weight_decay: {max(3 * decay, USUAL_DECAY / updates_in_epoch(model)):.1g}`"


def may_be_too_strong(evidence: Evidence) -> bool:
    """True if there is enough doubt of a net's decay to train a copy with less."""
    model = evidence.model
    decay = model.training.weight_decay
    if not decay:
        return False
    if not model.is_judged_by_fit:
        return True
    # Decay is meant to raise training tss. On a table, only held-out tss shows if it is too much.
    if has_auto_decay(model):  # A sharp curve can be taken for noise, and is then hardly fitted.
        return bool(model.held_out) and evidence.tested.tss > POOR_FIT * evidence.tss_of_mean
    return bool(model.held_out) or decay * updates_in_epoch(model) > MOST_USEFUL_DECAY


def strong_decay(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a net's decay, if a copy that is trained afresh with less does better."""
    if not may_be_too_strong(evidence):
        return None
    model = evidence.model
    decay = model.training.weight_decay
    weaker = 0.0
    if model.is_judged_by_fit:
        weaker = float(f"{min(decay / 10, USUAL_DECAY / updates_in_epoch(model)):.1g}")
    tss = tss_if_better(evidence, with_settings(model, weight_decay=weaker))
    if tss is None:
        return None
    return Cause(
        "strong-decay",
        f"A weight decay of {decay:g} keeps the weights too small to fit the patterns. Train afresh"
        f" with `weight_decay: {weaker:g}`, which brings tss down to {tss:.4g}.",
        unexplained,
    )


def tss_if_better(evidence: Evidence, changed: Model) -> float | None:
    """Train a changed model from the run's start weights, and return its tss if that is better.

    It must be clearly better on any held-out patterns too.
    """
    copy = evidence.trained_afresh(changed)
    if copy.final_tss is None or not copy.final_tss < CLEARLY_LESS * evidence.tested.tss:
        return None
    if evidence.held_out and changed.held_out:
        held_out = test_net(Procedure(changed), copy.weights, changed.held_out)
        if not held_out.tss < CLEARLY_LESS * evidence.held_out.tss:
            return None
    return copy.final_tss
