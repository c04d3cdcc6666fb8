"""Diagnoses of the way that training has gone, which other settings could mend."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.problem import separations
from pdpsim.analysis.diagnosis.time import stalls
from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import counted, listed, quoted
from pdpsim.engine import (
    ACTIVATIONS,
    HELD_OUT_SERIES,
    HIDDEN,
    INPUT,
    OPTIMIZERS,
    OUTPUT,
    RULES,
    TSS_SERIES,
)
from pdpsim.model.criterion import may_stop_early
from pdpsim.model.default_lrate import stable_lrate, table_lrate
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS
from pdpsim.model.learnable import learning_weights
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.measures import errors_of_mean
from pdpsim.training.progress import Progress
from pdpsim.training.single_run import trained_further

LOOKAHEAD_WORK = 40_000  # weights times presentations: a tenth of a second, interpreted
FLAT_SLOPE = 0.02
FEW_EPOCHS = 50  # a net first learns the mean of the targets, and may rest there this long
LEAST_GAIN = 0.01  # in a tenth of the run, to count as improving
LARGE_INPUT, SMALL_INPUT = 8.0, 0.02  # root mean squares, beyond which inputs need scaling
LARGE_MEASUREMENT = 3.0  # the same, for a table that the net does badly on
FAR_OFF_RATE = 8  # times the rate that would be chosen for the table, either way
LEAST_OVERFIT = 1.1  # held-out tss at the end, over its least


def diverged(model: Model, progress: Progress) -> Finding:
    examples, is_text = model.examples(model.need_patterns()), model.need_patterns().is_text
    lower = model.lrate / 5
    if not model.spec.is_unsupervised:
        lower = min(3 * stable_lrate(model.spec, examples), model.lrate / 2)
    if model.is_of_measurements:
        lower = min(table_lrate(model.spec, model.data.moments(model.training)), model.lrate / 2)
    if not OPTIMIZERS[model.training.optimizer].is_proportional:
        lower = model.lrate / 10
    last = progress.history[-1:, TSS_SERIES]
    grew = f"grew to {last[0]:.3g}" if len(last) and np.isfinite(last[0]) else "overflowed"
    remedies = [f"a lower lrate than {model.lrate:g}, such as `lrate: {lower:.2g}`"]
    remedies += ["less momentum"] * bool(model.training.momentum)
    if model.spec.associates:
        is_free = any(np.isinf(layer.bounds).any() for layer in model.spec.side(OUTPUT))
        remedies += ["bounded units, as these can feed on themselves without end"] * is_free
    elif model.spec.learns_in_time and model.training.max_gradient is None:
        remedies.append("`max_gradient: 1`, as error can grow on its way back in time")
    if model.training.weight_decay * model.lrate > 1:
        remedies.insert(0, f"less decay, such as `weight_decay: {0.001 / model.lrate:.1g}`")
    elif (
        model.training.scale == "none" and not is_text and abs(examples.inputs).max() > LARGE_INPUT
    ):
        remedies.append("`scale: standard`, as the inputs are large")
    message = f"tss {grew}: each change overshoots by more than the last."
    return Finding("diverged", f"{message} Try {listed(remedies, 'or')}.")


def hindrances(evidence: Evidence, left: float) -> list[Cause]:
    """Any of them may account for all that is `left`, so the root causes are listed first."""
    if found := cycle(evidence, left):
        return [found]
    checks = (
        sure_to_converge,
        tight_bound,
        unscaled_inputs,
        sorted_patterns,
        unsuited_lrate,
        saturated,
    )
    found_all = [cause for check in checks if (cause := check(evidence, left))]
    if any(cause.code == "unscaled-inputs" for cause in found_all):  # scaling changes what suits
        found_all = [cause for cause in found_all if cause.code != "unsuited-lrate"]
    if found_all and found_all[0].code != "saturated":
        return found_all
    course = trend(evidence, left)
    if course.code != "still-improving" and not evidence.model.is_judged_by_fit:
        found_all = stalls(evidence, left) + found_all
    # More of the same training is no help once the held-out patterns have stopped gaining.
    is_spent = course.code == "still-improving" and evidence.model.is_judged_by_fit
    held_out = held_out_tss(evidence)
    is_spent = is_spent and len(held_out) > 10 and int(held_out.argmin()) < 0.9 * len(held_out)
    return found_all if is_spent or overfitting(evidence) else [*found_all, course]


def held_out_tss(evidence: Evidence) -> Floats:
    """By epoch, on the present patterns; empty unless every one has it."""
    progress = evidence.progress
    series = progress.history[progress.held_out_since :, HELD_OUT_SERIES:][:, :1].ravel()
    return series if evidence.model.held_out and np.isfinite(series).all() else series[:0]


def lookahead(
    evidence: Evidence, most_epochs: int, snapshots: int = 0, budget: int = LOOKAHEAD_WORK
) -> Progress | None:
    """The run as it would go on, for as long as that is cheap to find out."""
    work = len(evidence.tested.patterns) * len(evidence.progress.weights)
    work *= evidence.model.spec.settling.cycles if evidence.model.spec.settling else 1
    epochs = min(most_epochs, budget // work)
    if not epochs or not may_stop_early(evidence.model) and not snapshots:
        return None
    return trained_further(evidence.model, evidence.progress, epochs, snapshots)


def training_on(evidence: Evidence, later: Progress | None) -> str:
    if later and later.status == "solved":
        return f"Train on: it is solved in epoch {later.epochs:,}."
    return f"Train for longer, as with `epochs: {max(100, 5 * evidence.progress.epochs)}`."


def cycle(evidence: Evidence, left: float) -> Cause | None:
    model, progress = evidence.model, evidence.progress
    graded = any(not layer.kind.is_step for layer in model.spec.having(OUTPUT))
    if graded or model.spec.draws_while_training or model.lrate == 0 or not evidence.learns:
        return None
    later = lookahead(evidence, 60, snapshots=1)
    if later is None or later.status == "solved":
        return None
    epochs = [epoch for epoch in later.snapshots if epoch > progress.epochs]
    states = np.array([progress.latest, *(later.snapshots[epoch] for epoch in epochs)])
    for period in range(1, len(states) // 2 + 1):  # two whole rounds, so that momentum repeats too
        if np.allclose(
            states[-period:], states[-2 * period : -period], rtol=0, atol=1e-9 * model.lrate
        ):
            every = "epoch" if period == 1 else f"{period} epochs"
            return Cause(
                "cycle",
                f"The weights come back to the same values every {every}, with errors left, so"
                " more epochs cannot help.",
                left,
            )
    return None


def sure_to_converge(evidence: Evidence, left: float) -> Cause | None:
    """By the perceptron convergence theorem, where its conditions hold."""
    model, t = evidence.model, evidence.model.training
    network = model.network
    is_plain = not (
        t.momentum or t.weight_decay or t.noise or t.zero_error_radius or t.target_radius
    )
    is_plain &= model.lrate > 0 and t.optimizer == "momentum"
    is_free = learning_weights(model.spec, network)[network.exists].all()
    is_free &= np.isinf(network.wiring.low).all() and np.isinf(network.wiring.high).all()
    is_free &= np.array_equal(network.wiring.tied_to, np.arange(len(network.exists)))
    thresholds = all(layer.kind.is_step for layer in model.spec.having(OUTPUT))
    if not (is_plain and is_free and thresholds and evidence.is_one_layer):
        return None
    wrong = int(evidence.errors.any(axis=0).sum())
    if [separable for _, separable in separations(evidence)] != [True] * wrong:
        return None
    advice = training_on(evidence, lookahead(evidence, 100_000, budget=3 * LOOKAHEAD_WORK))
    message = "The patterns are linearly separable, so the perceptron rule will converge."
    return Cause("still-improving", f"{message} {advice}", left)


def tight_bound(evidence: Evidence, left: float) -> Cause | None:
    model, t, count = evidence.model, evidence.model.training, len(evidence.targets)
    if t.max_gradient is None or t.optimizer != "momentum" or not model.lrate:
        return None
    updates = (
        evidence.progress.epochs * count / t.batch(count, evidence.tested.patterns.sequence_count)
    )
    reach = updates * model.lrate * t.max_gradient / (1 - t.momentum)
    if reach >= 1 or t.max_gradient >= 0.1:
        return None
    message = f"With so short a gradient, the weights cannot have moved by more than {reach:.1g}."
    return Cause("tight-bound", f"{message} Use `max_gradient: 1`.", left)


def unscaled_inputs(evidence: Evidence, left: float) -> Cause | None:
    inputs, model = evidence.inputs, evidence.model
    if model.training.scale != "none":
        return None
    sizes, spreads = (
        np.sqrt(np.einsum("pi,pi->i", inputs, inputs) / len(inputs)),
        np.ptp(inputs, axis=0),
    )
    is_large = sizes.max() > (LARGE_MEASUREMENT if model.is_judged_by_fit else LARGE_INPUT)
    if not (is_large or 0 < spreads.max() < SMALL_INPUT):
        return None
    worst = int((sizes if is_large else spreads).argmax())
    unit, low, high = (
        model.units_having(INPUT)[worst],
        inputs[:, worst].min(),
        inputs[:, worst].max(),
    )
    return Cause(
        "unscaled-inputs",
        f"The inputs need scaling: {unit} runs from {low:g} to {high:g}, and a net learns best from"
        " inputs that vary by about 1 around 0. Train afresh with `scale: standard`.",
        left,
    )


def sorted_patterns(evidence: Evidence, left: float) -> Cause | None:
    """Each class in turn overwrites the last, so the epoch's own tss flatters the net."""
    model, targets = evidence.model, np.nan_to_num(evidence.targets)
    t, count = model.training, len(targets)
    if t.order != "sequential" or t.batch(count) == count or count < LEAST_TABLE_PATTERNS:
        return None
    neighbours = (np.diff(targets, axis=0) ** 2).sum() / 2  # as large as tss_of_mean, if unsorted
    in_training = evidence.progress.history[-1, TSS_SERIES]
    is_sorted = neighbours < 0.3 * evidence.tss_of_mean and not evidence.has_history
    if not (is_sorted and evidence.tested.tss > 1.2 * in_training):
        return None
    return Cause(
        "sorted-patterns",
        "The patterns are sorted by their targets, so the net ends each epoch fitted to the last"
        f" of them: tss is {in_training:.4g} as it trains, but {evidence.tested.tss:.4g} on a test."
        " Use `order: shuffled`.",
        left,
    )


def unsuited_lrate(evidence: Evidence, left: float) -> Cause | None:
    model = evidence.model
    t = model.training
    if (
        not model.is_judged_by_fit
        or t.rule == "perceptron"
        or t.optimizer != "momentum"
        or t.max_gradient
    ):
        return None
    suited = table_lrate(model.spec, model.data.moments(model.training))
    if suited / FAR_OFF_RATE < model.lrate < suited * FAR_OFF_RATE:
        return None
    effect = "high" if model.lrate > suited else "low"
    effect += " for these patterns: " + (
        "the weights never come to rest" if model.lrate > suited else "the weights hardly move"
    )
    message = f"An lrate of {model.lrate:g} is too {effect}. Train afresh with `lrate: {suited:g}`."
    return Cause("unsuited-lrate", message, left)


def saturated(evidence: Evidence, left: float) -> Cause | None:
    model, tested = evidence.model, evidence.tested
    training = model.training
    if not RULES[training.rule].backpropagates or training.slope_offset:
        return None

    def flat(layer: LayerSpec, below: float) -> Flags:
        kind = ACTIVATIONS["logistic"] if layer.kind.is_normalised else layer.kind
        acts = tested.activations[layer.name]
        return kind.slope(evidence.net_inputs(layer), acts) < below

    is_flat = np.hstack([flat(layer, FLAT_SLOPE) for layer in model.spec.having(OUTPUT)])
    stuck = is_flat & (abs(evidence.errors) > 0.5)
    share = float(((evidence.errors * stuck) ** 2).sum())
    # In a table of measurements, a few patterns are bound to be among the wrong class.
    is_many = stuck.any() and (not model.is_judged_by_fit or stuck.sum() > 0.2 * len(stuck))
    if training.loss == "squared" and is_many and evidence.misses(evidence.errors * stuck):
        row, column = np.argwhere(stuck)[0]
        unit, value = model.units_having(OUTPUT)[column], tested.outputs[row, column]
        can_offset = all(not layer.kind.is_normalised for layer in model.spec.having(OUTPUT))
        first = "`slope_offset: 0.1`" if can_offset else "`loss: cross-entropy`"
        return Cause(
            "saturated",
            f"{counted(int(stuck.sum()), 'output')} stuck at the wrong end, where the slope is"
            f" near 0: for {tested.patterns.name(row)}, {unit} gives {value:.3f} and should give"
            f" {tested.targets[row, column]:g}. Try {first}, a lower lrate, or less momentum.",
            left if share > left / 2 else share,
        )
    hidden = [layer for layer in model.spec.having(HIDDEN) if not layer.kind.is_step]
    if not (dead := [layer.name for layer in hidden if flat(layer, 1e-3).mean() > 0.95]):
        return None
    smaller = "`init_range: 0.5`" if training.init_range > 2 else f"`lrate: {model.lrate / 10:g}`"
    return Cause(
        "saturated",
        f"The units of {listed(map(quoted, dead))} have a slope near 0 for nearly every pattern,"
        f" so no error passes back. Train afresh with {smaller}, or scale the inputs to about 1.",
        left,
    )


def trend(evidence: Evidence, left: float) -> Cause:
    """From the last two tenths of the epochs that were run on the present patterns."""
    model, progress = evidence.model, evidence.progress
    tss = progress.history[progress.since :, TSS_SERIES]
    tss = tss if len(tss) > 1 else np.append(tss, evidence.tested.tss)
    window = max(1, (len(tss) + 1) // 10)
    earlier, recent = tss[-2 * window :][:window].mean(), tss[-window:].mean()
    steps = np.diff(tss[-2 * window :])
    scatter = steps.std() / np.sqrt(window) if steps.size else 0.0  # of a mean, were it all noise
    improving = earlier - recent > max(LEAST_GAIN * earlier, 2 * scatter)
    later = lookahead(evidence, 1000)
    is_solved_later = later is not None and later.status == "solved"
    course = f"its mean over the last two spans of {counted(window, 'epoch')} was"
    course += f" {earlier:.4g}, and then {recent:.4g}"
    advice = training_on(evidence, later)
    if evidence.is_at_chance and (improving or len(tss) < FEW_EPOCHS):
        message = "The net does no better so far than the mean of the targets, which leaves a tss"
        return Cause("at-chance", f"{message} of {evidence.tss_of_mean:.4g}. {advice}", left)
    if improving or (is_solved_later and not model.spec.having(HIDDEN)):
        verb = "is still falling" if improving else "has yet to fall"
        return Cause("still-improving", f"tss {verb} ({course}). {advice}", left)
    kind = "a flat region" if is_solved_later else "a local minimum or a flat region"
    if model.is_judged_by_fit and not (is_solved_later or evidence.is_at_chance):
        kind = "the net is too small, or what is left is noise in the data"
    advice = advice if is_solved_later else way_off_plateau(model)
    return Cause("plateau", f"tss has stopped falling ({course}): {kind}. {advice}", left)


def unlearnt(evidence: Evidence) -> Finding | None:
    """For sentences, where much of tss is left however well the net does."""
    return Finding(*trend(evidence, 0.0)[:2]) if evidence.is_at_chance and evidence.learns else None


def unassociated(evidence: Evidence) -> Finding | None:
    """For an auto-associator under the delta rule."""
    if evidence.progress.status == "solved" or not (
        may_stop_early(evidence.model) and evidence.learns
    ):
        return None
    tss = evidence.progress.history[evidence.progress.since :, TSS_SERIES]
    window = max(1, len(tss) // 10)
    if len(tss) < 3 or tss[-window:].mean() < (1 - LEAST_GAIN) * tss[-2 * window : -window].mean():
        return Finding("still-improving", f"tss is still falling. {training_on(evidence, None)}")
    cause = (
        "Flips and noise cannot be predicted"
        if evidence.model.training.flip + evidence.model.training.noise
        else (
            "Some units cannot be predicted from the others by any weights, or the rate is too high"
        )
    )
    message = (
        f"tss has stopped falling. {cause}; `test --flip 0.1` shows whether it recalls even so."
    )
    return Finding("plateau", message)


def way_off_plateau(model: Model) -> str:
    hidden = model.spec.having(HIDDEN)
    if not hidden:
        lower = f"a lower rate, such as `lrate: {model.lrate / 5:.2g}`"
        return f"Try {lower}, or a hidden layer with `rule: backprop`."
    narrowest = min(hidden, key=lambda layer: layer.size)
    more = f"more hidden units, such as `{narrowest.name}: {max(8, 2 * narrowest.size)}`"
    return f"Try {more}; or another seed, another lrate, or many more epochs."


def overfitting(evidence: Evidence) -> Finding | None:
    model, progress = evidence.model, evidence.progress
    if progress.best or not (model.is_judged_by_fit and model.held_out):
        return None
    if not (held_out := held_out_tss(evidence)).size or not held_out.argmin():
        return None
    # Held-out tss wavers, so a rise counts only if it has lasted.
    least, lately = held_out.min(), held_out[-1 - len(held_out) // 10 :].min()
    count = len(evidence.tested.patterns)
    at_chance = evidence.tss_of_mean * len(model.held_out) / count
    if lately < LEAST_OVERFIT * least or lately - least < LEAST_GAIN * at_chance:
        return None
    return Finding(
        "overfitting",
        f"Held-out tss was least in epoch {progress.held_out_since + held_out.argmin() + 1:,}"
        f" ({least:.4g}), and has since risen to {held_out[-1]:.4g}: the net is learning the"
        " noise in its training patterns. Train afresh with `keep: best`, or with"
        f" `weight_decay: {0.1 * model.training.batch(count) / count:.1g}`, or fewer hidden units.",
    )


def loose_criterion(evidence: Evidence) -> Finding | None:
    of_mean, t = evidence.tss_of_mean, evidence.model.training
    errors = errors_of_mean(evidence.targets)
    is_solved = evidence.progress.status == "solved"
    if not is_solved or evidence.misses(errors) or not evidence.tested.tss > of_mean / 2 > 0:
        return None
    tighter = f"ecrit: {of_mean / 100:.1g}"
    if t.tolerance is not None:
        tighter = f"tolerance: {np.nanmax(abs(errors_of_mean(evidence.tested.targets))) / 10:.1g}"
    return Finding(
        "loose-criterion",
        f"But the mean of the targets does as well (tss {of_mean:.4g}), so the net may have learnt"
        f" nothing of the inputs. Use a stricter criterion, such as `{tighter}`.",
    )
