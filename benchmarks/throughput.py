"""Trials a second on one core, beside the peers, with compiling left out."""

import json
import platform
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import pdpsim
from benchmarks import peers, recurrent
from benchmarks.timing import epochs_for, heading, on_one_core, rate, row, seconds
from benchmarks.workloads import AS_GIVEN, MOMENTUM, WORKLOADS, parameters, spec

ROWS = WORKLOADS | recurrent.WORKLOADS
ROUNDS, SECONDS = 5, 0.4
CHECK_EPOCHS = 3
AGREEMENT = {"float64": 1e-6, "float32": 5e-3}  # of the largest change; FANN's rates are float32
MOST_SWEEP_EPOCHS = 1000  # for a peer: with more, JAX's record of tss leaves the cache
# XLA's matrix library, YNNPACK, heeds none of this, and without it JAX is up to 20 times slower.
XLA_AVX2 = " --xla_cpu_max_isa=AVX2"
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "OPENBLAS_CORETYPE": "Haswell",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def untrained(name: str, precision: str) -> pdpsim.Run:
    if name in WORKLOADS:
        return pdpsim.load(spec(WORKLOADS[name], precision))
    settings = {"momentum": MOMENTUM, "ecrit": 0, "precision": precision}
    return pdpsim.load(recurrent.WORKLOADS[name].spec(), **settings, **AS_GIVEN)


def rivals_in(name: str, net: pdpsim.Run, start: list[Any]) -> dict[str, peers.Peer]:
    work, patterns, form = ROWS[name], net.model.need_patterns(), peers.JAX_FORMS.get(name)
    given = *(each.astype(start[0].dtype) for each in (patterns.inputs, patterns.targets)), start
    found = {"NumPy": peers.numpy_loop(work, *given)} if name in ("W5e", "W6") else {}
    found |= {"FANN": fann} if name == "W1" and (fann := peers.fann(work, *given)) else {}
    if not find_spec("jax"):
        sys.exit('JAX is not installed. Run: pip install -e ".[peers]"')
    if name in WORKLOADS:
        found["JAX"] = peers.jax_scan(partial(peers.jax_epoch, work, form), *given, bool(form))
    else:
        found["JAX"] = peers.jax_scan(partial(work.jax_epoch, net), *given, work.seeds > 1)
    return found


def measure(name: str, precision: str) -> dict[str, float]:
    work, net = ROWS[name], untrained(name, precision)
    runs = [net.changed(seed=seed) for seed in range(1, work.seeds + 1)]
    start = parameters(runs, precision)
    tools: dict[str, Callable[[int], Any]] = rivals_in(name, net, start)

    ours = parameters([run.train(epochs=CHECK_EPOCHS) for run in runs[:4]], precision)
    moved = max(abs(now - then[:4]).max() for now, then in zip(ours, start, strict=True))
    for tool, peer in tools.items():
        gap = max(abs(a - b[:4]).max() for a, b in zip(ours, peer(CHECK_EPOCHS), strict=True))
        if not gap <= AGREEMENT[precision] * moved:
            sys.exit(f"{name} {precision}: {tool} learns other weights, by {gap / moved:.2g}")

    if work.seeds == 1:
        tools["pdpsim"] = lambda epochs: net.train(epochs=epochs)
    else:
        tools["pdpsim"] = lambda epochs: pdpsim.sweep(net, seeds=work.seeds, jobs=1, epochs=epochs)
    counts = {tool: epochs_for(train, SECONDS) for tool, train in tools.items()}
    if work.seeds > 1:
        counts["JAX"] = min(counts["JAX"], MOST_SWEEP_EPOCHS)
    trials = work.seeds * (len(net.model.need_patterns()) if name in WORKLOADS else work.trials)
    best = dict.fromkeys(tools, 0.0)
    for _ in range(ROUNDS):  # in turn, so that a busy moment hurts all alike
        for tool, train in tools.items():
            best[tool] = max(best[tool], counts[tool] * trials / seconds(train, counts[tool]))
    return best


def contest(name: str, precision: str, is_held: bool) -> tuple[float, str, float]:
    """Our rate; the fastest peer; and the ratio of the two."""
    flags = peers.XLA_ONE_THREAD + peers.XLA_TUNED * (name in peers.FLAGGED_ROWS)
    flags += XLA_AVX2 * is_held
    held = AVX2 if is_held else {}
    found = on_one_core(
        __name__, name, precision, XLA_FLAGS=flags, PDPSIM_ENGINE="tailored", **held
    )
    ours = found.pop("pdpsim")
    rival = max(found, key=found.__getitem__)
    return ours, rival, ours / found[rival]


def main(rows: list[str]) -> None:
    """Each pair of figures is float64 / float32."""
    heading("", "work", "a second", "fastest peer", "ratio", "with AVX2")
    for name in rows or ROWS:
        rates, rivals, ratios = zip(*(contest(name, p, False) for p in AGREEMENT), strict=True)
        is_x86 = platform.machine() in ("x86_64", "AMD64")
        held = [contest(name, precision, True)[2] for precision in AGREEMENT if is_x86]
        cells = (
            map(rate, rates),
            dict.fromkeys(rivals),
            *(map("{:.2f}".format, r) for r in (ratios, held)),
        )
        row(name, ROWS[name].about, *map(" / ".join, cells))


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
