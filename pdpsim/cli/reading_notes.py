"""Saying what was chosen or left out in reading a pattern file, whatever a command prints."""

from collections.abc import Iterable

from pdpsim.base import bundled
from pdpsim.base.errors import notice
from pdpsim.data.patterns import Patterns
from pdpsim.display.heading import what_was_read
from pdpsim.model.model import Model


def say_how_read(
    models: Iterable[Model], already_said: Iterable[Model] = (), has_folds: bool = False
) -> None:
    """Give a notice for each file of these models that took any choice to read.

    The files of the models in `already_said` are passed over, as a heading has told of them.
    With folds, the count is that of the first fold, which the notice says.
    """
    said = {reading_of(patterns) for model in already_said for patterns in files_of(model)}
    for model in models:
        for patterns in files_of(model) + model.experiment.pattern_sets:
            is_bundled = patterns.path and patterns.path.parent == bundled.PATTERNS
            if patterns.notes and not is_bundled and reading_of(patterns) not in said:
                said.add(reading_of(patterns))
                text = f"{what_was_read(patterns)}."
                if has_folds and model.held_out and patterns is model.patterns:
                    text += f" The first fold holds out {len(model.held_out):,} more."
                notice(text)


def files_of(model: Model) -> list[Patterns]:
    """Return a model's sets of patterns, but for a holdout, which has no file of its own."""
    sets = [model.patterns] if model.data.is_split else [model.patterns, model.held_out]
    return [patterns for patterns in sets if patterns]


def reading_of(patterns: Patterns) -> object:
    """Return what tells one reading of a file from another, whichever of its rows are in use."""
    return patterns.source, patterns.notes, patterns.target_columns
