"""The procedure of a test: what is done to a net and to its inputs, and how many times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, listed, warn_unused
from pdpsim.model.changing import changed_model, filled_in
from pdpsim.model.lesions import Lesion, read_lesions
from pdpsim.model.model import Model
from pdpsim.spec import values
from pdpsim.spec.tests import DAMAGE_READERS

USUAL_REPEATS = 100
# A net with no settling block settles under these settings, as in the handbook's cascade mode.
CASCADE = {"cycles": 50, "unit_order": "layers", "dt": 0.05, "primed": True}


class LaterInput(NamedTuple):
    """An input that takes the place of every pattern's own, from some cycle on."""

    cycle: int  # from 1
    values: Floats  # by input unit, in the file's units
    text: str  # as it was typed


@dataclass(frozen=True, eq=False, repr=False)
class Procedure:
    """What is done to a net and its inputs, for one test."""

    model: Model
    noise: float = 0.0  # the standard deviation of the noise that is added to each input
    flip: float = 0.0  # the chance that an input is flipped
    lesions: Sequence[str] = ()  # as the user typed them
    asked_repeats: int | None = None
    blanks: Sequence[str] = ()  # the inputs that are left at 0, as the user typed them
    later_inputs: Sequence[LaterInput] = ()  # in the order of their cycles

    @cached_property
    def lesion(self) -> Lesion:
        """All the lesions, read as one."""
        return read_lesions(self.model, self.lesions)

    @property
    def is_clean(self) -> bool:
        """True if the net is whole, and is given the patterns as they are."""
        return not self.labels

    @property
    def has_random_damage(self) -> bool:
        """True if there is noise, a flip or a lesion that each repeat draws afresh."""
        return bool(self.noise or self.flip or self.lesion.is_random)

    @property
    def layers_with_noise_on(self) -> list[str]:
        """The layers whose own noise acts. It does so only if repeats were asked for.

        If random damage switched it on too, tests with and without damage would differ in two ways.
        """
        if self.asked_repeats:
            return [layer.name for layer in self.model.spec.noisy_layers]
        return []

    @property
    def is_random(self) -> bool:
        """True if repeats can differ, because of the procedure or of the way the net settles."""
        return (
            self.has_random_damage
            or bool(self.layers_with_noise_on)
            or self.model.spec.settles_at_random
        )

    @cached_property
    def repeats(self) -> int:
        """The number of times to test. Repeats that could not differ are dropped with a warning."""
        if not self.asked_repeats:
            return USUAL_REPEATS if self.has_random_damage else 1
        if not self.is_random:
            warn_of_needless_repeats()
            return 1
        limits.check(self.asked_repeats, limits.SWEEP_RUNS, "repeats")
        return self.asked_repeats

    @cached_property
    def cascade_model(self) -> Model | None:
        """For a net that has reaction times but does not settle, the model that gives them."""
        spec = self.model.spec
        if spec.settling or not spec.has_reaction_times:
            return None
        return changed_model(filled_in(self.model), cascade_settings_for(self.model))

    @property
    def labels(self) -> tuple[str, ...]:
        """A phrase for each thing that is done, such as "noise 0.1" or "lesion h1"."""
        labels = []
        how_often = " in each cycle" if self.later_inputs else ""
        if self.noise:
            labels.append(f"noise {self.noise:g}{how_often}")
        if self.flip:
            labels.append(f"flip {self.flip:g}{how_often}")
        if self.layers_with_noise_on:
            labels.append(f"noise in {listed(self.layers_with_noise_on)}")
        labels += [f"lesion {name}" for name in self.lesions]
        labels += [f"blank {name}" for name in self.blanks]
        labels += [f'input "{each.text}" from cycle {each.cycle}' for each in self.later_inputs]
        return tuple(labels)


def warn_of_needless_repeats() -> None:
    warn_unused("--repeats", "only noise or a random lesion makes tests differ")


def cascade_settings_for(model: Model) -> dict[str, Any]:
    """Return the settings that put a plain net in cascade, or {} if it has a settling block."""
    if model.spec.competes:
        raise PdpsimError(
            "a competitive net does not settle. `test` shows its winners.", model.name
        )
    if model.spec.settling:
        return {}
    return CASCADE | {"through_time": False}


def one_or_more(names: str | Sequence[str]) -> Sequence[str]:
    """Return a sequence of names, where a user may have given a single one."""
    return [names] if isinstance(names, str) else names


def procedure_for(model: Model, damage: Mapping[str, Any]) -> Procedure:
    """Check what a user gave as a test's `noise`, `flip`, `lesion`, `blank` and `repeats`."""
    given = {
        key: values.checked(key, read, damage[key])
        for key, read in DAMAGE_READERS.items()
        if damage.get(key) is not None
    }
    return Procedure(
        model,
        noise=given.get("noise", 0.0),
        flip=given.get("flip", 0.0),
        lesions=given.get("lesion", ()),
        asked_repeats=given.get("repeats"),
        blanks=given.get("blank", ()),
    )
