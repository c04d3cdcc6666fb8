import subprocess
import sys

from distributed import Client, LocalCluster

import pdpsim
from pdpsim.sweeps import tasks

EXPERIMENT = {"seeds": 6000, "vary": {"lrate": [0.3, 0.5]}, "order": "shuffled"}


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(monkeypatch):
    expected = pdpsim.sweep("xor", **EXPERIMENT).runs
    monkeypatch.setattr(tasks, "MOST_TASK_RUNS", 256)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        options = ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", "1"]
        workers = [
            subprocess.Popen(
                [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
            )
            for _ in range(2)
        ]
        killed_at = []

        def kill_one(sweep):
            if sweep.done and not killed_at:
                workers[0].kill()
                killed_at.append(sweep.done)

        try:
            with Client(address) as client:
                client.wait_for_workers(2, timeout=120)
            found = pdpsim.sweep("xor", scheduler=address, watch=kill_one, **EXPERIMENT)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert 0 < killed_at[0] < len(expected) / 2
    assert found.runs == expected
