"""`pdpsim report`: one HTML page, of a worksheet or about a run."""

from pathlib import Path
from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.confinement import refuse_in_worksheet
from pdpsim.base.errors import notice
from pdpsim.base.files import read_text
from pdpsim.base.safe_writing import REPORT, check_output, write_text
from pdpsim.cli.base import FAILED, Command
from pdpsim.cli.options import (
    MORE_OPTIONS,
    SPEC_OPTIONS,
    Value,
    open_trained,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.cli.testing_options import input_option, only_option
from pdpsim.display.live import progress_bar
from pdpsim.display.report import report
from pdpsim.spec.values import between

WORKSHEET_ENDINGS = (".md", ".markdown", ".md.txt")  # Notepad adds the .txt
MOST_SECONDS = 86_400


@click.command("report", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model", metavar="WORKSHEET.md|MODEL")
@click.option("--out", type=Path, required=True, metavar="FILE.html", help="The page to write.")
@click.option(
    "--time-limit",
    type=Value("seconds", between(0, MOST_SECONDS, without=0)),
    help=f"Stop a worksheet after so long; by default {limits.WORKSHEET_SECONDS} seconds.",
)
@only_option
@input_option
@trained_options
@spec_options()
def command(model: str, out: Path, time_limit: float | None, **options: Any) -> None:
    """Write one HTML page: of a worksheet, or about a run.

    A worksheet's page has its prose, with what each of its commands prints or draws. A run's has
    its spec, command, verdict, tables and figures. MODEL is a saved run, or a spec.

    \b
    Examples:
      pdpsim report xor --train --out xor.html
      pdpsim report animals --input wren --out wren.html
    """
    check_output(out, REPORT, [Path(model)])
    if model.lower().endswith(WORKSHEET_ENDINGS):
        unused = (*SPEC_OPTIONS, "train", "at", "only", "inputs")
        warn_of_unused(unused, "a worksheet's commands have their own options")
        report_worksheet(Path(model), out, time_limit or limits.WORKSHEET_SECONDS)
        return
    warn_of_unused(["time_limit"], "this is not a worksheet")
    chosen = {"only": options["only"], "inputs": options["inputs"] or None}

    def rehearse(run: Run) -> None:
        if run.model.spec.settling:
            run.settle(**chosen)
        else:
            run.test(**chosen)

    run = open_trained(model, options, form="page", refuse_untrained=True, rehearse=rehearse)
    report(run, out, **chosen)
    notice(f"Wrote {out}.")


def report_worksheet(path: Path, out: Path, seconds: float) -> None:
    """Run a worksheet and write its page. If any of its steps failed, say so, and exit with 1."""
    from pdpsim.cli.worksheet.page import summary, worksheet_html
    from pdpsim.cli.worksheet.reading import read_worksheet
    from pdpsim.cli.worksheet.supervising import outcomes_of

    refuse_in_worksheet("run a worksheet", "Type this command in a terminal instead.")
    worksheet = read_worksheet(read_text(path, limits.WORKSHEET_BYTES, keeps_fences=True))
    steps = worksheet.steps
    outcomes = []
    with progress_bar() as update:
        for outcome in outcomes_of(steps, path.parent, seconds):
            outcomes.append(outcome)
            update(len(outcomes), len(steps), f"step {len(outcomes)} of {len(steps)}")
    write_text(out, worksheet_html(worksheet, outcomes, path))
    for step, outcome in zip(steps, outcomes, strict=True):
        if outcome.has_failed:
            notice(f"{path}:{step.line}: {outcome.error_message}")
    notice(f"Wrote {out}. {summary(steps, outcomes)}")
    if any(outcome.status for outcome in outcomes):
        raise click.exceptions.Exit(FAILED)
