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


INSIDE = {"backend", "build", "equations", "job", "loops"}


def imports_of(path):
    """Each as its parts, less `pdpsim`. What is imported from a package may be a module too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), path
            above = [node.module] if isinstance(node, ast.ImportFrom) else []
            names = (".".join([*above, each.name]).split(".") for each in node.names)
            yield from (parts[1:] for parts in names if parts[0] == "pdpsim" and parts[1:])


def modules(folder):
    for path in (ROOT / folder).rglob("*.py"):
        yield path.relative_to(ROOT / folder).parts[0].removesuffix(".py"), path


def test_imports_run_one_way():
    for part, path in modules("pdpsim"):
        later = LAYERS[LAYERS.index(part) + 1 :] if part in LAYERS else LAYERS
        later = [*later, *pdpsim.__all__] if part != "cli" else later
        assert part.startswith("__") or not {p[0] for p in imports_of(path)} & set(later), path


def test_the_engine_is_reached_only_through_its_face():
    for part, path in modules("pdpsim"):
        for first, *rest in imports_of(path) if part != "engine" else ():
            is_inside = first == "engine" and (len(rest) != 1 or rest[0] in INSIDE)
            assert not is_inside, path


def test_the_equations_know_nothing_of_the_loops():
    for part, path in modules("pdpsim/engine"):
        reached = {parts[1] for parts in imports_of(path) if parts[0] == "engine"}
        assert part not in ("equations", "build") or not reached & {"loops", "job"}, path


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["train", "xor"], {"numba", "scipy", "matplotlib"}),
        (["train", "xor-perceptron"], {"numba", "scipy"}),
        (["describe", "xor"], {"numba", "scipy"}),
        (["--help"], {"numpy", "rich"}),
    ],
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
UNSOLVED_ON_PURPOSE |= {"elman-sentences", "reber"}  # the next word is never certain
UNSOLVED_ON_PURPOSE |= {"clusters", "hopfield", "prototypes"}  # these have no tss to aim for
UNSOLVED_ON_PURPOSE |= {"catastrophe", "past-tense"}  # these are about the way there


@pytest.mark.parametrize("name", bundled.networks())
def test_each_example_ends_with_its_expected_status(name):
    if name in ("animals", "necker", "necker-annealed"):  # these only settle
        assert pdpsim.load(name).settle().patterns[0].goodness is not None
        return
    assert pdpsim.train(name).status == ("limit" if name in UNSOLVED_ON_PURPOSE else "solved")


def test_each_bundled_file_opens_with_a_comment():
    assert all(text.startswith("# ") for text in bundled.copies(ROOT).values())
