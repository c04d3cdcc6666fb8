"""A model: a spec, its network and its patterns, ready to be put to the engine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, TARGETS, Expected
from pdpsim.data.scaling import Scaling
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, Examples, Problem
from pdpsim.model.assembly import with_patterns
from pdpsim.model.dataset import Dataset, expected_by
from pdpsim.model.default_lrate import default_lrate
from pdpsim.model.defaults import are_measurements, with_training
from pdpsim.model.frequencies import frequencies_in_use
from pdpsim.model.learnable import learning_weights, settling_obstacles
from pdpsim.model.network import Network, build_network
from pdpsim.model.preprocessing import plan_content
from pdpsim.spec.document import Document, from_mapping
from pdpsim.spec.overrides import full_key, overridden
from pdpsim.spec.reading import read_spec
from pdpsim.spec.schema import Spec, Training
from pdpsim.spec.writing import spec_content

STOPPING_KEYS = {"epochs", "ecrit", "tolerance"}
RATE_KEYS = {"lrate", "momentum"}


@dataclass(frozen=True, eq=False)
class Model:
    document: Document
    spec: Spec
    data: Dataset
    known_lrate: float | None = None  # a default that was worked out earlier, and saved

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def training(self) -> Training:
        return self.spec.training

    @cached_property
    def network(self) -> Network:
        return build_network(self.spec, self.document)

    def with_settings(self, **settings: Any) -> "Model":
        """A quick `changed`, for training keys that leave the net and the patterns as they are."""
        document = self.document.with_training(**settings)
        spec = with_training(self.spec, **settings)
        return Model(document, spec, self.data, self.lrate).with_network_of(self)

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
    def draws_start_weights(self) -> bool:
        """Do the start weights depend on the seed?"""
        is_drawn = self.training.init_range > 0 or self.spec.competes
        return is_drawn and bool(np.isnan(self.network.start).any())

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
        sets = [self.patterns, self.test_patterns]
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
        return replace(self, document=document).with_network_of(self)

    def with_network_of(self, other: "Model") -> "Model":
        """For a new model, whose layers and connections are known to be the same."""
        vars(self).update(network=other.network, unit_names=other.unit_names)
        return self

    def changed(self, overrides: Mapping[str, Any], trained_rows: TrainedRows = NO_ROWS) -> "Model":
        """This model under other settings or patterns. No holdout takes any of `trained_rows`."""
        if not overrides:
            return self
        keys = set(map(full_key, overrides))
        document = overridden(self.document, overrides)
        if document.is_filled_in and keys <= STOPPING_KEYS | RATE_KEYS:
            return self.with_same_net(document, keys)
        return assembled(document, overrides, self, trained_rows)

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


def assembled(
    document: Document,
    overrides: Mapping[str, Any],
    old: Model | None = None,
    trained_rows: TrainedRows = NO_ROWS,
    later_words: tuple[str, ...] = (),
) -> Model:
    """The model of a document, in which `overrides` have been made since `old` was assembled.

    Patterns that `old` has read are kept, unless they are overridden or no longer fit.
    """
    keys = {full_key(key) for key in overrides}
    keys |= {key.partition(".")[0] for key in keys} & {"test_patterns"}
    before = (old.spec, old.data) if old else None
    spec, data = with_patterns(document, keys, before, trained_rows, later_words)
    model = Model(document, spec, data, old.lrate_kept_after(keys) if old else None)
    _ = model.network  # so that its faults are found now
    return model


def check_same_shape(old: Model, new: Model, remedy: str) -> None:
    contexts = [sum(layer.size for layer in each.spec.having(CONTEXT)) for each in (old, new)]
    if new.network.blocks != old.network.blocks or contexts[0] != contexts[1]:
        message = "the layers and connections of a trained net cannot change."
        raise PdpsimError(f"{message} {remedy}", new.name)
