"""Doing one task of a sweep: its runs go through each phase side by side."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.array_types import Flags, Floats, Ints
from pdpsim.engine import DIVERGED, OUTPUT, Job, Runs, one_blas_thread
from pdpsim.simulation.measures import percent_correct, squared_errors
from pdpsim.simulation.model import Model
from pdpsim.simulation.passes import Conditions, test_nets
from pdpsim.simulation.phases import lesion_of, spared_by
from pdpsim.simulation.progress import carried_state, carried_weights, digests, go_on_from
from pdpsim.simulation.scores import Scorer
from pdpsim.simulation.words import test_words
from pdpsim.sweeps.tasks import Group, Task


class Stretch(NamedTuple):
    """One phase of a task. It leaves out the runs that had diverged before it."""

    rows: Ints  # of these runs, in the task
    first_epochs: Ints
    epochs: Ints  # that each had in it
    statuses: Ints
    final_tss: Floats
    history: Floats  # (run, epoch, series); it may have no epochs
    state: dict[str, Floats]  # the lasting pieces at its end, and the `latest` weights


@dataclass(frozen=True, eq=False)
class Finished:
    task: Task
    outcomes: NDArray[Any]
    curve_sums: dict[int, list[Floats]]  # by cell and phase: over the runs that did not diverge
    stretches: list[Stretch]  # only if whole runs are wanted


def run_task(group: Group, task: Task, stop: Flags | None = None) -> Finished:
    with one_blas_thread() if any(job.plan.blas for job in group.jobs) else nullcontext():
        return run_phases(group, task, stop)


def run_phases(group: Group, task: Task, stop: Flags | None) -> Finished:
    outcomes = np.zeros(len(task.seeds), dtype=group.wanted.outcome)
    weights = np.zeros((len(task.seeds), len(group.models[0].network.start)))
    stretches: list[Stretch] = []
    for number, model in enumerate(group.models):
        done = run_phase(group, task, number, stretches[-1] if stretches else None, stop)
        stretches.append(done)
        outcomes["status"][done.rows], weights[done.rows] = done.statuses, done.state["weights"]
        outcomes["epochs"][done.rows] = done.first_epochs + done.epochs
        outcomes["final_tss"][done.rows] = done.final_tss
        if model.phase:
            outcomes[f"epochs.{model.phase.name}"][done.rows] = done.epochs
        if (done.statuses == DIVERGED).all():
            break
    for name in outcomes.dtype.names or ():
        outcomes[name] = np.nan if name.startswith("test_") else outcomes[name]
    if group.models[-1].test_patterns and (stop is None or not stop[0]):
        test_held_out(group, task, weights, outcomes)
    sums = (
        curve_sums(task, stretches, outcomes["status"] != DIVERGED) if group.wanted.curves else {}
    )
    return Finished(task, outcomes, sums, stretches if group.wanted.whole_runs else [])


def rows_by_cell(cells: Ints) -> dict[int, Ints]:
    return {int(cell): np.flatnonzero(cells == cell) for cell in np.unique(cells)}


def run_phase(
    group: Group, task: Task, number: int, before: Stretch | None, stop: Flags | None
) -> Stretch:
    job, wanted = group.jobs[number], group.wanted
    going = np.flatnonzero(before.statuses != DIVERGED) if before else np.arange(len(task.seeds))
    rows = before.rows[going] if before else going
    runs = job.new_runs(len(rows))
    runs.seeds[:] = task.seeds[rows]
    if before:
        runs.epochs[:] = (before.first_epochs + before.epochs)[going]
        state = {name: values[going] for name, values in before.state.items()}
        runs.set(slice(None), carried(state, *group.models[number - 1 : number + 1]))
    for cell, own in rows_by_cell(task.cells[rows]).items():
        model, start = group.cells[cell].model.phases[number], group.cells[cell].start
        runs.set(own, model.settings)
        if start and not before:
            go_on_from(start, runs, own)
        elif not before:
            draw = group.models[0].network.start_weights
            runs["weights"][own] = draw(runs.seeds[own], model.training.init_range)
        runs.last_epochs[own] = runs.epochs[own] + model.training.epochs
    cut(runs, group.models[number])
    first_epochs = runs.epochs.copy()
    shape = len(runs), group.epoch_limits[number] * wanted.keeps_history
    history = np.zeros((*shape, wanted.series if job.problem.held_out else 1))
    history[:, :, 1:] = np.nan
    job.train(runs, history, stop=stop)
    latest = runs["weights"].copy()
    if "best_weights" in runs:
        job.end_at_best(runs, stop)
    ending = (
        runs.statuses,
        runs["final_tss"],
        history,
        runs.lasting(slice(None)) | {"latest": latest},
    )
    return Stretch(rows, first_epochs, runs.epochs - first_epochs, *ending)


def carried(state: dict[str, Floats], old: Model, new: Model) -> dict[str, Floats]:
    """As `carried_over` and `going_on` have it for one run."""
    latest, weights = state.pop("latest"), carried_weights(state["weights"], old, new)
    is_cut = bool(new.phase and new.phase.lesions)
    is_same = digests(old) == digests(new) and np.array_equal(weights, state["weights"])
    if not is_same or is_cut:
        state = {name: values for name, values in state.items() if not name.startswith("best_")}
    return carried_state(state, old, new) | {
        "weights": latest if is_same and not is_cut else weights
    }


def cut(runs: Runs, model: Model) -> None:
    if lesion := lesion_of(model):
        runs["intact"][:] *= spared_by(lesion, runs.seeds)
        runs["weights"][:] = runs["weights"] * runs["intact"] + 0.0
        runs["ceiling"][:] = np.inf


def test_held_out(group: Group, task: Task, weights: Floats, outcomes: NDArray[Any]) -> None:
    model = group.models[-1]
    patterns = model.test_patterns
    assert patterns is not None
    if patterns.is_text:  # too many outputs to hold for all the runs at once
        tested = [test_words(Conditions(model), each, patterns) for each in weights]
        outcomes["test_tss"] = [each.tss for each in tested]
        outcomes["test_percent_correct"] = [each.percent_correct for each in tested]
        pss, correct = np.array([(each.pss, each.scores["correct"]) for each in tested]).swapaxes(
            0, 1
        )
    else:
        pss, correct = score_held_out(group, task, weights, outcomes)
    for name, rows in patterns.set_rows.items():
        outcomes[f"test_tss.{name}"] = pss[:, rows].sum(axis=1)
        outcomes[f"test_percent_correct.{name}"] = percent_correct(correct[:, rows])


def score_held_out(
    group: Group, task: Task, weights: Floats, outcomes: NDArray[Any]
) -> tuple[Floats, Floats]:
    """Returns each run's pss and correctness, by pattern."""
    model = group.models[-1]
    patterns, layers = model.test_patterns, [layer.name for layer in model.spec.side(OUTPUT)]
    assert patterns is not None
    found = test_nets(
        model, Job(model.problem(patterns, records=True)), weights, layers, seeds=task.seeds
    )
    net_outputs = np.concatenate(list(found.activations.values()), axis=2)
    outputs, correct = model.scaling.targets.to_file(net_outputs), np.zeros(net_outputs.shape[:2])
    outcomes["test_tss"] = found.tss
    for cell, rows in rows_by_cell(task.cells).items():
        scorer = Scorer(group.cells[cell].model.phases[-1], patterns)
        correct[rows] = scorer.correct(outputs[rows])
        outcomes["test_percent_correct"][rows] = percent_correct(correct[rows])
        outcomes["test_rmse"][rows] = scorer.rmse(outputs[rows])
    own = squared_errors(net_outputs, model.examples(patterns).targets)
    return own if found.pss is None else found.pss, correct


def curve_sums(task: Task, stretches: list[Stretch], is_kept: Flags) -> dict[int, list[Floats]]:
    """Each phase is as long as its longest run. A run that has stopped keeps its last values."""
    sums: dict[int, list[Floats]] = {}
    for each in stretches:
        for cell, own in rows_by_cell(task.cells[each.rows]).items():
            own = own[is_kept[each.rows[own]] & (each.epochs[own] > 0)]
            lengths = each.epochs[own]
            epochs = np.minimum(np.arange(lengths.max(initial=0)), lengths[:, None] - 1)
            sums.setdefault(cell, []).append(each.history[own[:, None], epochs].sum(axis=0))
    return sums
