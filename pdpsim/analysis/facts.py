"""A description of a model: its layers, its settings, and the geometry of its patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pdpsim.analysis.separability import MOST_VALUES, cosines, separate, with_bias
from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown
from pdpsim.data.patterns import Patterns
from pdpsim.engine import HIDDEN, OUTPUT, ROLES
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.spec.schema import ConnectionSpec, LayerSpec
from pdpsim.spec.to_yaml import connection_content, section_content
from pdpsim.testing.measures import two_levels

# A description has these keys in another form, or leaves them to the tables of weights.
SHOWN_APART = (
    *("size", "units", "codes", "activation", "copy", "output", "response", "from", "to"),
    *("bias", "threshold", "frozen_bias", "bias_limits", "bias_tied"),
    *("weights", "frozen", "limits", "tied"),
)
MOST_OVERLAPS = 200  # the most patterns whose cosines are listed, as there is one for each pair
MOST_RANK_SIZE = 2000  # the longest side of a square matrix that is worth working out
MANY_VALUES = 1e6  # with more input values, the rank is found from a smaller matrix
HUGE_INPUT = 1e100  # larger inputs are scaled down, or their squares could overflow
LEAST_COSINE = 1e-9  # a smaller one is only rounding
SOLVER_OVERHEAD = 500  # starting the solver costs about as much as so many values
MOST_SOLVER_VALUES = 10 * MOST_VALUES  # over all the output units


class Separation(NamedTuple):
    """Whether a line (or a plane) can part the patterns that turn an output unit on from the rest.

    If one can, `weights` and `bias` are such a line. `separable` is None if the unit's targets are
    graded, or if there are too many patterns to find out.
    """

    unit: str
    separable: bool | None
    weights: Floats | None
    bias: float | None


@dataclass(frozen=True, eq=False)
class PatternFacts:
    """The geometry of the input patterns, which decides what one layer of weights can learn.

    `rank` is the number of dimensions that the inputs span. They are `independent` if none is a
    weighted sum of the others, and `orthogonal` if every two are at right angles. `overlaps` has
    the cosine between every two. `separability` has an entry for each output unit. A fact is None
    if there are too many patterns to work it out.
    """

    rank: int | None
    independent: bool | None
    orthogonal: bool | None
    overlaps: Floats | None
    separability: list[Separation]


@dataclass(frozen=True, eq=False, repr=False)
class Description(Shown):
    """A net's `layers` and `connections`, and `facts` about its patterns.

    `Run.describe` returns this. `facts` is None if there are no patterns, if they are sentences,
    or if they leave units free.
    """

    model: Model
    facts: PatternFacts | None
    phases: Sequence[Phase]  # those that training would go through

    @property
    def layers(self) -> list[dict[str, Any]]:
        """A dict for each layer, with its name, role, size, activation, bias, copy and units.

        Under "keys" it has any other keys that the spec gives the layer, such as `noise`.
        """
        return [
            {
                "name": name,
                "role": ROLES[layer.role],
                "size": layer.size,
                "activation": layer.activation if layer.role in (HIDDEN, OUTPUT) else None,
                "bias": layer.has_bias,
                "copy": layer.copy,
                "units": self.model.unit_names[name],
                "keys": layer_keys(layer),
            }
            for name, layer in self.model.spec.layers.items()
        ]

    @property
    def connections(self) -> list[dict[str, Any]]:
        """A dict for each connection, and for each layer's biases, with its name and three counts.

        The counts are of its "weights", of those that are "learning", and of those that start at
        "random". Under "keys" it has such keys as `lrate_factor`, if the spec gives it any.
        """
        network = self.model.network
        exists = self.model.exists
        learning = self.model.learning_weights & exists
        is_random = np.isnan(network.start) & exists
        keys = {way: connection_keys(c) for c in self.model.spec.connections for way in c.pathways}
        return [
            {
                "name": block.name,
                "weights": int(exists[block.span].sum()),
                "learning": int(learning[block.span].sum()),
                "random": int(is_random[block.span].sum()),
                "keys": keys[block.sender, block.receiver] if block.sender else {},
            }
            for block in network.blocks
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return what `pdpsim describe --format json` prints, as plain numbers and lists."""
        model = self.model
        content: dict[str, Any] = {
            "description": model.spec.description,
            "layers": self.layers,
            "connections": self.connections,
            "parameters": model.network.parameter_count,
            "settings": model.settings,
            "patterns": patterns_content(model.patterns, self.facts) if model.patterns else None,
        }
        if model.spec.settling:
            content["settling"] = vars(model.spec.settling)
        if scales := model.scaling.scales():
            content["scaling"] = scales
        return jsonable(content)


def connection_keys(connection: ConnectionSpec) -> dict[str, Any]:
    """Return the keys that a connection is given, but for those that are shown apart."""
    content = connection_content(connection, left_out=SHOWN_APART)
    if isinstance(connection.links, np.ndarray):  # it shows in the count of weights
        del content["links"]
    return content


def patterns_content(patterns: Patterns, facts: PatternFacts | None) -> dict[str, Any]:
    """Return the part of a description's JSON that is about its patterns."""
    content = {
        "source": patterns.source,
        "count": len(patterns),
        "sequences": int(patterns.resets.sum()),
    }
    if facts:
        content |= vars(facts)
        content["separability"] = [each._asdict() for each in facts.separability]
    return content


def describe(model: Model, phases: Sequence[Phase]) -> Description:
    facts = None
    if model.patterns and not model.patterns.is_sentences:
        leaves_units_free = model.spec.holds_inputs and np.isnan(model.patterns.inputs).any()
        if not leaves_units_free:  # a free unit has no value to measure the patterns by
            facts = pattern_facts(model, model.patterns)
    return Description(model, facts, phases)


def pattern_facts(model: Model, patterns: Patterns) -> PatternFacts:
    """Work out those facts about the patterns that can be found quickly."""
    largest = abs(patterns.inputs).max()
    inputs = patterns.inputs / largest if largest > HUGE_INPUT else patterns.inputs
    count, size = inputs.shape
    rank = rank_of(inputs)

    independent = None
    if count > size:  # there are more patterns than dimensions
        independent = False
    elif rank is not None:
        independent = rank == count

    orthogonal = overlaps = None
    if count <= MOST_RANK_SIZE:
        overlaps = cosines(inputs)
        orthogonal = bool(abs(np.triu(overlaps, 1)).max() < LEAST_COSINE)
    elif np.count_nonzero(inputs.any(axis=1)) > size:  # so many cannot all be at right angles
        orthogonal = False

    if count > MOST_OVERLAPS:
        overlaps = None
    return PatternFacts(rank, independent, orthogonal, overlaps, separations(model, patterns))


def rank_of(inputs: Floats) -> int | None:
    """Return the rank of inputs (pattern, unit); or None, if it would take too long to find."""
    count, size = inputs.shape
    if min(count, size) > MOST_RANK_SIZE:
        return None
    if inputs.size > MANY_VALUES and count > size:
        inputs = inputs.T @ inputs  # this has the same rank, and is smaller
    return int(np.linalg.matrix_rank(inputs))


def separations(model: Model, patterns: Patterns) -> list[Separation]:
    """Test the separability of each output unit that has targets, unless that would be slow."""
    inputs = patterns.inputs
    units = model.units_having(OUTPUT)
    work = (inputs.size + SOLVER_OVERHEAD) * len(units)
    columns = zip(units, patterns.targets.T, strict=False)
    if inputs.size > MOST_VALUES or work > MOST_SOLVER_VALUES:
        return [Separation(unit, None, None, None) for unit, _ in columns]
    return [separation(unit, inputs, targets) for unit, targets in columns]


def separation(unit: str, inputs: Floats, targets: Floats) -> Separation:
    """Look for weights and a bias that give one unit's targets. A target of NaN is ignored."""
    levels = two_levels(targets)
    if levels is None:
        return Separation(unit, None, None, None)
    has_target = ~np.isnan(targets)
    separable, weights = separate(with_bias(inputs[has_target]), targets[has_target] == levels[1])
    if weights is None:
        return Separation(unit, separable, None, None)
    return Separation(unit, True, weights[:-1], float(weights[-1]))


def layer_keys(layer: LayerSpec) -> dict[str, Any]:
    """Return the keys of a layer that a description has no other place for. Codes go by name."""
    keys = section_content(layer, always=[], left_out=SHOWN_APART)
    if layer.codes:
        keys["codes"] = " ".join(layer.codes)
    return keys
