"""A description of a model: its layers, its settings, and the geometry of its patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pdpsim.analysis.separability import MOST_CELLS, cosines, separate, with_bias
from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown
from pdpsim.data.patterns import Patterns
from pdpsim.engine import HIDDEN, OUTPUT, ROLES
from pdpsim.model.curriculum import Phase
from pdpsim.model.learnable import learning_weights
from pdpsim.model.model import Model
from pdpsim.testing.measures import two_levels

MOST_OVERLAPS = 200  # patterns: the matrix is quadratic
MOST_RANK_SIZE = 2000


class Separation(NamedTuple):
    unit: str
    separable: bool | None  # None: the targets are graded, or there are too many patterns
    weights: Floats | None
    bias: float | None


@dataclass(frozen=True, eq=False)
class PatternFacts:
    rank: int | None
    independent: bool | None
    orthogonal: bool | None
    overlaps: Floats | None  # cosines between the inputs
    separability: list[Separation]


@dataclass(frozen=True, eq=False, repr=False)
class Description(Shown):
    model: Model
    facts: PatternFacts | None
    phases: Sequence[Phase]  # those that training would go through

    @property
    def layers(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "role": ROLES[layer.role], "size": layer.size}
            | {"activation": layer.activation if layer.role in (HIDDEN, OUTPUT) else None}
            | {"bias": layer.has_bias, "copy": layer.copy, "units": self.model.unit_names[name]}
            for name, layer in self.model.spec.layers.items()
        ]

    @property
    def connections(self) -> list[dict[str, Any]]:
        network = self.model.network
        learning = learning_weights(self.model.spec, network)
        return [
            {"name": block.name, "weights": int(network.exists[block.span].sum())}
            | {"learning": int(learning[block.span].sum())}
            | {"random": int(np.isnan(network.start[block.span]).sum())}
            for block in network.blocks
        ]

    def to_dict(self) -> dict[str, Any]:
        model, patterns = self.model, None
        if model.patterns:
            patterns = {"source": model.patterns.source, "count": len(model.patterns)}
            patterns |= {"sequences": int(model.patterns.resets.sum())}
        if patterns and self.facts:
            patterns |= vars(self.facts)
            patterns["separability"] = [each._asdict() for each in self.facts.separability]
        found: dict[str, Any] = {
            "description": model.spec.description,
            "layers": self.layers,
            "connections": self.connections,
            "parameters": model.network.parameter_count,
            "settings": model.settings,
            "patterns": patterns,
        }
        found |= {"settling": vars(model.spec.settling)} if model.spec.settling else {}
        found |= {"scaling": scales} if (scales := model.scaling.scales()) else {}
        return jsonable(found)


def describe(model: Model, phases: Sequence[Phase]) -> Description:
    facts = None
    if model.patterns and not model.patterns.is_text:
        facts = pattern_facts(model, model.patterns)
    return Description(model, facts, phases)


def pattern_facts(model: Model, patterns: Patterns) -> PatternFacts:
    largest = abs(patterns.inputs).max()
    inputs = patterns.inputs / largest if largest > 1e100 else patterns.inputs
    count, size = inputs.shape
    rank = orthogonal = overlaps = None
    if min(count, size) <= MOST_RANK_SIZE:
        rank = int(
            np.linalg.matrix_rank(
                inputs.T @ inputs if inputs.size > 1e6 and count > size else inputs
            )
        )
    if count <= MOST_RANK_SIZE:
        overlaps = cosines(inputs)
        orthogonal = bool(abs(np.triu(overlaps, 1)).max() < 1e-9)
    elif np.count_nonzero(inputs.any(axis=1)) > size:
        orthogonal = False
    independent = False if count > size else None if rank is None else rank == count
    units = model.units_having(OUTPUT)
    affordable = inputs.size <= MOST_CELLS and (inputs.size + 500) * len(units) <= 10 * MOST_CELLS
    separability = [
        separation(unit, patterns.inputs, targets)
        if affordable
        else Separation(unit, None, None, None)
        for unit, targets in zip(units, patterns.targets.T, strict=False)
    ]
    overlaps = overlaps if count <= MOST_OVERLAPS else None
    return PatternFacts(rank, independent, orthogonal, overlaps, separability)


def separation(unit: str, inputs: Floats, targets: Floats) -> Separation:
    levels, cared = two_levels(targets), ~np.isnan(targets)
    if levels is None:
        return Separation(unit, None, None, None)
    separable, weights = separate(with_bias(inputs[cared]), targets[cared] == levels[1])
    if weights is None:
        return Separation(unit, separable, None, None)
    return Separation(unit, True, weights[:-1], float(weights[-1]))
