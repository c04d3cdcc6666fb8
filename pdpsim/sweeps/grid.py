"""The grid of a sweep: its seeds, and every combination of the settings that it varies."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, warn_unused
from pdpsim.model.experiment import SECTIONS
from pdpsim.model.model import Model
from pdpsim.model.sources import find_patterns
from pdpsim.spec import values
from pdpsim.spec.document import OPTION, SPEC, Document, Origin
from pdpsim.spec.overrides import PATTERN_KEYS, full_key, option_for
from pdpsim.spec.sections import check_keys
from pdpsim.sweeps.choices import read_choices, read_seeds
from pdpsim.sweeps.combinations import Combination, has_only_tests, make_combinations
from pdpsim.sweeps.design import Design, design_of
from pdpsim.sweeps.folds import (
    TESTED,
    check_is_new,
    fold_count,
    gives_held_out,
    warn_unless_all_are_held_out,
)
from pdpsim.testing.items import check_item_count
from pdpsim.training.jobs import setups

DEFAULT_SEED_COUNT = 10
TEST_SET_FIELDS = ("test_tss", "test_percent_correct")  # each named test set has these too
HELD_OUT_FIELDS = (*TEST_SET_FIELDS, "test_rmse")

Varied = dict[str, tuple[Any, Origin]]  # by full key: its values, not yet read, and their origin


@dataclass(frozen=True, eq=False)
class Grid:
    """The runs that a sweep is to make: one with each seed, for each combination of settings."""

    run: Run  # each combination is this run with its own settings
    keys: list[str]  # the full keys that are varied
    combinations: list[Combination]  # the folds of the same settings are neighbours
    seeds: Ints
    folds: int = 0  # how many; 0 if the sweep has none
    design: Design | None = None  # if the trained nets are given tests

    @property
    def last_models(self) -> list[Model]:
        """The model that each combination's runs end with."""
        return [combination.phases[-1].model for combination in self.combinations]

    @property
    def trains(self) -> bool:
        """False if the nets have nothing to be trained or scored on, and are only given tests."""
        return not all(map(has_only_tests, (each.phases for each in self.combinations)))

    @cached_property
    def summary_rows(self) -> list[slice]:
        """The combinations that each row of the summary is over: one, or one for each fold."""
        step = self.folds or 1
        return [slice(first, first + step) for first in range(0, len(self.combinations), step)]

    def summary_row_of(self, index: int) -> int:
        """Return the row of the summary in which the combination at `index` counts."""
        return index // (self.folds or 1)

    @property
    def fold_fields(self) -> tuple[str, ...]:
        """The fields that a run's row has so that its scores can be pooled with other folds'."""
        return (TESTED,) if self.folds else ()

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def paths(self) -> list[Path]:
        """The files that the sweep reads."""
        return self.run.paths + [path for each in self.combinations for path in each.run.paths]

    @cached_property
    def set_names(self) -> tuple[str, ...]:
        """The names of the test sets that any combination has in its last phase."""
        names: list[str] = []
        for combination in self.combinations:
            *_, last_setup = setups(combination.phases, combination.run.progress)
            names += last_setup.set_names
        return tuple(dict.fromkeys(names))

    @cached_property
    def phase_names(self) -> list[str]:
        return [phase.name for phase in self.run.phases_ahead if phase.name]

    @property
    def phase_fields(self) -> tuple[str, ...]:
        """The fields of a run's row that count its epochs in each phase."""
        return tuple(f"epochs.{name}" for name in self.phase_names)

    @cached_property
    def held_out_fields(self) -> tuple[str, ...]:
        """The fields of a run's row that score it on held-out patterns.

        RMSE is among them if targets are scaled, as each combination's tss then has its own units.
        """
        tested_models = [model for model in self.last_models if model.held_out]
        fields: list[str] = []
        if tested_models:
            is_scaled = any(model.scaling.targets.is_used for model in tested_models)
            fields += HELD_OUT_FIELDS if is_scaled else TEST_SET_FIELDS
        fields += [f"{field}.{name}" for field in TEST_SET_FIELDS for name in self.set_names]
        return tuple(fields)

    @cached_property
    def outcome_dtype(self) -> Any:
        """The NumPy record type of a run's row: its status, its epochs and its scores."""
        counts = [(name, "i8") for name in ("epochs", *self.phase_fields, *self.fold_fields)]
        score_names = dict.fromkeys(("final_tss", *HELD_OUT_FIELDS, *self.held_out_fields))
        scores = [(name, "f8") for name in score_names]
        return np.dtype([("status", "i1"), *counts, *scores])


def make_grid(
    run: Run,
    vary: Mapping[str, Any] | None,
    seeds: Any,
    folds: Any = None,
    by: Sequence[str] = (),
    has_items: bool = False,
) -> Grid:
    """Return the grid of a sweep from this run, with every combination checked.

    `vary`, `seeds` and `folds` add to the spec's own `sweep:` section, and win over it. The nets
    are given tests if the spec has any, or if `by`, `has_items` or reaction times need them.
    """
    has_tests = bool(run.model.experiment.tests or by or has_items) or is_timed(run, vary or {})
    if has_tests and is_not_meant_to_learn(run):
        run = run.changed(epochs=0)
    document = run.model.document
    if run.curriculum.written and run.progress.is_as_drawn:
        document = run.curriculum.written
    section = sweep_section(document)

    varied = varied_keys(document, section.get("vary") or {}, vary or {})
    varied_by_option = [key for key, (_, origin) in varied.items() if origin.is_option]
    folds_option = folds
    folds, folds_where = fold_count(document, folds_option, section.get("folds"), varied_by_option)
    if folds:
        check_is_new(run, folds_where)
        varied = without_held_out_keys(varied, folds_are_option=folds_option is not None)
    check_can_be_varied(varied)
    warn_of_replaced_options(varied, document.options)
    choices = choices_by_key(varied, document)

    if seeds is None:
        seeds_where = document.where("sweep", "seeds")
        seeds = section.get("seeds", DEFAULT_SEED_COUNT)
    else:
        seeds_where = "--seeds"
    seeds = read_seeds(seeds, seeds_where)

    count = math.prod(map(len, choices.values()))
    limits.check(count, limits.SWEEP_COMBINATIONS, "combinations of settings", "--vary")
    if folds:
        count *= folds
        limits.check(count, limits.SWEEP_COMBINATIONS, "folds, over all the settings", folds_where)
    limits.check(count * len(seeds), limits.SWEEP_RUNS, "runs", seeds_where)
    weight_count = count * len(run.model.network.start)
    limits.check(weight_count, limits.KEPT_VALUES // 4, "weights in all", "--vary")
    settings = (dict(zip(choices, chosen, strict=True)) for chosen in product(*choices.values()))
    combinations = make_combinations(run, settings, folds, folds_where, has_tests)
    if folds:
        warn_unless_all_are_held_out([each.phases[-1].model for each in combinations[:folds]])
    grid = Grid(run, list(choices), combinations, seeds, folds)
    if not has_tests:
        return grid
    design = design_of(grid.last_models, by, count * len(seeds))
    if has_items:
        check_item_count(len(seeds) * sum(design.item_counts))
    return replace(grid, design=design)


def sweep_section(document: Document) -> dict[str, Any]:
    """Return a spec's `sweep:` section, once its keys are checked; or {} if it has none."""
    section = document.content.get("sweep") or {}
    check_keys(document, ("sweep",), section, ("seeds", "vary", "folds"))
    varied = section.get("vary") or {}
    check_keys(document, ("sweep", "vary"), varied, varied)
    return section


def is_timed(run: Run, vary: Mapping[str, Any]) -> bool:
    """True if a net has reaction times, by its own keys or by one that is varied."""
    keys = [*vary, *(sweep_section(run.model.document).get("vary") or {})]
    varies_timing = any(str(key).rpartition(".")[2] in ("reaches", "still") for key in keys)
    return run.model.spec.has_reaction_times or varies_timing


def is_not_meant_to_learn(run: Run) -> bool:
    """True if a net has nothing to learn from, or no way to learn, and no one has asked it to."""
    model = run.model
    if run.curriculum.phases or model.document.origin("training", "epochs").is_option:
        return False
    return not (model.can_learn and model.has_error(model.patterns))


def varied_keys(document: Document, in_spec: Any, in_options: Mapping[str, Any]) -> Varied:
    """Return the keys that the spec or `--vary` varies, each with its values and their origin.

    The spec does not vary a key that an option such as `--lrate` has fixed. Its `sweep:` section
    counts as the spec's own, even if `--set` gave it.
    """
    fixed_keys = document.options
    varied: Varied = {}
    for key, given in in_spec.items():
        if full_key(key) not in fixed_keys:
            varied[full_key(key)] = given, Origin(SPEC, document.where("sweep", "vary", key))
    for key, given in in_options.items():
        varied[full_key(key)] = given, Origin(OPTION, f"--vary {key}", option_key=full_key(key))
    return varied


def without_held_out_keys(varied: Varied, folds_are_option: bool) -> Varied:
    """Drop the keys such as `holdout` that the spec varies, as `--folds` takes their place."""
    for key, (_, origin) in varied.items():
        if gives_held_out(key) and not folds_are_option:
            message = f"`folds` and `{key}` each give the held-out patterns. Keep one."
            raise PdpsimError(message, origin.where)
    return {key: given for key, given in varied.items() if not gives_held_out(key)}


def check_can_be_varied(varied: Varied) -> None:
    """Refuse to vary whole phases or tests, the seed, or both `ecrit` and `tolerance`."""
    if any(key.partition(".")[0] == "phases" and key.count(".") < 2 for key in varied):
        raise PdpsimError("vary a key of one phase, such as phases.second.lrate.", "--vary")
    if varied.keys() & SECTIONS:
        raise PdpsimError("vary a key of one test, such as tests.mild.lesion.", "--vary")
    if "seed" in varied:
        _, origin = varied["seed"]
        raise PdpsimError("seeds are not varied as a setting. Give them to --seeds.", origin.where)
    if "ecrit" in varied and "tolerance" in varied:
        raise PdpsimError("tolerance takes the place of ecrit. Vary one of them.", "--vary")


def warn_of_replaced_options(varied: Varied, fixed_keys: Collection[str]) -> None:
    """Warn of each option that has no effect, because a varied key takes its place."""
    for key, (_, origin) in varied.items():
        if origin.is_option and key in fixed_keys:
            warn_unused(option_for(key), "--vary gives that key")
    if "ecrit" in varied and "tolerance" in fixed_keys:
        warn_unused("--tolerance", "the ecrit that is varied takes its place")


def choices_by_key(varied: Varied, document: Document) -> dict[str, list[Any]]:
    """Return the list of values that each varied key takes."""
    choices = {key: read_choices(given, origin.where) for key, (given, origin) in varied.items()}
    for key, (_, origin) in varied.items():
        if key in PATTERN_KEYS and not origin.is_option:
            choices[key] = [patterns_as_option(name, document, origin) for name in choices[key]]
    return choices


def patterns_as_option(name: Any, document: Document, origin: Origin) -> Any:
    """Return what an option must give, to get the patterns that the spec means by this name.

    A combination takes its patterns as an option would, which looks in the working folder first.
    If that would find another file, the name is replaced by the path of the spec's own.
    """
    is_file_name = isinstance(name, str) and "\n" not in name and not values.is_nothing(name)
    if not is_file_name:
        return name
    meant_by_spec = find_patterns(name, document, origin)
    found_by_option = find_patterns(name, document, Origin(OPTION, origin.where))
    return name if meant_by_spec == found_by_option else str(meant_by_spec)
