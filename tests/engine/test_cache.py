"""A kernel in the cache is used only by the code, and on the machine, that it was made for."""

import os
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from helpers import ROOT, copy_folder, process, write

from pdpsim.engine.backend import cache, processors, snapshot

ADAM = Path("copy/pdpsim/engine/equations/optimizers/adam.py")
TASK = {"layers": {"input": 1, "output": {"size": 1, "activation": "linear", "bias": False}}}
TASK |= {"connections": [{"from": "input", "to": "output", "weights": [[0.0]]}]}
TASK |= {"patterns": {"inputs": [[1.0]], "targets": [[1.0]]}}
TASK |= {"training": {"optimizer": "adam", "lrate": 0.5, "epochs": 1, "scale": "none"}}
PRELUDE = f"""
import os
from pathlib import Path
import pdpsim

ADAM = Path({str(ADAM)!r})

def edit():
    ADAM.write_text("\\n\\n" + ADAM.read_text().replace("1e-8\\n", "3e+0\\n"))

def show(*tiers, **settings):
    for os.environ["PDPSIM_ENGINE"] in tiers:
        print(pdpsim.sweep({TASK}, seeds=1, **settings).runs[0]["final_tss"])
"""
# Adam's first step is lrate * G / (|G| + EPSILON), where G is 1. The tss is (1 - step) squared.
OLD = pytest.approx((1 - 0.5 / (1 + 1e-8)) ** 2, rel=1e-12)
NEW = pytest.approx((1 - 0.5 / (1 + 3)) ** 2, rel=1e-12)


@pytest.fixture
def copy():
    copy_folder(ROOT / "pdpsim", "copy/pdpsim")
    for folder in list(Path("copy").rglob("__pycache__")):
        shutil.rmtree(folder)


def script(code, **env):
    """Runs the code, with the copy of pdpsim if there is one. Returns its numbers and stderr."""
    path = os.pathsep.join([str(Path("copy").resolve()), str(ROOT)])
    env = {"PYTHONPATH": path, "PDPSIM_CACHE": "kernels"} | env
    done = process(write("script.py", PRELUDE + dedent(code)), command=[], env=env)
    assert done.returncode == 0, done.stderr.decode()
    return [float(word) for word in done.stdout.split()], done.stderr.decode()


def kernels():
    return set(Path("kernels").glob("*.o"))


def test_an_edit_reaches_only_the_processes_that_start_after_it(copy):
    original = ADAM.read_bytes()
    opened = """
        show("interpreted")
        edit()  # before the first use of the cache
        show("interpreted", "tailored")
    """
    assert script(opened) == ([OLD] * 3, "")
    (old_kernel,) = kernels()
    assert script('show("interpreted", "tailored")') == ([NEW] * 2, "")
    assert len(kernels()) == 2
    ADAM.write_bytes(original)
    assert script('show("tailored")') == ([OLD], "")
    assert len(kernels()) == 2 and old_kernel in kernels()


def test_the_compiler_needs_nothing_of_the_files_once_the_engine_is_imported(copy):
    opened = """
        show("interpreted")
        from pdpsim.engine.backend import cache
        cache.fingerprint()  # the edits come after the first use of the cache
        for path in Path("copy/pdpsim/engine").rglob("*.py"):
            path.write_text("def half_written(")
        Path("copy/pdpsim/engine/backend/vectors.py").unlink()
        show("tailored")
    """
    assert script(opened) == ([OLD] * 2, "")
    written = kernels()
    copy_folder(ROOT / "pdpsim", "copy/pdpsim")
    assert script('show("tailored")') == ([OLD], "")
    assert len(written) == 1 and kernels() == written


def test_reloading_an_edited_module_changes_nothing_and_says_so(copy):
    opened = """
        import importlib
        from pdpsim.engine.equations.optimizers import adam
        edit()
        importlib.reload(adam)
        show("interpreted")
    """
    numbers, said = script(opened)
    assert numbers == [OLD] and "start Python again" in said


def test_an_edit_in_the_same_second_as_the_bytecode_is_seen(copy):
    second = int(ADAM.stat().st_mtime) - 5
    os.utime(ADAM, (second + 0.1,) * 2)
    assert script('show("interpreted")', PYTHONDONTWRITEBYTECODE="")[0] == [OLD]
    (bytecode,) = ADAM.parent.glob("__pycache__/adam.*")
    os.utime(bytecode, (second + 0.3,) * 2)
    ADAM.write_bytes(ADAM.read_bytes().replace(b"= 1e-8", b"= 3e+0"))
    os.utime(ADAM, (second + 0.6,) * 2)
    assert script('show("interpreted")')[0] == [NEW]


def test_an_engine_that_failed_to_import_can_be_mended_in_the_same_process(copy):
    opened = """
        text = ADAM.read_text()
        ADAM.write_text("def half_written(")
        try:
            show("interpreted")
        except SyntaxError:
            ADAM.write_text(text)
            edit()
            show("interpreted")
    """
    assert script(opened) == ([NEW], "")


def test_a_constant_that_is_set_in_memory_is_kept_out_of_the_cache(copy):
    opened = """
        from pdpsim.engine.equations.optimizers import rprop
        rprop.MOST_STEP = 0.125
        show("interpreted", "tailored", optimizer="rprop")
    """
    assert script(opened) == ([(1 - 0.125) ** 2] * 2, "")
    assert not kernels()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prctl")
def test_a_warm_cache_is_not_run_where_memory_may_not_be_executable():
    assert script('show("tailored")') == ([OLD], "")
    guarded = """
        import ctypes
        PR_SET_MDWE, REFUSE_EXEC_GAIN = 65, 1  # this process gives up making memory executable
        if ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (PR_SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0))):
            raise SystemExit
        show("tailored", "tailored")
    """
    numbers, said = script(guarded)
    if not numbers:
        pytest.skip("needs Linux 6.3")
    (warning,) = said.splitlines()
    assert numbers == [OLD] * 2 and "executable memory" in warning and "interpreting" in warning


def test_generic_kernels_of_two_architectures_have_different_keys(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setattr(processors, "wanted_processor", processors.wanted_processor.__wrapped__)
    keys = []
    for triple in ("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu") * 2:
        monkeypatch.setattr(processors.binding, "get_process_triple", triple.__str__)
        keys.append(cache.fingerprint.__wrapped__())
    assert keys[0] != keys[1] and keys[:2] == keys[2:]


def test_the_processor_named_host_is_this_one():
    assert script('show("tailored")', NUMBA_CPU_NAME="host") == ([OLD], "")
    assert script('show("tailored")', NUMBA_CPU_NAME="") == ([OLD], "")
    assert len(kernels()) == 1


def test_an_unknown_processor_is_one_warning_and_the_same_result():
    numbers, said = script('show("tailored")', NUMBA_CPU_NAME="hasswell")
    (warning,) = said.splitlines()
    assert numbers == [OLD] and "NUMBA_CPU_NAME='hasswell'" in warning
    assert script('show("tailored")', NUMBA_CPU_NAME="hasswell") == ([OLD], "")


def test_a_processor_is_known_only_if_it_can_run_this_architecture():
    this = processors.this_processor()
    assert processors.is_known(this)
    assert not processors.is_known(this._replace(name="i686", features=""))


def test_what_editors_and_python_leave_beside_the_source_is_no_part_of_the_key():
    modules = ["engine/job.py", "engine/loops/runs.py"]
    strays = [".#job.py", "job copy.py", "job.py~", "__pycache__/job.py", ".checkpoints/job.py"]
    for name in modules + [f"engine/{stray}" for stray in strays]:
        write(name, "")
    assert sorted(Path(path).as_posix() for path in snapshot.source_files("engine")) == modules


def test_a_digest_depends_on_names_and_contents_but_not_on_line_endings():
    digest = snapshot.digest_of({"a.py": b"x = 1\n", "b.py": b""})
    assert digest == snapshot.digest_of({"b.py": b"", "a.py": b"x = 1\r\n"})
    assert digest != snapshot.digest_of({"a.py": b"x = 2\n", "b.py": b""})
    assert digest != snapshot.digest_of({"a.py": b"x = 1\n", "c.py": b""})
