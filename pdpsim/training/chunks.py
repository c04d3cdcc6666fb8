"""Cutting a single run's training into chunks. Between them come progress and faster tiers."""

import time
from dataclasses import dataclass

from pdpsim.base.errors import warn
from pdpsim.engine import Job
from pdpsim.model.criterion import may_stop_early
from pdpsim.model.curriculum import Phase

CHUNK_SECONDS = 0.2
INTERPRETED_CHUNK_SECONDS = 0.04  # about as long as it takes to load a kernel instead
USUAL_EPOCHS = 100  # a run that may stop early is expected to last at least this long


@dataclass
class Chunks:
    """Decides how many epochs a single run takes at once, and when it takes snapshots."""

    most_epochs: int = 0  # in a chunk; with 0, as many as fit in a fifth of a second
    snapshots_every: int = 0  # so many epochs; or 0 for none
    snapshot_room: int = 0  # how many more can be kept
    tier_chosen_at: float = float("-inf")

    def next_length(self, job: Job, phase: Phase, done: int, epoch: int) -> int:
        """Return how many epochs to run next, at the run's `epoch`, with `done` in this phase."""
        self.choose_tier(job, phase, done)
        length = self.most_epochs
        if not length:
            seconds = CHUNK_SECONDS if job.is_compiled else INTERPRETED_CHUNK_SECONDS
            length = 1 + int(seconds / job.epoch_seconds)
        if every := self.snapshots_every:  # stop at the last snapshot that there is room for
            length = min(length, max(1, self.snapshot_room) * every - epoch % every)
        return min(length, phase.epoch_limit - done)

    def choose_tier(self, job: Job, phase: Phase, done: int) -> None:
        """Tell the job how much work is likely to be left, so that it compiles if that pays."""
        was_chosen_lately = time.monotonic() <= self.tier_chosen_at + CHUNK_SECONDS / 2
        if done and job.is_compiled and was_chosen_lately:
            return
        expected = phase.epoch_limit - done
        if may_stop_early(phase.model):
            expected = min(expected, max(3 * done, USUAL_EPOCHS))
        job.choose_tier(expected + 0.5)  # the test at the end costs about half an epoch
        self.tier_chosen_at = time.monotonic()

    def note_snapshots(self, epochs: list[int], goes_on: bool) -> None:
        """Count the snapshots taken at these epochs, and take no more once there is no room."""
        self.snapshot_room -= len(epochs)
        if epochs and goes_on and self.snapshot_room <= 0:
            warn(f"There is no room for snapshots after epoch {epochs[-1]:,}. Training goes on.")
            self.snapshots_every = 0
