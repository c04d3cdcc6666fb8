"""What the ways of running an experiment cost, beside the plain job. Compiling is left out."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pdpsim
from benchmarks import timing
from benchmarks.workloads import AS_GIVEN, WORKLOADS, clusters, spec

ROUNDS = 5
MEASURES = {
    "reads the weights": lambda run: {"size": abs(run.weights["input->hidden"]).mean()},
    "tests the net": lambda run: {"act": run.test().activations["hidden"].mean()},
}


def best(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    return min(timing.seconds(action, *arguments, **options) for _ in range(ROUNDS))


def in_short_calls(run: pdpsim.Run) -> None:
    for epoch in range(100):
        run = run.train(epochs=1, lrate=run.settings["lrate"] * (1 - epoch / 10_000))


def on_one_core() -> dict[str, str]:
    ratios, sweep = {}, partial(pdpsim.sweep, jobs=1)
    for name in ("W5e", "W5p"):
        net = pdpsim.load(spec(WORKLOADS[name], "float64"), epochs=100)
        plain = best(net.train)
        ratios[f"{name} in 100 calls of one epoch"] = best(in_short_calls, net) / plain
    ratios["W5p with weight decay"] = best(net.train, weight_decay=1e-5) / plain
    xor = {
        "layers": {"input": 2, "hidden": 2, "output": 1},
        "patterns": pdpsim.generate("xor"),
        "training": {"ecrit": 0, "epochs": 1000},
    }
    phased = xor | {"phases": [{"epochs": 500}, {"epochs": 500, "lrate": 0.2}]}
    ratios["2,000 XOR seeds in two phases"] = best(sweep, phased, seeds=2000) / best(
        sweep, xor, seeds=2000
    )
    found = {name: f"{ratio:.2f} times the plain job" for name, ratio in ratios.items()}
    plain = best(sweep, "xor", seeds=1000)
    for name, measure in MEASURES.items():
        more = best(sweep, "xor", seeds=1000, measure=measure) - plain
        found[f"a `measure` that {name}"] = f"{more:.2f} ms for each XOR run"
    return found


def on_two_cores() -> float:
    layers = {"input": 200, "hidden": 200, "output": 50}
    training = {"update": "epoch", "lrate": 1e-4, "ecrit": 0, "epochs": 20} | AS_GIVEN
    net = pdpsim.load({"layers": layers, "patterns": clusters(1000, 200, 50), "training": training})
    one, two = (best(pdpsim.sweep, net, seeds=16, jobs=jobs) for jobs in (1, 2))
    return one / two


def snapshots() -> float:
    words = timing.pdpsim_words("train xor --ecrit 0 --epochs 100000 --save xor.npz")
    with tempfile.TemporaryDirectory() as folder:
        plain, kept = (
            min(timing.process(words + more, Path(folder))[0] for _ in range(ROUNDS))
            for more in ([], ["--snapshots", "1"])
        )
    return kept / plain


def items() -> dict[str, str]:
    """Time a sweep of 40 nets, as a command, with ten tests of 400 patterns and their items."""
    patterns = clusters(400, 105, 61)
    layers = {"input": 105, "hidden": 100, "output": 61}
    training = {"update": "pattern", "lrate": 0.01, "ecrit": 0, "epochs": 20} | AS_GIVEN
    tests = [{"lesion": f"hidden:{share}%", "repeats": 1} for share in range(5, 55, 5)]
    net = pdpsim.load(
        {"layers": layers, "patterns": patterns, "training": training, "tests": tests}
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        net.save(folder / "net.npz")

        def sweep(options: str) -> tuple[float, float]:
            (folder / "items.csv").unlink(missing_ok=True)
            return timing.process(
                timing.pdpsim_words(f"sweep net.npz --seeds 40 {options}"), folder
            )

        plain, _ = min(sweep("--set tests=none") for _ in range(ROUNDS))
        with_items, megabytes = min(sweep("--items items.csv") for _ in range(ROUNDS))
        repeats = " ".join(f"--set tests.{number}.repeats=10" for number in range(1, 11))
        _, more_megabytes = min(sweep(f"--items items.csv {repeats}") for _ in range(2))
    return {
        "40 nets' tests and 160,000 items": f"{with_items - plain:.2f} s more than training alone",
        "their memory; with ten times the items": f"{megabytes:.0f}; {more_megabytes:.0f} MB",
    }


def main(rows: list[str]) -> None:
    timing.heading("job", "cost")
    for name, figure in timing.on_one_core(__name__, PDPSIM_ENGINE="tailored").items():
        timing.row(name, figure)
    timing.row("100,000 XOR epochs, `--snapshots 1`", f"{snapshots():.2f} times the plain command")
    for name, figure in items().items():
        timing.row(name, figure)
    speed = timing.in_own_process(__name__, "two")
    timing.row("16 seeds of 200-200-50 on two cores", f"{speed:.2f} times as fast as on one")


if __name__ == "__main__":
    print(json.dumps(on_two_cores() if sys.argv[1:] else on_one_core()))
