"""All that a run consists of, and the changes to it that need no training."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pdpsim.base.errors import PdpsimError, listed, notice, warn
from pdpsim.model.changing import changed_model, filled_in, holdout_to_take
from pdpsim.model.curriculum import Curriculum, Phase
from pdpsim.model.model import Model
from pdpsim.model.phase_models import (
    changed_after_training,
    changed_before_training,
    for_every_phase,
)
from pdpsim.spec.overrides import full_key, merged
from pdpsim.training.carrying import carried_over
from pdpsim.training.progress import Progress, fresh_start, rewound
from pdpsim.training.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class RunState:
    """A net at one point in its training. It never changes: each method returns another."""

    model: Model  # the one that it would be tested under, or go on training with
    progress: Progress
    provenance: Provenance = Provenance()
    curriculum: Curriculum = Curriculum()
    overrides: Mapping[str, Any] = field(default_factory=dict)  # made since it last trained

    @cached_property
    def phases_ahead(self) -> list[Phase]:
        """The phases that training would now go through. There is always at least one."""
        return self.curriculum.ahead(self.model)

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        models = [self.model, *(phase.model for phase in self.curriculum.phases)]
        return [path for model in models for path in model.paths]

    def changed(self, set: Mapping[str, Any] | None = None, **settings: Any) -> Self:
        """Return the net under other settings or patterns. An untrained one is drawn afresh."""
        overrides = by_full_key(set, settings)
        if not overrides:
            return self
        if "seed" in overrides:
            overrides = keeping_links(self) | overrides
        given = self.model, self.curriculum, overrides, self.overrides
        if self.progress.is_as_drawn:
            model, curriculum = changed_before_training(*given)
            progress = fresh_start(model)
        else:
            model, curriculum = changed_after_training(*given, self.progress.trained_rows)
            progress = carried_over(self.progress, self.model, model)
        provenance = self.provenance.with_options(overrides)
        overrides = merged(self.overrides, overrides)
        return type(self)(model, progress, provenance, curriculum, overrides)

    def restarted(self, set: Mapping[str, Any] | None = None, **settings: Any) -> Self:
        """Return the net untrained, with its present settings and all its phases to come."""
        overrides = by_full_key(set, settings)
        curriculum = self.curriculum.at(0)
        if "phases" in overrides and not curriculum.written:
            curriculum = Curriculum()
        if not curriculum.has_past_phases:
            raise PdpsimError(
                "this run was saved in format 2, which did not keep the phases that had begun."
                " Train its spec again; or for its last settings alone, add --set phases=none.",
                self.model.name,
            )
        model = curriculum.phases[0].model if curriculum.phases else self.model
        model, curriculum = changed_before_training(model, curriculum, overrides, {})
        provenance = self.provenance.restarted().with_options(overrides)
        return type(self)(model, fresh_start(model), provenance, curriculum, overrides)

    def with_holdout_taken(self) -> Self:
        """Return the run as it would be trained. New patterns are kept whole until then."""
        phases = self.phases_ahead
        if phases[0].name and any(holdout_to_take(phase.model) for phase in phases):
            shares = {f"phases.{each.name}.holdout": each.model.training.holdout for each in phases}
            return self.changed(shares)
        return self.changed(holdout_to_take(self.model))

    def at(self, epoch: int) -> Self:
        """Return the net as it was at a snapshot, with the settings and patterns that it then had.

        Changes that have been made since the run last trained hold for it too. Momentum and context
        start afresh.
        """
        progress = self.progress
        if epoch == progress.epochs:
            return self
        if epoch not in progress.snapshots:
            kept = listed(sorted({*progress.snapshots, progress.epochs}))
            raise PdpsimError(
                f"there is no snapshot at epoch {epoch}, only at {kept}. Train with --snapshots N"
                " to keep more.",
                self.model.name,
            )
        # A run that one plain command made can be made to end here, by giving it fewer epochs.
        is_plain = len(self.provenance.stages) == 1 and not (progress.best or progress.phases)
        provenance = self.provenance.cut_short(epoch) if is_plain and epoch else Provenance()
        provenance = provenance.with_options(self.provenance.pending or {})
        model = self._model_at(epoch)
        curriculum = self.curriculum.ended()
        if epoch == 0 and curriculum.phases and curriculum.has_past_phases:
            curriculum = curriculum.at(0)
        overrides = for_every_phase(self.overrides)
        return type(self)(model, rewound(progress, epoch), provenance, curriculum, overrides)

    def _model_at(self, epoch: int) -> Model:
        """Return the model that an epoch was trained under, with any overrides made since."""
        stretch = next(each for each in self.progress.stretches if epoch <= each.until)
        if stretch in self._earlier_models:
            return self._earlier_models[stretch]
        model = stretch.model
        if model is None:
            warn(
                f"An older pdpsim saved this run, and did not keep the patterns and settings of"
                f" its first {stretch.until:,} epochs. Those snapshots have its last ones."
            )
            model = self.model
        elif overrides := for_every_phase(self.overrides):
            model = changed_model(filled_in(model), overrides, self.progress.trained_rows)
        self._earlier_models[stretch] = model
        return model

    @cached_property
    def _earlier_models(self) -> dict[object, Model]:
        """The models that `_model_at` has made, so that a figure of many snapshots reads no file
        twice.
        """
        return {}

    def lightened(self) -> Self:
        """Return the run without what its models can work out again when they need it."""
        return replace(self, model=self.model.lightened(), curriculum=self.curriculum.lightened())


def keeping_links(run: RunState) -> dict[str, int]:
    """Return the override, if one is needed, that keeps a trained net's links under any seed."""
    models = [run.model, *(phase.model for phase in run.phases_ahead)]
    if run.progress.is_as_drawn or not any(model.spec.links_follow_seed for model in models):
        return {}
    seed = run.model.training.seed
    notice(
        f"The new seed does not redraw this net's random links, even after a restart: links_seed is"
        f" now {seed}. To redraw them, change that."
    )
    return {"links_seed": seed}


def by_full_key(set: Mapping[str, Any] | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the two ways in which Python gives overrides as one mapping, by full key."""
    return {full_key(key): value for key, value in {**(set or {}), **settings}.items()}
