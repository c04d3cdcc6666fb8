"""A record of how a run was made, from which replay.py works out the commands to make it again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pdpsim.base.files import is_stream
from pdpsim.model.curriculum import Phase
from pdpsim.spec.overrides import as_texts, merged
from pdpsim.training.fingerprint import ingredients, labelled

Options = dict[str, str]  # by key, as they would be typed
MOST_STAGES = 50


class Stage(NamedTuple):
    """What one `train` command did to a run."""

    options: Options
    epochs: int | None  # its limit; None if an old file does not say
    fingerprint: str  # of the model that it trained; empty if an old file does not say


@dataclass(frozen=True)
class Provenance:
    """The spec or saved run that a run came from, and the options of each training since."""

    source: str = ""  # a spec or a saved run; empty if no command could make this run
    restarts: bool = False  # the source is a saved run, whose weights were not used
    stages: tuple[Stage, ...] = ()
    first_settings: Options = field(default_factory=dict)  # every training key of the first stage
    pending: Options | None = field(default_factory=dict)  # None if some cannot be typed
    saved_as: str = ""  # a file that holds this run, as it was before the pending options

    def with_options(self, overrides: Mapping[str, Any]) -> "Provenance":
        """Return the record with these overrides pending, for the next training."""
        texts = as_texts(overrides)
        if texts is None or self.pending is None:
            return replace(self, pending=None)
        return replace(self, pending=merged(self.pending, texts))

    def restarted(self) -> "Provenance":
        """Return the record of a run that begins again, from the settings of its saved file."""
        return Provenance(self.saved_as, restarts=True, pending=self.pending)

    def trained(self, phases: Sequence[Phase]) -> "Provenance":
        """Return the record after these phases, with the pending options as an ended stage."""
        paths = (path for phase in phases for path in phase.model.paths)
        if not self.source or self.pending is None or len(self.stages) >= MOST_STAGES:
            return Provenance()
        if any(map(is_stream, paths)):  # a pipe cannot be read again
            return Provenance()
        stages = (*self.stages, stage_of(phases, self.pending))
        first = self.first_settings
        if not self.stages:
            first = as_texts(phases[0].model.settings) or {}
        return Provenance(self.source, self.restarts, stages, first)

    def trained_with_seeds(
        self, phases: Sequence[Phase], seeds: Sequence[int]
    ) -> Iterator["Provenance"]:
        """Yield what `trained` would give if each seed had been an option. It is quick for many."""
        shared = self.trained(phases)
        if not shared.stages:
            yield from (shared for _ in seeds)
            return
        *earlier, last = shared.stages
        made_from = stage_ingredients(phases)
        for seed in seeds:
            option = {"seed": str(seed)}
            stage = Stage(last.options | option, last.epochs, labelled(made_from, seed))
            first = shared.first_settings if earlier else shared.first_settings | option
            yield Provenance(self.source, self.restarts, (*earlier, stage), first)

    def cut_short(self, epochs: int) -> "Provenance":
        """Return the record of a run whose last stage was interrupted after so many epochs."""
        if not self.stages:
            return self
        options, limit, mark = self.stages[-1]
        last = Stage(options | {"epochs": str(epochs)}, epochs, mark)
        return replace(self, stages=(*self.stages[:-1], last), pending={"epochs": str(limit)})


def stage_of(phases: Sequence[Phase], options: Options) -> Stage:
    """Return the record of training through these phases, with these options."""
    mark = labelled(stage_ingredients(phases), phases[0].model.training.seed)
    return Stage(options, phases[0].epoch_limit, mark)


def stage_ingredients(phases: Sequence[Phase]) -> bytes:
    """Return what a stage's fingerprint is made from. Its limit on epochs is left out."""
    return ingredients(phases, lrate=phases[0].model.lrate, epochs=0)
