"""Putting a spec and its patterns together as a model: each has a say in what the other becomes.

For a new net, the patterns fix the sizes that are `auto`, the preprocessing, and some defaults.
A trained net has all those already, and its spec holds the preprocessing as its `plan`.
"""

from collections.abc import Iterable
from dataclasses import replace

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import TO_TEST, TO_TRAIN, Expected
from pdpsim.data.holdout import Holdout
from pdpsim.data.patterns import Patterns
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.model import defaults, reuse
from pdpsim.model.changed_columns import check_roles_are_kept, check_rows_are_kept
from pdpsim.model.chosen_decay import with_decay_for_update
from pdpsim.model.dataset import Dataset, coding_of, prepared_for_new_net, prepared_for_trained_net
from pdpsim.model.experiment import SECTIONS, read_experiment
from pdpsim.model.model import Model
from pdpsim.model.preprocessing import Preprocessing, read_preprocessing
from pdpsim.model.sources import expected_by, open_patterns
from pdpsim.spec.document import Document
from pdpsim.spec.each_to_each import with_single_connections
from pdpsim.spec.from_document import read_spec
from pdpsim.spec.overrides import full_key
from pdpsim.spec.schema import Spec


def assembled(
    document: Document,
    overridden_keys: Iterable[str] = (),
    old: Model | None = None,
    trained_rows: TrainedRows = NO_ROWS,
    later_words: tuple[str, ...] = (),
) -> Model:
    """Return the model of a document, which is `old` with these keys overridden, if it is given.

    No holdout takes any of `trained_rows`. Sentences get units for `later_words` as for their own.
    """
    keys = {full_key(key) for key in overridden_keys}
    if any(key.startswith("test_patterns.") for key in keys):  # one of several named sets
        keys.add("test_patterns")
    document = with_decay_for_update(with_single_connections(document), keys, old)
    spec = read_spec(document)
    if preprocessing := read_preprocessing(document, spec):
        model = model_of_trained_net(document, spec, preprocessing, keys, old, trained_rows)
    else:
        model = model_of_new_net(document, spec, keys, old, trained_rows, later_words)
    model = with_experiment(model, keys, old)
    _ = model.network  # so that its faults are found now
    return model


def with_experiment(model: Model, keys: set[str], old: Model | None) -> Model:
    """Give a model the tests and the conditions of its spec. `keys` were just overridden."""
    if model.document.content.keys().isdisjoint(SECTIONS):
        return model
    experiment = reuse.experiment_already_read(old, model, keys)
    if experiment is None:
        experiment = read_experiment(model.document, model.expected, model.data)
    return replace(model, experiment=experiment)


def model_of_new_net(
    document: Document,
    spec: Spec,
    keys: set[str],
    old: Model | None,
    trained_rows: TrainedRows,
    later_words: tuple[str, ...],
) -> Model:
    """Read a spec's patterns, and fill in all that depends on them. `keys` were just overridden."""
    expected = expected_by(spec)._replace(later_words=later_words)
    kept = reuse.patterns_already_read(old, document, expected, keys)
    patterns = kept.patterns or open_training_patterns(document, spec, expected)
    spec = defaults.with_sizes(spec, patterns, document)
    as_training_file = expected_by(spec, coding_of(patterns))
    held_out = kept.held_out
    if not held_out and not reuse.holdout_still_wins(old, spec, keys):
        held_out = open_patterns(document, "test_patterns", as_training_file, patterns)
    spec, as_read = with_one_held_out_set(document, spec, Dataset(patterns, held_out), keys)

    is_table = defaults.follows_data(spec, patterns)
    spec = defaults.with_defaults(spec, patterns, is_table)
    data = reuse.dataset_already_prepared(old, as_read, spec)
    if data is None:
        data = prepared_for_new_net(as_read, spec, holdout_of(document, spec, old, trained_rows))
    if is_table:
        spec = defaults.with_rate(spec, data)
    spec = defaults.with_decay(spec, data, is_table, document)
    return Model(document, spec, data, as_read=as_read, read_for=expected)


def open_training_patterns(document: Document, spec: Spec, expected: Expected) -> Patterns | None:
    """Read a new net's training patterns. If they fit only with one more output, say which."""
    try:
        return open_patterns(document, "patterns", expected)
    except PdpsimError as error:
        from pdpsim.model.unmarked_outputs import check_outputs_are_marked

        check_outputs_are_marked(document, spec, error)
        raise


def model_of_trained_net(
    document: Document,
    spec: Spec,
    preprocessing: Preprocessing,
    keys: set[str],
    old: Model | None,
    trained_rows: TrainedRows,
) -> Model:
    """Give a trained net its patterns: those of `old`, unless `keys` name others."""
    check_roles_are_kept(document, spec, preprocessing.coding, keys)
    kept = old.data if old else Dataset()
    patterns = kept.patterns
    if "patterns" in keys or not patterns:
        # An option may give patterns only to have them tested.
        purpose = TO_TEST if document.origin("patterns").is_option else TO_TRAIN
        expected = expected_by(spec, preprocessing.coding)._replace(purpose=purpose)
        patterns = open_patterns(document, "patterns", expected)
    elif old:
        check_rows_are_kept(document, spec, old.spec)
    spec = defaults.with_sizes(spec, patterns, document)
    held_out = kept.held_out
    if "test_patterns" in keys or not held_out:
        as_training_file = expected_by(spec, preprocessing.coding)
        held_out = open_patterns(document, "test_patterns", as_training_file, patterns)
    is_split = kept.is_split and patterns is kept.patterns and held_out is kept.held_out
    as_read = Dataset(patterns, held_out, is_split)
    spec, as_read = with_one_held_out_set(document, spec, as_read, keys, goes_on=old is not None)
    check_preparation_is_kept(document, spec, preprocessing, old if is_split else None)
    spec = defaults.with_training(spec, scale=preprocessing.scale)

    # A trained net is often given a file only to be tested on it, and then none of it is held out.
    holdout = None
    if not is_split and (old is None or "holdout" in keys):
        holdout = holdout_of(document, spec, old, trained_rows)
    data = prepared_for_trained_net(as_read, spec, holdout, preprocessing)
    spec = defaults.with_decay(spec, data, is_table=False, document=document)
    return Model(document, spec, data, reuse.lrate_still_valid(old, keys))


def holdout_of(
    document: Document, spec: Spec, old: Model | None, trained_rows: TrainedRows
) -> Holdout | None:
    """Return the holdout that a spec asks for, if any. It prefers the rows that `old` held out."""
    training = spec.training
    if not training.holdout:
        return None
    where = document.where("training", "holdout")
    held_before = old.held_out if old else None
    return Holdout(training.holdout, training.holdout_seed, where, trained_rows, held_before)


def with_one_held_out_set(
    document: Document, spec: Spec, as_read: Dataset, keys: set[str], goes_on: bool = False
) -> tuple[Spec, Dataset]:
    """Choose between `holdout` and `test_patterns`, if a spec has both. An option wins.

    If a trained net `goes_on`, only the `keys` that were just overridden count as options.
    """
    if not (spec.training.holdout and as_read.held_out) or as_read.is_split:
        return spec, as_read
    holdout_is_option = "holdout" in keys
    file_is_option = "test_patterns" in keys
    if not goes_on:
        holdout_is_option |= document.origin("training", "holdout").is_option
        file_is_option |= document.origin("test_patterns").is_option
    if holdout_is_option and not file_is_option:
        return spec, replace(as_read, held_out=None)
    if file_is_option and not holdout_is_option:
        return defaults.with_training(spec, holdout=0.0), as_read
    if goes_on and not holdout_is_option:  # it has new patterns, beside those that it held out
        return spec, as_read
    message = "`holdout` and `test_patterns` each give the held-out patterns. Keep one."
    raise PdpsimError(message, document.where("training", "holdout"))


def check_preparation_is_kept(
    document: Document, spec: Spec, preprocessing: Preprocessing, split_by: Model | None
) -> None:
    """Refuse to change a trained net's scaling, or the holdout that `split_by` has taken."""
    changed = []
    if spec.training.scale not in ("auto", preprocessing.scale):
        changed.append("scale")
    if split_by:
        for key in ("holdout", "holdout_seed"):
            if getattr(spec.training, key) != getattr(split_by.training, key):
                changed.append(key)
    if changed:
        reason = "the patterns of a trained net were prepared under it"
        message = f"{changed[0]} cannot change, as {reason}."
        remedy = "Train the first spec afresh, with this setting."
        raise PdpsimError(f"{message} {remedy}", document.where("training", changed[0]))
