import gc
import os
import shlex

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from pdpsim.cli.main import main
from pdpsim.engine.backend import kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # at the usual 700, a tenth of the time goes on searching numba's objects


def pytest_collection_finish():
    gc.freeze()  # what has been imported by now will last, and need not be searched again


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """One kernel cache for all the workers of a run, and none of the user's own files."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ.setdefault("PDPSIM_CACHE", str(shared / "kernels"))
    os.environ |= {"XDG_STATE_HOME": str(base / "state"), "COLUMNS": "80"}
    # Without saved bytecode, each child process would spend a second on pdpsim's source.
    for name in ("FORCE_COLOR", "NO_COLOR", "PDPSIM_ENGINE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Runs a command in this process, and checks its exit status."""

    def run(command, status=0, input=None):
        result = CliRunner().invoke(
            main, shlex.split(command), input=input, catch_exceptions=False, prog_name="pdpsim"
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def engine(monkeypatch):
    """Forces a tier. A compiler that failed would leave the interpreter to stand in for it."""
    yield lambda tier: monkeypatch.setenv("PDPSIM_ENGINE", tier)
    assert not kernels.failures
