"""Watching a net settle: its activations by cycle, or the states that it ends in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats, Ints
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

# For a net with no settling block, as in the handbook's cascade mode.
CASCADE = {"cycles": 50, "unit_order": "layers", "dt": 0.05, "primed": True}
NO_INPUT = "no input"


class Course(NamedTuple):
    """One pattern's settling."""

    name: str
    activations: dict[str, Floats]  # by layer: (cycle, unit), from cycle 1
    goodness: Floats | None  # by cycle; None unless the weights are symmetric
    settled_at: int | None  # None if it was still moving in the last cycle
    external: dict[str, Floats]  # by layer that has any: its input, after noise and flips

    @property
    def cycle_count(self) -> int:
        return len(next(iter(self.activations.values())))


class EndState(NamedTuple):
    """Of graded units, the mean of the ends that have the same units past mid-range."""

    activations: dict[str, Floats]
    share: float
    goodness: float | None


class Ends(NamedTuple):
    name: str
    states: list[EndState]  # the most frequent first


@dataclass(frozen=True, eq=False, repr=False)
class Settled(Shown):
    """`patterns` has a Course for each pattern; or with repeats, its Ends."""

    model: Model
    patterns: list[Any]
    conditions: tuple[str, ...] = ()
    repeats: int | None = None
    is_random: bool = False
    diagnosis: list[Any] = field(default_factory=list)

    def to_frame(self) -> Any:
        """A pandas DataFrame with the columns of `pdpsim settle --format csv`."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        rows = [each._asdict() for each in self.patterns]
        for row in rows if self.repeats else ():
            row["states"] = [state._asdict() for state in row["states"]]
        findings = [finding._asdict() for finding in self.diagnosis]
        return jsonable({"patterns": rows} | ({"diagnosis": findings} if findings else {}))


def cascade_for(model: Model) -> dict[str, Any]:
    """The settings that make a net settle, if it does not."""
    if model.spec.competes:
        raise PdpsimError(
            "a competitive net does not settle. `test` shows its winners.", model.name
        )
    return {} if model.spec.settling else CASCADE | {"through_time": False}


def patterns_to_settle(model: Model, inputs: Any, held_out: bool | str) -> Patterns:
    warn_of_idle_strengths(model)
    if model.patterns or held_out or inputs is not None:
        return chosen_patterns(model, inputs, held_out)
    zeros = np.zeros((1, len(model.units_having(INPUT))))
    return make_patterns(zeros, no_targets(1, model.expected), given_names=[NO_INPUT])


def settle_net(
    conditions: Conditions, weights: Floats, patterns: Patterns, only: Sequence[str] = ()
) -> Settled:
    model, repeats = conditions.model, conditions.asked_repeats
    asked = [patterns.index(name) for name in only] or list(range(len(patterns)))
    rows, places = np.unique(asked, return_inverse=True)
    patterns = with_blanks(model, patterns, blanked_inputs(model, conditions.blanks))
    found = (ends_of if repeats else courses_of)(conditions, weights, patterns, rows)
    found = [found[place] for place in places]
    return Settled(
        model, found, conditions.words, repeats and conditions.repeats, conditions.is_random
    )


def courses_of(
    conditions: Conditions, weights: Floats, patterns: Patterns, rows: Ints
) -> list[Any]:
    model, layers = conditions.model, conditions.model.spec.layers.values()
    names = list(model.spec.layers)
    (found,) = repeated_passes(conditions, weights, patterns, names, 1, every_cycle=True, rows=rows)
    goodness = goodness_of(model, found)[0] if has_goodness(conditions, weights) else None
    assert found.settled_at is not None
    return [
        Course(
            patterns.name(row),
            {name: cycles[0, k] + 0.0 for name, cycles in found.cycles.items()},
            None if goodness is None else goodness[k] + 0.0,
            None if np.isnan(found.settled_at[0, k]) else int(found.settled_at[0, k]),
            {u.name: found.externals[u.name][0, k, -1] + 0.0 for u in layers if u.external},
        )
        for k, row in enumerate(rows.tolist())
    ]


def ends_of(conditions: Conditions, weights: Floats, patterns: Patterns, rows: Ints) -> list[Any]:
    model, layers = conditions.model, conditions.model.spec.having(HIDDEN, OUTPUT)
    repeats, is_good = conditions.repeats, has_goodness(conditions, weights)
    sums: list[dict[bytes, Floats]] = [{} for _ in rows]  # of count, goodness and activations
    names = list(model.spec.layers)
    for found in repeated_passes(conditions, weights, patterns, names, repeats, rows=rows):
        acts, ones = found.activations, np.ones((len(found.tss), len(rows)))
        goodness = goodness_of(model, found)[..., -1] if is_good else ones
        figures = np.dstack([ones, goodness, *(acts[layer.name] for layer in layers)])
        codes = np.packbits(np.dstack([u.is_on(acts[u.name]) for u in layers]), axis=2)
        for k, known in enumerate(sums):
            add_by_code(known, np.ascontiguousarray(codes[:, k]), figures[:, k])

    def state(summed: Floats) -> EndState:
        mean = summed / summed[0] + 0.0
        acts = by_layer(layers, mean[2:])
        return EndState(acts, float(summed[0]) / repeats, float(mean[1]) if is_good else None)

    return [
        Ends(patterns.name(row), sorted(map(state, known.values()), key=lambda s: -s.share))
        for known, row in zip(sums, rows.tolist(), strict=True)
    ]


def add_by_code(sums: dict[bytes, Floats], codes: Any, figures: Floats) -> None:
    keys = codes.view(f"V{codes.shape[1]}").ravel()
    order = np.lexsort(codes.T)
    firsts = np.flatnonzero(np.append(True, (np.diff(codes[order], axis=0) != 0).any(axis=1)))
    for key, summed in zip(
        keys[order[firsts]].tolist(), np.add.reduceat(figures[order], firsts), strict=True
    ):
        sums[key] = sums.get(key, 0.0) + summed


def settle_on_cues(model: Model, weights: Floats, cues: Floats, name: str) -> Course:
    """With a row of inputs for each cycle, so that a cue can change part-way."""
    assert model.spec.settling
    if model.spec.having(CONTEXT):
        raise PdpsimError("context moves on only between patterns. Use `settle` for this net.")
    settling = replace(model.spec.settling, cycles=1, scored_cycles=1)
    single = replace(model, spec=replace(model.spec, settling=settling))
    patterns = make_patterns(cues, no_targets(len(cues), model.expected), np.arange(len(cues)) == 0)
    steps = settle_net(Conditions(single), weights, patterns).patterns
    acts = {
        layer: np.vstack([step.activations[layer] for step in steps]) for layer in model.spec.layers
    }
    goodness = None if steps[0].goodness is None else np.hstack([step.goodness for step in steps])
    moved = max((k for k, step in enumerate(steps, 1) if step.settled_at is None), default=0)
    return Course(name, acts, goodness, moved if moved < len(cues) else None, steps[-1].external)
