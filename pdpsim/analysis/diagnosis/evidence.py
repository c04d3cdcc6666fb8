"""What a diagnosis works from. Errors are in the net's units, as tss is."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.model.criterion import misses_criterion
from pdpsim.model.learnable import learning_weights
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.results import TestResult
from pdpsim.training.progress import Progress

NEAR_CHANCE = 0.97  # of the tss that the mean of the targets leaves


class Cause(NamedTuple):
    """A finding, and how much of tss it accounts for."""

    code: str
    message: str
    explains: float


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
    def inputs(self) -> Floats:
        return self.model.scaling.inputs.to_net(self.tested.inputs)

    @property
    def targets(self) -> Floats:
        return self.tested.net_targets

    @cached_property
    def errors(self) -> Floats:
        return np.nan_to_num(self.targets - self.tested.net_outputs)

    @property
    def tss_of_mean(self) -> float:
        return self.tested.tss_of_mean

    @property
    def is_at_chance(self) -> bool:
        return self.tested.tss >= NEAR_CHANCE * self.tss_of_mean > 0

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
        return not (self.model.spec.having(HIDDEN) or self.model.spec.has_memory)

    @property
    def has_history(self) -> bool:
        """Does what a pattern gives depend on the patterns before it?"""
        spec = self.model.spec
        return bool(spec.having(CONTEXT) or (spec.settling and self.tested.patterns.resets.any()))

    @property
    def learns(self) -> bool:
        """Has it been trained on these patterns, with some weight free to change?"""
        model, progress = self.model, self.progress
        return progress.epochs > progress.since and bool(
            learning_weights(model.spec, model.network).any()
        )

    def misses(self, errors: Floats) -> bool:
        return misses_criterion(self.model, errors)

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

    def net_inputs(self, layer: LayerSpec) -> Floats:
        """(pattern, unit), divided by the temperature."""
        acts, ones = self.tested.activations, np.ones((len(self.errors), 1))
        parts = (
            (acts[block.sender] if block.sender else ones) @ block.of(self.progress.weights).T
            for block in self.model.network.into(layer.name)
        )
        return sum(parts, np.zeros(1)) / layer.temperature
