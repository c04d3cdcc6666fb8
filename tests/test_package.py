"""What holds for the package as a whole."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import pytest
from helpers import ROOT

import pdpsim
from pdpsim.base import bundled

# Each part may import only those that stand before it.
LAYERS = [
    *("base", "engine", "spec", "data", "model", "training", "testing", "storage", "analysis"),
    *("api", "sweeps", "importers", "display", "cli"),
]
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "pdpsim").rglob("*.py")
}


def names_imported(node):
    """Yield the dotted names that code imports as it runs, by a statement or by a string."""
    if isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{each.name}" for each in node.names)
    elif isinstance(node, ast.Import):
        yield from (each.name for each in node.names)
    elif isinstance(node, ast.Constant) and re.fullmatch(r"pdpsim(\.\w+)+", str(node.value)):
        yield node.value
    elif isinstance(node, ast.JoinedStr):  # an f-string may begin with a package's name
        yield from re.findall(r"^f.(pdpsim[\w.]*)\.\{", ast.unparse(node))
    for child in ast.iter_child_nodes(node):
        yield from names_imported(child)


def imports_of(source, with_types=True):
    """The modules of pdpsim that some source imports. A public name counts as the package."""
    tree = ast.parse(source)
    if not with_types:
        tree.body = [s for s in tree.body if not ast.unparse(s).startswith("if TYPE_CHECKING")]
    found = set()
    for name in names_imported(tree):
        while "." in name and name not in PATHS and name != "pdpsim.__version__":
            name = name.rpartition(".")[0]
        found.add(name)
    return found & PATHS.keys()


@cache
def graph(with_types=True):
    """What each module imports. The package's own two files stand above all, and are left out."""
    return {
        name: imports_of(path.read_text(encoding="utf-8"), with_types) - {name}
        for name, path in PATHS.items()
        if name not in ("pdpsim", "pdpsim.__main__")
    }


def part_of(module, depth=1):
    return ".".join(module.split(".")[depth : depth + 1])


@pytest.mark.parametrize(
    "source",
    [
        "import pdpsim.display.page",
        "from pdpsim.display import page",
        "def f():\n    from pdpsim.display.page import Page",
        "import_module('pdpsim.display.page').Page",
    ],
)
def test_an_import_is_seen_however_it_is_written(source):
    assert imports_of(source) == {"pdpsim.display.page"}


def test_an_import_by_a_name_that_is_worked_out_counts_as_its_package():
    assert imports_of('import_module(f"pdpsim.display.{name}")') == {"pdpsim.display"}


def test_every_module_is_in_a_part():
    assert {part_of(module) for module in graph()} == set(LAYERS)


def test_imports_run_one_way():
    for module, imported in graph().items():
        allowed = LAYERS[: LAYERS.index(part_of(module)) + 1]
        if part_of(module) == "cli" or module == "pdpsim.sweeps.dask_cluster":
            allowed.append("")  # the package itself, which a worker is asked for
        assert [each for each in imported if part_of(each) not in allowed] == [], module


def test_no_modules_import_one_another_in_a_circle():
    """There is one exception: `**` is rewritten as a power, which is itself made of packs."""
    imports = dict(graph(with_types=False))
    rewriting = "pdpsim.engine.backend.rewriting"
    imports[rewriting] = imports[rewriting] - {"pdpsim.engine.equations.elementary"}
    assert set(TopologicalSorter(imports).static_order()) >= imports.keys()


def test_the_engine_is_reached_only_through_its_face():
    for module, imported in graph().items():
        inside = [each for each in imported if each.startswith("pdpsim.engine.")]
        assert part_of(module) == "engine" or not inside, module


def test_the_equations_know_nothing_of_the_loops():
    for module, imported in graph().items():
        if module.startswith(("pdpsim.engine.equations", "pdpsim.engine.planning")):
            reached = {part_of(each, depth=2) for each in imported if part_of(each) == "engine"}
            assert not reached & {"loops", "job"}, module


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
UNSOLVED_ON_PURPOSE |= {"map-animals", "map-square"}  # nor have these
UNSOLVED_ON_PURPOSE |= {"catastrophe", "past-tense"}  # these are about the way there
UNSOLVED_ON_PURPOSE |= {"stroop"}  # its weights are set by hand, for their reaction times


@pytest.mark.parametrize("name", bundled.networks())
def test_each_example_ends_with_its_expected_status(name):
    if name in ("animals", "necker", "necker-annealed"):  # these only settle
        assert pdpsim.load(name).settle().patterns[0].goodness is not None
        return
    if name == "words":  # so does this, but its weights are not the same both ways
        assert pdpsim.load(name).settle(inputs="WORK").patterns[0].response.endswith("| work")
        return
    assert pdpsim.train(name).status == ("limit" if name in UNSOLVED_ON_PURPOSE else "solved")


def test_each_bundled_file_opens_with_a_comment():
    assert all(text.startswith("# ") for text in bundled.copies(ROOT).values())
