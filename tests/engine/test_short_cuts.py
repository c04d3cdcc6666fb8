"""Each way of saving time gives what the plain arithmetic gives."""

import textwrap
from contextlib import ExitStack

import numpy as np
import pytest
from helpers import assert_same_bits, net, process, random_patterns, write
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

import pdpsim
from pdpsim.base.blas_threads import VARIABLES as THREAD_VARIABLES
from pdpsim.engine import Job, one_blas_thread
from pdpsim.engine.loops import runs as loops


def by_hand(start, inputs, targets, batch, decay):
    """Three epochs of one layer of logistic units, with lrate 0.1 and momentum 0.9."""
    weights = np.column_stack([*start.weights.values(), start.biases["output"]])
    senders, change = np.column_stack([inputs, np.ones(len(inputs))]), 0.0
    for rows in [slice(k, k + batch) for k in range(0, len(inputs), batch)] * 3:
        act = 1 / (1 + np.exp(-senders[rows] @ weights.T))
        gradient = ((targets[rows] - act) * act * (1 - act)).T @ senders[rows]
        change = 0.1 * (gradient - decay * weights) + 0.9 * change
        weights = weights + change
    return weights


@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
@pytest.mark.parametrize(("batch", "decay"), [(1, 0), (1, 0.01), (4, 0)])
def test_sparse_layers_beside_a_dense_one_learn_as_by_hand(engine, tier, batch, decay):
    engine(tier)
    parts = [
        random_patterns(12, size, 9, size, share) for size, share in ((40, 0.1), (3, 1), (21, 0.05))
    ]
    inputs, targets = np.hstack([given for given, _ in parts]), parts[0][1]
    inputs[5] = 0
    spec = {
        "layers": {"a": 40, "b": 3, "c": 21, "output": 9},
        "connections": [{"from": name, "to": "output"} for name in "abc"],
        "patterns": (inputs, targets),
    }
    start = pdpsim.load(spec, lrate=0.1, update=batch, weight_decay=decay)
    run = start.train(epochs=3)
    found = np.column_stack([*run.weights.values(), run.biases["output"]])
    assert_allclose(found, by_hand(start, inputs, targets, batch, decay), atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {"update": "epoch"},
        {"update": 4, "order": "shuffled", "noise": 0.1, "precision": "float32"},
        {"update": "sequence"},
    ],
)
def test_patterns_in_pairs_give_the_bits_of_one_at_a_time(engine, settings):
    """The kernel for all shapes takes no pairs."""
    inputs, targets = random_patterns(10, 3, 2)
    patterns = {"inputs": inputs, "targets": targets, "frequencies": np.arange(1, 11)}
    if settings["update"] == "sequence":
        patterns = {"inputs": inputs, "targets": targets, "resets": np.isin(range(10), (0, 3, 7))}
    runs = []
    for tier in ("compiled", "interpreted"):
        engine(tier)
        runs.append(pdpsim.train(net(3, 4, 2, patterns=patterns, epochs=5, **settings)))
    assert_same_bits(*runs)
    model = runs[0].model  # a sequence may end between the two of a pair
    assert Job(model.problem(model.patterns)).plan.pairs == (settings["update"] != "sequence")


@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_each_snapshot_has_the_weights_of_a_run_that_ends_there(engine, tier):
    engine(tier)
    start = pdpsim.load("xor", order="shuffled", update="pattern")
    run = start.train(epochs=5, snapshots=3).train(epochs=12, snapshots=4, watch=id, watch_every=5)
    assert run.snapshots == [0, 3, 5, 8, 12, 16, 17]
    for epoch in run.snapshots:
        assert_array_equal(
            run.progress.snapshots[epoch], start.train(epochs=epoch).progress.weights
        )


def test_many_short_calls_heed_each_calls_settings():
    changes = [{"lrate": 0.3}, {"momentum": 0.2}, {"lrate": 0.1}, {"weight_decay": 0.01}, {}]
    changes += [{"tolerance": 0.9}, {"tolerance": None}, {"update": "pattern"}, {"seed": 3}]
    quick = saved = pdpsim.train("xor", epochs=1, noise=0.1)
    for change in changes:
        quick = quick.train(epochs=2, **change)
    for change in changes:
        saved.save("run.npz")
        saved = pdpsim.train("run.npz", epochs=2, **change)
    assert_same_bits(quick, saved)
    assert quick.settings == saved.settings


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_a_sweep_of_large_nets_has_one_blas_thread_on_any_number_of_cores(engine):
    engine("compiled")
    spec = net(500, 50, 4, patterns=random_patterns(200, 500, 4), update="epoch", epochs=2)
    with one_blas_thread():
        alone = [pdpsim.train(spec, seed=seed).final_tss for seed in (1, 2, 3)]
    for jobs in (1, 2):
        assert [row["final_tss"] for row in pdpsim.sweep(spec, seeds=3, jobs=jobs).runs] == alone


def threads_while_training(monkeypatch):
    """The numbers of threads that BLAS has as a large net trains, where it had two before."""
    seen = []
    train_epoch = loops.train_epoch

    def noting_threads(state):
        seen.extend(blas_threads())
        return train_epoch(state)

    monkeypatch.setattr(loops, "train_epoch", noting_threads)
    with one_blas_thread():
        if not blas_threads():
            pytest.skip("this BLAS has no threads to limit")
    with threadpool_limits(2):
        pdpsim.train(net(70, 37, 9, patterns=random_patterns(8, 70, 9), update="epoch", epochs=1))
        assert set(blas_threads()) == {2}
    return set(seen)


def test_a_run_has_one_blas_thread_unless_the_environment_gives_a_number(engine, monkeypatch):
    engine("interpreted")
    for name in THREAD_VARIABLES.values():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "2")  # which is for another BLAS
    assert threads_while_training(monkeypatch) == {1}
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    monkeypatch.setenv("MKL_NUM_THREADS", "2")
    assert threads_while_training(monkeypatch) == {2}


@pytest.mark.parametrize(("chosen", "expected"), [("", b"1 1"), ("3", b"3 1")])
def test_the_command_limits_accelerate_before_it_is_loaded(chosen, expected):
    code = """
        import os
        from pdpsim.cli.main import main
        main(["--version"], standalone_mode=False)
        print(os.environ["VECLIB_MAXIMUM_THREADS"], os.environ["OPENBLAS_NUM_THREADS"])
    """
    env = dict.fromkeys(THREAD_VARIABLES.values(), "") | {"VECLIB_MAXIMUM_THREADS": chosen}
    done = process(command=["-c", textwrap.dedent(code)], env=env)
    assert done.stdout.splitlines()[-1].strip() == expected


def test_blas_gets_its_threads_back_when_the_last_of_several_sweeps_ends():
    with one_blas_thread(), ExitStack() as first:
        if not blas_threads():
            pytest.skip("this BLAS has no threads to limit")
    with threadpool_limits(2):
        before = blas_threads()
        first.enter_context(one_blas_thread())
        with one_blas_thread():
            first.close()
            assert set(blas_threads()) == {1}
        assert blas_threads() == before


def test_scipy_imports_as_usual_after_its_blas_has_been_borrowed():
    code = """
        import sys
        from pdpsim.engine.backend.blas import gemm_address
        gemm_address(64)
        assert "scipy.linalg" not in sys.modules
        import scipy.linalg.cython_blas
        print("dgemm" in scipy.linalg.cython_blas.__pyx_capi__, scipy.linalg.solve([[2.0]], [1]))
    """
    assert process(write("script.py", code), command=[]).stdout.split() == [b"True", b"[0.5]"]


def test_a_trace_presents_only_the_patterns_that_it_shows(engine, monkeypatch):
    """The tss of so few is below ecrit, which in training would call for a test of them all."""
    engine("interpreted")
    run = pdpsim.train("xor")
    monkeypatch.setattr(loops, "test_patterns", lambda *_: pytest.fail("it tested the net"))
    assert [step.pattern for step in run.trace(2).steps] == ["p00", "p01"]
