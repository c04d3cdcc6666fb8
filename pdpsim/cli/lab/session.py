"""The one network that the shell holds, which may be part of the way through an epoch."""

from dataclasses import dataclass, replace

from pdpsim.errors import PdpsimError
from pdpsim.run import Run
from pdpsim.simulation.tracing import Step


@dataclass
class Session:
    settled: Run | None = None  # at the end of its last whole epoch
    steps: int = 0  # presentations since then
    stepped: Run | None = None  # with the weights after those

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

    def step(self) -> Step:
        """Present one pattern."""
        start = self.start
        trace = start.trace(self.steps + 1)
        if len(trace.steps) == len(start.model.need_patterns()):
            self.hold(start.train(epochs=1).changed(epochs=start.model.training.epochs))
        else:
            moved, last = start.with_vector(trace.steps[-1].after), trace.steps[-1]
            state = moved.progress.state | last.memory
            self.stepped = replace(moved, progress=replace(moved.progress, state=state))
            self.steps += 1
        return trace.steps[-1]
