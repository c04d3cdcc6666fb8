"""Making a model for each phase: from a spec, and again when options change it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError, find_name, quiet, quoted
from pdpsim.data.plan import Expected, Side
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.model.curriculum import Curriculum, Phase, located
from pdpsim.model.model import Model, assembled, check_same_shape
from pdpsim.model.sources import open_patterns
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import full_key, is_sentences, merged, option_for, overridden
from pdpsim.spec.phases import PhaseSpec, read_phases

Overrides = Mapping[str, Any]  # by full key

# Given to a trained net, these say how much more to train it, and on what. They are not meant for
# the phases that it has been through.
KEYS_OF_MORE_TRAINING = ("epochs", "patterns", "test_patterns", "holdout", "holdout_seed")
SAME_SIZES = "Give every phase the same sizes."


def from_spec(
    document: Document,
    overrides: Overrides,
    old: Model | None = None,
    trained_rows: TrainedRows = NO_ROWS,
) -> tuple[Model, Curriculum]:
    """The model that a spec begins with, and its phases."""
    written = overridden(document, overrides) if overrides else document
    specs = read_phases(written)
    if not specs:
        return assembled(written, overrides, old, trained_rows), Curriculum()
    phases: list[Phase] = []
    for spec in specs:
        with located(spec.name, spec.where):
            if phases:
                model = later_model(phases[-1].model, spec, trained_rows)
            else:
                first = overridden(written, spec.changes, spec.places)
                words = () if old and old.document.is_filled_in else later_words(first, specs[1:])
                model = assembled(first, {**overrides, **spec.changes}, old, trained_rows, words)
        phases.append(Phase(model, spec.name, spec.lesions, spec.where, frozenset(spec.changes)))
        trained_rows = rows_trained_after(phases[-1], trained_rows)
    return phases[0].model, Curriculum(tuple(phases), written=written)


def later_model(before: Model, spec: PhaseSpec, trained_rows: TrainedRows) -> Model:
    before = before.settled()
    document = overridden(before.document, spec.changes, spec.places)
    model = assembled(document, spec.changes, before, trained_rows)
    check_same_shape(before, model, SAME_SIZES)
    return model.changed(model.holdout_to_take, trained_rows)


def rows_trained_after(phase: Phase, trained_rows: TrainedRows) -> TrainedRows:
    """The rows that a net has been trained on, once it has been through this phase too."""
    if phase.epoch_limit:
        return trained_rows.plus(phase.model.patterns)
    return trained_rows


def later_words(first: Document, later: Sequence[PhaseSpec]) -> tuple[str, ...]:
    """The words that only later phases' sentences have. They need units from the start."""
    changes = [spec for spec in later if "patterns" in spec.changes]
    if not (changes and is_sentences(first.content.get("patterns"))):
        return ()
    known = words_in(first)
    new: list[str] = []
    for spec in changes:
        with suppress(PdpsimError):  # it is raised again in its own phase, and with that name
            new += words_in(overridden(first, {"patterns": spec.changes["patterns"]}, spec.places))
    folded = {word.casefold() for word in known}
    return tuple(word for word in new if word.casefold() not in folded)


def words_in(document: Document) -> tuple[str, ...]:
    any_size = Side({"words": values.AUTO})
    with quiet():
        patterns = open_patterns(document, "patterns", Expected(any_size, any_size))
    return patterns.plan.fields[0].classes if patterns and patterns.is_text else ()


def changed_before_training(
    model: Model, curriculum: Curriculum, overrides: Overrides, earlier: Overrides
) -> tuple[Model, Curriculum]:
    """The first model and the phases of an untrained net, which has had `earlier` overrides."""
    if not overrides:
        return model, curriculum
    if curriculum.written:
        return from_spec(curriculum.written, overrides, model)
    if "phases" in overrides:
        return from_spec(model.document, overrides, model)
    return with_each_phase_changed(model, curriculum, overrides, earlier, NO_ROWS)


def changed_after_training(
    model: Model,
    curriculum: Curriculum,
    overrides: Overrides,
    earlier: Overrides,
    trained_rows: TrainedRows,
) -> tuple[Model, Curriculum]:
    """The present model and the phases of a net whose weights are to be kept."""
    model = model.settled()
    if "phases" in overrides:
        model, curriculum = from_spec(model.document, overrides, model, trained_rows)
        return model, replace(curriculum, written=None)
    return with_each_phase_changed(model, curriculum, overrides, earlier, trained_rows)


def with_each_phase_changed(
    model: Model,
    curriculum: Curriculum,
    overrides: Overrides,
    earlier: Overrides,
    trained_rows: TrainedRows,
) -> tuple[Model, Curriculum]:
    """Change the phases one by one, where there is no spec to read them from again."""
    if not curriculum.phases:
        return model.changed(overrides, trained_rows), curriculum
    # An option for one phase wins over an option for all, whichever was given first.
    overrides = merged({k: v for k, v in earlier.items() if is_of_one_phase(k)}, overrides)
    phases, changes = changes_by_phase(curriculum, overrides)
    begun = curriculum.finished + curriculum.is_under_way
    for number in range(begun):
        phases[number] = changed_for_a_restart(phases[number], changes[number])
    ahead: list[Phase] = []
    for number, phase in enumerate(curriculum.ahead(model), curriculum.finished):
        with located(phase.name, phase.where):
            changed = phase.model.settled().changed(changes[number], trained_rows)
            if ahead:
                check_same_shape(ahead[-1].model, changed, SAME_SIZES)
        ahead.append(Phase(changed))
        trained_rows = rows_trained_after(ahead[-1], trained_rows)
        if begun <= number < len(phases):
            phases[number] = phases[number]._replace(model=changed)
    epochs_done = 0 if "epochs" in changes[curriculum.finished] else curriculum.epochs_done
    curriculum = replace(curriculum, phases=tuple(phases), epochs_done=epochs_done, written=None)
    return ahead[0].model, curriculum


def changed_for_a_restart(phase: Phase, changes: Overrides) -> Phase:
    """Change a phase that has begun, for a later restart. It is left alone if that fails."""
    lasting = {k: v for k, v in changes.items() if k.partition(".")[0] not in KEYS_OF_MORE_TRAINING}
    if phase.model.test_patterns is None:  # it has nothing to choose a best by
        lasting.pop("keep", None)
    if lasting:
        with suppress(PdpsimError), quiet():
            return phase._replace(model=phase.model.settled().changed(lasting))
    return phase


def is_of_one_phase(key: str) -> bool:
    return key.startswith("phases.")


def for_every_phase(overrides: Overrides) -> dict[str, Any]:
    return {k: v for k, v in overrides.items() if k != "phases" and not is_of_one_phase(k)}


def changes_by_phase(
    curriculum: Curriculum, overrides: Overrides
) -> tuple[list[Phase], list[dict[str, Any]]]:
    """Give the phases with any new lesions; and the changes to each, then to later training.

    A change to one phase holds in the next too, unless that one or an option gives the key.
    """
    phases, common = list(curriculum.phases), for_every_phase(overrides)
    names = [phase.name for phase in phases]
    own: list[dict[str, Any]] = [{} for _ in phases]
    for path in filter(is_of_one_phase, overrides):
        name, _, key = path.removeprefix("phases.").partition(".")
        key, where = full_key(key), option_for(path)
        number = names.index(find_name("phase", name, names, where))
        has_begun = number == curriculum.finished and curriculum.is_under_way
        if number < curriculum.finished or (has_begun and key == "lesion"):
            message = f"the phase {quoted(names[number])} has been run. Add --restart, or to"
            raise PdpsimError(f"{message} change the trained net, give the key by itself.", where)
        if key == "seed":
            raise PdpsimError("a phase cannot change seed. Give it by itself.", where)
        if key == "lesion":
            phases[number] = phases[number]._replace(lesions=lesions_in(overrides[path], where))
        else:
            own[number][key] = overrides[path]
    changes, inherited = [], dict[str, Any]()
    for number, (phase, given) in enumerate(zip(phases, own, strict=True)):
        inherited = {k: v for k, v in inherited.items() if k not in phase.own_keys}
        phases[number] = phase._replace(own_keys=phase.own_keys.union(common, given))
        inherited = merged(merged(inherited, common), given)
        changes.append(inherited)
    return phases, [*changes, common]


def lesions_in(given: Any, where: str) -> tuple[str, ...]:
    if values.word(given) in values.NOTHING:
        return ()
    return values.checked("lesion", values.texts, given, where)
