"""Each optimizer's speed by epoch, as a share of plain momentum's."""

import json
import sys

import pdpsim
from benchmarks.timing import epochs_for, heading, on_one_core, row, seconds
from benchmarks.workloads import WORKLOADS, spec
from pdpsim.engine import OPTIMIZERS

ROWS = ("W2e", "W3e", "W5e")


def measure(name: str) -> dict[str, float]:
    """Epochs a second."""
    work, found = WORKLOADS[name], {}
    for optimizer in OPTIMIZERS:
        net = pdpsim.load(spec(work, "float64"), optimizer=optimizer, lrate=work.lrate / 100)

        def train(epochs: int, net: pdpsim.Run = net) -> None:
            sweep = pdpsim.sweep(net, seeds=work.seeds, jobs=1, epochs=epochs)
            assert not sweep.summary[0]["diverged"]

        epochs = epochs_for(train, 0.3)
        found[optimizer] = epochs / min(seconds(train, epochs) for _ in range(3))
    return found


def main(rows: list[str]) -> None:
    heading("", *list(OPTIMIZERS)[1:])
    for name in rows or ROWS:
        plain, *others = on_one_core(__name__, name, PDPSIM_ENGINE="tailored").values()
        row(WORKLOADS[name].about, *(f"{rate / plain:.2f}" for rate in others))


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
