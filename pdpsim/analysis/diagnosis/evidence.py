"""What a diagnosis works from. Inputs, targets and errors are in the net's units, as tss is."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.model.criterion import misses_criterion
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.results import TestResult
from pdpsim.training.progress import Progress, start_at
from pdpsim.training.single_run import trained_further

NEAR_CHANCE = 0.97  # a net is at chance above this share of the tss that the targets' mean leaves
MOST_WORK_AFRESH = 200_000_000  # weights times presentations, for a copy that is trained afresh


class Cause(NamedTuple):
    """A finding, with the amount of tss that it accounts for."""

    code: str
    message: str
    explains: float


class OutputUnit(NamedTuple):
    """One output unit, and where to find it in the weights and in the targets."""

    name: str
    layer: LayerSpec
    row: int  # within its layer
    column: int  # among the targets


@dataclass(frozen=True, eq=False)
class Evidence:
    """A run, a clean test of it on its training patterns, and what several checks need of those."""

    model: Model
    progress: Progress
    tested: TestResult
    held_out: TestResult | None = None  # a clean test on the held-out patterns of a table

    @cached_property
    def inputs(self) -> Floats:
        return self.model.with_free_inputs_as_zero(
            self.model.scaling.inputs.to_net(self.tested.inputs)
        )

    @property
    def targets(self) -> Floats:
        return self.tested.net_targets

    @cached_property
    def errors(self) -> Floats:
        """Target minus output, shaped (pattern, unit). It is 0 where there is no target."""
        return np.nan_to_num(self.targets - self.tested.net_outputs)

    @property
    def tss_of_mean(self) -> float:
        """The tss of a net that had learnt nothing but the mean of the targets."""
        return self.tested.tss_of_mean

    @property
    def is_at_chance(self) -> bool:
        """True if the net does hardly better than the mean of the targets would, or does worse."""
        return self.tested.tss >= NEAR_CHANCE * self.tss_of_mean > 0

    @cached_property
    def output_units(self) -> list[OutputUnit]:
        """The output units, those with the most error first."""
        places = [
            (layer, row) for layer in self.model.spec.having(OUTPUT) for row in range(layer.size)
        ]
        names = self.model.units_having(OUTPUT)
        order = np.argsort(-(self.errors**2).sum(axis=0), kind="stable")
        return [OutputUnit(names[k], places[k][0], places[k][1], int(k)) for k in order]

    @property
    def is_one_layer(self) -> bool:
        """True if the inputs feed the outputs directly, with no hidden units and no memory."""
        return not (self.model.spec.having(HIDDEN) or self.model.spec.has_memory)

    @property
    def has_history(self) -> bool:
        """True if what a pattern gives depends on the patterns before it."""
        spec = self.model.spec
        return bool(spec.having(CONTEXT) or (spec.settling and self.tested.patterns.resets.any()))

    @property
    def was_trained(self) -> bool:
        """True if the net has been trained on these patterns, with some weight free to change."""
        if self.progress.epochs <= self.progress.since:
            return False
        return bool(self.model.learning_weights.any())

    @property
    def has_criterion(self) -> bool:
        """True if the run is meant to meet `ecrit` or `tolerance`."""
        training = self.model.training
        is_set = training.ecrit > 0 or training.tolerance is not None
        return is_set and not self.model.is_judged_by_fit

    @property
    def work_per_epoch(self) -> int:
        """The cost of training a copy for one epoch, as weights times presentations."""
        settling = self.model.spec.settling
        cycles = settling.cycles if settling else 1
        return len(self.tested.patterns) * len(self.progress.weights) * cycles

    def trained_afresh(self, changed: Model) -> Progress:
        """Train a changed model from the run's start weights, for as long if that is quick."""
        progress = self.progress
        epochs = min(progress.epochs - progress.since, MOST_WORK_AFRESH // self.work_per_epoch)
        return trained_further(changed, start_at(progress.snapshots[0]), epochs)

    def misses_criterion(self, errors: Floats) -> bool:
        """True if a net that made these errors would not count as solved."""
        return misses_criterion(self.model, errors)

    def sent_by(self, sender: str | None) -> Floats:
        """Return a layer's activations, shaped (pattern, unit); or for None, the bias unit's."""
        return self.tested.activations[sender] if sender else np.ones((len(self.errors), 1))

    def features(self, unit: OutputUnit) -> Floats:
        """Return the activations of all that a unit has a link from, shaped (pattern, sender).

        The bias unit counts as a sender.
        """
        network = self.model.network
        columns = []
        for block in network.into(unit.layer.name):
            has_link = block.of(self.model.exists)[unit.row]
            columns.append(self.sent_by(block.sender)[:, has_link])
        return np.hstack(columns)

    def net_inputs(self, layer: LayerSpec) -> Floats:
        """Return a layer's net inputs, shaped (pattern, unit), divided by its temperature."""
        total = np.zeros(1)
        for block in self.model.network.into(layer.name):
            total = total + self.sent_by(block.sender) @ block.of(self.progress.weights).T
        return total / layer.temperature
