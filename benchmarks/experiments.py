"""What phases and a measure add to a sweep, on one core with compiling left out."""

import json
from typing import Any

import pdpsim
from benchmarks import timing

ROUNDS = 5
MEASURES = {
    "no measure": None,
    "a measure of the weights": lambda run: {"size": abs(run.weights["input->hidden"]).mean()},
    "a measure that tests the net": lambda run: {"act": run.test().activations["hidden"].mean()},
}


def best(source: Any, **options: Any) -> float:
    return min(timing.seconds(pdpsim.sweep, source, jobs=1, **options) for _ in range(ROUNDS))


def measure() -> dict[str, float]:
    found = {}
    for name, sizes, seeds, epochs in (
        ("xor", (2, 2, 1), 2000, 1000),
        ("encoder", (16, 12, 16), 100, 200),
    ):
        plain = {
            "layers": dict(zip(("input", "hidden", "output"), sizes, strict=True)),
            "patterns": pdpsim.generate(name, size=sizes[0]),
            "training": {"ecrit": 0, "epochs": epochs},
        }
        phased = plain | {
            "phases": [{"epochs": epochs // 2}, {"epochs": epochs // 2, "lrate": 0.2}]
        }
        ratio = best(plain, seeds=seeds) / best(phased, seeds=seeds)
        found[f"{seeds:,} seeds of {name} in two phases, as a share of a plain sweep's speed"] = (
            ratio
        )
    plain, *others = (best("xor", seeds=1000, measure=each) for each in MEASURES.values())
    for name, seconds in zip(list(MEASURES)[1:], others, strict=True):
        found[f"{name}, in ms for each XOR run"] = seconds - plain
    return found


def main(rows: list[str]) -> None:
    timing.heading("", "")
    for name, figure in timing.on_one_core(__name__, PDPSIM_ENGINE="tailored").items():
        timing.row(name, f"{figure:.2f}")


if __name__ == "__main__":
    print(json.dumps(measure()))
