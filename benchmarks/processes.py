"""Whole processes on lab-sized jobs: the best of several runs."""

import compileall
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import ROOT, heading, pdpsim_words, process, row

IMPORTS = "import numpy, click, yaml, rich.table"
SWEEP = "sweep xor --seeds 10000 --epochs 5000"
LONG_SWEEP = "sweep xor --seeds 1000000 --epochs 5000"
COMMANDS = [
    "train xor.yaml --save xor.npz",
    "test xor.npz",
    "describe xor",
    "train xor-perceptron",
    "train semantic",
    "train elman-xor",
    "settle animals --input wren",
    "analyze cluster xor.npz",
    "plot hidden xor.npz --out f.png",
    "report xor.npz --out r.html",
    SWEEP,
    f"{LONG_SWEEP} --jobs 1",
    f"{LONG_SWEEP} --jobs 2",
]


def with_empty_cache(words: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return process(words, Path(folder), PDPSIM_CACHE="kernels")


def main(rows: list[str]) -> None:
    compileall.compile_dir(ROOT / "pdpsim", quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as folder:

        def best(words: list[str], times: int, **extra: str) -> tuple[float, float]:
            runs = (
                process(words, Path(folder), PDPSIM_CACHE="kernels", **extra) for _ in range(times)
            )
            return min(runs)

        base, _ = best([sys.executable, "-c", IMPORTS], 15)

        def show(label: str, taken: float, megabytes: float) -> None:
            row(label, f"{taken:.2f}", f"{taken / base:.1f}", f"{megabytes:.0f}")

        heading("process", "seconds", "times the imports", "MB")
        row(f'`python -c "{IMPORTS}"`', f"{base:.3f}", "1", "")
        for command in rows or COMMANDS:
            words = pdpsim_words(command)
            best(words, 1, PDPSIM_ENGINE="compiled")
            show(f"`{command}`", *best(words, 3 if LONG_SWEEP in command else 7))
        firsts = {"pdpsim": pdpsim_words(SWEEP)}
        if find_spec("jax"):
            firsts["JAX"] = [sys.executable, "-m", "benchmarks.jax_sweep"]
        for tool, words in firsts.items():
            label = f"the 10,000 seeds in {tool}, with an empty cache"
            show(label, *min(with_empty_cache(words) for _ in range(5)))
