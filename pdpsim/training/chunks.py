"""Cutting a single run's training into chunks. Between them come progress and faster tiers."""

import time
from dataclasses import dataclass

from pdpsim.base.errors import warn
from pdpsim.engine import Job
from pdpsim.model.curriculum import Phase
from pdpsim.training.readiness import may_stop_early

CHUNK_SECONDS = 0.2
INTERPRETED_CHUNK_SECONDS = 0.04  # about as long as it takes to load a kernel instead
USUAL_EPOCHS = 100  # a run that may stop early is expected to last at least this long


@dataclass
class Chunks:
    most_epochs: int = 0  # in a chunk; with 0, as many as fit in a fifth of a second
    snapshots_every: int = 0  # so many epochs; or 0 for none
    snapshot_room: int = 0  # how many more can be kept
    tier_chosen_at: float = float("-inf")

    def next_length(self, job: Job, phase: Phase, done: int, epoch: int) -> int:
        """The epochs to run next, at the run's `epoch`, with `done` of them in this phase."""
        left = phase.epoch_limit - done
        is_due = time.monotonic() > self.tier_chosen_at + CHUNK_SECONDS / 2
        if is_due or not (done and job.is_compiled):
            expected = (
                min(left, max(3 * done, USUAL_EPOCHS)) if may_stop_early(phase.model) else left
            )
            job.expect(expected + 0.5)
            self.tier_chosen_at = time.monotonic()
        seconds = CHUNK_SECONDS if job.is_compiled else INTERPRETED_CHUNK_SECONDS
        length = min(left, self.most_epochs or 1 + int(seconds / job.epoch_seconds))
        if every := self.snapshots_every:
            length = min(length, max(1, self.snapshot_room) * every - epoch % every)
        return length

    def note_snapshots(self, epochs: list[int], goes_on: bool) -> None:
        self.snapshot_room -= len(epochs)
        if epochs and goes_on and self.snapshot_room <= 0:
            warn(f"There is no room for snapshots after epoch {epochs[-1]:,}. Training goes on.")
            self.snapshots_every = 0
