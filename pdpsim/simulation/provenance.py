"""A record of how a run was made, from which replay.py works out the commands to make it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pdpsim.files import is_stream
from pdpsim.simulation.fingerprint import fingerprint
from pdpsim.simulation.model import Model
from pdpsim.spec.overrides import as_texts, merged

Options = dict[str, str]  # by key, as they would be typed
MOST_STAGES = 50


class Stage(NamedTuple):
    """One stretch of training."""

    options: Options
    epochs: int | None  # its limit. Like the next, it is empty where an old file does not say
    fingerprint: str  # of the model that it trained


@dataclass(frozen=True)
class Provenance:
    source: str = ""  # a spec or a saved run; empty if no command could make this run
    restarts: bool = False  # the source is a saved run, whose weights were not used
    stages: tuple[Stage, ...] = ()
    first_settings: Options = field(default_factory=dict)  # every training key of the first stage
    pending: Options | None = field(default_factory=dict)  # None if some cannot be typed
    saved_as: str = ""  # a file that holds this run, as it was before the pending options

    def with_options(self, overrides: Mapping[str, Any]) -> "Provenance":
        texts = as_texts(overrides)
        if texts is None or self.pending is None:
            return replace(self, pending=None)
        return replace(self, pending=merged(self.pending, texts))

    def restarted(self) -> "Provenance":
        return Provenance(self.saved_as, restarts=True, pending=self.pending)

    def trained(self, model: Model) -> "Provenance":
        """With the pending options as a stage that has run to its end."""
        is_piped = any(map(is_stream, model.paths))  # and so cannot be read again
        if not self.source or self.pending is None or is_piped or len(self.stages) >= MOST_STAGES:
            return Provenance()
        stages = (*self.stages, stage_of(model, self.pending))
        first = self.first_settings if self.stages else as_texts(model.settings) or {}
        return Provenance(self.source, self.restarts, stages, first)

    def cut_short(self, epochs: int) -> "Provenance":
        """Its last stage was interrupted after so many epochs."""
        if not self.stages:
            return self
        options, limit, mark = self.stages[-1]
        last = Stage(options | {"epochs": str(epochs)}, epochs, mark)
        return replace(self, stages=(*self.stages[:-1], last), pending={"epochs": str(limit)})


def stage_of(model: Model, options: Options) -> Stage:
    mark = fingerprint(model, model.training.seed, lrate=model.lrate, epochs=0)
    return Stage(options, model.training.epochs, mark)
