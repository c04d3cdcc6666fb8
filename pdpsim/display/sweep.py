"""What `sweep` prints: a row for each combination of settings."""

from collections.abc import Iterator
from typing import Any

from pdpsim.base.errors import counted, listed
from pdpsim.display.heading import heading, settings_line, title, what_was_read
from pdpsim.display.page import (
    BAD,
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    Verbatim,
    tss_text,
)
from pdpsim.display.sweep_tests import setting_columns, tests_summary_page
from pdpsim.model.criterion import may_stop_early
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.grid import HELD_OUT_FIELDS, Grid
from pdpsim.sweeps.sweep import Sweep

# Some figures are kept for each phase or test set, under such keys as `epochs.first` and
# `test_tss.AB`. These are the heading above each family of them, and the format of their cells.
NAMED_FIGURES = {
    "epochs": ("median epochs", "{:.0f}"),
    "test_tss": ("median tss", "{:.4f}"),
    "test_percent_correct": ("median correct", "{:.1f}%"),
}
# The scores of all the folds together, by key: each one's heading, and the format of its cells.
POOLED_FIGURES = {
    "pooled_test_tss_per_pattern": ("tss/pattern", "{:.4f}"),
    "pooled_test_percent_correct": ("correct", "{:.1f}%"),
    "pooled_test_rmse": ("RMSE", "{:.5g}"),
}

Summary = list[dict[str, Any]]  # a row of figures for each combination of settings


def sweep_page(sweep: Sweep) -> Page:
    """Return the page of a sweep: what was run, the table of medians, and any notices."""
    grid = sweep.grid
    summary = sweep.summary
    models = [grid.combinations[indexes.start].model for indexes in grid.summary_rows]
    aims_to_solve = is_meant_to_be_solved(grid)

    page = folds_heading(grid) if grid.folds else heading(*models, without=("seed", *grid.keys))
    if grid.phase_names:
        phases = ", ".join(grid.phase_names)
        notice = f"Phases: {phases}. The settings above are those of the first phase."
        notice += " The results below come after the last."
        page.append(Paragraph(notice, QUIET))
    page.append(Paragraph(seeds_and_limits_text(grid, summary), QUIET))
    if not is_only_tested(grid):
        page.append(summary_table(summary, aims_to_solve))
    if grid.design:
        page += tests_summary_page(grid.design, summary)

    if len({model.scaling.targets.spreads.tobytes() for model in models}) > 1:
        notice = "The targets are not scaled alike, so tss is in other units in some rows."
        page.append(Paragraph(notice, QUIET))
    if sweep.done < sweep.outcomes.size:
        notice = f"Interrupted after {sweep.done:,} of {sweep.outcomes.size:,} runs."
        page.append(Paragraph(notice, BAD))
    if sameness := sameness_notice(sweep):
        page.append(Paragraph(sameness, BAD))
    if aims_to_solve and (command := sweep.replay()):
        page += [Paragraph("To replay a run that was not solved:"), Verbatim([f"  {command}"])]
    return page


def folds_heading(grid: Grid) -> Page:
    """Return the top of the page for a sweep with folds, which tells of the file as a whole."""
    models = [combination.model for combination in grid.combinations]
    page: Page = [title(models[0]), settings_line(*models, without=("seed", *grid.keys))]
    files = {what_was_read(model.as_read.patterns) for model in models if model.as_read.patterns}
    if len(files) == 1:
        page.append(Paragraph(files.pop(), QUIET))
    page.append(Paragraph(f"held out: each of {grid.folds:,} folds in turn", QUIET))
    return page


def is_only_tested(grid: Grid) -> bool:
    """True if the nets are given tests, and no epochs."""
    return grid.design is not None and not any(each.epoch_limit for each in grid.combinations)


def is_meant_to_be_solved(grid: Grid) -> bool:
    """True if meeting the criterion is the point of a sweep's runs.

    It is not if they are all judged by their fit. Nor is it if they all run to a set length, in
    an unsupervised net or in a last phase.
    """
    if is_only_tested(grid):
        return False
    if all(combination.model.is_judged_by_fit for combination in grid.combinations):
        return False
    for combination in grid.combinations:
        last_phase = combination.phases[-1]
        is_plain_training = not last_phase.name and not last_phase.model.spec.is_unsupervised
        if is_plain_training or may_stop_early(last_phase.model):
            return True
    return False


def seeds_and_limits_text(grid: Grid, summary: Summary) -> str:
    """Say which seeds were run, and for how many epochs at most."""
    text = counted(len(grid.seeds), "seed")
    if len(grid.seeds) > 1:
        text += f" ({grid.seeds[0]} to {grid.seeds[-1]})"
    if grid.folds:
        text += " for each fold"
    if is_only_tested(grid):
        return f"{text}, with no training"
    limits = sorted({row["epoch_limit"] for row in summary})
    numbers = listed((f"{limit:,}" for limit in limits), "or")
    noun = "epoch" if limits == [1] else "epochs"
    text += f", with a limit of {numbers} {noun}"
    if grid.run.epochs:
        text += f", going on from epoch {grid.run.epochs:,}"
    return text


def sameness_notice(sweep: Sweep) -> str | None:
    """Return a warning if some combinations give the same run for every seed; or else None."""
    grid = sweep.grid
    by_row = [grid.combinations[indexes.start] for indexes in grid.summary_rows]
    not_random = [combination for combination in by_row if not combination.is_random]
    if not not_random or len(grid.seeds) == 1 or (grid.design and grid.design.is_random):
        return None
    where = "" if len(not_random) == len(by_row) else f" in {len(not_random)} of these rows"
    remedy = " To draw new weights, add --restart." if grid.run.epochs else ""
    return (
        f"Nothing is random{where} (start weights, order, noise), so the seeds cannot differ: each"
        f" gives the same run.{remedy}"
    )


def whole_number_text(value: float | None) -> str:
    """Write a value as a whole number, or as a dash if it is None."""
    return "-" if value is None else f"{value:.0f}"


def interval_text(ends: list[Any], scale: int = 1) -> str:
    """Write an interval as two whole numbers, such as "12-30", or as a dash if an end is None."""
    if None in ends:
        return "-"
    low, high = ends
    return f"{whole_number_text(scale * low)}-{whole_number_text(scale * high)}"


def summary_table(summary: Summary, aims_to_solve: bool) -> Table:
    """Return the table of a sweep: the settings that were varied, and then the results.

    If the runs were not meant to be solved, and none was, the columns about that are left out.
    """
    keys = list(summary[0]["settings"])
    columns = setting_columns([row["settings"] for row in summary])
    runs = Column("runs", [str(row["runs"]) for row in summary])
    diverged = Column("div.", [str(row["diverged"]) for row in summary])
    if aims_to_solve or any(row["solved"] for row in summary):
        columns += [runs, *solved_columns(summary), diverged, *epochs_columns(summary)]
    else:
        columns += [runs, diverged]
    columns.append(Column("tss", [tss_text(row["median_final_tss"]) for row in summary], "median"))
    columns += further_columns(summary)
    # Named test sets have their own columns, which take the place of those for all the sets.
    has_named_sets = any(key.startswith("median_test_tss.") for key in summary[0])
    if POOLED_FIGURES.keys() & summary[0].keys():
        columns += pooled_columns(summary)
    elif not has_named_sets:
        columns += held_out_columns(summary)
    return Table("", columns, fixed=len(keys))


def solved_columns(summary: Summary) -> list[Column]:
    """Return columns of how many runs were solved, and the confidence interval of their share."""
    intervals = [interval_text(row["solved_interval"], scale=100) + "%" for row in summary]
    return [
        Column("n", [str(row["solved"]) for row in summary], "solved"),
        Column("95% CI", intervals, "solved"),
    ]


def epochs_columns(summary: Summary) -> list[Column]:
    """Return columns of the median and the quartiles of the epochs that the solved runs took."""
    group = "epochs if solved"
    return [
        Column("median", [whole_number_text(row["median_epochs"]) for row in summary], group),
        Column("Q1-Q3", [interval_text(row["quartile_epochs"]) for row in summary], group),
    ]


def further_columns(summary: Summary) -> list[Column]:
    """Return a column for each figure of a phase, of a named test set, or of a user's measure."""
    figures = [key.removeprefix("median_") for key in summary[0] if key.startswith("median_")]
    columns = []
    for figure in figures:
        if figure in ("epochs", "final_tss", *HELD_OUT_FIELDS):
            continue
        family, _, name = figure.partition(".")
        if name and family in NAMED_FIGURES:
            group, form = NAMED_FIGURES[family]
            columns += median_column(summary, figure, name, group, form)
        else:
            columns += median_column(summary, figure, figure, "median", "{:.4g}")
    return columns


def held_out_columns(summary: Summary) -> list[Column]:
    """Return columns of whichever scores the held-out patterns have."""
    group = "held-out median"
    columns = []
    if "median_test_tss" in summary[0]:
        columns.append(Column("tss", [tss_text(row["median_test_tss"]) for row in summary], group))
    columns += median_column(summary, "test_percent_correct", "correct", group, "{:.1f}%")
    columns += median_column(summary, "test_rmse", "RMSE", group, "{:.5g}")
    return columns


def pooled_columns(summary: Summary) -> list[Column]:
    """Return columns of whichever scores the held-out patterns of all the folds have together."""
    columns = []
    for key, (name, form) in POOLED_FIGURES.items():
        columns += column_if_any(summary, key, name, "held out, all folds", form)
    return columns


def median_column(
    summary: Summary, figure: str, heading: str, group: str, form: str
) -> list[Column]:
    """Return a list of one column, with a figure's medians; or of none, if no row has it."""
    return column_if_any(summary, f"median_{figure}", heading, group, form)


def column_if_any(summary: Summary, key: str, heading: str, group: str, form: str) -> list[Column]:
    """Return a list of one column, with a key's values; or of none, if no row has a value."""
    figures = [row.get(key) for row in summary]
    if all(figure is None for figure in figures):
        return []
    cells = ["-" if figure is None else form.format(figure) for figure in figures]
    return [Column(heading, cells, group)]


def curve_rows(sweep: Sweep) -> Iterator[tuple[Any, ...]]:
    """Yield the CSV of `--curves`: a row for each epoch of each combination, with its mean tss."""
    all_curves = sweep.all_curves
    has_phases = bool(sweep.grid.phase_fields)
    header = list(sweep.grid.keys)
    if has_phases:
        header.append("phase")
    header.append("epoch")
    if all_curves:
        header += [f"mean_{name}" for name in all_curves[0].series]
        header += [f"patterns_in_{name}" for name in all_curves[0].sizes]
    else:
        header.append("mean_tss")
    yield tuple(header)

    for curves in all_curves:
        settings = [setting_text(value) for value in curves.settings.values()]
        arrays = (curves.epochs, *curves.series.values(), *curves.sizes.values())
        columns = [array.tolist() for array in arrays]
        if has_phases:
            columns.insert(0, curves.phases)
        for row in zip(*columns, strict=True):
            yield (*settings, *row)
