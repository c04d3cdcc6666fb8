"""On random specs that mix the features, every way to a run gives the plain run."""

import json
import os
from contextlib import suppress

import numpy as np
import pytest
from helpers import strict_json, write
from mixed_specs import Mixer, keys_without_values
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pandas.testing import assert_frame_equal
from sampling import sampled

import pdpsim
from pdpsim.analysis.diagnosis import training
from pdpsim.api import replay
from pdpsim.base.errors import quiet
from pdpsim.base.jsonable import jsonable
from pdpsim.display.plots.error import error_chart
from pdpsim.testing.listed_tests import checked_tests
from pdpsim.testing.procedure import CASCADE
from pdpsim.training.readiness import check_phases

SEED = 2
NUMBERS = sampled(range(int(os.environ.get("PDPSIM_CHECKS") or 0) or 28), 28)


@pytest.fixture(autouse=True)
def short_lookahead(monkeypatch):
    """A diagnosis may train on for thousands of epochs, which would be most of the time here."""
    lookahead = training.lookahead

    def shortened(evidence, most_epochs, *others, **options):
        return lookahead(evidence, min(most_epochs, 2), *others, **options)

    monkeypatch.setattr(training, "lookahead", shortened)


@pytest.fixture(autouse=True)
def quick_cascade(monkeypatch):
    """Units go as far in these few cycles as in the usual 50, which are slow to interpret."""
    monkeypatch.setitem(CASCADE, "cycles", 7)
    monkeypatch.setitem(CASCADE, "dt", 0.3)


def trainable_spec(number):
    """Some mixtures are rightly refused, such as rprop with momentum. Then another is drawn."""
    for attempt in range(100):
        mixer = Mixer(number + 7_000_000 * attempt)
        with suppress(pdpsim.PdpsimError), quiet():
            # The checks also train a phase that the spec gives no epochs.
            phases = pdpsim.load(mixer.write(), epochs=2).phases_ahead
            check_phases(phases)
            for phase in phases:  # a stopped run is tested as well
                checked_tests(phase.model)
            return mixer, pdpsim.train("net.yaml", seed=SEED, snapshots=1, save="plain.npz")
    raise AssertionError("every spec was refused")


def scores(run):
    """What tests of the run give."""
    tests = [run.test(), run.test(held_out=True)] if run.model.held_out else [run.test()]
    if run.model.experiment.tests:
        tests += run.tests().results.values()
    return [(each.names, each.outputs, each.summary(), each.responses) for each in tests]


def account(run):
    """Every field of a run that users can reach."""
    progress = run.progress
    curves = []
    with suppress(pdpsim.PdpsimError):  # with no epochs, there is nothing to plot
        curves = [(curve.x, curve.y) for curve in error_chart([run]).curves]
    more = run.train(epochs=2) if run.status != "diverged" else run
    return {
        "json": run.to_dict(),
        "scores": scores(run),
        "start": scores(run.at(0)),
        "curves": curves,
        "phases": [tuple(phase) for phase in progress.phases],
        "best": progress.best and tuple(progress.best),
        "sets": (progress.since, progress.earlier_sets),
        "state": progress.state,
        "more training": (more.progress.history, more.progress.weights),
    }


def assert_same_run(found, expected, but=()):
    found, expected = account(found), account(expected)
    for key in but:
        del found["json"]["settings"][key], expected["json"]["settings"][key]
    assert_equal(found, expected)


def assert_is_row_of(row, run):
    expected = {"status": run.status, "epochs": run.epochs, "final_tss": run.final_tss}
    expected |= {f"epochs.{phase['name']}": phase["epochs"] for phase in run.phases}
    if run.model.held_out:
        tested = run.test(held_out=True)
        parts = {"": tested} | {f".{name}": part for name, part in tested.by_set().items()}
        for name, part in parts.items():
            expected[f"test_tss{name}"] = part.tss
            expected[f"test_percent_correct{name}"] = part.percent_correct
        expected["test_rmse"] = tested.rmse
    if isinstance(row.get("test_tss"), dict):  # the named sets have their own fields too
        expected.pop("test_tss", None)
    expected = {key: value for key, value in jsonable(expected).items() if key in row}
    assert {key: row[key] for key in expected} == expected


def measured(source, **options):
    """A sweep's rows, and the run that the measure was given for each."""
    runs = []

    def keep(run):
        runs.append(run)
        return {"number": len(runs) - 1}

    rows = pdpsim.sweep(source, measure=keep, **options).runs
    return rows, [runs[int(row.pop("number"))] for row in rows]


def stopped(epoch):
    def watch(run):
        if run.epochs == epoch and run.status == "interrupted":
            raise KeyboardInterrupt

    options = {"seed": SEED, "snapshots": 1, "watch_every": 1, "save": "stopped.npz"}
    with pytest.raises(pdpsim.Interrupted) as caught:
        pdpsim.train("net.yaml", watch=watch, **options)
    return caught.value.run


def check_sweeps(plain):
    seeds = [1, SEED, 3, 4]
    rows, runs = measured("net.yaml", seeds=seeds)
    assert_same_run(runs[1], plain)
    assert replay.commands(runs[1]) == ["pdpsim train net.yaml --seed 2"]
    assert pdpsim.sweep("net.yaml", seeds=seeds).runs == rows
    for row, run in zip(rows, runs, strict=True):
        assert_is_row_of(row, run)


def check_items(plain):
    """A sweep's items and its scores by group are those of the plain run's own tests."""
    by = ["kind"] if plain.model.experiment.conditions else []
    sweep = pdpsim.sweep("net.yaml", seeds=[1, SEED, 3], by=by, items=True)
    if by or plain.model.experiment.tests:  # then the tests are made without items too
        assert pdpsim.sweep("net.yaml", seeds=[1, SEED, 3], by=by).runs == sweep.runs
    if plain.status == "diverged":  # perhaps before its last phase, whose tests a sweep gives
        return
    tests = plain.tests()
    items = sweep.items()
    assert_frame_equal(items[items.seed == SEED].reset_index(drop=True), tests.items())
    for row in sweep.runs[1]["tests"]:
        tested = tests[row["name"]]
        groups = tested.by(*by) if by else {}
        pairs = [(group, groups[group["value"]]) for group in row.get("groups", ())]
        for found, part in [(row, tested), *pairs]:
            figures = [found["percent_correct"], found["mean_rt"], found["tss"]]
            expected = [part.percent_correct, part.mean_rt, part.tss]
            assert_allclose(np.array(figures, float), np.array(expected, float), 1e-5, 1e-9)


def check_varied_sweeps(plain):
    """From the spec, from the trained run, and from that run restarted."""
    vary = {"lrate": [plain.settings["lrate"], 0.1234], "epochs": [0, 2]}
    for source, restart in (("net.yaml", False), ("plain.npz", False), ("plain.npz", True)):
        rows, runs = measured(source, seeds=[5], vary=vary, restart=restart)
        for row, run in zip(rows, runs, strict=True):
            alone = pdpsim.train(source, restart=restart, seed=5, **row["settings"])
            assert_is_row_of(row, alone)
            assert run.to_dict() == alone.to_dict()


def check_stopping(mixer, plain):
    if plain.epochs < 2:
        return
    epoch = mixer.draw.randrange(1, plain.epochs)
    halfway = stopped(epoch)
    rest = {} if plain.phases else {"epochs": plain.settings["epochs"] - epoch}
    resumed = pdpsim.train("stopped.npz", snapshots=1, **rest)
    assert_same_run(resumed, plain, but=rest)
    assert_equal(resumed.progress.snapshots, plain.progress.snapshots)
    assert_is_row_of(pdpsim.sweep("stopped.npz", seeds=[SEED], **rest).runs[0], plain)
    assert_same_run(pdpsim.train("stopped.npz", restart=True), plain)
    if halfway.curriculum.is_under_way and not halfway.progress.best:
        snapshot = pdpsim.load("plain.npz").at(epoch)
        assert_equal(scores(snapshot), scores(halfway))
        assert snapshot.settings == halfway.settings


def check_phases_as_resumes(mixer, plain):
    """Each phase is given, as a list of one, to the saved run of those before it."""
    phases = mixer.spec.get("phases")
    has_later_words = mixer.family == "sentences" and any("patterns" in p for p in phases or ())
    if not phases or has_later_words:
        return
    run = pdpsim.train("net.yaml", seed=SEED, set={"phases": phases[:1]}, save="part.npz")
    for phase in phases[1:]:
        if run.status != "diverged":
            run = pdpsim.train("part.npz", set={"phases": [phase]}, save="part.npz")
    assert_same_run(run, plain)


def check_export(plain):
    if np.isfinite(plain.progress.weights).all():
        exported = pdpsim.load(write("exported.yaml", plain.to_spec()))
        assert_equal(scores(exported), scores(plain))


def check_commands(cli, plain):
    status = int(plain.status == "diverged")
    (command,) = replay.commands(pdpsim.load("plain.npz"))
    found = strict_json(cli(f"{command.removeprefix('pdpsim')} --format json", status))
    assert found == json.loads(json.dumps(plain.to_dict()))
    assert strict_json(cli("train plain.npz --restart --format json", status)) == found


def check_promises(mixer, plain):
    """What the manual promises of `keep: best` and of a holdout."""
    if plain.best_epoch and plain.status != "diverged":
        series, since = plain.progress.history[:, 1], plain.progress.best.since
        assert series[plain.best_epoch - 1] == np.nanmin(series[since:])
        assert_allclose(plain.test(held_out=True).tss, series[plain.best_epoch - 1], 1e-5, 1e-9)
    if plain.settings["holdout"] and mixer.family != "sentences":  # whose sentences may recur
        trained = set()
        for phase in plain.curriculum.phases:
            assert not trained & set(map(tuple, phase.model.held_out.inputs))
            if phase.epoch_limit:
                trained |= set(map(tuple, phase.model.patterns.inputs))


def test_every_training_key_is_mixed_in():
    assert not keys_without_values(), "give each of these keys some values in mixed_specs.py"


@pytest.mark.parametrize("number", NUMBERS)
def test_every_way_to_a_run_gives_the_plain_run(cli, engine, number):
    # Only compiled runs share lanes, but each mixture has its own kernels to compile.
    engine("interpreted" if number % 101 else "compiled")
    mixer, plain = trainable_spec(number)
    assert_same_run(pdpsim.load("plain.npz"), plain)
    assert_array_equal(plain.restarted().train().progress.weights, plain.progress.weights)
    check_promises(mixer, plain)
    check_sweeps(plain)
    check_items(plain)
    check_varied_sweeps(plain)
    check_stopping(mixer, plain)
    check_phases_as_resumes(mixer, plain)
    check_commands(cli, plain)
    check_export(plain)
