"""Prints a digest of many runs, a line each, so that two machines can be compared."""

import hashlib
import logging
import os

import numpy as np
from helpers import narrow_and_wide_nets

import pdpsim

NETS = narrow_and_wide_nets()
TAILORED = ("narrow by epoch", "narrow noisy", "wide softmax")


def show(label, *arrays):
    data = b"".join(np.asarray(each, dtype=float).tobytes() for each in arrays)
    print(label, hashlib.sha256(data).hexdigest()[:16], flush=True)


def train(label, source, tier, **settings):
    os.environ["PDPSIM_ENGINE"] = tier
    run = pdpsim.train(source, **settings)
    show(f"{label}, {tier}:", run.tss, run.progress.weights, run.final_tss)


def main():
    logging.getLogger("pdpsim").addFilter(lambda record: "did not compile" in record.getMessage())
    for name, spec in NETS.items():
        for precision in ("float64", "float32"):
            train(f"{name}, {precision}", spec, "interpreted", precision=precision)
        train(name, spec, "compiled")
    for name in TAILORED:
        train(f"{name}, float32", NETS[name], "tailored", precision="float32")
    for optimizer in ("delta-bar-delta", "rprop", "quickprop", "adam"):
        train(optimizer, "xor", "interpreted", optimizer=optimizer, epochs=30)
    for name in ("xor-handbook", "semantic", "elman-xor", "reber"):
        train(name, name, "compiled")
    for tier in ("compiled", "tailored"):
        os.environ["PDPSIM_ENGINE"] = tier
        outcomes = pdpsim.sweep("xor", seeds=200).outcomes
        show(f"a sweep, {tier}:", outcomes["epochs"], outcomes["final_tss"])


if __name__ == "__main__":
    main()
