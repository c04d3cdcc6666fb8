"""Measuring, and printing the results."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


# A child's peak memory counts its parent's, so a small process stands between.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def epochs_for(train: Callable[[int], object], goal: float) -> int:
    """How many epochs take about `goal` seconds."""
    epochs = 1
    train(epochs)
    while True:
        train(epochs)  # JAX compiles anew for each count
        taken = seconds(train, epochs)
        if taken > goal / 5:
            return max(1, round(epochs * goal / taken))
        epochs *= max(2, min(100, int(goal / 3 / taken)))


def environment(**extra: str) -> dict[str, str]:
    """Without settings that hold OpenBLAS to old kernels, or keep Python from caching bytecode."""
    unwanted = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(unwanted)}
    return kept | {"PYTHONPATH": str(ROOT)} | extra


def in_own_process(module: str, *arguments: str, first: Any = None, **extra: str) -> Any:
    """Run a module, and return the JSON that it prints."""
    done = subprocess.run(
        [sys.executable, "-m", module, *arguments],
        env=environment(**extra),
        preexec_fn=first,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def on_one_core(module: str, *arguments: str, **extra: str) -> Any:
    def pin() -> None:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    first = pin if hasattr(os, "sched_setaffinity") else None
    return in_own_process(module, *arguments, first=first, **ONE_THREAD, **extra)


def process(words: list[str], folder: Path, **extra: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", STOPWATCH, *words],
        cwd=folder,
        env=environment(**extra),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{words} failed: {done.stderr}")
    taken, peak = map(float, done.stdout.split())
    return taken, peak / (1e6 if sys.platform == "darwin" else 1e3)


def pdpsim_words(command: str) -> list[str]:
    return [str(Path(sys.executable).with_name("pdpsim")), *command.split()]


def rate(value: float) -> str:
    return (
        f"{value / 1e6:.3g}M"
        if 1e6 <= value < 1e9
        else f"{value / 1e9:.3g}G"
        if value >= 1e9
        else f"{value / 1e3:.0f}k"
    )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))
