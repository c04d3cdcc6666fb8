"""Pattern presentations a second on one core, beside the peers, with compiling left out."""

import json
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import pdpsim
from benchmarks import peers
from benchmarks.timing import epochs_for, heading, on_one_core, rate, row, seconds
from benchmarks.workloads import WORKLOADS, parameters, spec

ROUNDS, SECONDS = 7, 0.7
CHECK_EPOCHS = 3
AGREEMENT = {"float64": 1e-6, "float32": 5e-3}  # of the largest change; FANN's rates are float32
MOST_SWEEP_EPOCHS = 1000  # for a peer: with more, JAX's record of tss leaves the cache


def measure(name: str, precision: str) -> dict[str, float]:
    work = WORKLOADS[name]
    net = pdpsim.load(spec(work, precision))
    runs = [net.changed(seed=seed) for seed in range(1, work.seeds + 1)]
    start = parameters(runs, precision)
    patterns = net.model.need_patterns()
    given = (work, patterns.inputs.astype(precision), patterns.targets.astype(precision), start)
    rivals = {
        "NumPy loop": peers.numpy_loop(*given),
        "FANN": peers.fann(*given) if name == "W1" else None,
    }
    if find_spec("jax"):
        rivals["JAX"] = peers.jax_scan(*given, peers.JAX_FORMS.get(name))
    tools: dict[str, Callable[[int], Any]] = {tool: peer for tool, peer in rivals.items() if peer}

    ours = parameters([run.train(epochs=CHECK_EPOCHS) for run in runs[:4]], precision)
    moved = max(abs(now - then[:4]).max() for now, then in zip(ours, start, strict=True))
    for tool, peer in tools.items():
        gap = max(
            abs(a[: len(b)] - b[:4]).max() for a, b in zip(ours, peer(CHECK_EPOCHS), strict=True)
        )
        if not gap <= AGREEMENT[precision] * moved:
            sys.exit(f"{name} {precision}: {tool} learns other weights, by {gap / moved:.2g}")

    if work.seeds == 1:
        tools["pdpsim"] = lambda epochs: net.train(epochs=epochs)
    else:
        tools["pdpsim"] = lambda epochs: pdpsim.sweep(net, seeds=work.seeds, jobs=1, epochs=epochs)
    counts = {tool: epochs_for(train, SECONDS) for tool, train in tools.items()}
    if work.seeds > 1 and "JAX" in counts:
        counts["JAX"] = min(counts["JAX"], MOST_SWEEP_EPOCHS)
    best = dict.fromkeys(tools, 0.0)
    for _ in range(ROUNDS):  # in turn, so that a busy moment hurts all alike
        for tool, train in tools.items():
            presented = counts[tool] * len(patterns) * (1 if tool == "NumPy loop" else work.seeds)
            best[tool] = max(best[tool], presented / seconds(train, counts[tool]))
    return best


def main(rows: list[str]) -> None:
    heading("row", "work", "precision", "pdpsim", "fastest peer", "NumPy loop", "ratio", "aim")
    for name in rows or WORKLOADS:
        for precision in AGREEMENT:
            flags = peers.XLA_ONE_THREAD + peers.XLA_TUNED * (name in peers.FLAGGED_ROWS)
            found = on_one_core(
                __name__, name, precision, XLA_FLAGS=flags, PDPSIM_ENGINE="tailored"
            )
            ours = found.pop("pdpsim")
            rival, work = max(found, key=found.get), WORKLOADS[name]
            figures = rate(ours), f"{rival} {rate(found[rival])}", rate(found["NumPy loop"])
            row(name, work.about, precision, *figures, f"{ours / found[rival]:.2f}", work.target)


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
