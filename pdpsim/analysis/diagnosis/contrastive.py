"""Diagnoses of contrastive learning, which needs its two phases to settle, and to differ."""

import math

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.settings import flat_hidden_layers, way_out_of_saturation
from pdpsim.analysis.diagnosis.time import depth_of
from pdpsim.analysis.diagnosis.training import trend
from pdpsim.base.errors import counted, listed, quoted
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model

FEW_SAMPLES = 10  # of a stochastic unit's state, in each phase
ENOUGH_SAMPLES = 50


def hindrance(evidence: Evidence, unexplained: float) -> Cause | None:
    """Return the first reason found why the two phases teach a net nothing."""
    if not evidence.model.spec.contrasts:
        return None
    if cause := no_way_back(evidence, unexplained):
        return cause
    cause = too_few_cycles(evidence, unexplained) or saturated(evidence, unexplained)
    # These two only hamper a net, so they are not blamed while it is still learning.
    if cause and trend(evidence, unexplained).code != "still-improving":
        return cause
    return None


def no_way_back(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a hidden layer that is meant to learn, but that the outputs do not reach."""
    model = evidence.model
    spec = model.spec
    reached = reached_from_outputs(model)
    learns = model.learning_weights
    for connection in reversed(spec.connections):
        sender = spec.layers[connection.from_]
        is_cut_off = sender.role == HIDDEN and sender.name not in reached
        is_to_learn = any(learns[block.span].any() for block in model.network.into(sender.name))
        if is_cut_off and is_to_learn and connection.to in reached:
            return Cause(
                "no-way-back",
                f"No connection leads from the outputs back to {quoted(sender.name)}. So its units"
                " do the same whether or not the outputs are held, and learn nothing. Train afresh"
                f" with `connections.{connection.name}.symmetric: true`.",
                unexplained,
            )
    return None


def reached_from_outputs(model: Model) -> set[str]:
    """Return the output layers, and all that they send to, directly or through others."""
    reached = {layer.name for layer in model.spec.having(OUTPUT)}
    for _ in model.spec.layers:
        reached |= {block.receiver for block in model.network.blocks if block.sender in reached}
    return reached


def too_few_cycles(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a net that is scored before activation has gone to its outputs and come back."""
    spec = evidence.model.spec
    settling = spec.settling
    assert settling
    needed = math.ceil(2 * depth_of(spec) / spec.least_dt)
    first_scored = settling.cycles - settling.scored_cycles + 1
    if first_scored >= needed:
        return None
    return Cause(
        "too-few-cycles",
        f"The net learns from cycle {first_scored} on, before it has settled: activation needs"
        f" about {counted(needed, 'cycle')} to go to the outputs and back. Use"
        f" `cycles: {2 * needed + settling.scored_cycles - 1}`.",
        unexplained,
    )


def saturated(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report hidden layers that are driven so hard that holding the outputs cannot move them."""
    flat = flat_hidden_layers(evidence)
    if not flat:
        return None
    return Cause(
        "saturated",
        f"The units of {listed(map(quoted, flat))} are fully on or off, so they do the same in both"
        f" phases, and learn nothing. Train afresh with {way_out_of_saturation(evidence.model)}.",
        unexplained,
    )


def few_samples(evidence: Evidence) -> Finding | None:
    """Warn that stochastic units are counted over so few cycles that the results are luck."""
    spec = evidence.model.spec
    settling = spec.settling
    if not (settling and spec.contrasts and spec.has_stochastic_units):
        return None
    if settling.scored_cycles >= FEW_SAMPLES:
        return None
    remedy = f"`scored_cycles: {ENOUGH_SAMPLES}`"
    if settling.cycles < ENOUGH_SAMPLES + FEW_SAMPLES:
        remedy += f" and `cycles: {ENOUGH_SAMPLES + FEW_SAMPLES}`"
    return Finding(
        "few-samples",
        "The units fire at random, and are counted in only"
        f" {counted(settling.scored_cycles, 'cycle')}. So each change is largely chance, and so is"
        f" tss. Use {remedy}.",
    )
