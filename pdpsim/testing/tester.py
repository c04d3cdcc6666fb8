"""The one way to test: nets are given patterns under a procedure, and each pass is scored.

`test`, `settle`, a spec's `tests`, items and a sweep's scores all come from here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OUTPUT, stretch_starts
from pdpsim.model.lesions import blanked_inputs, with_blanks
from pdpsim.model.model import Model
from pdpsim.testing.passes import Batch, Nets, Pass, Presentation, batches
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.scores import Responses, Rows, Scorer, Scores, side_by_side, time_scores
from pdpsim.testing.targets import Targets
from pdpsim.testing.timing import Moment, moment_of_response
from pdpsim.testing.word_scores import WordScorer

VALUES_AT_ONCE = 5_000_000  # of one pass, where it has a value for every word or for every cycle


class Scored(NamedTuple):
    """The scores of a batch of passes. Each array begins with the axes (pass, pattern)."""

    batch: Batch
    tss: Floats  # (pass,)
    scores: Scores
    responses: Responses
    activations: dict[str, Floats]  # of the layers that were asked for, in the last cycle


def scorer_for(
    procedure: Procedure, patterns: Patterns, trained_on: Patterns | None = None
) -> Scorer:
    """Return the scorer of some patterns, which are given before any input is blanked."""
    model = procedure.model
    if patterns.is_sentences and procedure.blanks:
        raise PdpsimError("a word cannot be left blank. Use --lesion on its input.", "--blank")
    blank = blanked_inputs(model, procedure.blanks) if procedure.blanks else None
    targets = Targets(model, patterns, blank, trained_on)
    return WordScorer(targets) if patterns.is_sentences else Scorer(targets)


@dataclass(frozen=True, eq=False, repr=False)
class Tester:
    """Some nets, and how they are to be tested."""

    __test__ = False  # for pytest, which would take it for a test

    procedure: Procedure
    scorer: Scorer
    nets: Nets
    repeats: range

    @property
    def model(self) -> Model:
        return self.procedure.model

    @cached_property
    def patterns(self) -> Patterns:
        """The patterns as the net is given them, with any inputs blanked."""
        blank = self.scorer.targets.blank
        patterns = self.scorer.patterns
        return patterns if blank is None else with_blanks(self.model, patterns, blank)

    @property
    def reads_every_cycle(self) -> bool:
        """True if the responses depend on more than the last cycle."""
        spec = self.model.spec
        has_running_mean = any(layer.response.rate < 1 for layer in spec.responding)
        return spec.has_reaction_times or (has_running_mean and spec.settling is not None)

    @property
    def records_every_cycle(self) -> bool:
        return self.reads_every_cycle or self.model.spec.answer_cycles > 1

    def answers(self, tested: Pass) -> dict[str, Floats]:
        """Return each layer's last activations; or for outputs that answer by a mean, that mean."""
        answers = tested.activations
        cycles = self.model.spec.answer_cycles
        if cycles > 1:
            for layer in self.model.spec.having(OUTPUT):
                answers[layer.name] = tested.cycles[layer.name][:, :, -cycles:].mean(axis=2)
        return answers

    @cached_property
    def starts(self) -> Ints:
        """The start of each row's stretch: the rows that must be tested together with it."""
        return stretch_starts(self.model.problem(self.patterns, records=True))

    def presentation(self, layers: Sequence[str], rows: Ints | None = None) -> Presentation:
        """Return what puts the patterns through the nets, and records these layers' last cycle."""
        return Presentation(self.procedure, self.nets, self.patterns, layers, rows=rows)

    def split_rows(self, rows: Ints, values_per_pattern: int) -> list[Ints]:
        """Split rows between stretches, into parts that have about VALUES_AT_ONCE values each."""
        if len(rows) * values_per_pattern <= VALUES_AT_ONCE:
            return [rows]
        first_of_stretch = np.flatnonzero(np.diff(self.starts[rows], prepend=-1))
        part_of_stretch = first_of_stretch * values_per_pattern // VALUES_AT_ONCE
        begins_a_part = np.diff(part_of_stretch) > 0
        return np.split(rows, first_of_stretch[1:][begins_a_part])

    def presentations(self, layers: Sequence[str]) -> list[Presentation]:
        """Return the presentation that records the responding layers and these others.

        A second one follows it, if the responses are read from a net in cascade.
        """
        responding = [layer.name for layer in self.model.spec.responding]
        plain = self.presentation(list(dict.fromkeys([*layers, *responding])))
        cascade_model = self.procedure.cascade_model
        if cascade_model is None:
            return [replace(plain, every_cycle=self.records_every_cycle)]
        in_cascade = replace(self.procedure, model=cascade_model)
        return [plain, replace(plain, procedure=in_cascade, layers=responding, every_cycle=True)]

    def scored(self, layers: Sequence[str] = ()) -> Iterator[Scored]:
        """Test each net's repeats in turn, and yield them in batches, with these layers' values."""
        whole = self.presentations(layers)
        parts = [whole]  # for each part of the patterns, its presentations
        if self.patterns.is_sentences or self.records_every_cycle:
            size = sum(each.values_per_pattern for each in whole)
            all_rows = self.split_rows(np.arange(len(self.patterns)), size)
            if len(all_rows) > 1:
                parts = [[replace(each, rows=rows) for each in whole] for rows in all_rows]
        net_count = len(self.nets.seeds)
        for part in parts:
            for presentation in part:
                presentation.job.choose_tier_for_tests(net_count * len(self.repeats) * len(parts))
        values_per_pass = sum(each.values_per_pass for each in whole)
        for batch in batches(net_count, self.repeats, values_per_pass):
            yield end_to_end([self.scored_part(part, batch, layers) for part in parts])

    def scored_part(self, part: list[Presentation], batch: Batch, layers: Sequence[str]) -> Scored:
        """Score a batch on one part of the patterns, given that part's `presentations`.

        The errors come from the first presentation, and the responses from the last.
        """
        passes = [presentation.run(batch) for presentation in part]
        rows = slice(None) if part[0].rows is None else part[0].rows
        scores, responses = self.response_scores(passes[-1], rows)
        scores |= self.error_scores(passes[0], rows)
        # In a clean pass, tss is the engine's own, to the last bit.
        tss = passes[0].tss if self.procedure.is_clean else scores["pss"].sum(axis=1)
        answers = self.answers(passes[0])
        # A copy lets the other cycles be freed.
        activations = {name: np.ascontiguousarray(answers[name]) for name in layers}
        return Scored(batch, tss, scores, responses, activations)

    def error_scores(self, tested: Pass, rows: Rows) -> Scores:
        """Score the outputs' answers, and the time that the net took to settle."""
        answers = self.answers(tested)
        outputs = [answers[layer.name] for layer in self.model.spec.side(OUTPUT)]
        no_units = np.empty((len(tested.tss), len(self.patterns.inputs[rows]), 0))
        scores = self.scorer.error_scores(side_by_side(outputs or [no_units]), rows)
        scores |= time_scores(tested.settled_at, "settled", "settling_time")
        if tested.pss is not None:
            scores["pss"] = tested.pss
        return scores

    def response_scores(self, tested: Pass, rows: Rows) -> tuple[Scores, Responses]:
        """Read and judge the responses in a pass, which must have the cycles that they need."""
        layers = self.model.spec.responding
        if not layers:
            is_given: Flags = np.zeros((len(tested.tss), len(self.patterns.inputs[rows])), bool)
            return {"correct": np.full(is_given.shape, np.nan)}, Responses([], is_given)
        if self.reads_every_cycle:
            moment = moment_of_response(layers, tested.means, tested.silenced)
        else:
            answers = self.answers(tested)
            moment = Moment({layer.name: answers[layer.name] for layer in layers}, None, {})
        return self.scorer.response_scores(moment._replace(silenced=tested.silenced), rows)


def end_to_end(parts: list[Scored]) -> Scored:
    """Join the scores that one batch has for each part of the patterns."""
    first = parts[0]
    if len(parts) == 1:
        return first

    def joined(tables: list[dict[str, Floats]]) -> dict[str, Floats]:
        return {name: np.hstack([table[name] for table in tables]) for name in tables[0]}

    codes = zip(*(part.responses.codes for part in parts), strict=True)
    is_given = np.hstack([part.responses.is_given for part in parts])
    return Scored(
        batch=first.batch,
        tss=sum((part.tss for part in parts[1:]), first.tss),
        scores=joined([part.scores for part in parts]),
        responses=Responses([np.hstack(each) for each in codes], is_given),
        activations=joined([part.activations for part in parts]),
    )


def tester_for(
    procedure: Procedure, nets: Nets, patterns: Patterns, trained_on: Patterns | None = None
) -> Tester:
    """Return the tester that makes all of a procedure's repeats."""
    scorer = scorer_for(procedure, patterns, trained_on)
    return Tester(procedure, scorer, nets, range(procedure.repeats))
