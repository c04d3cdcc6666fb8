"""Watching a net settle: its activations by cycle, or the states that it ends in.

Adding 0.0 to a figure, as is done here, turns -0.0 into 0.0.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, frame_of
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.model.lesions import blanked_inputs, with_blanks
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.goodness import goodness_of, has_goodness
from pdpsim.testing.passes import Conditions, repeated_passes
from pdpsim.testing.probes import chosen_patterns
from pdpsim.training.unused_keys import warn_of_idle_strengths

# A net with no settling block settles under these settings, as in the handbook's cascade mode.
CASCADE = {"cycles": 50, "unit_order": "layers", "dt": 0.05, "primed": True}
NO_INPUT = "no input"


class Course(NamedTuple):
    """The time course of the net's settling on one pattern.

    `activations` has an array for each layer, with a row for each cycle from cycle 1, and a column
    for each unit. `goodness` has a value for each cycle, or is None unless the weights are
    symmetric. `settled_at` is the cycle after which no unit moved, or None if some were still
    moving in the last cycle. `external` has the external input of each layer that takes any, after
    noise and flips.
    """

    name: str
    activations: dict[str, Floats]
    goodness: Floats | None
    settled_at: int | None
    external: dict[str, Floats]

    @property
    def cycle_count(self) -> int:
        """The number of cycles that were run."""
        return len(next(iter(self.activations.values())))


class EndState(NamedTuple):
    """One state that the net ended in, and the `share` of the repeats that ended there.

    Two ends count as one state if they have the same units on, that is, past the middle of their
    range. `activations` (by layer) and `goodness` are the means over those ends.
    """

    activations: dict[str, Floats]
    share: float
    goodness: float | None


class Ends(NamedTuple):
    """The `states` that one pattern ended in over many repeats, the most frequent first."""

    name: str
    states: list[EndState]


@dataclass(frozen=True, eq=False, repr=False)
class SettleResult(Shown):
    """How a net settled on each of some patterns. `Run.settle` returns this.

    `patterns` has a `Course` for each pattern, with its activations cycle by cycle. If `repeats`
    was given, it has each pattern's `Ends` instead. `diagnosis` tells of any activations that swing
    to and fro, or that grow without end.
    """

    model: Model
    patterns: list[Any]
    conditions: tuple[str, ...] = ()  # such as "noise 0.1"
    repeats: int | None = None
    is_random: bool = False  # another repeat might settle differently
    diagnosis: list[Any] = field(default_factory=list)

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with the columns of `pdpsim settle --format csv`."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain numbers and lists, as `pdpsim settle --format json` has it."""
        rows = [pattern._asdict() for pattern in self.patterns]
        if self.repeats:
            for row in rows:
                row["states"] = [state._asdict() for state in row["states"]]
        content = {"patterns": rows}
        if self.diagnosis:
            content["diagnosis"] = [finding._asdict() for finding in self.diagnosis]
        return jsonable(content)


def cascade_settings_for(model: Model) -> dict[str, Any]:
    """Return the settings that make a net settle; or none, if it has a settling block."""
    if model.spec.competes:
        raise PdpsimError(
            "a competitive net does not settle. `test` shows its winners.", model.name
        )
    if model.spec.settling:
        return {}
    return CASCADE | {"through_time": False}


def patterns_to_settle(model: Model, inputs: Any, held_out: bool | str) -> Patterns:
    """Choose patterns as for a test. If there are none at all, return one whose inputs are 0."""
    warn_of_idle_strengths(model)
    if model.patterns or held_out or inputs is not None:
        return chosen_patterns(model, inputs, held_out)
    zeros = np.zeros((1, len(model.units_having(INPUT))))
    return make_patterns(zeros, no_targets(1, model.expected), given_names=[NO_INPUT])


def settle_net(
    conditions: Conditions, weights: Floats, patterns: Patterns, only: Sequence[str] = ()
) -> SettleResult:
    """Let a net settle on every pattern, or on those that `only` names, in that order."""
    model = conditions.model
    asked = [patterns.index(name) for name in only] or list(range(len(patterns)))
    # The engine takes each row once, in rising order. The results are then put back as asked.
    rows, places = np.unique(asked, return_inverse=True)
    patterns = with_blanks(model, patterns, blanked_inputs(model, conditions.blanks))
    found: list[Any]
    if conditions.asked_repeats:
        repeats = conditions.repeats
        found = ends_of(conditions, weights, patterns, rows)
    else:
        repeats = None
        found = courses_of(conditions, weights, patterns, rows)
    found = [found[place] for place in places]
    return SettleResult(model, found, conditions.labels, repeats, conditions.is_random)


def courses_of(
    conditions: Conditions, weights: Floats, patterns: Patterns, rows: Ints
) -> list[Course]:
    """Let the net settle once on each of these rows, and return their time courses."""
    model = conditions.model
    layers = model.spec.layers
    (tested,) = repeated_passes(
        conditions, weights, patterns, list(layers), repeats=1, every_cycle=True, rows=rows
    )
    assert tested.settled_at is not None
    # The pass is of a single net, so the first index of each of its arrays is 0.
    goodness = goodness_of(model, tested)[0] if has_goodness(conditions, weights) else None
    with_external = [name for name, layer in layers.items() if layer.external]
    courses = []
    for index, row in enumerate(rows.tolist()):
        settled_at = tested.settled_at[0, index]
        course = Course(
            name=patterns.name(row),
            activations={name: acts[0, index] + 0.0 for name, acts in tested.cycles.items()},
            goodness=None if goodness is None else goodness[index] + 0.0,
            settled_at=None if np.isnan(settled_at) else int(settled_at),
            external={name: tested.externals[name][0, index, -1] + 0.0 for name in with_external},
        )
        courses.append(course)
    return courses


def ends_of(conditions: Conditions, weights: Floats, patterns: Patterns, rows: Ints) -> list[Ends]:
    """Let the net settle many times on each of these rows, and count the states that it ends in."""
    model = conditions.model
    layers = model.spec.having(HIDDEN, OUTPUT)
    repeats = conditions.repeats
    with_goodness = has_goodness(conditions, weights)
    # Each row has a vector of sums for each state: the count, the goodness, then each activation.
    sums_by_row: list[dict[bytes, Floats]] = [{} for _ in rows]
    names = list(model.spec.layers)
    for tested in repeated_passes(conditions, weights, patterns, names, repeats, rows=rows):
        acts = tested.activations
        ones = np.ones((len(tested.tss), len(rows)))
        goodness = goodness_of(model, tested)[..., -1] if with_goodness else ones
        figures = np.dstack([ones, goodness, *(acts[layer.name] for layer in layers)])
        is_on = np.dstack([layer.is_on(acts[layer.name]) for layer in layers])
        for index, sums in enumerate(sums_by_row):
            add_by_state(sums, is_on[:, index], figures[:, index])

    def end_state(sums: Floats) -> EndState:
        count = sums[0]
        means = sums / count + 0.0
        mean_goodness = float(means[1]) if with_goodness else None
        return EndState(by_layer(layers, means[2:]), float(count) / repeats, mean_goodness)

    ends = []
    for row, sums in zip(rows.tolist(), sums_by_row, strict=True):
        states = sorted(map(end_state, sums.values()), key=lambda state: -state.share)
        ends.append(Ends(patterns.name(row), states))
    return ends


def add_by_state(sums: dict[bytes, Floats], is_on: Flags, figures: Floats) -> None:
    """Add each repeat's figures to the sums of the state that it ended in.

    `is_on` and `figures` have a row for each repeat. A state's key is its row of `is_on`, packed
    into bytes. The repeats are sorted by state, so that NumPy can sum each state's in one step.
    """
    packed = np.ascontiguousarray(np.packbits(is_on, axis=1))
    order = np.lexsort(packed.T)
    differs_from_previous = (np.diff(packed[order], axis=0) != 0).any(axis=1)
    first_of_state = np.flatnonzero(np.append(True, differs_from_previous))
    # Each row is viewed as one value of bytes, which can be a key of a dict.
    keys = packed.view(f"V{packed.shape[1]}").ravel()[order[first_of_state]].tolist()
    for key, total in zip(keys, np.add.reduceat(figures[order], first_of_state), strict=True):
        sums[key] = sums.get(key, 0.0) + total


def settle_on_cues(model: Model, weights: Floats, cues: Floats, name: str) -> Course:
    """Let a net settle on an input that may change part-way: `cues` has a row for each cycle.

    The cues are given as one sequence of patterns, each of which lasts a single cycle.
    """
    assert model.spec.settling
    if model.spec.having(CONTEXT):
        raise PdpsimError("context moves on only between patterns. Use `settle` for this net.")
    settling = replace(model.spec.settling, cycles=1, scored_cycles=1)
    one_cycle_model = replace(model, spec=replace(model.spec, settling=settling))
    resets = np.arange(len(cues)) == 0
    patterns = make_patterns(cues, no_targets(len(cues), model.expected), resets)
    steps = settle_net(Conditions(one_cycle_model), weights, patterns).patterns
    acts = {
        layer: np.vstack([step.activations[layer] for step in steps]) for layer in model.spec.layers
    }
    goodness = None if steps[0].goodness is None else np.hstack([step.goodness for step in steps])
    moving_cycles = [cycle for cycle, step in enumerate(steps, 1) if step.settled_at is None]
    last_move = max(moving_cycles, default=0)
    settled_at = last_move if last_move < len(cues) else None
    return Course(name, acts, goodness, settled_at, steps[-1].external)
