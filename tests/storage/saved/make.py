"""Saves runs in the format of whichever pdpsim is installed, with what that version makes of them.

    python make.py FOLDER

Run it once when a format is released. The folders of released formats are never made again.
"""

import json
import sys
from pathlib import Path

import numpy as np

import pdpsim


def bits(count, size, seed):
    return 1.0 * (np.random.default_rng(seed).random((count, size)) < 0.4)


def spec(inputs, hidden, outputs, context=False, **training):
    layers = {"input": inputs, "hidden": hidden, "output": outputs}
    patterns = {"inputs": bits(12, inputs, 1), "targets": bits(12, outputs, 2)}
    if context:
        layers = {"context": {"copy": "hidden", "decay": 0.2}} | layers
        patterns["resets"] = np.arange(12) % 4 == 0
    held_out = {"inputs": bits(3, inputs, 3), "targets": bits(3, outputs, 4)}
    training = {"epochs": 4, "lrate": 0.05, "order": "shuffled"} | training
    return {"layers": layers, "patterns": patterns, "test_patterns": held_out, "training": training}


RUNS = {
    "small": spec(3, 2, 2, noise=0.1),
    "small-float32": spec(3, 2, 2, precision="float32", update="epoch"),
    "context": spec(3, 4, 2, context=True),
    "wide-context-float32": spec(5, 17, 3, context=True, precision="float32"),
    "large": spec(60, 30, 6, update="epoch"),
}
SINCE_FORMAT_2 = {
    "through-time": spec(3, 4, 2, context=True, through_time=True, optimizer="adam", keep="best"),
    "settling": spec(3, 4, 2) | {"settling": {"cycles": 3, "dt": 0.5}},
    "phases": spec(3, 4, 2) | {"phases": [{"epochs": 2}, {"epochs": 2, "lesion": "h1"}]},
}


def account(run):
    """All that a user could get from it, through the public names of every version."""
    later = run.train(epochs=2, gcor=True)
    found = {"epochs": run.epochs, "tss": run.tss, "test_tss": run.test_tss, "gcor": run.gcor}
    found |= {"snapshots": run.snapshots, "outputs": run.test().outputs}
    found |= {f"outputs at {epoch}": run.at(epoch).test().outputs for epoch in run.snapshots}
    found |= {"later tss": later.tss, "later outputs": later.test(held_out=True).outputs}
    return {name: np.asarray(values).tolist() for name, values in found.items()}


if __name__ == "__main__":
    folder, accounts = Path(sys.argv[1]), {}
    folder.mkdir()
    for name, source in (RUNS | (SINCE_FORMAT_2 if pdpsim.__version__ != "0.1.0" else {})).items():
        run = pdpsim.train(source, snapshots=2, gcor=True, save=folder / f"{name}.npz")
        accounts[name] = account(run)
    (folder / "expected.json").write_text(json.dumps(accounts) + "\n")
