"""Putting a spec and its patterns together: each has a say in what the other becomes."""

from dataclasses import replace

from pdpsim.base.errors import PdpsimError
from pdpsim.data.holdout import Holdout
from pdpsim.data.trained_rows import TrainedRows
from pdpsim.engine import OUTPUT
from pdpsim.model import defaults
from pdpsim.model.dataset import Dataset, Sets, expected_by, plan_of, prepared, reread
from pdpsim.model.preprocessing import Fitted, read_plan
from pdpsim.spec.document import Document
from pdpsim.spec.reading import read_spec
from pdpsim.spec.schema import Spec

Assembled = tuple[Spec, Dataset]
HOLDOUT_KEYS = ("holdout", "holdout_seed")


def with_patterns(
    document: Document,
    keys: set[str],
    old: Assembled | None,
    trained_rows: TrainedRows,
    later_words: tuple[str, ...],
) -> Assembled:
    """`keys` are those that have been overridden since `old` was made.

    A spec with a `plan` is of a trained net: its columns, scaling and defaults stay as they are.
    """
    spec = read_spec(document)
    fixed = read_plan(document, spec)
    spec, given = read_sets(document, spec, fixed, keys, old, later_words)
    if given.test_patterns and not given.is_split and spec.training.holdout:
        spec, given = one_held_out_set(document, spec, given, keys, bool(fixed and old))
    is_table = not fixed and defaults.follows_data(spec, given.patterns)
    if fixed:
        check_stays_fixed(document, spec, fixed, given, old)
        spec = defaults.with_training(spec, scale=fixed.scale)
    else:
        spec = defaults.with_defaults(spec, given.patterns, is_table)
    t = spec.training
    # A trained net is often given a file only to be tested on it, and then none of it is held out.
    splits = t.holdout > 0 and not given.is_split and (not (fixed and old) or "holdout" in keys)
    activations = [layer.activation for layer in spec.having(OUTPUT)]
    made_with = (t.holdout, t.holdout_seed, t.scale, spec.columns.missing, *activations)
    if old and not fixed and old[1].made_with == made_with and is_same(old[1].given, given):
        data = old[1]  # the cells of a sweep share one copy
    else:
        holdout = None
        if splits:
            where = document.where("training", "holdout")
            held_before = old[1].test_patterns if old else None
            holdout = Holdout(t.holdout, t.holdout_seed, where, trained_rows, held_before)
        data = prepared(given, spec, fixed, holdout)
        data = replace(data, made_with=made_with)
    return defaults.with_rate(spec, data) if is_table else spec, data


def is_same(a: Sets, b: Sets) -> bool:
    return a.patterns is b.patterns and a.test_patterns is b.test_patterns


def read_sets(
    document: Document,
    spec: Spec,
    fixed: Fitted | None,
    keys: set[str],
    old: Assembled | None,
    later_words: tuple[str, ...],
) -> tuple[Spec, Sets]:
    """With the spec's `auto` sizes filled in."""
    kept = Sets()
    if old:
        data = old[1]
        kept = Sets(data.patterns, data.test_patterns, data.is_split) if fixed else data.given
    expected = expected_by(spec, fixed and fixed.plan)._replace(later_words=later_words)
    # What was read still holds, unless the sides of the net or what is said of the columns differ.
    holds = old is not None and (bool(fixed) or expected == kept.expected)
    patterns = None if "patterns" in keys else kept.patterns
    if not (holds and patterns):
        patterns = reread(document, "patterns", expected, patterns)
    spec = defaults.with_sizes(spec, patterns, document)
    held_out = None if "test_patterns" in keys else kept.test_patterns
    if not (holds and held_out and (fixed or patterns is kept.patterns)):
        later = expected_by(spec, fixed.plan if fixed else plan_of(patterns))
        held_out = reread(document, "test_patterns", later, held_out)
    is_split = kept.is_split and patterns is kept.patterns and held_out is kept.test_patterns
    return spec, Sets(patterns, held_out, is_split, expected)


def one_held_out_set(
    document: Document, spec: Spec, given: Sets, keys: set[str], is_trained: bool
) -> tuple[Spec, Sets]:
    """Of `holdout` and `test_patterns`, an option takes the place of what the spec has."""
    by_holdout, by_file = (
        key in keys or (not is_trained and document.where(*path).startswith("--"))
        for key, path in (
            ("holdout", ("training", "holdout")),
            ("test_patterns", ("test_patterns",)),
        )
    )
    if by_holdout != by_file:
        if by_holdout:
            return spec, replace(given, test_patterns=None)
        return defaults.with_training(spec, holdout=0.0), given
    if by_holdout or not is_trained:
        message = "`holdout` and `test_patterns` each give the held-out patterns. Keep one."
        raise PdpsimError(message, document.where("training", "holdout"))
    return spec, given


def check_stays_fixed(
    document: Document, spec: Spec, fixed: Fitted, given: Sets, old: Assembled | None
) -> None:
    new, was = spec.training, old[0].training if old else spec.training
    changed = [] if new.scale in ("auto", fixed.scale) else ["scale"]
    changed += [k for k in HOLDOUT_KEYS if given.is_split and getattr(new, k) != getattr(was, k)]
    if changed:
        message = (
            f"{changed[0]} cannot change, as the patterns of a trained net were prepared under it."
        )
        remedy = "Train the first spec afresh, with this setting."
        raise PdpsimError(f"{message} {remedy}", document.where("training", changed[0]))
