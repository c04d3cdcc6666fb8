"""What a diagnosis works from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.engine.packs import Floats
from pdpsim.engine.records import CONTEXT, HIDDEN, OUTPUT
from pdpsim.simulation.learnable import learning_weights
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress
from pdpsim.simulation.results import TestResult
from pdpsim.spec.schema import LayerSpec, Training


class Finding(NamedTuple):
    code: str
    message: str


class OutputUnit(NamedTuple):
    name: str
    layer: LayerSpec
    row: int  # within its layer
    column: int  # among the targets


@dataclass(frozen=True, eq=False)
class Evidence:
    model: Model
    progress: Progress
    tested: TestResult

    @cached_property
    def errors(self) -> Floats:
        return np.nan_to_num(self.tested.targets - self.tested.outputs)

    @cached_property
    def outputs(self) -> list[OutputUnit]:
        """Those with the most error first."""
        places = [
            (layer, row) for layer in self.model.spec.having(OUTPUT) for row in range(layer.size)
        ]
        names = self.model.units_having(OUTPUT)
        order = np.argsort(-(self.errors**2).sum(axis=0), kind="stable")
        return [OutputUnit(names[k], places[k][0], places[k][1], int(k)) for k in order]

    @property
    def is_one_layer(self) -> bool:
        return not self.model.spec.having(HIDDEN, CONTEXT)

    @property
    def learns(self) -> bool:
        model = self.model
        return self.progress.epochs > 0 and bool(learning_weights(model.spec, model.network).any())

    def misses(self, errors: Floats) -> bool:
        """Would these errors alone fail the criterion? A run with none is held to the usual one."""
        training = self.model.training
        if training.tolerance is not None:
            return bool((abs(errors) > training.tolerance).any())
        return bool((errors**2).sum() >= (training.ecrit or Training.ecrit))

    def features(self, unit: OutputUnit) -> Floats:
        """(pattern, sender): all that this unit has a link from, the bias unit included."""
        network, ones = self.model.network, np.ones((len(self.errors), 1))
        return np.hstack(
            [
                (self.tested.activations[b.sender] if b.sender else ones)[
                    :, b.of(network.exists)[unit.row]
                ]
                for b in network.into(unit.layer.name)
            ]
        )
