"""Testing a net: a clean pass, or repeated passes with noise or lesions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim import limits
from pdpsim.array_types import Floats, Ints
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT, OUTPUT, Job
from pdpsim.errors import warn, warn_unused
from pdpsim.simulation.lesions import Lesion, read_lesions
from pdpsim.simulation.measures import percent_correct
from pdpsim.simulation.model import Model
from pdpsim.simulation.results import TestResult
from pdpsim.simulation.scores import Scorer, settling_scores

USUAL_REPEATS = 100
FAR_SPREADS = 100
BATCH_VALUES = 2_000_000  # how much is recorded at once, over repeats or over runs


class Pass(NamedTuple):
    """Each array has a row for each net that was tested."""

    tss: Floats
    activations: dict[str, Floats]  # by layer: (net, pattern, unit)
    settled_at: Floats | None


def test_nets(
    model: Model,
    job: Job,
    weights: Floats,
    layers: Sequence[str] = (),
    first_repeat: int | None = None,
    seeds: Ints | None = None,
) -> Pass:
    """A test for each row of weights. From `first_repeat` on, each has random draws of its own."""
    runs = job.new_runs(len(weights))
    runs["weights"][:], runs.seeds[:] = weights, model.training.seed if seeds is None else seeds
    runs.repeats[:] = 0 if first_repeat is None else first_repeat + np.arange(len(weights))
    found = job.test(runs, [1 + list(model.spec.layers).index(name) for name in layers])
    last_cycles = (cycles[:, :, -1] for cycles in found.activations)
    return Pass(runs["final_tss"], dict(zip(layers, last_cycles, strict=True)), found.settled_at)


def activation_count(model: Model, patterns: Patterns) -> int:
    return len(patterns) * sum(u.size for u in model.spec.layers.values() if u.role != INPUT)


def can_be_scored(model: Model) -> bool:
    """Are there targets, and is there room to test every pattern at once?"""
    sets = [patterns for patterns in (model.patterns, model.test_patterns) if patterns]
    fits = all(
        activation_count(model, patterns) <= limits.KEPT_VALUES
        for patterns in sets
        if not patterns.is_text
    )
    return bool(model.patterns and model.patterns.has_targets) and fits


def test_net(
    model: Model,
    weights: Floats,
    patterns: Patterns,
    noise: float = 0.0,
    lesions: Sequence[str] = (),
    repeats: int | None = None,
) -> TestResult:
    lesion = read_lesions(model, lesions)
    repeats = repeats_for(model, noise, lesion, repeats)
    scorer, given = Scorer(model, patterns), model.spec.having(INPUT)
    sums: dict[str, Any] = {}
    score_sums: dict[str, Any] = {}
    by_repeat = []
    for tss, found, settled_at in repeated_passes(model, weights, patterns, noise, lesion, repeats):
        scores = scorer.scores(
            np.concatenate([found[u.name] for u in model.spec.having(OUTPUT)], 2)
        )
        scores |= settling_scores(settled_at)
        sums, score_sums = added(sums, found), added(score_sums, scores)
        # With neither, tss is the engine's own, to the last bit.
        tss = scores["pss"].sum(axis=1) if noise or lesions else tss
        by_repeat.append(np.column_stack([tss, percent_correct(scores["correct"])]))
    inputs = model.scaling.inputs.to_net(patterns.inputs)
    warn_of_far_inputs(model, patterns, inputs)
    parts = np.split(inputs, np.cumsum([layer.size for layer in given]), axis=1)
    means = {layer.name: columns for layer, columns in zip(given, parts, strict=False)}
    means |= {name: values / repeats for name, values in sums.items()}
    each = np.concatenate(by_repeat)
    return TestResult(
        model=model,
        patterns=patterns,
        activations={name: means[name] for name in model.spec.layers},
        targets=scorer.targets,
        scores={name: values / repeats for name, values in score_sums.items()},
        tss=float(each[:, 0].mean()),
        repeats=each,
        scorer=scorer,
        places=np.arange(len(patterns)),
        conditions=conditions_of(noise, lesions),
    )


def conditions_of(noise: float, lesions: Sequence[str]) -> tuple[str, ...]:
    return (*[f"noise {noise:g}"] * bool(noise), *(f"lesion {name}" for name in lesions))


def repeats_for(model: Model, noise: float, lesion: Lesion, asked: int | None) -> int:
    if noise or lesion.is_random:
        return asked or USUAL_REPEATS
    if asked and not model.settles_at_random:
        warn_unused("--repeats", "only noise or a random lesion makes tests differ")
    return asked if asked and model.settles_at_random else 1


def warn_of_far_inputs(model: Model, patterns: Patterns, scaled: Floats) -> None:
    """A value that is far beyond any in training is most likely in other units."""
    far = max(FAR_SPREADS, len(patterns) ** 0.5)  # no training pattern itself can be further
    if model.scaling.inputs.is_used and max(scaled.max(), -scaled.min()) > far:
        row, unit = np.unravel_index(abs(scaled).argmax(), scaled.shape)
        scale = model.scaling.inputs
        warn(
            f"In {patterns.name(int(row))}, {model.units_having(INPUT)[unit]} is"
            f" {patterns.inputs[row, unit]:g}, far from the {scale.centres[unit]:.3g} or so of the"
            " training patterns. Check its units."
        )


@np.errstate(all="ignore")
def added(sums: dict[str, Any], by_repeat: dict[str, Floats]) -> dict[str, Any]:
    return {name: sums.get(name, 0.0) + values.sum(axis=0) for name, values in by_repeat.items()}


def repeated_passes(
    model: Model,
    weights: Floats,
    patterns: Patterns,
    noise: float,
    lesion: Lesion,
    repeats: int,
    layers: Sequence[str] = (),
) -> Iterator[Pass]:
    """As many repeats at a time as are comfortable to hold."""
    layers = layers or [name for name, layer in model.spec.layers.items() if layer.role != INPUT]
    size = len(patterns) * sum(model.spec.layers[name].size for name in layers)
    limits.check(size, limits.KEPT_VALUES, "activations", remedy="Test fewer patterns at once.")
    limits.check(repeats, limits.SWEEP_RUNS, "repeats")
    problem = model.problem(patterns, records=True, noisy_tests=bool(noise))
    job = Job(replace(problem, settings={**problem.settings, "noise": noise}) if noise else problem)
    at_once = max(1, BATCH_VALUES // (size + len(weights)))
    for first in range(0, repeats, at_once):
        damage = [lesion.draw(repeat) for repeat in range(first, min(first + at_once, repeats))]
        spared = np.array([np.where(cut, 0.0, weights) for cut, _ in damage])
        tested = test_nets(model, job, spared, layers, first)
        found = tested.activations
        for row, (_, dead) in enumerate(damage):
            for name in dead.keys() & found.keys():
                found[name][row][:, dead[name]] = 0.0
        yield tested
