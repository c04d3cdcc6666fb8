"""The nine workloads: logistic nets of one hidden layer, trained by backprop with momentum 0.9."""

from typing import Any, NamedTuple

import numpy as np

import pdpsim

MOMENTUM = 0.9


class Workload(NamedTuple):
    about: str
    data: str
    hidden: int
    seeds: int
    update: str
    lrate: float
    init_range: float


WORKLOADS = {
    "W1": Workload("XOR, one net, by pattern", "xor", 2, 1, "pattern", 0.5, 1),
    "W2p": Workload("XOR, 1024 seeds, by pattern", "xor", 2, 1024, "pattern", 0.5, 1),
    "W2e": Workload("XOR, 1024 seeds, by epoch", "xor", 2, 1024, "epoch", 0.5, 1),
    "W3p": Workload("8-3-8, 256 seeds, by pattern", "encoder", 3, 256, "pattern", 0.25, 1),
    "W3e": Workload("6-12-1, 256 seeds, by epoch", "parity", 12, 256, "epoch", 0.05, 2),
    "W4": Workload("64-32-10, by pattern", "digits", 32, 1, "pattern", 0.05, 0.1),
    "W5p": Workload("105-100-61, sparse, by pattern", "sparse", 100, 1, "pattern", 0.05, 0.1),
    "W5e": Workload("105-100-61, sparse, by epoch", "sparse", 100, 1, "epoch", 3e-4, 0.3),
    "W6": Workload("784-128-10, by epoch", "clusters", 128, 1, "epoch", 1e-4, 0.1),
}

AS_GIVEN = {"scale": "none", "order": "sequential"}  # the peers take the patterns as they are


def clusters(count: int, inputs: int, classes: int) -> tuple[Any, Any]:
    draw = np.random.default_rng(1)
    labels = draw.integers(classes, size=count)
    centres = 0.2 * draw.standard_normal((classes, inputs))
    return centres[labels] + 0.3 * draw.standard_normal((count, inputs)), np.eye(classes)[labels]


def patterns(name: str) -> tuple[Any, Any]:
    if name == "digits":
        from sklearn.datasets import load_digits

        images, labels = load_digits(return_X_y=True)
        return images / 16, np.eye(10)[labels]
    if name == "sparse":
        draw = np.random.default_rng(1)
        inputs = (draw.random((3000, 105)) < 0.05).astype(float)
        scores = inputs @ draw.standard_normal((105, 61))
        return inputs, (scores > np.quantile(scores, 0.9)).astype(float)
    if name == "clusters":
        return clusters(5000, 784, 10)
    made = pdpsim.generate(name, size={"xor": 2, "encoder": 8, "parity": 6}[name])
    return made.inputs, made.targets


def spec(work: Workload, precision: str) -> dict[str, Any]:
    inputs, targets = patterns(work.data)
    output: dict[str, Any] = {"size": targets.shape[1]}
    if work.update == "epoch" and work.seeds == 1:
        output["bias"] = -2.2  # the targets' base rate, or the first steps saturate the outputs
    training = {key: getattr(work, key) for key in ("update", "lrate", "init_range")}
    return {
        "layers": {"input": inputs.shape[1], "hidden": work.hidden, "output": output},
        "patterns": (inputs, targets),
        "training": training
        | {"momentum": MOMENTUM, "ecrit": 0, "precision": precision}
        | AS_GIVEN,
    }


def parameters(runs: list[pdpsim.Run], precision: str) -> list[Any]:
    """Weights (seed, sender, receiver) and biases (seed, receiver): into hidden, then output."""
    each = [
        [
            part
            for layer, biases in run.biases.items()
            for part in (
                np.vstack([w.T for name, w in run.weights.items() if name.endswith(f">{layer}")]),
                biases,
            )
        ]
        for run in runs
    ]
    return [np.array(kind, dtype=precision) for kind in zip(*each, strict=True)]
