"""Watching a net settle: its activations by cycle, or the states that it ends in.

Adding 0.0 to a figure, as is done here, turns -0.0 into 0.0.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, frame_of
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.model.names import Unit
from pdpsim.spec.schema import LayerSpec, by_layer
from pdpsim.testing.goodness import goodness_of, has_goodness
from pdpsim.testing.grouping import places_named
from pdpsim.testing.measures import mean_time
from pdpsim.testing.passes import Pass, one_net
from pdpsim.testing.procedure import LaterInput, Procedure
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import Responses
from pdpsim.testing.tallies import commonest_responses
from pdpsim.testing.tester import Tester, scorer_for
from pdpsim.testing.testing import result_of, warn_if_still_at_once, with_repeats_added
from pdpsim.testing.timing import luce_probabilities

ANSWER_FIELDS = ("expected", "response", "correct")


class Course(NamedTuple):
    """The time course of the net's settling on one pattern.

    `activations` has an array for each layer, with a row for each cycle from cycle 1, and a column
    for each unit. `goodness` has a value for each cycle, or is None unless the weights are
    symmetric. `settled_at` is the cycle after which no unit moved, or None if some were still
    moving in the last cycle. `external` has the external input of each layer that takes any, after
    noise and flips.

    `expected`, `response`, `correct` and `rt` are as in a test. `probabilities` is shaped as
    `activations` is, for each layer whose response has a `scale`. `forced_choice` is by cycle.
    """

    name: str
    activations: dict[str, Floats]
    goodness: Floats | None
    settled_at: int | None
    external: dict[str, Floats]
    expected: Any = None
    response: Any = None
    correct: float | None = None
    rt: int | None = None
    probabilities: Mapping[str, Floats] = {}
    forced_choice: Floats | None = None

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
    """The `states` that one pattern ended in over many repeats, the most frequent first.

    `response` is the commonest, `correct` is the share that were right, and `rt` is a mean.
    """

    name: str
    states: list[EndState]
    expected: Any = None
    response: Any = None
    correct: float | None = None
    rt: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class SettleResult(Shown):
    """How a net settled on each of some patterns. `Run.settle` returns this.

    `patterns` has a `Course` for each pattern, with its activations cycle by cycle. If `repeats`
    was given, it has each pattern's `Ends` instead. `diagnosis` tells of any activations that swing
    to and fro, or that grow without end.
    """

    tester: Tester
    rows: list[int]  # of its patterns, among the tester's
    patterns: list[Any]
    repeats: int | None = None
    trained_model: Model | None = None  # as it was last trained, perhaps on other patterns
    diagnosis: list[Any] = field(default_factory=list)

    @property
    def model(self) -> Model:
        return self.tester.model

    @cached_property
    def tested(self) -> TestResult:
        """The same settling as the result of a test, which has scores, groups and items."""
        result = result_of(self.tester, self.trained_model)
        return result if self.rows == result.scorer_rows.tolist() else result.part(self.rows)

    def items(self) -> Any:
        """Return a pandas DataFrame with a row for each repeat and pattern, as `--items` has it."""
        return self.tested.items()

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with the columns of `pdpsim settle --format csv`."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain numbers and lists, as `pdpsim settle --format json` has it."""
        content = {"patterns": [self.row_of(pattern) for pattern in self.patterns]}
        if self.diagnosis:
            content["diagnosis"] = [finding._asdict() for finding in self.diagnosis]
        return jsonable(content)

    def row_of(self, pattern: Any) -> dict[str, Any]:
        """Return one pattern's fields, without those that this net or this test does not have."""
        row = pattern._asdict()
        if self.repeats:
            row["states"] = [state._asdict() for state in row["states"]]
        is_lacking = dict.fromkeys(ANSWER_FIELDS, not self.model.spec.responding)
        is_lacking["rt"] = not self.model.spec.has_reaction_times
        is_lacking["probabilities"] = not row.get("probabilities")
        is_lacking["forced_choice"] = row.get("forced_choice") is None
        return {name: value for name, value in row.items() if not is_lacking.get(name)}


def settle_net(
    procedure: Procedure,
    weights: Floats,
    patterns: Patterns,
    only: Sequence[str] = (),
    choice: Sequence[Unit] = (),
    trained_model: Model | None = None,
) -> SettleResult:
    """Let a net settle on every pattern, or on those that `only` names, in that order."""
    asked = places_named("pattern", patterns.names, only) or list(range(len(patterns)))
    # The engine takes each row once, in rising order. The results are then put back as asked.
    rows, places = np.unique(asked, return_inverse=True)
    repeats = procedure.repeats if procedure.asked_repeats else None
    scorer = scorer_for(procedure, patterns, trained_model.patterns if trained_model else None)
    tester = Tester(procedure, scorer, one_net(procedure.model, weights), range(repeats or 1))
    found: list[Any] = ends_of(tester, rows) if repeats else courses_of(tester, rows, choice)
    warn_if_still_at_once(procedure.model, [each.rt for each in found])
    return SettleResult(tester, asked, [found[place] for place in places], repeats, trained_model)


def answers_in(tester: Tester, passes: Iterable[Pass], rows: Ints) -> list[dict[str, Any]]:
    """Return each row's `expected`, `response`, `correct` and `rt`, over all these passes."""
    if not tester.model.spec.responding:
        for _ in passes:  # `ends_of` counts the states as the passes are drawn
            pass
        return [{} for _ in rows]
    sums: dict[str, Any] = {}

    def scored_responses() -> Iterator[Responses]:
        nonlocal sums
        for tested in passes:
            scores, responses = tester.response_scores(tested, rows)
            sums = with_repeats_added(sums, scores)
            yield responses

    scorer = tester.scorer
    responses = commonest_responses(scorer, scored_responses(), np.arange(len(rows)))
    columns = {
        "expected": scorer.expected_texts(rows),
        "response": responses,
        "correct": jsonable(sums["correct"] / len(tester.repeats)),
    }
    if "rt" in sums:
        columns["rt"] = jsonable(mean_time(sums["rt"][:, None], sums["responded"][:, None]))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def courses_of(tester: Tester, rows: Ints, choice: Sequence[Unit]) -> list[Course]:
    """Let the net settle once on each of these rows, and return their time courses."""
    model = tester.model
    layers = model.spec.layers
    presentation = replace(tester.presentation(list(layers), rows), every_cycle=True)
    (tested,) = presentation.passes(range(1))
    assert tested.settled_at is not None
    # There is a single pass, so the first index of each of its arrays is 0.
    goodness = None
    if has_goodness(tester.procedure, tester.nets.weights[0]):
        goodness = goodness_of(model, tested)[0]
    with_external = [name for name, layer in layers.items() if layer.external]
    probabilities = {
        name: luce_probabilities(layer, tested.means[name], tested.silenced)[0]
        for name, layer in layers.items()
        if layer.response.scale is not None
    }
    courses = []
    for index, answer in enumerate(answers_in(tester, [tested], rows)):
        settled_at = tested.settled_at[0, index]
        own = {name: by_pattern[index] for name, by_pattern in probabilities.items()}
        course = Course(
            name=tester.patterns.name(int(rows[index])),
            activations={name: acts[0, index] + 0.0 for name, acts in tested.cycles.items()},
            goodness=None if goodness is None else goodness[index] + 0.0,
            settled_at=None if np.isnan(settled_at) else int(settled_at),
            external={name: tested.externals[name][0, index, -1] + 0.0 for name in with_external},
            probabilities=own,
            forced_choice=forced_choice(own, *choice) if choice else None,
            **answer,
        )
        courses.append(course._replace(rt=course.rt and int(course.rt)))
    return courses


def forced_choice(probabilities: dict[str, Floats], first: Unit, second: Unit) -> Floats:
    """Return the chance, by cycle, of choosing the first unit, guessing if neither is seen."""
    of_first, of_second = (probabilities[layer][:, unit] for layer, unit in (first, second))
    return 0.5 + (of_first - of_second) / 2


def ends_of(tester: Tester, rows: Ints) -> list[Ends]:
    """Let the net settle many times on each of these rows, and count the states that it ends in."""
    model = tester.model
    layers = model.spec.having(HIDDEN, OUTPUT)
    with_goodness = has_goodness(tester.procedure, tester.nets.weights[0])
    # Each row has a vector of sums for each state: the count, the goodness, then each activation.
    sums_by_row: list[dict[bytes, Floats]] = [{} for _ in rows]

    def counted_passes() -> Iterator[Pass]:
        presentation = tester.presentation(list(model.spec.layers), rows)
        presentation = replace(presentation, every_cycle=tester.records_every_cycle)
        for tested in presentation.passes(tester.repeats):
            acts = tested.activations
            ones = np.ones((len(tested.tss), len(rows)))
            goodness = goodness_of(model, tested)[..., -1] if with_goodness else ones
            figures = np.dstack([ones, goodness, *(acts[layer.name] for layer in layers)])
            is_on = np.dstack([layer.is_on(acts[layer.name]) for layer in layers])
            for index, sums in enumerate(sums_by_row):
                add_by_state(sums, is_on[:, index], figures[:, index])
            yield tested

    answers = answers_in(tester, counted_passes(), rows)
    ends = []
    for row, sums, answer in zip(rows.tolist(), sums_by_row, answers, strict=True):
        states = end_states(layers, np.array(list(sums.values())), with_goodness)
        ends.append(Ends(tester.patterns.name(row), states, **answer))
    return ends


def end_states(layers: list[LayerSpec], sums: Floats, with_goodness: bool) -> list[EndState]:
    """Return the states, the most frequent first.

    `sums` has a row for each: its count, its summed goodness, and then its summed activations.
    """
    sums = sums[np.argsort(-sums[:, 0], kind="stable")]
    counts = sums[:, 0]
    means = sums / counts[:, None] + 0.0
    shares = (counts / counts.sum()).tolist()
    goodness = means[:, 1].tolist() if with_goodness else [None] * len(sums)
    acts = [by_layer(layers, row) for row in means[:, 2:]]
    return list(map(EndState, acts, shares, goodness))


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
    """Let a net settle on an input that may change part-way: `cues` has a row for each cycle."""
    if model.spec.having(CONTEXT):
        raise PdpsimError("context moves on only between patterns. Use `settle` for this net.")
    model = model.with_cycles(len(cues))
    changes = [
        index
        for index in range(len(cues))
        if index == 0 or not np.array_equal(cues[index], cues[index - 1], equal_nan=True)
    ]
    inputs = [LaterInput(1 + index, cues[index], name) for index in changes]
    patterns = make_patterns(cues[:1], no_targets(1, model.expected), given_names=[name])
    return settle_net(Procedure(model, later_inputs=inputs), weights, patterns).patterns[0]
