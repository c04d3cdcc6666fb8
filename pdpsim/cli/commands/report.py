"""`pdpsim report`: one HTML page about a run."""

from pathlib import Path
from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.base.safe_writing import REPORT, check_output
from pdpsim.cli.base import Command
from pdpsim.cli.options import MORE_OPTIONS, open_trained, spec_options, trained_options
from pdpsim.display.report import report


@click.command("report", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option("--out", type=Path, required=True, metavar="FILE.html", help="The page to write.")
@trained_options
@spec_options()
def command(model: str, out: Path, **options: Any) -> None:
    """Write one HTML page about a run: its spec, command, verdict, tables and figures.

    MODEL is a saved run, or a spec with --train.

    \b
    Example:
      pdpsim report xor --train --out xor.html
    """
    check_output(out, REPORT, [Path(model)])
    run = open_trained(model, options, form="page", refuse_untrained=True, rehearse=Run.test)
    report(run, out)
    notice(f"Wrote {out}.")
