import logging
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from helpers import ROOT, copy_folder, process, refusal, write

import pdpsim
from pdpsim.sweeps import dask_cluster as clusters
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
    with_tests = {"seeds": 3, "by": "regularity", "epochs": 2}
    local = pdpsim.sweep("attractor", items="local.csv", **with_tests)

    def kill_one(sweep):
        if sweep.done and not killed_at:
            first.kill()
            killed_at.append(sweep.done)

    with worker(address) as first, worker(address):
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        found = pdpsim.sweep("xor", scheduler=address, watch=kill_one, **EXPERIMENT)
        assert pdpsim.sweep("attractor", scheduler=address, **with_tests).runs == local.runs
        pdpsim.sweep("attractor", scheduler=address, items="cluster.csv", **with_tests)
    assert Path("cluster.csv").read_text() == Path("local.csv").read_text()
    assert 0 < killed_at[0] < len(expected) / 2
    assert found.runs == expected


def test_a_cluster_with_no_workers_says_so_and_goes_on_when_one_joins(address, monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(clusters, "ROLL_CALL_SECONDS", 0)
    expected, children = pdpsim.sweep("xor", **EXPERIMENT).runs, []

    def start_one_when_told(record):
        if "has no workers" in record.getMessage():
            children.append(stack.enter_context(worker(address)))
        return True

    def kill_the_first(sweep):
        if sweep.done:
            children[0].kill()

    monkeypatch.setattr(logging.getLogger("pdpsim"), "filters", [start_one_when_told])
    with ExitStack() as stack:
        found = pdpsim.sweep("xor", scheduler=address, watch=kill_the_first, **EXPERIMENT)
    assert len(children) == 2  # one at the start, and one when that had died
    assert found.runs == expected


@pytest.mark.filterwarnings("ignore:Mismatched versions")
def test_a_worker_with_another_python_is_refused_before_any_code_is_sent(address, monkeypatch):
    pretence = """
        from distributed import versions

        def pretend(names, real=versions.get_package_info):
            return real(names) | {"python": "3.9.1.final.0"}

        versions.get_package_info = pretend
    """
    for sender in ("run", "submit"):
        monkeypatch.setattr(Client, sender, lambda *_, **__: pytest.fail("code was sent"))
    with worker(address, "--preload", str(write("pretence.py", pretence))):
        with Client(address) as client:
            client.wait_for_workers(1, timeout=120)
        message = refusal(pdpsim.sweep, "xor", scheduler=address)
    assert "a worker has Python 3.9. Start the cluster with Python 3.1" in message


def test_a_task_checks_the_python_of_a_worker_that_joined_late(monkeypatch):
    function, *arguments = clusters.checked_call(b"not to be opened", b"nor this")
    monkeypatch.setattr(sys, "version_info", (3, 9, 1))
    assert function(*arguments) == "Python 3.9"


def test_another_release_of_one_python_is_taken_and_another_numpy_is_a_warning(monkeypatch):
    def having(release, numpy):
        python = f"{sys.version_info[0]}.{sys.version_info[1]}.{release}.final.0"
        return {"packages": {"python": python, "distributed": "2025.1.0", "numpy": numpy}}

    said, workers = [], {"a": having(1, "2.0.0"), "b": having(2, "2.3.0")}
    monkeypatch.setattr(clusters, "warn", said.append)
    versions = {"client": having(2, "2.3.0"), "scheduler": having(3, None), "workers": workers}
    clusters.compare_versions(clusters.WorkerLink("here", None), versions)
    assert len(said) == 1 and "has numpy 2.0.0, but this Python has 2.3.0" in said[0]


def digest_after(*lines):
    """The digest in a process that imports the copy of pdpsim, and then runs these lines."""
    lines = ["from pdpsim import train", *lines]
    lines += ["from pdpsim.sweeps.dask_cluster import source_digest", "print(source_digest())"]
    env = {"PYTHONPATH": str(Path("other").resolve())}
    return (
        process(write("script.py", "\n".join(lines)), command=[], env=env).stdout.decode().strip()
    )


def test_the_digest_is_of_the_code_that_was_imported():
    def edit(file):
        return f"open('other/pdpsim/{file}', 'a').write('# changed')"

    copy_folder(ROOT / "pdpsim", "other/pdpsim")
    assert digest_after(edit("engine/job.py")) == clusters.source_digest()
    copy_folder(ROOT / "pdpsim", "other/pdpsim")
    assert digest_after(edit("sweeps/working.py")) == "None"


def test_a_client_whose_arithmetic_is_patched_is_refused(address, monkeypatch):
    monkeypatch.setattr("pdpsim.engine.equations.optimizers.rprop.GROWTH", 1.5)
    monkeypatch.setenv("PDPSIM_ENGINE", "interpreted")
    assert "Start Python again" in refusal(pdpsim.sweep, "xor", scheduler=address)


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
    found, result = ("--scheduler-file", "scheduler.json"), clusters.ClusterFuture.result

    def kill_after_one(task, timeout=None):
        finished = result(task, timeout)
        scheduler.kill()
        return finished

    monkeypatch.setattr(clusters.ClusterFuture, "result", kill_after_one)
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


@pytest.mark.parametrize(
    ("fault", "reason"),
    [(OSError(" Stream is closed.\nMore."), "Stream is closed"), (OSError(), "OSError")],
)
def test_a_failure_is_explained_by_its_first_line_or_else_by_its_type(fault, reason):
    link = clusters.WorkerLink("here", None)
    with pytest.raises(clusters.ClusterError) as caught, link.failure_explained():
        raise fault
    assert f"the cluster failed ({reason})." in str(caught.value)


def test_a_cluster_gives_the_same_folds(address):
    experiment = {"folds": 4, "seeds": 3, "epochs": 5}
    with worker(address):
        found = pdpsim.sweep("xor", scheduler=address, **experiment)
    assert found.to_dict() == pdpsim.sweep("xor", **experiment).to_dict()
