"""The one network that the shell holds, which may be part of the way through an epoch."""

from dataclasses import dataclass, field, replace

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.engine import INPUT
from pdpsim.model.model import Model
from pdpsim.testing.settle import NO_INPUT, Course, cascade_settings_for, settle_on_cues
from pdpsim.training.single_run import train_in_phases
from pdpsim.training.trace import TracedStep


@dataclass
class Session:
    settled: Run | None = None  # at the end of its last whole epoch
    steps: int = 0  # presentations since then
    stepped: Run | None = None  # with the weights after those
    cue: Floats | None = None  # the input that `cycle` gives
    cue_name: str = NO_INPUT
    cues: list[Floats] = field(default_factory=list)  # by cycle, since the units were at rest

    @property
    def start(self) -> Run:
        """Training goes on from here. It repeats the steps taken, and with the same results."""
        if self.settled is None:
            raise PdpsimError("no network is loaded. Try `load xor`.")
        return self.settled

    @property
    def run(self) -> Run:
        return self.stepped or self.start

    def hold(self, run: Run) -> None:
        self.settled, self.steps, self.stepped = run, 0, None
        self.cues = []

    def cycle(self, count: int | None) -> tuple[Model, Course]:
        """All the cycles so far are run again, with the same results, and then these."""
        run = self.run.changed(cascade_settings_for(self.run.model))
        model = run.model
        assert model.spec.settling
        count = count or model.spec.settling.cycles
        limits.check(len(self.cues) + count, limits.CYCLES, "cycles", remedy="Use `clear`.")
        cue = np.zeros(len(model.units_having(INPUT))) if self.cue is None else self.cue
        cues = self.cues + [cue] * count
        course = settle_on_cues(model, run.progress.weights, np.array(cues), self.cue_name)
        self.cues = cues
        acts = {name: cycles[-count:] for name, cycles in course.activations.items()}
        goodness = None if course.goodness is None else course.goodness[-count:]
        return model, course._replace(activations=acts, goodness=goodness)

    def step(self) -> TracedStep:
        """Present one pattern."""
        start = self.start
        trace = start.trace(self.steps + 1)
        if len(trace.steps) == len(start.model.need_patterns()):
            self.hold(after_one_epoch(start))
        else:
            moved, last = start.with_vector(trace.steps[-1].after), trace.steps[-1]
            state = moved.progress.state | last.memory
            self.stepped = replace(moved, progress=replace(moved.progress, state=state))
            self.steps += 1
        return trace.steps[-1]


def after_one_epoch(start: Run) -> Run:
    if start.phases_ahead[0].name:  # `epochs` would give every phase one
        runs = train_in_phases(start.with_holdout_taken(), most_at_once=1)
        return next((run for run in runs if run.epochs > start.epochs), start)
    return start.train(epochs=1).changed(epochs=start.model.training.epochs)
