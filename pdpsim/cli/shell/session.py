"""The one network that the shell holds, which may be part of the way through an epoch."""

from dataclasses import dataclass, field, replace

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.model.model import Model
from pdpsim.testing.probes import NO_INPUT
from pdpsim.testing.procedure import cascade_settings_for
from pdpsim.testing.settle import Course, settle_on_cues
from pdpsim.training.single_run import train_in_phases
from pdpsim.training.trace import TracedStep


@dataclass
class Session:
    """The shell's state: its run, the steps taken in this epoch, and the cycles run so far."""

    at_epoch_end: Run | None = None  # the run at the end of its last whole epoch
    steps: int = 0  # how many patterns `step` has presented since then
    after_steps: Run | None = None  # the run with the weights that those steps left
    cue: Floats | None = None  # the input that `cycle` gives
    cue_name: str = NO_INPUT
    cues: list[Floats] = field(default_factory=list)  # the input in each cycle since rest

    @property
    def start(self) -> Run:
        """The run that training goes on from. It repeats the steps taken, with the same results."""
        if self.at_epoch_end is None:
            raise PdpsimError("no network is loaded. Try `load xor`.")
        return self.at_epoch_end

    @property
    def run(self) -> Run:
        """The run as it stands, after any steps that have been taken in this epoch."""
        return self.after_steps or self.start

    def set_run(self, run: Run) -> None:
        """Make this the shell's run, at the start of an epoch and with its units at rest."""
        self.at_epoch_end = run
        self.steps = 0
        self.after_steps = None
        self.cues = []

    def clear_input(self) -> None:
        """Take away the input, and put the units back at rest."""
        self.cue = None
        self.cue_name = NO_INPUT
        self.cues = []

    @property
    def settling_model(self) -> Model:
        """The model that `cycle` runs. A net with no settling block runs in cascade."""
        return self.run.changed(cascade_settings_for(self.run.model)).model

    def course_so_far(self) -> Course | None:
        """Return the course of all the cycles since rest, or None if there have been none."""
        if not self.cues:
            return None
        weights = self.run.progress.weights
        return settle_on_cues(self.settling_model, weights, np.array(self.cues), self.cue_name)

    def cycle(self, count: int | None) -> tuple[Model, Course]:
        """Run `count` more cycles. Return the model that ran, and the time course of those cycles.

        No activations are kept, so the earlier cycles are run again first, with the same results.
        """
        model = self.settling_model
        assert model.spec.settling
        count = count or model.spec.settling.cycles
        limits.check(len(self.cues) + count, limits.CYCLES, "cycles", remedy="Use `clear`.")
        cue = model.no_input if self.cue is None else self.cue
        cues = self.cues + [cue] * count
        course = settle_on_cues(model, self.run.progress.weights, np.array(cues), self.cue_name)
        self.cues = cues
        acts = {name: cycles[-count:] for name, cycles in course.activations.items()}
        goodness = None if course.goodness is None else course.goodness[-count:]
        return model, course._replace(activations=acts, goodness=goodness)

    def step(self) -> TracedStep:
        """Present the next pattern of the epoch, and return the arithmetic of that step."""
        start = self.start
        trace = start.trace(self.steps + 1)
        last_step = trace.steps[-1]
        ends_epoch = len(trace.steps) == len(start.model.need_patterns())
        if ends_epoch:
            self.set_run(after_one_epoch(start))
        else:
            run = start.with_vector(last_step.after)
            state = run.progress.state | last_step.memory
            self.after_steps = replace(run, progress=replace(run.progress, state=state))
            self.steps += 1
        return last_step


def after_one_epoch(start: Run) -> Run:
    """Return the run after one more epoch of training, with its `epochs` setting as it was."""
    is_in_phases = bool(start.phases_ahead[0].name)
    if is_in_phases:  # `epochs=1` would train every phase for one epoch
        runs = train_in_phases(start.with_holdout_taken(), most_at_once=1)
        return next((run for run in runs if run.epochs > start.epochs), start)
    return start.train(epochs=1).changed(epochs=start.model.training.epochs)
