"""Training keys that were given as options, but cannot change this training."""

from collections.abc import Sequence

import numpy as np

from pdpsim.engine import HIDDEN, OPTIMIZERS, OUTPUT, RULES
from pdpsim.errors import warn_unused
from pdpsim.simulation.curriculum import heeds_seed
from pdpsim.simulation.model import Model
from pdpsim.simulation.run_state import RunState
from pdpsim.spec.overrides import option_for

KEPT = "the net keeps its weights. --restart draws them afresh"


def idle_keys(run: RunState) -> dict[str, str]:
    """Each with its reason."""
    model, progress = run.model, run.progress
    t, patterns = model.training, model.need_patterns()
    reasons, is_drawn = {}, progress.is_as_drawn
    if not (is_drawn and np.isnan(model.network.start).any()):
        reasons["init_range"] = "the spec gives every weight" if is_drawn else KEPT
    if model.spec.competes:
        reasons["init_range"] = "a winner's random weights always sum to 1"
        reasons["ecrit"] = "the competitive rule never stops early"
    if not heeds_seed(run.phases_ahead, is_drawn):
        reasons["seed"] = "nothing in it is random" if is_drawn else KEPT
    if t.tolerance is not None:
        reasons["ecrit"] = "tolerance takes its place"
    if not RULES[t.rule].backpropagates:
        reasons["slope_offset"] = reasons["loss"] = f"the {t.rule} rule uses no slopes"
    if OPTIMIZERS[t.optimizer].lrate_only_starts and np.any(progress.state.get("step")):
        reasons["lrate"] = f"{t.optimizer} has since found steps of its own"
    if not t.holdout:
        reasons["holdout_seed"] = "there is no holdout"
    if patterns.relative_frequencies is None:
        reasons["use_frequencies"] = "the patterns are all as frequent"
    is_option = {key: model.document.where("training", key) == option_for(key) for key in reasons}
    return {key: reason for key, reason in reasons.items() if is_option[key]}


def warn_of_idle_keys(found: Sequence[dict[str, str]]) -> None:
    """Of those that are idle in every one of several trainings."""
    for key, reason in found[0].items():
        if all(key in each for each in found):
            warn_unused(f"In training, {option_for(key)}", reason)


def warn_of_idle_strengths(model: Model) -> None:
    """Of keys of settling that these units do not heed."""
    settling, layers = model.spec.settling, model.spec.having(HIDDEN, OUTPUT)
    assert settling
    reasons = {}
    if not any(layer.splits for layer in layers):
        reasons["alpha"] = reasons["gamma"] = (
            "there are no iac or grossberg units; istr is the strength"
        )
    if all(layer.splits for layer in layers):
        reasons["istr"] = "these units have alpha and gamma in its place"
    if not any(layer.external == "add" for layer in layers):
        reasons["estr"] = "no layer has `external: add`"
    if settling.order != "random":
        reasons["updates"] = "the units are not in random order"
    for key, reason in reasons.items():
        if getattr(settling, key) is not None:
            warn_unused(key, reason)
