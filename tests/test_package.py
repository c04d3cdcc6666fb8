"""What holds for the package as a whole."""

import ast
import subprocess
import sys

import pytest
from helpers import ROOT

import pdpsim
from pdpsim import bundled

# Each may import only what stands before it. The modules not listed are shared by all.
LAYERS = [
    "engine",
    "spec",
    "data",
    "simulation",
    "analysis",
    "run",
    "loading",
    "replay",
    "sweeps",
    "importers",
    "display",
    "cli",
]


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pdpsim."):
            yield node.module.split(".")[1]


def test_imports_run_one_way():
    for path in (ROOT / "pdpsim").rglob("*.py"):
        part = path.relative_to(ROOT / "pdpsim").parts[0].removesuffix(".py")
        later = LAYERS[LAYERS.index(part) + 1 :] if part in LAYERS else LAYERS
        assert part.startswith("__") or not set(imported_parts(path)) & set(later), path


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["train", "xor"], {"numba", "scipy", "matplotlib"}), (["--help"], {"numpy", "rich"})],
)
def test_small_jobs_leave_heavy_libraries_alone(words, unwanted):
    code = (
        f"import sys; from pdpsim.cli.main import main; main({words}, standalone_mode=False);"
        " print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not unwanted & set(done.stdout.splitlines()[-1].split())


def test_public_names_are_what_they_say():
    assert all(getattr(pdpsim, name).__name__ == name for name in pdpsim.__all__)


UNSOLVED_ON_PURPOSE = {"elman-xor", "hebb-interference", "lms", "xor-perceptron"}


@pytest.mark.parametrize("name", bundled.networks())
def test_each_example_does_what_it_is_there_for(name):
    assert pdpsim.train(name).status == ("limit" if name in UNSOLVED_ON_PURPOSE else "solved")


def test_each_bundled_file_opens_with_a_comment():
    assert all(text.startswith("# ") for text in bundled.copies(ROOT).values())
