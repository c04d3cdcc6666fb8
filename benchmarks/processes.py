"""Whole processes on lab-sized jobs: the best of several runs."""

import compileall
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import ROOT, heading, pdpsim_words, process, row

Cost = tuple[float, float]  # seconds, and peak megabytes

IMPORTS = "import numpy, click, yaml, rich.table"
SWEEP = "sweep xor --seeds 10000 --epochs 5000"
LONG_SWEEP = "sweep xor --seeds 1000000 --epochs 5000"
COMMANDS = [
    "train xor.yaml --save xor.npz",
    "test xor.npz",
    "describe xor",
    "train xor-perceptron",
    "train semantic",
    "sweep parity --seeds 100",
    "train elman-xor",
    "settle animals --input wren",
    "analyze cluster xor.npz",
    "plot hidden xor.npz --out f.png",
    "report xor.npz --out r.html",
    SWEEP,
    f"{LONG_SWEEP} --jobs 1",
    f"{LONG_SWEEP} --jobs 2",
]


def with_empty_cache(words: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return process(words, Path(folder), PDPSIM_CACHE="kernels")


def show_in_turn(jobs: dict[str, Callable[[], Cost]], times: int, folder: Path) -> None:
    """Print each job's best time. They take turns with the imports, as a machine's speed drifts."""
    imports = []
    costs: dict[str, list[Cost]] = {label: [] for label in jobs}
    for _ in range(times):
        imports.append(process([sys.executable, "-c", IMPORTS], folder)[0])
        for label, job in jobs.items():
            costs[label].append(job())
    for label, each in costs.items():
        taken, megabytes = min(each)
        row(label, f"{taken:.2f}", f"{taken / min(imports):.1f}", f"{megabytes:.0f}")


def main(rows: list[str]) -> None:
    compileall.compile_dir(ROOT / "pdpsim", quiet=1)  # as pip does when it installs
    heading("process", "seconds", "times the imports", "MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command in rows or COMMANDS:
            job = partial(process, pdpsim_words(command), folder, PDPSIM_CACHE="kernels")
            job(PDPSIM_ENGINE="compiled")
            show_in_turn({f"`{command}`": job}, 3 if LONG_SWEEP in command else 7, folder)
        firsts = {"pdpsim": pdpsim_words(SWEEP)}
        if find_spec("jax"):
            firsts["JAX"] = [sys.executable, "-m", "benchmarks.jax_sweep"]
        jobs: dict[str, Callable[[], Cost]] = {
            f"the 10,000 seeds in {tool}, with an empty cache": partial(with_empty_cache, words)
            for tool, words in firsts.items()
        }
        show_in_turn(jobs, 5, folder)
