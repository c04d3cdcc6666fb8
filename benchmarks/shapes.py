"""No slow corner: other shapes and features, beside plain backprop on a net of like size."""

import json
import sys
from typing import Any

import numpy as np

import pdpsim
from benchmarks.timing import epochs_for, heading, on_one_core, rate, row, seconds
from benchmarks.workloads import AS_GIVEN, clusters

SIZES = {"small": (7, 5, 3), "medium": (37, 19, 11), "large": (150, 90, 23)}
PATTERNS = 400


def variants(inputs: int, hidden: int, outputs: int) -> dict[str, dict[str, Any]]:
    layers: dict[str, Any] = {"input": inputs, "hidden": hidden, "output": outputs}
    pairs = [("input", "hidden"), ("hidden", "output"), ("input", "output")]
    deep = {
        "input": inputs,
        "a": hidden * 2 // 3,
        "b": hidden * 2 // 3,
        "c": hidden * 2 // 3,
        "output": outputs,
    }
    flat = {"input": inputs + outputs, "output": hidden}  # about as many weights, in one layer

    def net(layers: dict[str, Any] = layers, **training: Any) -> dict[str, Any]:
        return {"layers": layers, "training": {"lrate": 0.001, "ecrit": 0} | AS_GIVEN | training}

    return {
        "plain backprop": net(),
        "three hidden layers": net(deep),
        "skip links": net() | {"connections": [{"from": a, "to": b} for a, b in pairs]},
        "context layer": net({"context": {"copy": "hidden"}} | layers),
        "shuffled": net(order="shuffled"),
        "sampled": net(order="sampled"),
        "batches of 2": net(update=2),
        "batches of 10": net(update=10),
        "cross-entropy": net(loss="cross-entropy"),
        "softmax": net(
            layers | {"output": {"size": outputs, "activation": "softmax"}}, loss="cross-entropy"
        ),
        "weight decay": net(weight_decay=0.01),
        "input noise": net(noise=0.1),
        "Hebb": net(flat, rule="hebb"),
        "perceptron": net(flat, rule="perceptron"),
        "delta": net(flat, rule="delta"),
    }


def measure(size: str) -> dict[str, float]:
    """Weights times presentations, a second."""
    found = {}
    for name, spec in variants(*SIZES[size]).items():
        sizes = {layer["name"]: layer["size"] for layer in pdpsim.load(spec).describe().layers}
        inputs, targets = clusters(PATTERNS, sizes["input"], sizes["output"])
        net = pdpsim.load(spec, patterns=(np.tanh(inputs), targets))
        epochs = epochs_for(lambda count, net=net: net.train(epochs=count), 0.2)
        taken = min(seconds(net.train, epochs=epochs) for _ in range(3))
        found[name] = epochs * PATTERNS * net.model.network.parameter_count / taken
    return found


def main(rows: list[str]) -> None:
    sizes = rows or list(SIZES)
    found = [on_one_core(__name__, size, PDPSIM_ENGINE="tailored") for size in sizes]
    heading("", *("-".join(map(str, SIZES[size])) for size in sizes))
    plain, *others = found[0]
    row(f"{plain}: weight updates a second", *(rate(each[plain]) for each in found))
    for name in others:
        row(name, *(f"{each[name] / each[plain]:.2f}" for each in found))


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
