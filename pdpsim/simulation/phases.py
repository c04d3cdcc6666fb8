"""Training in phases. Each gives the bits that saving the run, and resuming it, would give."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdpsim.array_types import Floats, Ints
from pdpsim.engine import OUTPUT
from pdpsim.errors import PdpsimError
from pdpsim.simulation.lesions import Lesion, read_lesions
from pdpsim.simulation.model import Model, located
from pdpsim.simulation.progress import (
    INTERRUPTED,
    PhaseRun,
    Progress,
    carried_over,
    going_on,
    is_newly_split,
)
from pdpsim.simulation.training import check_can_train, train_in_chunks


def check_phases(model: Model) -> None:
    """All of them, before any is trained."""
    for each in model.phases if model.phase else ():
        assert each.phase
        with located(each.phase.where, each.phase.name):
            check_can_train(each)
            lesion_of(each)
        if (then := each.phase.then) and each.training.epochs and is_newly_split(each, then):
            assert then.phase
            with located(then.phase.where, then.phase.name):
                message = "the phase before trains on all these patterns, so none can be held out."
                raise PdpsimError(f"{message} Give the holdout from the first phase.")


def lesion_of(model: Model) -> Lesion | None:
    if not (model.phase and model.phase.lesions):
        return None
    lesion = read_lesions(model, model.phase.lesions)
    if any(site.layer in [u.name for u in model.spec.side(OUTPUT)] for site in lesion.sites):
        raise PdpsimError("an output cannot be silenced for good. Cut the weights into it.")
    return lesion


def spared_by(lesion: Lesion, seeds: Ints) -> Floats:
    """(seed, weight): 1, or 0 where it is cut. Each seed loses what its first test would."""
    cuts = np.array([lesion.draw(0, seed)[0] for seed in seeds.tolist()])
    return 1.0 - (cuts | cuts[:, lesion.model.network.wiring.mirror])


def lesioned(model: Model, progress: Progress) -> Progress:
    if (lesion := lesion_of(model)) is None:
        return progress
    progress = going_on(model, replace(progress, best=None))
    intact = spared_by(lesion, np.array([model.training.seed]))[0] * progress.state.get("intact", 1)
    state = progress.state | {"intact": intact}
    state.pop("ceiling", None)
    return replace(progress, weights=progress.weights * intact + 0.0, state=state)


def train_in_phases(
    model: Model, progress: Progress, snapshots: int, gcor: bool, most_at_once: int
) -> Iterator[tuple[Model, Progress]]:
    """After each chunk: the run, and the model that it would go on with."""
    while True:
        start, phase = lesioned(model, progress), model.phase
        limit = model.training.epochs
        for progress in train_in_chunks(model, start, limit, snapshots, gcor, most_at_once):
            if phase is None:
                yield model, progress
            elif progress.status == INTERRUPTED:
                left = limit - (progress.epochs - start.epochs)
                rest = model.with_settings(phase._replace(lesions=(), written=None), epochs=left)
                yield rest, with_phase_noted(model, start, progress)
        if phase is None:
            return
        progress = with_phase_noted(model, start, progress)
        if phase.then is None or progress.status == "diverged":
            yield replace(model.settled(), phase=None), progress
            return
        model, progress = phase.then, carried_over(progress, model, phase.then)
        yield model, replace(progress, status=INTERRUPTED)


def with_phase_noted(model: Model, start: Progress, now: Progress) -> Progress:
    """A phase that was interrupted, and has gone on, is one phase."""
    assert model.phase
    earlier, epochs, lesions = start.phases, now.epochs - start.epochs, model.phase.lesions
    if earlier and (earlier[-1].name, earlier[-1].status) == (model.phase.name, INTERRUPTED):
        earlier, epochs, lesions = earlier[:-1], epochs + earlier[-1].epochs, earlier[-1].lesions
    source = model.need_patterns().source
    own = PhaseRun(model.phase.name, epochs, now.status, now.epochs, now.final_tss, source, lesions)
    return replace(now, phases=(*earlier, own))
