import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from helpers import ROOT, copy_folder, refusal, write

import pdpsim
from pdpsim.sweeps import cluster as clusters
from pdpsim.sweeps import tasks

EXPERIMENT = {"seeds": 6000, "vary": {"lrate": [0.3, 0.5]}, "order": "shuffled"}
LOCAL = ["--host", "127.0.0.1", "--no-dashboard"]


@contextmanager
def dask_process(module, *words, path=ROOT):
    command = [sys.executable, "-m", f"distributed.cli.{module}", *words, *LOCAL]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(path)}) as child:
        try:
            yield child
        finally:
            child.kill()


def worker(*where, path=ROOT):
    return dask_process("dask_worker", *where, "--no-nanny", "--nthreads", "1", path=path)


@pytest.fixture
def address(monkeypatch):
    monkeypatch.setattr(tasks, "MOST_TASK_RUNS", 256)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(address):
    expected, killed_at = pdpsim.sweep("xor", **EXPERIMENT).runs, []

    def kill_one(sweep):
        if sweep.done and not killed_at:
            first.kill()
            killed_at.append(sweep.done)

    with worker(address) as first, worker(address):
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        found = pdpsim.sweep("xor", scheduler=address, watch=kill_one, **EXPERIMENT)
    assert 0 < killed_at[0] < len(expected) / 2
    assert found.runs == expected


def another_build():
    copy_folder(ROOT / "pdpsim", "other/pdpsim")
    with Path("other/pdpsim/engine/job.py").open("a") as file:
        file.write("# changed\n")


@pytest.mark.parametrize(
    ("install", "message"),
    [
        (lambda: write("other/pdpsim.py", "__version__ = '0.0.1'"), "a worker has pdpsim 0.0.1."),
        (lambda: write("other/pdpsim.py", "raise ImportError"), "a worker has no pdpsim."),
        (another_build, "a worker has another build of pdpsim"),
    ],
)
def test_a_worker_with_another_pdpsim_is_named_before_any_work(address, install, message):
    install()
    with worker(address, path=Path("other").resolve()):
        assert message in refusal(pdpsim.sweep, "xor", scheduler=address, out="runs.csv")
    assert len(Path("runs.csv").read_text().splitlines()) == 1


def test_a_lost_scheduler_gives_one_error_and_the_finished_rows(cli, monkeypatch, caplog):
    monkeypatch.setattr(tasks, "MOST_TASK_RUNS", 256)
    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 2)
    found, result = ("--scheduler-file", "scheduler.json"), clusters.Awaited.result

    def kill_after_one(task, timeout=None):
        finished = result(task, timeout)
        scheduler.kill()
        return finished

    monkeypatch.setattr(clusters.Awaited, "result", kill_after_one)
    with dask_process("dask_scheduler", "--port", "0", *found) as scheduler, worker(*found):
        with Client(scheduler_file=found[1]) as client:
            address = client.scheduler.address
        words = f"sweep xor --seeds 100000 --scheduler {address} --out runs.csv --format csv"
        done = cli(words, 2)
    assert done.stderr.count("\nError:") == 1 and "the cluster failed" in done.stderr
    assert not [record for record in caplog.records if record.exc_info]
    assert 1 < len(done.stdout.splitlines()) < 100_000
    assert done.stdout == Path("runs.csv").read_text()


def test_phases_with_a_lesion_and_a_measure_give_the_same_rows_on_a_cluster(address):
    experiment = {
        "seeds": 300,
        "set": {"phases.second.lesion": "hidden:25%"},
        "measure": lambda run: {"size": abs(run.biases["hidden"]).sum()},
    }
    with worker(address):
        found = pdpsim.sweep("catastrophe", scheduler=address, **experiment)
    assert found.runs == pdpsim.sweep("catastrophe", **experiment).runs
    assert len({row["size"] for row in found.runs}) == 300
