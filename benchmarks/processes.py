"""Whole processes on lab-sized jobs: the best of several runs, with a warm cache unless it says."""

import compileall
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import ROOT, heading, pdpsim_words, process, row

IMPORTS = "import numpy, click, yaml, rich.table"
SWEEP = "sweep xor --seeds 10000 --epochs 5000"
LONG_SWEEP = "sweep xor --seeds 1000000 --epochs 5000"
LAB_COMMANDS = [
    "--help",
    "train xor.yaml",
    "train xor.yaml --save xor.npz",
    "train xor.npz",
    "train xor-perceptron",
    "train letters",
    "test xor.npz",
    "weights xor.npz",
    "describe xor",
    "trace xor",
    "analyze cluster xor.npz",
    "plot error xor.npz",
    *(
        f"plot {kind} xor.npz --out f.png"
        for kind in (
            "error",
            "weights",
            "network",
            "boundary",
            "hidden",
            "surface",
            "cluster",
            "pca",
        )
    ),
    "plot surface xor.npz --points 200 --out f.png",
    "plot activation --out f.png",
    "report xor.npz --out r.html",
]


def main(rows: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = folder / "cache"

        def best(words: list[str], times: int = 5) -> tuple[float, float]:
            return min(process(words, folder, PDPSIM_CACHE=str(cache)) for _ in range(times))

        compileall.compile_dir(ROOT / "pdpsim", quiet=1)  # as pip does when it installs
        base, _ = best([sys.executable, "-c", IMPORTS], 15)

        def show(label: str, taken: float, megabytes: float) -> None:
            row(label, f"{taken:.2f}", f"{taken / base:.1f}", f"{megabytes:.0f}")

        heading("process", "seconds", "times the imports", "MB")
        row(f'`python -c "{IMPORTS}"`', f"{base:.3f}", "1", "")
        show(
            "`pdpsim train xor.yaml`, with nothing cached", *best(pdpsim_words("train xor.yaml"), 1)
        )
        show(f"`pdpsim {SWEEP}`, with nothing cached", *best(pdpsim_words(SWEEP), 1))
        for command in (SWEEP, *LAB_COMMANDS):
            show(
                f"`pdpsim {command}`",
                *best(pdpsim_words(command), 15 if command in LAB_COMMANDS[:2] else 3),
            )
        if find_spec("jax"):
            show(
                "the 10,000 seeds in JAX", *best([sys.executable, "-m", "benchmarks.jax_sweep"], 3)
            )
        for jobs in (1, 2):
            command = f"{LONG_SWEEP} --jobs {jobs}"
            show(f"`pdpsim {command}`", *best(pdpsim_words(command), 3))
