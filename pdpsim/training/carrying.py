"""A change of phase: what trained runs take with them to other settings or patterns.

It is the same whether the change comes from a spec's next phase, from options given to a saved
run, or from a sweep, and so all of them give the same bits.
"""

from dataclasses import replace

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine import OPTIMIZERS
from pdpsim.model.changing import check_same_shape
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.training.cohort import Cohort, cohort_of
from pdpsim.training.progress import Progress, with_change_noted


def carried_over(progress: Progress, old: Model, new: Model) -> Progress:
    """Return one run's progress as it is under a new model."""
    if new is old:
        return progress
    check_same_shape(old, new, "Add --restart, to train it afresh.")
    cohort = carried(cohort_of(progress, old), old, new, np.array([new.lrate != old.lrate]))
    return replace(
        with_change_noted(progress, old, new),
        weights=cohort.weights[0],
        state=cohort.state_of(0),
        best=cohort.best_of(0),
        final_tss=None,
    )


def carried(cohort: Cohort, old: Model, new: Model, has_new_lrate: Flags) -> Cohort:
    """Return a cohort as it is under a new model. Until it trains, a run keeps its best."""
    if new.network is not old.network:
        weights = with_new_starts(cohort.weights, cohort.seeds, old, new)
        cohort = cohort.forgetting_best((weights != cohort.weights).any(axis=1), weights)
    if cohort.has_best.any() and what_scores_depend_on(old) != what_scores_depend_on(new):
        cohort = replace(cohort, is_outdated=cohort.has_best)
    return replace(cohort, state=carried_state(cohort, old, new, has_new_lrate))


def with_new_starts(weights: Floats, seeds: Ints, old: Model, new: Model) -> Floats:
    """Return some runs' weights, once any start values, ties and links that are new take effect."""
    start, tied_to = new.network.start, new.network.wiring.tied_to
    is_new = ~np.isnan(start) & (start != old.network.start)
    if is_new.any() or not np.array_equal(tied_to, old.network.wiring.tied_to):
        weights = np.where(is_new, start, weights)[:, tied_to]
    return new.network.without_absent(weights, seeds)


def what_scores_depend_on(model: Model) -> object:
    """Return all that the tss of given weights on given patterns depends on, for comparing."""
    training = model.training
    settling = model.spec.settling
    if settling:  # these two change no activation
        settling = replace(settling, scored_cycles=model.spec.answer_cycles, settled_within=0.0)
    seed = training.seed if model.spec.settles_at_random else None
    targets = (training.tmax, model.spec.associates, model.spec.competes)
    layers = [units._replace(noise=0.0) for units in model.network.wiring.layers]  # as in a test
    return layers, settling, targets, training.precision, seed


def carried_state(
    cohort: Cohort, old: Model, new: Model, has_new_lrate: Flags
) -> dict[str, Floats]:
    """Return the engine's lasting state, without what does not hold under the new model."""
    state = dict(cohort.state)
    if new.patterns is not old.patterns or new.training.rule != old.training.rule:
        state.pop("ceiling", None)  # tss may now be of quite another size
    optimizer = OPTIMIZERS[old.training.optimizer]
    if new.training.optimizer != optimizer.name:
        return {name: values for name, values in state.items() if name not in optimizer.memory}
    # Momentum must not carry on a weight that is now frozen, nor part two that are tied.
    remembers = new.learning_weights & new.network.links(cohort.seeds)
    if optimizer.lrate_only_starts:  # a new lrate can count only if its steps begin again
        has_same_factor = old.network.lrate_factors == new.network.lrate_factors
        remembers = remembers & ~has_new_lrate[:, None] & has_same_factor
    for name, start in optimizer.memory.items():
        is_by_weight = name in state and state[name].ndim == 2
        if is_by_weight:
            state[name] = np.where(remembers, state[name], start)[:, new.network.wiring.tied_to]
    return state


def ready_for(phase: Phase, cohort: Cohort, will_train: Flags) -> Cohort:
    """Return a cohort as the engine is to be given it at the start of a phase."""
    return with_best_checked(lesioned(cohort, phase), phase.model, will_train)


def lesioned(cohort: Cohort, phase: Phase) -> Cohort:
    """Return a cohort with the phase's lesion. Each seed loses what its first test would."""
    lesion = phase.lesion()
    if lesion is None:
        return cohort
    cuts = np.array([lesion.draw(0, seed)[0] for seed in cohort.seeds.tolist()])
    cuts |= cuts[:, phase.model.network.wiring.mirror]
    state = cohort.state | {"intact": (1.0 - cuts) * cohort.state.get("intact", 1.0)}
    state.pop("ceiling", None)
    everyone = np.ones(len(cohort), dtype=bool)
    weights = cohort.weights * state["intact"] + 0.0  # adding 0 turns -0 into 0
    return replace(cohort.forgetting_best(everyone, weights), state=state)


def with_best_checked(cohort: Cohort, model: Model, will_train: Flags) -> Cohort:
    """Forget each best that this model's epochs could not fairly be compared with.

    On the same patterns, training goes on from the last epoch. On others, it goes on from the best.
    """
    if not cohort.has_best.any():
        return cohort
    if cohort.best_sets != digests(model):
        return cohort.forgetting_best(cohort.has_best, cohort.weights)
    if model.training.keep != "best":
        return cohort.forgetting_best(cohort.has_best, cohort.latest)
    # A run that will not train is left at its best weights, as it was.
    cohort = cohort.forgetting_best(cohort.is_outdated & ~will_train, cohort.weights)
    return cohort.forgetting_best(cohort.is_outdated, cohort.latest)


def digests(model: Model) -> str:
    """Return a text that changes whenever a model's training or held-out patterns do."""
    sets = (model.patterns, model.held_out)
    return " ".join(patterns.digest.hex() if patterns else "" for patterns in sets)
