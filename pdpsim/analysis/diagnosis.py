"""Why a run is not solved. Each finding is established from the patterns, weights or history."""

from collections.abc import Callable

import numpy as np

from pdpsim.analysis.evidence import Evidence
from pdpsim.analysis.evidence import Finding as Finding
from pdpsim.analysis.obstacles import OBSTACLES, contradictory_patterns, unreachable_target
from pdpsim.engine.activations import ACTIVATIONS
from pdpsim.engine.records import HIDDEN, OUTPUT, TSS_SERIES
from pdpsim.engine.rules import RULES
from pdpsim.errors import counted, listed, quoted
from pdpsim.simulation.lrate import stable_lrate
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress
from pdpsim.simulation.results import TestResult
from pdpsim.simulation.training import may_stop_early, train_in_chunks

LOOKAHEAD_WORK = 40_000  # weights times presentations: a tenth of a second, interpreted
FLAT_SLOPE = 0.02
LEAST_GAIN = 0.01  # in a tenth of the run, to count as improving


def diagnose(model: Model, progress: Progress, test: Callable[[], TestResult]) -> list[Finding]:
    """`test` gives the clean pass, which a run that diverged has no need of."""
    if progress.status == "diverged":
        return [diverged(model, progress)]
    evidence = Evidence(model, progress, test())
    if not evidence.misses(evidence.errors):
        return []
    with np.errstate(all="ignore"):
        checks = (unreachable_target, contradictory_patterns)
        findings = [finding for check in checks if (finding := check(evidence))]
        findings = findings or [finding for check in OBSTACLES if (finding := check(evidence))]
        if not evidence.learns or not RULES[model.training.rule].corrects_errors:
            return findings
        findings += filter(None, [cycle(evidence)])
        if findings:
            return findings
        stuck, course = saturated(evidence), trend(evidence)
    return [stuck, course] if stuck else [course]


def diverged(model: Model, progress: Progress) -> Finding:
    lower = min(3 * stable_lrate(model.spec, model.need_patterns()), model.lrate / 2)
    last = progress.history[-1:, TSS_SERIES]
    grew = f"grew to {last[0]:.3g}" if len(last) and np.isfinite(last[0]) else "overflowed"
    momentum = ", or less momentum" if model.training.momentum else ""
    return Finding(
        "diverged",
        f"tss {grew}: each change overshoots by more than the last. Try a lower lrate than"
        f" {model.lrate:g}, such as {lower:.2g}{momentum}.",
    )


def lookahead(evidence: Evidence, most_epochs: int, snapshots: int = 0) -> Progress | None:
    """The run as it would go on, for as long as that is cheap to find out."""
    work = len(evidence.errors) * len(evidence.progress.weights)
    epochs = min(most_epochs, LOOKAHEAD_WORK // work)
    if not epochs or not may_stop_early(evidence.model) and not snapshots:
        return None
    *_, later = train_in_chunks(evidence.model, evidence.progress, epochs, snapshots)
    return later


def cycle(evidence: Evidence) -> Finding | None:
    model, progress = evidence.model, evidence.progress
    graded = any(layer.activation != "threshold" for layer in model.spec.having(OUTPUT))
    if graded or model.draws_while_training or model.lrate == 0:
        return None
    later = lookahead(evidence, 60, snapshots=1)
    if later is None or later.status == "solved":
        return None
    epochs = [epoch for epoch in later.snapshots if epoch > progress.epochs]
    states = np.array([progress.weights, *(later.snapshots[epoch] for epoch in epochs)])
    for period in range(1, len(states) // 2 + 1):  # two whole rounds, so that momentum repeats too
        if np.allclose(
            states[-period:], states[-2 * period : -period], rtol=0, atol=1e-9 * model.lrate
        ):
            every = "epoch" if period == 1 else f"{period} epochs"
            return Finding(
                "cycle",
                f"The weights come back to the same values every {every}, with errors left, so"
                " more epochs cannot help.",
            )
    return None


def saturated(evidence: Evidence) -> Finding | None:
    model, acts = evidence.model, evidence.tested.activations
    training = model.training
    if not RULES[training.rule].backpropagates or training.slope_offset:
        return None

    def flat(name: str, below: float) -> np.ndarray:
        kind = model.spec.layers[name].activation
        slope = ACTIVATIONS["logistic" if kind in ("softmax", "stochastic") else kind].slope
        return slope(acts[name], acts[name]) < below  # these slopes all follow from act alone

    is_flat = np.hstack([flat(layer.name, FLAT_SLOPE) for layer in model.spec.having(OUTPUT)])
    stuck = is_flat & (abs(evidence.errors) > 0.5)
    if training.loss == "squared" and stuck.any() and evidence.misses(evidence.errors * stuck):
        row, column = np.argwhere(stuck)[0]
        unit, value = model.units_having(OUTPUT)[column], evidence.tested.outputs[row, column]
        return Finding(
            "saturated",
            f"{counted(int(stuck.sum()), 'output')} stuck at the wrong end, where the slope is"
            f" near 0: for {evidence.tested.patterns.name(row)}, {unit} gives {value:.3f} and"
            f" should give {evidence.tested.targets[row, column]:g}. Try a lower lrate, less"
            " momentum, or slope_offset 0.1.",
        )
    dead = [
        layer.name for layer in model.spec.having(HIDDEN) if flat(layer.name, 1e-3).mean() > 0.95
    ]
    if dead and all(model.spec.layers[name].activation != "threshold" for name in dead):
        return Finding(
            "saturated",
            f"The units of {listed(map(quoted, dead))} have a slope near 0 for nearly every"
            " pattern, so no error passes back. Try a lower lrate or init_range, or scale the"
            " inputs to about 1.",
        )
    return None


def trend(evidence: Evidence) -> Finding:
    """From the last two tenths of the history."""
    tss = np.append(evidence.progress.history[:, TSS_SERIES], evidence.tested.tss)
    window = max(1, len(tss) // 10)
    tss = tss[:-1] if len(tss) > 2 else tss
    earlier, recent = tss[-2 * window : -window], tss[-window:]
    scatter = np.diff(tss[-2 * window :]).std() / np.sqrt(window)  # of a mean, were it all noise
    improving = earlier.mean() - recent.mean() > max(LEAST_GAIN * earlier.mean(), 2 * scatter)
    later = lookahead(evidence, 1000)
    solved_at = later.epochs if later and later.status == "solved" else None
    course = f"{earlier.mean():.4g}, and then {recent.mean():.4g}"
    course = f"its mean over the last two spans of {counted(window, 'epoch')} was {course}"
    advice = (
        f"Train on: it is solved in epoch {solved_at}." if solved_at else "Train for more epochs."
    )
    if improving or (solved_at and not evidence.model.spec.having(HIDDEN)):
        verb = "is still falling" if improving else "has yet to fall"
        return Finding("still-improving", f"tss {verb} ({course}). {advice}")
    if not solved_at:
        hidden = "another seed, more hidden units, " if evidence.model.spec.having(HIDDEN) else ""
        advice = f"Try {hidden}another lrate, or many more epochs."
    kind = "a flat region" if solved_at else "a local minimum or a flat region"
    return Finding("plateau", f"tss has stopped falling ({course}): {kind}. {advice}")
