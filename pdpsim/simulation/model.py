"""A model: a spec, its network and its patterns, ready to be put to the engine."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdpsim.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, TARGETS, Expected
from pdpsim.data.scaling import Scaling
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, Examples, Problem
from pdpsim.errors import PdpsimError, quoted
from pdpsim.simulation.assembly import with_patterns
from pdpsim.simulation.dataset import Dataset, expected_by
from pdpsim.simulation.defaults import are_measurements, with_training
from pdpsim.simulation.fitted import plan_content
from pdpsim.simulation.frequencies import frequencies_in_use
from pdpsim.simulation.learnable import learning_weights, settling_obstacles
from pdpsim.simulation.lrate import default_lrate
from pdpsim.simulation.network import Network, build_network
from pdpsim.spec.document import Document, from_mapping
from pdpsim.spec.overrides import full_key, overridden
from pdpsim.spec.phases import read_phases
from pdpsim.spec.reading import read_spec
from pdpsim.spec.schema import Spec, Training
from pdpsim.spec.writing import spec_content

STOPPING_KEYS = {"epochs", "ecrit", "tolerance"}
RATE_KEYS = {"lrate", "momentum"}


class Phase(NamedTuple):
    """What makes a model one of several that are trained in turn."""

    name: str
    lesions: tuple[str, ...] = ()  # made as it begins
    where: str = ""
    then: "Model | None" = None  # the next phase's
    written: Document | None = None  # of the first, until training begins: the whole spec


@dataclass(frozen=True, eq=False)
class Model:
    document: Document
    spec: Spec
    data: Dataset
    known_lrate: float | None = None  # a default that was worked out earlier, and saved
    phase: Phase | None = None  # None once all the phases have been run

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def training(self) -> Training:
        return self.spec.training

    @cached_property
    def network(self) -> Network:
        return build_network(self.spec, self.document)

    @property
    def phases(self) -> "list[Model]":
        """This one, and those that are to follow it."""
        found = [self]
        while (phase := found[-1].phase) and phase.then:
            found.append(phase.then)
        return found

    @property
    def epoch_limit(self) -> int:
        return sum(model.training.epochs for model in self.phases)

    def with_settings(self, phase: Phase | None, **settings: Any) -> "Model":
        """Quickly, for those that leave the net and the patterns as they are."""
        content = self.document.content
        content = content | {"training": (content.get("training") or {}) | settings}
        spec, document = (
            with_training(self.spec, **settings),
            replace(self.document, content=content),
        )
        return Model(document, spec, self.data, self.lrate, phase).with_network_of(self)

    def lightened(self) -> "Model":
        """Without its network and whatever else can be worked out again when it is needed."""
        return replace(self)

    @property
    def patterns(self) -> Patterns | None:
        return self.data.patterns

    @property
    def test_patterns(self) -> Patterns | None:
        return self.data.test_patterns

    @property
    def scaling(self) -> Scaling:
        return self.data.fitted.scaling

    @property
    def expected(self) -> Expected:
        """Of any later file or probe."""
        return expected_by(self.spec, self.data.fitted.plan)

    @cached_property
    def lrate(self) -> float:
        given = self.known_lrate if self.training.lrate is None else self.training.lrate
        if given is None:
            return default_lrate(self.spec, self.examples(self.patterns) if self.patterns else None)
        return given

    @property
    def settings(self) -> dict[str, Any]:
        return vars(self.training) | {"lrate": self.lrate}

    @property
    def is_random(self) -> bool:
        """Does anything depend on the seed?"""
        training = self.training
        is_drawn = training.init_range > 0 or self.spec.competes
        random_start = is_drawn and bool(np.isnan(self.network.start).any())
        return random_start or self.draws_in_any_phase

    def heeds_seed(self, is_drawn: bool) -> bool:
        """In training; from weights that the seed has drawn, or from others."""
        return self.is_random if is_drawn else self.draws_in_any_phase

    @property
    def draws_in_any_phase(self) -> bool:
        return any(m.draws_while_training or bool(m.phase and m.phase.lesions) for m in self.phases)

    @property
    def draws_while_training(self) -> bool:
        stochastic, t = self.spec.has_stochastic_units, self.training
        return (
            stochastic or self.settles_at_random or t.order != "sequential" or t.noise + t.flip > 0
        )

    @property
    def can_learn(self) -> bool:
        """False for a net that is only meant to settle."""
        return not (
            self.spec.settling and (any(settling_obstacles(self.spec)) or not self.patterns)
        )

    @property
    def learns_in_time(self) -> bool:
        """Does a trial of learning have more than one step?"""
        return self.training.through_time or self.spec.settling is not None

    @property
    def settles_at_random(self) -> bool:
        """Then even tests differ from one repeat to the next."""
        settling, fires = self.spec.settling, self.spec.has_stochastic_units
        return settling is not None and (fires or settling.order == "random")

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        sets = [each for model in self.phases for each in (model.patterns, model.test_patterns)]
        parts: list[Any] = [self.document, *sets, *(n for each in sets if each for n in each.sets)]
        return [part.path for part in parts if part is not None and part.path]

    @cached_property
    def unit_names(self) -> dict[str, list[str]]:
        """From the spec; else from the pattern file; else i1, h1, o1 and so on."""
        initials = [name[0].lower() for name, u in self.spec.layers.items() if not u.units]
        names = {}
        for name, layer in self.spec.layers.items():
            initial = name[0].lower()
            stem = initial if initials.count(initial) == 1 and initial.isalpha() else name
            stem += "." if stem[-1].isdigit() else ""
            names[name] = [f"{stem}{k + 1}" for k in range(layer.size)]
        for role, key in ((INPUT, INPUTS), (OUTPUT, TARGETS)):
            given = self.data.fitted.plan.unit_names(key)
            if given and all(given) and len(set(given)) == len(given):
                rest = iter(given)
                names |= {u.name: [next(rest) for _ in range(u.size)] for u in self.spec.side(role)}
        return names | {name: list(u.units) for name, u in self.spec.layers.items() if u.units}

    def units_having(self, role: int) -> list[str]:
        return [unit for layer in self.spec.side(role) for unit in self.unit_names[layer.name]]

    def need_patterns(self, with_targets: bool = False) -> Patterns:
        if self.patterns is None:
            remedy = "Add `patterns: FILE` to the spec, or give --patterns FILE."
            remedy += " `pdpsim settle` needs none." * bool(self.spec.settling)
            raise PdpsimError(f"there are no patterns. {remedy}", self.name)
        for patterns in filter(None, (self.patterns, self.test_patterns)):
            if with_targets and not self.has_error(patterns):
                read = f" (read with {', '.join(patterns.notes)})" if patterns.notes else ""
                message = f"no row has targets{read}, but this net needs {self.expected}."
                remedy = (
                    "Add targets or mend the layer sizes; as they are, they can only be tested."
                )
                if len(patterns.given_names):
                    remedy += " If the words are an input, write `auto` for that layer's size."
                raise PdpsimError(f"{message} {remedy}", f"{patterns.source}:1")
        return self.patterns

    def has_error(self, patterns: Patterns | None) -> bool:
        """Is there a tss on these?"""
        return patterns is not None and (patterns.has_targets or self.spec.is_unsupervised)

    @cached_property
    def is_judged_by_fit(self) -> bool:
        """Is the user after a good fit, and not a criterion? With measurements, tss stays high."""
        t, held_out = self.training, self.test_patterns
        if self.patterns is None or t.tolerance is not None or t.ecrit not in (0, Training.ecrit):
            return False
        if self.patterns.is_text or self.spec.is_unsupervised:
            return self.patterns.is_text
        count = len(self.patterns) + (len(held_out) if held_out and self.data.is_split else 0)
        return t.holdout > 0 or self.scaling.is_used or are_measurements(self.patterns, count)

    @property
    def is_of_measurements(self) -> bool:
        return self.is_judged_by_fit and not self.need_patterns().is_text

    @np.errstate(all="ignore")
    def misses_criterion(self, errors: Floats) -> bool:
        """Would these errors, in the net's units, fail it? A run with none has the usual one."""
        t, scale = self.training, self.scaling.targets
        if t.tolerance is None:
            return bool((errors**2).sum() >= (t.ecrit or Training.ecrit))
        return bool((abs(errors) * (scale.spreads if scale.is_used else 1) > t.tolerance).any())

    def check_finite(self, weights: Floats) -> None:
        if not np.isfinite(weights).all():
            raise PdpsimError("some weights have overflowed. Train with a lower lrate.", self.name)

    def check_activations(self, each: Iterable[Floats]) -> None:
        """Beyond this size their squares, which analyses need, soon overflow too."""
        if not all(abs(values).max() < 1e100 for values in each):
            message = "the activations have overflowed. Train with a lower lrate."
            raise PdpsimError(message, self.name)

    def targets_of(self, patterns: Patterns) -> Floats:
        """In the file's units, as `tmax` leaves them. It is not for those that are scaled."""
        targets, tmax = patterns.targets, self.training.tmax
        if self.spec.associates:
            is_external = [bool(u.external) for u in self.spec.side(INPUT) for _ in range(u.size)]
            return self.scaling.inputs.to_net(patterns.inputs)[:, is_external]
        if self.spec.competes:
            return np.full((len(patterns), len(self.units_having(OUTPUT))), np.nan)
        if tmax == 1:
            return targets
        moved = np.where(targets == 1, tmax, np.where(targets == 0, 1 - tmax, targets))
        return np.where(self.scaling.targets.changes(targets.shape[1]), targets, moved)

    def examples(self, patterns: Patterns) -> Examples:
        """As the net has them."""
        inputs = self.scaling.inputs.to_net(patterns.inputs)
        targets = self.scaling.targets.to_net(self.targets_of(patterns))
        frequencies = frequencies_in_use(self.training, patterns)
        return Examples(inputs, targets, patterns.resets, frequencies)

    def problem(
        self, patterns: Patterns, held_out: Patterns | None = None, **purpose: Any
    ) -> Problem:
        wiring = replace(self.network.wiring, free=learning_weights(self.spec, self.network))
        held, targets = self.examples(held_out) if held_out else None, self.scaling.targets
        scale = 1 / targets.spreads if targets.is_used else None  # tolerance is in the file's units
        given = self.spec.settling
        settling = vars(given) | {"temperatures": given.temperatures} if given else None
        return Problem(
            wiring, self.settings, self.examples(patterns), held, scale, settling, None, **purpose
        )

    def content(self) -> dict[str, Any]:
        """The spec with every default written in, and with what the patterns have fixed."""
        return spec_content(self.spec) | {"plan": plan_content(self.data.fitted)}

    def settled(self) -> "Model":
        """So that a later change of rule or of patterns leaves the net alone."""
        content = from_mapping(self.content()).content
        document = replace(self.document, content=content, places={}, is_filled_in=True)
        phase = self.phase and self.phase._replace(written=None)
        return replace(self, document=document, phase=phase).with_network_of(self)

    def with_network_of(self, other: "Model") -> "Model":
        """For a new model, whose layers and connections are known to be the same."""
        vars(self).update(network=other.network, unit_names=other.unit_names)
        return self

    def changed(self, overrides: Mapping[str, Any]) -> "Model":
        """In this phase, and in those that follow."""
        if not overrides:
            return self
        keys = set(map(full_key, overrides))
        if self.document.is_filled_in and not self.phase and keys <= STOPPING_KEYS | RATE_KEYS:
            return self.with_same_net(overridden(self.document, overrides), keys)
        if document := self.phase.written if self.phase else self.document:
            return build_model(document, overrides, self)
        models = [build_model(each.settled().document, overrides, each) for each in self.phases]
        return chained(models, [each.phase for each in self.phases])

    def with_same_net(self, document: Document, keys: set[str]) -> "Model":
        """A script may change these keys for every epoch, so nothing else is worked out again."""
        model = Model(document, read_spec(document), self.data, self.lrate_kept_after(keys))
        return model.with_network_of(self)

    def lrate_kept_after(self, keys: set[str]) -> float | None:
        """A saved default still holds if only these keys change."""
        return self.known_lrate if keys <= STOPPING_KEYS else None

    @property
    def holdout_to_take(self) -> dict[str, float]:
        """New patterns are kept whole for a test, but training holds out its share of them."""
        share = self.training.holdout
        return {"holdout": share} if share and not self.data.is_split else {}

    def representation_layer(self) -> str:
        return (self.spec.having(HIDDEN) or self.spec.having(OUTPUT))[0].name


def build_model(
    document: Document, overrides: Mapping[str, Any], old: Model | None = None
) -> Model:
    """Of a spec with phases, it is the first one's, and leads on to the others."""
    written = overridden(document, overrides) if overrides else document
    if not (phases := read_phases(written)):
        return assembled(written, overrides, old)
    models: list[Model] = []
    for phase in phases:
        before = models[-1].settled() if models else old
        with located(phase.where, phase.name):
            changed = overridden(
                before.document if models and before else written, phase.changes, phase.places
            )
            model = assembled(
                changed, phase.changes if models else {**overrides, **phase.changes}, before
            )
            if models:
                check_same_shape(models[-1], model, "Give every phase the same sizes.")
        models.append(model.changed(model.holdout_to_take) if models else model)
    marks = [Phase(phase.name, phase.lesions, phase.where) for phase in phases]
    return chained(models, [marks[0]._replace(written=written), *marks[1:]])


def assembled(document: Document, overrides: Mapping[str, Any], old: Model | None) -> Model:
    """Patterns that `old` has read are kept, unless they are overridden or no longer fit."""
    keys = {full_key(key) for key in overrides}
    keys |= {key.partition(".")[0] for key in keys} & {"test_patterns"}
    spec, data = with_patterns(document, keys, (old.spec, old.data) if old else None)
    model = Model(document, spec, data, old.lrate_kept_after(keys) if old else None)
    _ = model.network  # so that its faults are found now
    return model


def chained(models: list[Model], phases: list[Any]) -> Model:
    later = None
    for model, phase in zip(models[::-1], phases[::-1], strict=True):
        later = replace(model, phase=phase._replace(then=later))
    assert later
    return later


@contextmanager
def located(where: str, phase: str) -> Iterator[None]:
    """An error that has no line, nor is of an option, gets that of its phase."""
    try:
        yield
    except PdpsimError as error:
        has_place = re.search(r"^--|:\d+$", str(error.where or ""))
        message = f"in the phase {quoted(phase)}, {error.complaint}"
        raise PdpsimError(message, error.where if has_place else where) from None


def check_same_shape(old: Model, new: Model, remedy: str) -> None:
    contexts = [sum(layer.size for layer in each.spec.having(CONTEXT)) for each in (old, new)]
    if new.network.blocks != old.network.blocks or contexts[0] != contexts[1]:
        message = "the layers and connections of a trained net cannot change."
        raise PdpsimError(f"{message} {remedy}", new.name)
