"""`pdpsim predict`: a net's class or amount for each row of a file."""

from typing import Any

import click

from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    MORE_OPTIONS,
    format_option,
    open_trained,
    print_result,
    spec_options,
    trained_options,
)
from pdpsim.display.heading import weights_heading
from pdpsim.display.predictions import prediction_rows, predictions_page, what_was_answered


@click.command("predict", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.argument("file")
@trained_options
@format_option()
@spec_options()
def command(model: str, file: str, form: str, **options: Any) -> None:
    """Give the class or the amount for each row of a file.

    MODEL is a saved run or a spec. FILE has the training file's input columns, and needs no
    targets.

    \b
    Examples:
      pdpsim predict xor-hand-folded xor.pat
      pdpsim predict xor xor.pat --train --format csv
    """
    run = open_trained(model, options, form, rehearse=lambda run: run.predict(file))
    result = run.predict(file)
    if form != "table":  # a table says this in its title
        notice(f"Read {what_was_answered(result)}.")
    print_result(
        form,
        page=lambda: weights_heading(run) + predictions_page(result),
        rows=lambda: prediction_rows(result),
        content=lambda: {"patterns": result.row_pieces()},
    )
