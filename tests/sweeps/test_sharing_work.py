"""How a sweep's runs are divided among its workers."""

import numpy as np
import pytest

import pdpsim
from pdpsim.sweeps.grid import make_grid
from pdpsim.sweeps.running import pending_tasks
from pdpsim.sweeps.tasks import Group, Wanted


def tasks_for_a_cluster(seeds, vary=None, done=()):
    """The tasks for four workers, when the (combination, place) pairs in `done` are finished."""
    grid = make_grid(pdpsim.load("xor"), vary, seeds)
    pending = np.ones((len(grid.combinations), seeds), dtype=bool)
    for index, place in done:
        pending[index, place] = False
    wanted = Wanted(grid.outcome_dtype, grid.set_names)
    return [task for _, task in pending_tasks(grid, pending, 4, wanted, is_local=False)]


@pytest.fixture(autouse=True)
def runs_of_a_millisecond(monkeypatch):
    monkeypatch.setattr(Group, "run_seconds", lambda group, jobs: 0.001)


@pytest.mark.parametrize(("seeds", "sizes"), [(10, [10]), (100, [25] * 4), (2000, [250] * 8)])
def test_long_work_is_shared_evenly_and_short_work_goes_to_one_worker(seeds, sizes):
    assert [len(task.seeds) for task in tasks_for_a_cluster(seeds)] == sizes


def test_rates_share_a_task_but_sizes_do_not_and_finished_runs_are_left_out():
    vary = {"layers.hidden.size": [2, 3], "lrate": [0.1, 0.2]}
    tasks = tasks_for_a_cluster(2, vary, done=[(1, 0)])
    assert [task.combinations.tolist() for task in tasks] == [[0, 0, 1], [2, 2, 3, 3]]
    assert [task.seeds.tolist() for task in tasks] == [[1, 2, 2], [1, 2, 1, 2]]
