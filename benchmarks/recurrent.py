"""Nets that learn through time, on one core with compiling left out; and a large vocabulary."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import pdpsim
from benchmarks import timing
from benchmarks.workloads import AS_GIVEN, MOMENTUM

ROUNDS, SECONDS = 5, 0.7
REBER = {0: ("T1", "P2"), 1: ("S1", "X3"), 2: ("T2", "V4"), 3: ("X2", "S5"), 4: ("P3", "V5")}
WORDS_SPEC = """
layers:
  input: auto
  context: {copy: hidden}
  hidden: 32
  output: {size: auto, activation: softmax}
patterns: {sentences: text.txt}
training: {loss: cross-entropy, through_time: true, momentum: 0, lrate: 0.02, epochs: 1}
"""


def joined(*pairs: str) -> list[dict[str, str]]:
    return [dict(zip(("from", "to"), pair.split(), strict=True)) for pair in pairs]


def reber() -> dict[str, Any]:
    draw, strings = np.random.default_rng(1), []
    for _ in range(1000):
        letters, state = "B", 0
        while state in REBER:
            letter, following = draw.choice(REBER[state])
            letters, state = letters + letter, int(following)
        strings.append(np.eye(7)[["BTSXPVE".index(letter) for letter in letters + "E"]])
    return {
        "layers": {"input": 7, "context": {"copy": "hidden"}, "hidden": 10, "output": 7},
        "patterns": {
            "inputs": np.vstack([string[:-1] for string in strings]),
            "targets": np.vstack([string[1:] for string in strings]),
            "resets": np.concatenate([np.arange(len(string) - 1) == 0 for string in strings]),
        },
        "training": {"through_time": True, "lrate": 0.04},
    }


def attractor() -> dict[str, Any]:
    draw = np.random.default_rng(2)
    return {
        "layers": {"input": 105, "hidden": 100, "output": 61},
        "connections": joined("input hidden", "output hidden", "hidden output", "output output"),
        "patterns": tuple(1.0 * (draw.random((3000, size)) < 0.05) for size in (105, 61)),
        "settling": {"cycles": 10, "dt": 0.2, "scored_cycles": 5},
        "training": {"loss": "cross-entropy", "update": "epoch", "lrate": 2e-6, "init_range": 0.1},
    }


def small_loops() -> dict[str, Any]:
    pairs = (f"{a} {b}" for b in ("hidden", "output") for a in ("input", "hidden", "output"))
    return {
        "layers": {"input": 2, "hidden": 4, "output": 1},
        "connections": joined(*pairs),
        "patterns": pdpsim.generate("xor"),
        "settling": {"cycles": 8, "dt": 0.25, "integrate": "act", "scored_cycles": 4},
        "training": {"update": "epoch", "lrate": 0.25, "init_range": 1},
    }


# By row: what it is, its spec, its seeds, and the strings or patterns in one net's epoch.
WORKLOADS = {
    "R1": ("7-10-7 through time on Reber strings, an update for each", reber, 1, 1000),
    "R2": ("105-100-61 attractor net, 10 cycles, by epoch", attractor, 1, 3000),
    "R3": ("256 seeds of a recurrent 2-4-1 net, 8 cycles, by epoch", small_loops, 256, 4),
}


def measure(name: str, precision: str) -> float:
    _, spec, seeds, count = WORKLOADS[name]
    net = pdpsim.load(spec(), momentum=MOMENTUM, ecrit=0, precision=precision, **AS_GIVEN)

    def train(epochs: int) -> object:
        if seeds == 1:
            return net.train(epochs=epochs)
        return pdpsim.sweep(net, seeds=seeds, jobs=1, epochs=epochs)

    epochs = timing.epochs_for(train, SECONDS)
    return epochs * count * seeds / min(timing.seconds(train, epochs) for _ in range(ROUNDS))


def vocabulary(folder: Path, size: int, count: int) -> None:
    shares = 1 / np.arange(1, size + 1)  # by Zipf's law
    words = np.random.default_rng(1).choice(size, (count // 10, 10), p=shares / shares.sum())
    lines = (" ".join(f"w{word}" for word in sentence) for sentence in words.tolist())
    (folder / "text.txt").write_text("\n".join(lines))
    (folder / "words.yaml").write_text(WORDS_SPEC)
    saved = folder / f"{size}.npz"
    taken, peak = timing.process(
        timing.pdpsim_words(f"train words.yaml --save {saved.name}"), folder
    )
    megabytes = f"{peak:.0f} MB", f"{saved.stat().st_size / 1e6:.1f} MB"
    timing.row(f"{count:,} words, of {size:,} kinds", f"{taken:.1f}", *megabytes)


def main(rows: list[str]) -> None:
    timing.heading("row", "work", "float64", "float32")
    for name in (name for name in WORKLOADS if name in rows or not rows):
        rates = (
            timing.on_one_core(__name__, name, precision, PDPSIM_ENGINE="tailored")
            for precision in ("float64", "float32")
        )
        timing.row(name, WORKLOADS[name][0], *map(timing.rate, rates))
    if "words" in rows or not rows:
        print()
        timing.heading("`train`, one epoch with 32 hidden units", "seconds", "memory", "saved run")
        with tempfile.TemporaryDirectory() as folder:
            vocabulary(Path(folder), 500, 50_000)
            vocabulary(Path(folder), 5000, 1_000_000)


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
