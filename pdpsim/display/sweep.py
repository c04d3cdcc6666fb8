"""What `sweep` prints: a row for each combination of settings."""

from collections.abc import Iterator
from typing import Any

from pdpsim.base.errors import counted, listed
from pdpsim.display.heading import heading
from pdpsim.display.page import (
    BAD,
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    Verbatim,
    text_column,
    tss_text,
)
from pdpsim.model.criterion import may_stop_early
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.grid import HELD_OUT_FIELDS
from pdpsim.sweeps.sweep import Sweep

NAMED_FIGURES = {
    "epochs": ("median epochs", "{:.0f}"),
    "test_tss": ("median tss", "{:.4f}"),
    "test_percent_correct": ("median correct", "{:.1f}%"),
}


def short_key(key: str) -> str:
    return key.removeprefix("layers.").removeprefix("connections.").removeprefix("phases.")


def whole(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"


def summary_table(summary: list[dict[str, Any]], by_fit: bool) -> Table:
    """Runs that are judged by their fit are seldom solved, so then nothing is said of that."""

    def column(heading: str, group: str, text: Any) -> Column:
        return Column(heading, [text(row) for row in summary], group)

    def between(key: str, scale: int) -> Any:
        return lambda row: (
            "-" if None in row[key] else "-".join(whole(scale * end) for end in row[key])
        )

    keys = list(summary[0]["settings"])
    columns = [
        text_column(short_key(key), (setting_text(row["settings"][key]) for row in summary))
        for key in keys
    ]
    columns += [
        column("runs", "", lambda row: str(row["runs"])),
        column("n", "solved", lambda row: str(row["solved"])),
        column("95% CI", "solved", lambda row: between("solved_interval", 100)(row) + "%"),
        column("div.", "", lambda row: str(row["diverged"])),
        column("median", "epochs if solved", lambda row: whole(row["median_epochs"])),
        column("Q1-Q3", "epochs if solved", between("quartile_epochs", 1)),
        column("tss", "median", lambda row: tss_text(row["median_final_tss"])),
    ]
    if by_fit and not any(row["solved"] for row in summary):
        columns = [each for each in columns if "solved" not in each.group]
    shown = ("median_epochs", "median_final_tss")
    others = [key[7:] for key in summary[0] if key.startswith("median_") and key not in shown]
    for key in (key for key in others if key not in HELD_OUT_FIELDS):
        field, _, name = key.partition(".")
        group, form = (
            NAMED_FIGURES.get(field, ("median", "{:.4g}")) if name else ("median", "{:.4g}")
        )
        columns += median_column(summary, key, key if group == "median" else name, group, form)
    if any(key.startswith("test_tss.") for key in others):
        return Table("", columns, fixed=len(keys))
    if "median_test_tss" in summary[0]:
        columns.append(
            column("tss", "held-out median", lambda row: tss_text(row["median_test_tss"]))
        )
    for key, name, form in (("percent_correct", "correct", "{:.1f}%"), ("rmse", "RMSE", "{:.5g}")):
        columns += median_column(summary, f"test_{key}", name, "held-out median", form)
    return Table("", columns, fixed=len(keys))


def median_column(
    summary: list[dict[str, Any]], key: str, heading: str, group: str, form: str
) -> list[Column]:
    """One; or none, if no row has that figure."""
    figures = [row.get(f"median_{key}") for row in summary]
    cells = ["-" if figure is None else form.format(figure) for figure in figures]
    return [] if set(figures) == {None} else [Column(heading, cells, group)]


def sweep_page(sweep: Sweep) -> Page:
    grid, summary = sweep.grid, sweep.summary
    limits = sorted({row["epoch_limit"] for row in summary})
    seeds = f"{counted(len(grid.seeds), 'seed')}" + f" ({grid.seeds[0]} to {grid.seeds[-1]})" * (
        len(grid.seeds) > 1
    )
    is_by_fit = all(cell.model.is_judged_by_fit for cell in grid.cells)
    is_aimless = all(
        (last.model.spec.is_unsupervised or last.name) and not may_stop_early(last.model)
        for last in (cell.phases[-1] for cell in grid.cells)
    )
    after = f", going on from epoch {grid.run.epochs:,}" if grid.run.epochs else ""
    unit = "epoch" if limits == [1] else "epochs"
    page = heading(*(cell.model for cell in grid.cells), without=("seed", *grid.keys))
    if phases := grid.phase_names:
        page.append(
            Paragraph(
                f"Phases: {', '.join(phases)}. Above is the first; results are the last's.",
                QUIET,
            )
        )
    page.append(
        Paragraph(
            f"{seeds}, with a limit of {listed((f'{n:,}' for n in limits), 'or')} {unit}{after}",
            QUIET,
        )
    )
    page.append(summary_table(summary, is_aimless or is_by_fit))
    if len({cell.model.scaling.targets.spreads.tobytes() for cell in grid.cells}) > 1:
        page.append(
            Paragraph(
                "The targets are not scaled alike, so tss is in other units in some rows.", QUIET
            )
        )
    if sweep.done < sweep.outcomes.size:
        page.append(
            Paragraph(f"Interrupted after {sweep.done:,} of {sweep.outcomes.size:,} runs.", BAD)
        )
    if notice := sameness_notice(sweep):
        page.append(Paragraph(notice, BAD))
    if not (is_aimless or is_by_fit) and (replay := sweep.replay()):
        page += [
            Paragraph("To replay a run that was not solved:"),
            Verbatim([f"  {replay}"]),
        ]
    return page


def sameness_notice(sweep: Sweep) -> str | None:
    alike = sum(not cell.is_random for cell in sweep.grid.cells)
    if not alike or len(sweep.grid.seeds) == 1:
        return None
    where = "" if alike == len(sweep.grid.cells) else f" in {alike} of these rows"
    remedy = " To draw new weights, add --restart." * bool(sweep.grid.run.epochs)
    return (
        f"Nothing is random{where} (start weights, order, noise), so the seeds cannot differ: each"
        f" gives the same run.{remedy}"
    )


def curve_rows(sweep: Sweep) -> Iterator[tuple[Any, ...]]:
    every, has_phases = sweep.all_curves, bool(sweep.grid.phase_fields)
    names = [f"mean_{name}" for name in (every[0].series if every else ["tss"])]
    names += [f"patterns_in_{name}" for name in (every[0].sizes if every else ())]
    yield *sweep.grid.keys, *["phase"] * has_phases, "epoch", *names
    for curves in every:
        settings = [setting_text(value) for value in curves.settings.values()]
        columns = [
            each.tolist()
            for each in (curves.epochs, *curves.series.values(), *curves.sizes.values())
        ]
        yield from (
            (*settings, *row) for row in zip(*[curves.phases] * has_phases, *columns, strict=True)
        )
