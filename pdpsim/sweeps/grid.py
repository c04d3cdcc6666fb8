"""The plan of a sweep: its seeds, and a model for each combination of settings."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, quoted, warn_unused
from pdpsim.base.notation import MINUS_SIGNS, read_number
from pdpsim.model.curriculum import Phase, epoch_limit, heeds_seed
from pdpsim.model.defaults import with_training
from pdpsim.model.model import Model
from pdpsim.model.sources import find_patterns
from pdpsim.spec import values
from pdpsim.spec.document import OPTION, SPEC, Document, Origin
from pdpsim.spec.overrides import PATTERN_KEYS, full_key, option_for
from pdpsim.spec.parsing import parse_yaml
from pdpsim.spec.sections import check_keys
from pdpsim.spec.to_yaml import flow, plain
from pdpsim.training.carrying import with_best_checked
from pdpsim.training.cohort import cohort_of
from pdpsim.training.fingerprint import MENDED, fingerprint
from pdpsim.training.jobs import setups
from pdpsim.training.readiness import check_phases
from pdpsim.training.unused_keys import idle_keys, warn_of_idle_keys

USUAL_SEEDS = 10
HELD_OUT_FIELDS = ("test_tss", "test_percent_correct", "test_rmse")
DATA_KEYS = (*PATTERN_KEYS, "holdout", "holdout_seed", "scale", "columns")
NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e-?\d{1,3})?"
WHOLE_RANGE = re.compile(r"(\d{1,18}) ?(?:-|\.\.) ?(\d{1,18})", re.ASCII)
STEPPED_RANGE = re.compile(rf"({NUMBER}):({NUMBER})(?::({NUMBER}))?", re.ASCII)


@dataclass(frozen=True, eq=False)
class Cell:
    """One combination of a sweep's settings."""

    settings: dict[str, Any]
    run: Run  # with those settings, ready to train; it is lightened, as there may be thousands
    is_random: bool

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def phases(self) -> list[Phase]:
        return self.run.phases_ahead

    @property
    def epoch_limit(self) -> int:
        return epoch_limit(self.phases)

    @property
    def label(self) -> object:
        """What its fingerprint must hold, besides its phases."""
        last = self.phases[-1].model
        tests_words_at_random = last.spec.settles_at_random and last.need_patterns().is_sentences
        if tests_words_at_random and last.held_out:
            return self.start_label, MENDED
        if self.run.progress.best and self.phases[0].lesions:
            return self.start_label, MENDED
        return self.start_label

    @property
    def start_label(self) -> object:
        """Its settings; and if its runs go on from a trained one, what they go on from."""
        if self.run.progress.is_as_drawn:
            return self.settings
        start = cohort_of(self.run.progress, self.model)
        start = with_best_checked(start, self.model, will_train=np.array([True]))
        parts = (start.latest, start.weights, *(start.state[name] for name in sorted(start.state)))
        digest = hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()
        return self.settings, self.run.epochs, digest

    @cached_property
    def fingerprint(self) -> str:
        """Differs if anything does that could change a run, other than its seed."""
        return fingerprint(self.phases, self.label)

    @property
    def fingerprints(self) -> set[str]:
        """Its own fingerprint, and those that it had before the changelog's steps for upgrading.

        A rate that the spec now gives may have been its default, and `settled_within` may have
        been divided by `dt`.
        """
        model, label = self.model, self.label
        usual = replace(model, spec=with_training(model.spec, lrate=None), known_lrate=None)
        is_usual = model.training.scale == "none" and usual.lrate == model.lrate
        return {
            self.fingerprint,
            fingerprint(self.phases, label, lrate=None if is_usual else model.lrate),
            fingerprint(list(map(with_stillness_by_cycle, self.phases)), label),
        }


def with_stillness_by_cycle(phase: Phase) -> Phase:
    model = phase.model
    if (settling := model.spec.settling) is None:
        return phase
    within = float(f"{settling.settled_within * settling.dt:.12g}")  # as it would have been typed
    spec = replace(model.spec, settling=replace(settling, settled_within=within))
    return phase._replace(model=replace(model, spec=spec))


@dataclass(frozen=True, eq=False)
class Grid:
    run: Run  # that the cells are changes to
    keys: list[str]
    cells: list[Cell]
    seeds: Ints

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def paths(self) -> list[Path]:
        return self.run.paths + [path for cell in self.cells for path in cell.run.paths]

    @cached_property
    def set_names(self) -> tuple[str, ...]:
        each = (setups(cell.phases, cell.run.progress) for cell in self.cells)
        return tuple(dict.fromkeys(name for *_, last in each for name in last.set_names))

    @cached_property
    def phase_names(self) -> list[str]:
        return [phase.name for phase in self.run.phases_ahead if phase.name]

    @property
    def phase_fields(self) -> tuple[str, ...]:
        return tuple(f"epochs.{name}" for name in self.phase_names)

    @cached_property
    def held_out_fields(self) -> tuple[str, ...]:
        """Where targets are scaled, tss is in units of each cell's own, but RMSE is not."""
        models = [last for cell in self.cells if (last := cell.phases[-1].model).held_out]
        is_scaled = any(model.scaling.targets.is_used for model in models)
        named = (f"{field}.{name}" for field in HELD_OUT_FIELDS[:2] for name in self.set_names)
        return (*HELD_OUT_FIELDS[: 2 * bool(models) + is_scaled], *named)

    @cached_property
    def outcome(self) -> Any:
        """The type of a run's row."""
        figures = dict.fromkeys(("final_tss", *HELD_OUT_FIELDS, *self.held_out_fields))
        counts = [(name, "i8") for name in ("epochs", *self.phase_fields)]
        return np.dtype([("status", "i1"), *counts, *((name, "f8") for name in figures)])


def make_grid(run: Run, vary: Mapping[str, Any] | None, seeds: Any) -> Grid:
    """Arguments add to the spec's own `sweep:` section, and win over it. Every cell is checked."""
    model = run.model
    document = model.document
    if run.curriculum.written and run.progress.is_as_drawn:
        document = run.curriculum.written
    section = document.content.get("sweep") or {}
    check_keys(document, ("sweep",), section, ("seeds", "vary"))
    in_spec = section.get("vary") or {}
    check_keys(document, ("sweep", "vary"), in_spec, in_spec)
    fixed = document.options
    by_option = {full_key(key) for key in vary or {}}
    given = {
        full_key(key): (listed, document.where("sweep", "vary", key))
        for key, listed in in_spec.items()
        if full_key(key) not in fixed
    }
    given |= {full_key(key): (listed, f"--vary {key}") for key, listed in (vary or {}).items()}
    if any(key.partition(".")[0] == "phases" and key.count(".") < 2 for key in given):
        raise PdpsimError("vary a key of one phase, such as phases.second.lrate.", "--vary")
    if "seed" in given:
        raise PdpsimError(
            "seeds are not varied as a setting. Give them to --seeds.", given["seed"][1]
        )
    if {"ecrit", "tolerance"} <= given.keys():
        raise PdpsimError("tolerance takes the place of ecrit. Vary one of them.", "--vary")
    for key in (key for key in given if key in by_option and key in fixed):
        warn_unused(option_for(key), "--vary gives that key")
    if "ecrit" in given and "tolerance" in fixed:
        warn_unused("--tolerance", "the ecrit that is varied takes its place")
    choices = {key: read_choices(*given[key]) for key in given}
    for key in choices.keys() & PATTERN_KEYS:
        if key not in by_option:
            where = given[key][1]
            choices[key] = [as_the_spec_means(name, document, where) for name in choices[key]]
    where = document.where("sweep", "seeds") if seeds is None else "--seeds"
    seeds = read_seeds(section.get("seeds", USUAL_SEEDS) if seeds is None else seeds, where)
    count = math.prod(map(len, choices.values()))
    limits.check(count, limits.SWEEP_COMBINATIONS, "combinations of settings", "--vary")
    limits.check(count * len(seeds), limits.SWEEP_RUNS, "runs", where)
    limits.check(
        count * len(model.network.start), limits.KEPT_VALUES // 4, "weights in all", "--vary"
    )
    settings = (dict(zip(choices, chosen, strict=True)) for chosen in product(*choices.values()))
    return Grid(run, list(choices), list(make_cells(run, settings)), seeds)


def as_the_spec_means(name: Any, document: Document, where: str) -> Any:
    """A cell takes its patterns as an option would, which looks in the working folder first."""
    if not isinstance(name, str) or "\n" in name or values.is_nothing(name):
        return name
    meant, found = (find_patterns(name, document, Origin(kind, where)) for kind in (SPEC, OPTION))
    return name if meant == found else str(meant)


def make_cells(run: Run, every: Iterable[dict[str, Any]]) -> Iterator[Cell]:
    """Cells that differ in nothing that shapes their patterns share one copy of them."""
    is_drawn, idle = run.progress.is_as_drawn, []
    firsts: dict[str, Run] = {}  # by what was said of the patterns
    sizes: dict[int, int] = {}  # of each set of patterns that is held
    for settings in every:
        shown = {k: str(v) if k in PATTERN_KEYS else plain(v) for k, v in settings.items()}
        of_data = {k: v for k, v in settings.items() if k.partition(".")[0] in DATA_KEYS}
        # A change of optimizer drops keys from the spec, which another optimizer would miss.
        optimizers = [value for key, value in settings.items() if key.endswith("optimizer")]
        apart = *of_data.values(), *optimizers
        name = repr([v if isinstance(v, str | float) else id(v) for v in apart])
        with named_in_errors(settings):
            # Only the data keys at first, or one cell's settings could alter the others' weights.
            if name not in firsts and not is_drawn:
                firsts[name] = run.changed(of_data).with_holdout_taken()
            others = {key: value for key, value in settings.items() if key not in of_data}
            given = firsts[name].changed(others) if name in firsts else run.changed(settings)
            ready = given.with_holdout_taken()
            check_phases(ready.phases_ahead)
        model = ready.model
        firsts.setdefault(name, ready.lightened())
        idle.append(idle_keys(given))
        sizes |= {
            id(p): p.inputs.size + p.targets.size for p in (model.patterns, model.held_out) if p
        }
        limits.check(
            sum(sizes.values()), 2 * limits.KEPT_VALUES, "values in all the patterns", "--vary"
        )
        yield Cell(shown, ready.lightened(), heeds_seed(ready.phases_ahead, is_drawn))
    warn_of_idle_keys(idle)


@contextmanager
def named_in_errors(settings: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except PdpsimError as error:
        if not settings:
            raise
        cell = ", ".join(f"{key}={value}" for key, value in settings.items())
        raise PdpsimError(re.sub(r"^--[^:]*: ", "", error.message), f"with {cell}") from None


def read_choices(given: Any, where: str, most: int = limits.SWEEP_COMBINATIONS) -> list[Any]:
    """A list; or text such as `0.1,0.5,1`, `2-8` or `0.1:1:0.1`."""
    if isinstance(given, str):
        text = given.translate(MINUS_SIGNS).strip()
        listed = text.split(";") if ";" in text else parse_yaml(f"[{text}]", where)
        given = listed[0] if len(listed) == 1 and isinstance(listed[0], list) else listed
    given = given if values.is_list(given) else [given]
    limits.check(len(given), most, "values", where)
    choices: list[Any] = []
    for item in given:
        choices += expanded(item.strip(), where, most) if isinstance(item, str) else [item]
        limits.check(len(choices), most, "values", where)
    choices = [choice.item() if isinstance(choice, np.generic) else choice for choice in choices]
    texts = [flow(plain(choice)) for choice in choices]
    if not choices or len(set(texts)) < len(texts):
        remedy = "List each once, with a point for decimals: 0.1,0.5,1."
        raise PdpsimError(
            f"{'a value is repeated' if choices else 'there are no values'}. {remedy}", where
        )
    return choices


def expanded(text: str, where: str, most: int) -> list[Any]:
    match = WHOLE_RANGE.fullmatch(text) or STEPPED_RANGE.fullmatch(text)
    if not match:
        return [typed(text)]
    first, last, step, *_ = (Decimal(part or 1) for part in (*match.groups(), None))
    if step <= 0 or last < first:
        raise PdpsimError(
            f"the range {quoted(text)} is empty. Write first:last:step, rising.", where
        )
    limits.check(min(float((last - first) / step + 1), 1e30), most, "values", where)
    return [typed(str(first + k * step)) for k in range(int((last - first) / step) + 1)]


def typed(text: str) -> Any:
    """Numbers and flags as JSON should show them. The schema checks them later."""
    if re.fullmatch(r"-?\d{1,18}", text, re.ASCII):
        return int(text)
    number = read_number(text)
    return {"true": True, "false": False}.get(text.lower(), text) if number is None else number


def read_seeds(given: Any, where: str) -> Ints:
    """A count N, for 1 to N; a range such as `5-20`; or a list."""
    text = given.translate(MINUS_SIGNS).strip() if isinstance(given, str) else ""
    if match := WHOLE_RANGE.fullmatch(text):
        given = range(int(match[1]), int(match[2]) + 1)
    elif "," in text and not re.fullmatch(r"[1-9]\d{0,2}(,000)+", text):
        given = read_choices(text, where, limits.SWEEP_RUNS)
    elif not values.is_list(given):
        given = range(1, values.checked("seeds", values.whole(1), given, where) + 1)
    limits.check(len(given), limits.SWEEP_RUNS, "seeds", where)
    if isinstance(given, range) and given and min(given[0], given[-1]) >= 0:
        values.checked("a seed", values.whole(0), max(given[0], given[-1]), where)
        return np.arange(given.start, given.stop, given.step)
    seeds = [values.checked("a seed", values.whole(0), seed, where) for seed in given]
    if not seeds or len(set(seeds)) < len(seeds):
        raise PdpsimError("give a count, a rising range such as 5-20, or distinct seeds.", where)
    return np.array(seeds)
