"""A model: a spec, its network and its patterns, ready to be put to the engine."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import Coding, Expected
from pdpsim.data.patterns import Patterns
from pdpsim.data.scaling import Scaling
from pdpsim.engine import INPUT, OUTPUT, Examples, Problem, Wiring
from pdpsim.model.dataset import Dataset
from pdpsim.model.default_lrate import default_lrate
from pdpsim.model.defaults import are_measurements
from pdpsim.model.experiment import Experiment
from pdpsim.model.frequencies import frequencies_in_use
from pdpsim.model.learnable import learning_weights, settling_obstacles
from pdpsim.model.network import Network, build_network
from pdpsim.model.preprocessing import preprocessing_content
from pdpsim.model.sources import expected_by
from pdpsim.model.unit_names import unit_names_of
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec, Training
from pdpsim.spec.to_yaml import spec_content


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """All that there is to a net, but its weights. `assembled` makes one from a document."""

    document: Document
    spec: Spec
    data: Dataset
    known_lrate: float | None = None  # a default that was worked out earlier, and saved
    # A new net keeps its patterns as they were read, and what for, so that reuse.py can share them.
    as_read: Dataset = Dataset()
    read_for: Expected | None = None
    experiment: Experiment = Experiment()

    # Its parts

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def training(self) -> Training:
        return self.spec.training

    @property
    def patterns(self) -> Patterns | None:
        return self.data.patterns

    @property
    def held_out(self) -> Patterns | None:
        return self.data.held_out

    @property
    def pattern_sets(self) -> dict[str, Patterns | None]:
        """Its training and its held-out patterns, under the keys that a spec has for them."""
        return {"patterns": self.patterns, "test_patterns": self.held_out}

    @property
    def scaling(self) -> Scaling:
        return self.data.preprocessing.scaling

    @property
    def coding(self) -> Coding:
        """How the columns of its training file became units."""
        return self.data.preprocessing.coding

    @cached_property
    def expected(self) -> Expected:
        """What it expects of any later pattern file, or of a typed input."""
        return expected_by(self.spec, self.coding)

    @cached_property
    def network(self) -> Network:
        return build_network(self.spec, self.document)

    @cached_property
    def wiring(self) -> Wiring:
        """The net as the engine takes it, in which only weights that the rule changes are free."""
        return replace(self.network.wiring, free=learning_weights(self.spec, self.network))

    @property
    def learning_weights(self) -> Flags:
        """Which weights learn: those that are not frozen, and that the rule can reach."""
        return self.wiring.free

    @cached_property
    def exists(self) -> Flags:
        """Which weights exist. Where links are drawn at random, these are its own seed's."""
        return self.network.links(np.array([self.training.seed]))[0]

    @cached_property
    def unit_names(self) -> dict[str, list[str]]:
        """The names of each layer's units."""
        return unit_names_of(self.spec, self.coding)

    def units_having(self, role: int) -> list[str]:
        """Return the names of all its input units, or of all its output units."""
        return [unit for layer in self.spec.side(role) for unit in self.unit_names[layer.name]]

    @property
    def no_input(self) -> Floats:
        """What each input unit has when it is given nothing: 0, or NaN if it is then free."""
        inputs = self.expected.inputs
        return np.where(inputs.may_be_free(inputs.size), np.nan, 0.0)

    def with_free_inputs_as_zero(self, inputs: Floats) -> Floats:
        """Return inputs with 0 for each unit that is left free, so that they can be summed."""
        return np.nan_to_num(inputs) if self.spec.holds_inputs else inputs

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        sets = [patterns for patterns in (self.patterns, self.held_out) if patterns]
        paths = [self.document.path, *(patterns.path for patterns in sets)]
        paths += [named.path for patterns in sets for named in patterns.sets]
        return [path for path in paths + self.experiment.paths if path]

    def content(self) -> dict[str, Any]:
        """Return its spec with every default written in, and with its preprocessing."""
        return spec_content(self.spec) | {"plan": preprocessing_content(self.data.preprocessing)}

    def with_network_of(self, other: "Model") -> "Model":
        """Spare this new model from building its network, which is known to be the other's."""
        vars(self).update(network=other.network, unit_names=other.unit_names)
        return self

    def with_cycles(self, cycles: int) -> "Model":
        """Return a copy that settles for so many cycles, of which only the last is scored."""
        assert self.spec.settling
        settling = replace(self.spec.settling, cycles=cycles, scored_cycles=1)
        copy = replace(self, spec=replace(self.spec, settling=settling)).with_network_of(self)
        vars(copy).update(wiring=self.wiring)
        return copy

    def lightened(self) -> "Model":
        """Return a copy without its network, or anything else that can be worked out again."""
        return replace(self)

    # What kind of task it is

    @property
    def can_learn(self) -> bool:
        """False for a net that is only meant to settle."""
        if not self.spec.settling:
            return True
        return bool(self.patterns) and not any(settling_obstacles(self.spec))

    @property
    def has_experiment(self) -> bool:
        """True if the spec has `tests` or `conditions`, or a layer with a `response`."""
        return bool(self.experiment.tests or self.experiment.conditions or self.spec.has_responses)

    def has_error(self, patterns: Patterns | None) -> bool:
        """True if these patterns have a tss: they have targets, or this net needs none."""
        return patterns is not None and (patterns.has_targets or self.spec.is_unsupervised)

    @cached_property
    def is_judged_by_fit(self) -> bool:
        """True if the aim is a good fit and not a criterion, as tss stays high on real data."""
        training = self.training
        if self.patterns is None or training.has_own_criterion:
            return False
        if self.patterns.is_sentences:
            return True
        if self.spec.is_unsupervised:
            return False
        return bool(training.holdout) or self.scaling.is_used or self.file_has_measurements()

    def file_has_measurements(self) -> bool:
        """True if its training file, with any rows that were held out, is of measurements."""
        patterns = self.need_patterns()
        rows = len(patterns)
        if self.held_out and self.data.is_split:
            rows += len(self.held_out)
        return are_measurements(patterns, rows)

    @property
    def is_of_measurements(self) -> bool:
        """True if it is judged by its fit to a table, and not to sentences."""
        return self.is_judged_by_fit and not self.need_patterns().is_sentences

    def need_patterns(self, with_targets: bool = False) -> Patterns:
        """Return its training patterns, or raise an error if it lacks them or their targets."""
        if self.patterns is None:
            remedy = "Add `patterns: FILE` to the spec, or give --patterns FILE."
            if self.spec.settling:
                remedy += " `pdpsim settle` needs none."
            raise PdpsimError(f"there are no patterns. {remedy}", self.name)
        if with_targets:
            for patterns in (self.patterns, self.held_out):
                if patterns and not self.has_error(patterns):
                    raise no_targets_error(patterns, self.expected)
        return self.patterns

    # What the engine is given

    @cached_property
    def lrate(self) -> float:
        """The learning rate: the spec's own, or else the default for these patterns."""
        if self.training.lrate is not None:
            return self.training.lrate
        if self.known_lrate is not None:
            return self.known_lrate
        if self.patterns is None:
            return default_lrate(self.spec, None)
        examples = self.examples(self.patterns)
        return default_lrate(
            self.spec, replace(examples, inputs=self.with_free_inputs_as_zero(examples.inputs))
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The value of every training key."""
        return vars(self.training) | {"lrate": self.lrate}

    def targets_of(self, patterns: Patterns) -> Floats:
        """Return what the outputs should be for these patterns, in the file's units.

        Targets of 1 and 0 are moved to `tmax` and 1 - `tmax`, except in columns that are scaled.
        """
        if self.spec.associates:
            layers = self.spec.side(INPUT)
            is_external = [bool(layer.external) for layer in layers for _ in range(layer.size)]
            return self.scaling.inputs.to_net(patterns.inputs)[:, is_external]
        if self.spec.competes:
            return np.full((len(patterns), len(self.units_having(OUTPUT))), np.nan)
        targets = patterns.targets
        tmax = self.training.tmax
        if tmax == 1:
            return targets
        moved = np.where(targets == 1, tmax, np.where(targets == 0, 1 - tmax, targets))
        return np.where(self.scaling.targets.scaled_units(targets.shape[1]), targets, moved)

    def examples(self, patterns: Patterns) -> Examples:
        """Return patterns as the engine takes them: scaled to the net's units, with no names."""
        inputs = self.scaling.inputs.to_net(patterns.inputs)
        targets = self.scaling.targets.to_net(self.targets_of(patterns))
        frequencies = frequencies_in_use(self.training, patterns)
        return Examples(inputs, targets, patterns.resets, frequencies)

    def problem(
        self, patterns: Patterns, held_out: Patterns | None = None, **purpose: Any
    ) -> Problem:
        """Return the engine's problem for these patterns. `purpose` sets its other fields."""
        tolerance_scale = None
        if self.scaling.targets.is_used:  # a tolerance is in the file's units
            tolerance_scale = 1 / self.scaling.targets.spreads
        settling = None
        if self.spec.settling:
            settling = vars(self.spec.settling) | {"temperatures": self.spec.settling.temperatures}
        return Problem(
            wiring=self.wiring,
            settings=self.settings,
            examples=self.examples(patterns),
            associates=self.spec.associates,
            draws_random_numbers=self.spec.draws_while_training,
            held_out=self.examples(held_out) if held_out else None,
            tolerance_scale=tolerance_scale,
            settling=settling,
            widths=self.training.widths,
            **purpose,
        )


def no_targets_error(patterns: Patterns, expected: Expected) -> PdpsimError:
    """Return the error for patterns that were to be trained on, but have no targets."""
    how_read = f" (read with {', '.join(patterns.notes)})" if patterns.notes else ""
    message = f"no row has targets{how_read}, but this net needs {expected}."
    remedy = "Add targets or mend the layer sizes; as they are, they can only be tested."
    if len(patterns.given_names):
        remedy += " If the words are an input, write `auto` for that layer's size."
    return PdpsimError(f"{message} {remedy}", f"{patterns.source}:1")
