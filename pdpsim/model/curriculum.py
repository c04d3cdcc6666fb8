"""A run's phases, as a plain list, and how far through them it is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.engine import OUTPUT
from pdpsim.model.changing import with_settings
from pdpsim.model.lesions import Lesion, read_lesions
from pdpsim.model.model import Model
from pdpsim.spec.document import Document


class Phase(NamedTuple):
    """One model's turn at training. Training outside a spec's `phases` is a phase with no name."""

    model: Model
    name: str = ""
    lesions: tuple[str, ...] = ()  # made as it begins
    where: str = ""  # its place in the spec, for errors
    own_keys: frozenset[str] = frozenset()  # those that it sets; the rest are the phase before's
    epochs_done: int = 0  # before it was stopped

    @property
    def epoch_limit(self) -> int:
        """The most epochs that it has yet to run."""
        return self.model.training.epochs - self.epochs_done

    def lesion(self) -> Lesion | None:
        """Return the damage that is done as the phase begins, or None."""
        if not self.lesions:
            return None
        lesion = read_lesions(self.model, self.lesions)
        outputs = [layer.name for layer in self.model.spec.side(OUTPUT)]
        if any(site.layer in outputs for site in lesion.sites):
            raise PdpsimError("an output cannot be silenced for good. Cut the weights into it.")
        maps = {layer.name for layer in self.model.spec.map_layers}
        if any(site.layer in maps for site in lesion.sites):
            raise PdpsimError("a map's units cannot be silenced for good. Lesion them in a test.")
        return lesion

    def lightened(self) -> "Phase":
        return self._replace(model=self.model.lightened())


@dataclass(frozen=True, eq=False, repr=False)
class Curriculum:
    """All of a spec's phases, those that have been run included. Most specs have none."""

    phases: tuple[Phase, ...] = ()
    finished: int = 0  # how many of them are over
    is_under_way: bool = False  # the next one has begun, so its lesion has been made
    epochs_done: int = 0  # in that one
    written: Document | None = None  # the spec itself, until a trained net is changed
    has_past_phases: bool = True  # False in a run of format 2, which kept only the phases to come

    @property
    def is_finished(self) -> bool:
        return self.finished == len(self.phases)

    def last_model(self, model: Model) -> Model:
        """Return the model of the last phase; or this one, if there are no phases."""
        return self.phases[-1].model if self.phases else model

    def ahead(self, model: Model) -> list[Phase]:
        """Return the phases that training would go through now, in a run that has this model."""
        if self.is_finished:
            return [Phase(model)]
        present, *later = self.phases[self.finished :]
        present = present._replace(model=model, epochs_done=self.epochs_done)
        if self.is_under_way:
            present = present._replace(lesions=())
        return [present, *later]

    def at(self, finished: int) -> "Curriculum":
        """Return the same phases, when so many are over and the next has not begun."""
        finished = min(finished, len(self.phases))
        return replace(self, finished=finished, is_under_way=False, epochs_done=0)

    def ended(self) -> "Curriculum":
        return self.at(len(self.phases))

    def lightened(self) -> "Curriculum":
        return replace(self, phases=tuple(phase.lightened() for phase in self.phases))

    def with_seed(self, seed: int) -> "Curriculum":
        """Return the same phases, each with this seed."""
        if not self.phases:
            return self
        phases = (each._replace(model=with_settings(each.model, seed=seed)) for each in self.phases)
        written = self.written and self.written.with_training(seed=seed)
        return replace(self, phases=tuple(phases), written=written)


def epoch_limit(phases: Sequence[Phase]) -> int:
    return sum(phase.epoch_limit for phase in phases)


def heeds_seed(phases: Sequence[Phase], draws_weights: bool) -> bool:
    """True if another seed would train otherwise. With `draws_weights`, it gives the start too."""
    if draws_weights and has_random_start(phases[0].model):
        return True
    for phase in phases:
        lesion = phase.lesion()
        if phase.model.spec.draws_while_training or (lesion and lesion.is_random):
            return True
    return False


def has_random_start(model: Model) -> bool:
    """True if a model's start weights depend on the seed."""
    network = model.network
    if model.spec.links_follow_seed:
        return True
    has_range = model.spec.shares_out_inputs | (network.start_ranges(model.training.init_range) > 0)
    return bool((np.isnan(network.start) & has_range).any())


@contextmanager
def located(name: str, where: str) -> Iterator[None]:
    """Add a phase's name to any error; and its line, if the error names no line or option."""
    try:
        yield
    except PdpsimError as error:
        if not name:
            raise
        message = f"in the phase {quoted(name)}, {error.complaint}"
        raise PdpsimError(message, error.where if error.has_exact_place else where) from None
