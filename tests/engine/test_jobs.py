"""A job records each value in its own place, and gives a kernel a thread only when it must."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from helpers import AS_GIVEN, FUNCTIONS, net, random_patterns
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.engine import Job
from pdpsim.engine.backend.kernels import Kernel

OUTPUT_LAYER = 2  # after the bias unit and the input


@pytest.mark.parametrize("wanted", [None, [1, 95, 98]])
def test_each_pattern_of_a_block_is_recorded_in_its_own_place(engine, wanted):
    engine("interpreted")
    inputs, targets = random_patterns(100, 130, 16)
    run = pdpsim.load(net(130, 16, patterns=(inputs, targets), **AS_GIVEN))
    problem = run.model.problem(run.model.patterns, records=True)
    job = Job(replace(problem, wanted=None if wanted is None else np.array(wanted)))
    assert 1 < job.plan.block < 98
    runs = job.new_runs(1)
    runs.set(0, {"weights": run.progress.weights})

    (act,) = job.test(runs, [OUTPUT_LAYER]).pieces["act"]

    expected = FUNCTIONS["logistic"](inputs @ run.weights["input->output"].T + run.biases["output"])
    assert_allclose(act[0, :, 0], expected if wanted is None else expected[wanted], atol=1e-12)


@pytest.mark.parametrize(
    ("epochs_done", "epochs_to_do", "has_own_thread"),
    [(0, 10, False), (10_000, 10, False), (0, 10_000, True)],
)
def test_only_a_long_call_runs_on_a_thread_that_ctrl_c_can_stop(
    epochs_done, epochs_to_do, has_own_thread
):
    model = pdpsim.load("xor").model
    job = Job(model.problem(model.patterns))
    threads = []
    job.kernel = Kernel(lambda *_: threads.append(threading.current_thread()), is_compiled=True)
    job.epoch_seconds = 0.001
    runs = job.new_runs(1)
    runs.epochs[:] = epochs_done
    runs.last_epochs[:] = epochs_done + epochs_to_do

    job.train(runs)

    (thread,) = threads
    assert (thread is not threading.current_thread()) == has_own_thread
