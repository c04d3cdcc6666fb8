"""Cross-validation: how many folds a sweep has, and its held-out scores over all of them.

A fold's runs are those of `holdout: fold 2 of 5`, so each can be made again by itself.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.api.run import Run
from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, quoted, warn
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import option_for

TESTED = "patterns_tested"  # the field of a run's row that says how much its scores weigh
POOLED_FROM = ("test_tss", "test_percent_correct", TESTED)


def gives_held_out(key: str) -> bool:
    """True for a key that says what is held out, such as `holdout` or `test_patterns.AB`."""
    if key.startswith("phases."):
        key = key.split(".", 2)[-1]
    return key.partition(".")[0] in ("holdout", "test_patterns")


def check_is_new(run: Run, where: str) -> None:
    """Refuse a net whose weights or scaling have come from patterns that a fold would hold out."""
    if not run.progress.is_as_drawn or "plan" in run.model.document.content:
        raise PdpsimError(
            "each fold needs a new net, but this one has its weights or its scaling from earlier"
            " training. Give the spec that it was first trained from.",
            where,
        )


def fold_count(
    document: Document, option: Any, in_spec: Any, varied_by_option: Iterable[str]
) -> tuple[int, str]:
    """Return the number of folds, or 0 if there are none; and the place where it was given.

    Folds, `holdout` and `test_patterns` each give the held-out patterns, and an option wins.
    """
    rivals = [option_for(key) for key in document.options if gives_held_out(key)]
    rivals += [f"--vary {key}" for key in varied_by_option if gives_held_out(key)]
    if option is not None:
        if rivals:
            raise PdpsimError(f"--folds and {rivals[0]} each give the held-out patterns. Keep one.")
        return values.checked("folds", values.whole(2), option, "--folds"), "--folds"
    if rivals or values.is_nothing(in_spec):
        return 0, ""
    where = document.where("sweep", "folds")
    return values.checked("folds", values.whole(2), in_spec, where), where


def check_phases_keep_the_fold(phases: Sequence[Phase]) -> None:
    """Refuse a phase that would be tested on a file of its own, and so not on its fold."""
    for phase in phases:
        if not phase.model.data.is_split:
            raise PdpsimError(
                f"the phase {quoted(phase.name)} has its own test_patterns, but the folds give"
                " the held-out patterns. Remove them from the phase.",
                phase.where,
            )


def warn_unless_all_are_held_out(models: Sequence[Model]) -> None:
    """Warn if the folds do not cover their patterns. `models` has each fold's last phase."""
    sizes = [len(model.held_out or ()) for model in models]
    total = len(models[0].need_patterns()) + sizes[0]
    if sum(sizes) != total:
        warn(
            f"The folds hold out {sum(sizes):,} patterns in all, though the last phase has"
            f" {total:,}, as a pattern that an earlier phase trained on cannot be held out."
        )


def tested_count(model: Model) -> int:
    """Return how many held-out patterns count in a score. Those that lack targets do not."""
    held_out = model.held_out
    assert held_out
    if held_out.is_sentences or model.spec.is_unsupervised:
        return len(held_out)
    return int(np.count_nonzero(~np.isnan(held_out.targets).all(axis=1)))


def pooled_scores(columns: dict[str, NDArray[Any]], is_kept: Flags) -> dict[str, float | None]:
    """Return the scores of all the held-out answers of the kept runs, taken as one test.

    A median would not do: when a fold has one pattern, each run is either 0% or 100% correct.
    """

    def mean_by_pattern(figures: NDArray[Any]) -> float | None:
        counts = columns[TESTED]
        is_counted = is_kept & (counts > 0) & np.isfinite(figures)
        if not is_counted.any():
            return None
        return float(np.average(figures[is_counted], weights=counts[is_counted]))

    tss_per_pattern = columns["test_tss"] / np.maximum(columns[TESTED], 1)
    scores = {
        "pooled_test_tss_per_pattern": mean_by_pattern(tss_per_pattern),
        "pooled_test_percent_correct": mean_by_pattern(columns["test_percent_correct"]),
    }
    if "test_rmse" in columns:
        mean_square = mean_by_pattern(columns["test_rmse"] ** 2)
        scores["pooled_test_rmse"] = None if mean_square is None else mean_square**0.5
    return scores
