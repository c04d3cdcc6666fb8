"""Making a model for each phase: from a spec, and again when options change it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError, find_name, quiet, quoted
from pdpsim.data.coding import Expected, Side
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.model.assembly import assembled
from pdpsim.model.changing import changed_model, check_same_shape, filled_in, holdout_to_take
from pdpsim.model.curriculum import Curriculum, Phase, located
from pdpsim.model.model import Model
from pdpsim.model.sources import open_patterns
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import full_key, gives_sentences, merged, option_for, overridden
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
    """Return the model that a spec begins with, under these overrides, and its phases."""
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
                model = first_model(written, specs, overrides, old, trained_rows)
        phases.append(Phase(model, spec.name, spec.lesions, spec.where, frozenset(spec.changes)))
        trained_rows = rows_trained_after(phases[-1], trained_rows)
    return phases[0].model, Curriculum(tuple(phases), written=written)


def first_model(
    written: Document,
    specs: Sequence[PhaseSpec],
    overrides: Overrides,
    old: Model | None,
    trained_rows: TrainedRows,
) -> Model:
    """Return the model of a spec's first phase, which fixes the net for all of them."""
    first, *later = specs
    document = overridden(written, first.changes, first.origins)
    has_its_vocabulary = old is not None and old.document.is_filled_in
    words = () if has_its_vocabulary else later_words(document, later)
    return assembled(document, [*overrides, *first.changes], old, trained_rows, words)


def later_model(before: Model, spec: PhaseSpec, trained_rows: TrainedRows) -> Model:
    """Return a later phase's model: that of the phase before, as a trained net, with changes."""
    if "columns.sheet" in spec.changes and "patterns" not in spec.changes:
        raise PdpsimError("another sheet needs its workbook. Give this phase `patterns` too.")
    before = filled_in(before)
    document = overridden(before.document, spec.changes, spec.origins)
    model = assembled(document, spec.changes, before, trained_rows)
    check_same_shape(before, model, SAME_SIZES)
    return changed_model(model, holdout_to_take(model), trained_rows)


def rows_trained_after(phase: Phase, trained_rows: TrainedRows) -> TrainedRows:
    """Return the rows that a net has been trained on, once it has been through this phase too."""
    if phase.epoch_limit:
        return trained_rows.plus(phase.model.patterns)
    return trained_rows


def later_words(first: Document, later: Sequence[PhaseSpec]) -> tuple[str, ...]:
    """Return the words that only later phases' sentences have. They need units from the start."""
    with_patterns = [spec for spec in later if "patterns" in spec.changes]
    if not (with_patterns and gives_sentences(first.content.get("patterns"))):
        return ()
    known = {word.casefold() for word in words_in(first)}
    words: list[str] = []
    for spec in with_patterns:
        with suppress(PdpsimError):  # it is raised again in its own phase, and with that name
            given = spec.changes["patterns"]
            if gives_sentences(given):  # They are split as the first are, unless they say not.
                given = first.content["patterns"] | given
            document = overridden(first, {"patterns": given}, spec.origins)
            words += words_in(document)
    return tuple(word for word in words if word.casefold() not in known)


def words_in(document: Document) -> tuple[str, ...]:
    """Return the vocabulary of a spec's sentences, or nothing if its patterns are not sentences."""
    any_size = Side({"words": values.AUTO})
    with quiet():
        patterns = open_patterns(document, "patterns", Expected(any_size, any_size))
    return patterns.coding.fields[0].classes if patterns and patterns.is_sentences else ()


def changed_before_training(
    model: Model, curriculum: Curriculum, overrides: Overrides, earlier: Overrides
) -> tuple[Model, Curriculum]:
    """Return the first model and the phases of an untrained net, under more overrides.

    `earlier` are those that it has had already.
    """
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
    """Return the model and the phases of a trained net, under overrides that keep its net.

    `earlier` are those that it has had since it was last trained.
    """
    model = filled_in(model)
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
    """Return a run's model and phases under overrides, where there is no spec to read again."""
    if not curriculum.phases:
        return changed_model(model, overrides, trained_rows), curriculum
    # An option for one phase wins over an option for all, whichever was given first.
    earlier_for_one = {key: value for key, value in earlier.items() if is_of_one_phase(key)}
    phases, changes = changes_by_phase(curriculum, merged(earlier_for_one, overrides))
    finished = curriculum.finished
    begun = finished + 1 if curriculum.is_under_way else finished
    ahead = changed_models_ahead(curriculum.ahead(model), changes[finished:], trained_rows)
    for number, phase in enumerate(phases):
        if number < begun:
            phases[number] = changed_for_a_restart(phase, changes[number])
        else:
            phases[number] = phase._replace(model=ahead[number - finished])
    epochs_done = 0 if "epochs" in changes[finished] else curriculum.epochs_done
    curriculum = replace(curriculum, phases=tuple(phases), epochs_done=epochs_done, written=None)
    return ahead[0], curriculum


def changed_models_ahead(
    phases: Sequence[Phase], changes: Sequence[Overrides], trained_rows: TrainedRows
) -> list[Model]:
    """Return the model of each phase that is still to be trained, under its own changes."""
    models: list[Model] = []
    for phase, overrides in zip(phases, changes, strict=False):
        with located(phase.name, phase.where):
            model = changed_model(filled_in(phase.model), overrides, trained_rows)
            if models:
                check_same_shape(models[-1], model, SAME_SIZES)
        models.append(model)
        trained_rows = rows_trained_after(Phase(model), trained_rows)
    return models


def changed_for_a_restart(phase: Phase, changes: Overrides) -> Phase:
    """Change a phase that has begun, for a later restart. It is left alone if that fails."""
    lasting = {
        key: value
        for key, value in changes.items()
        if key.partition(".")[0] not in KEYS_OF_MORE_TRAINING
    }
    if phase.model.held_out is None:  # it has nothing to choose a best by
        lasting.pop("keep", None)
    if lasting:
        with suppress(PdpsimError), quiet():
            return phase._replace(model=changed_model(filled_in(phase.model), lasting))
    return phase


def is_of_one_phase(key: str) -> bool:
    return key.startswith("phases.")


def for_every_phase(overrides: Overrides) -> dict[str, Any]:
    """Return the overrides that are not about the phases, and so hold in all of them."""
    return {key: value for key, value in overrides.items() if key.partition(".")[0] != "phases"}


def changes_by_phase(
    curriculum: Curriculum, overrides: Overrides
) -> tuple[list[Phase], list[dict[str, Any]]]:
    """Return the phases with any new lesions; and the changes to each, then to later training.

    A change to one phase holds in the next too, unless that one or an option gives the key.
    """
    common = for_every_phase(overrides)
    phases = []
    changes = []
    inherited: dict[str, Any] = {}
    for phase, own in zip(curriculum.phases, own_overrides(curriculum, overrides), strict=True):
        lesions = own.pop("lesion", phase.lesions)
        phases.append(phase._replace(lesions=lesions, own_keys=phase.own_keys.union(common, own)))
        inherited = {key: value for key, value in inherited.items() if key not in phase.own_keys}
        inherited = merged(merged(inherited, common), own)
        changes.append(inherited)
    return phases, [*changes, common]


def own_overrides(curriculum: Curriculum, overrides: Overrides) -> list[dict[str, Any]]:
    """Return, for each phase, the overrides that name it, such as `phases.second.lrate`."""
    names = [phase.name for phase in curriculum.phases]
    own: list[dict[str, Any]] = [{} for _ in names]
    for path in filter(is_of_one_phase, overrides):
        where = option_for(path)
        name, _, key = path.removeprefix("phases.").partition(".")
        key = full_key(key)
        number = names.index(find_name("phase", name, names, where))
        is_under_way = number == curriculum.finished and curriculum.is_under_way
        if number < curriculum.finished or (is_under_way and key == "lesion"):
            message = f"the phase {quoted(names[number])} has been run."
            remedy = "Add --restart, or to change the trained net, give the key by itself."
            raise PdpsimError(f"{message} {remedy}", where)
        if key == "seed":
            raise PdpsimError("a phase cannot change seed. Give it by itself.", where)
        value = overrides[path]
        own[number][key] = lesions_in(value, where) if key == "lesion" else value
    return own


def lesions_in(given: Any, where: str) -> tuple[str, ...]:
    """Read the value of a phase's `lesion`, which may be `none`."""
    if values.is_nothing(given):
        return ()
    return values.checked("lesion", values.texts, given, where)
