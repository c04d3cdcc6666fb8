from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    average_option,
    emit,
    format_option,
    open_trained,
    spec_options,
    trained_options,
)
from pdpsim.cli.testing_options import OWN_KEYS, test_arguments, test_options
from pdpsim.display.heading import weights_heading
from pdpsim.display.scores import group_rows, group_table_rows, groups_page
from pdpsim.display.testing import test_page, test_rows
from pdpsim.testing.results import TestResult


@click.command("test", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@test_options
@click.option(
    "--repeats", type=COUNT, help="Tests to average, for noise or a random lesion; by default 100."
)
@click.option("--measures", is_flag=True, help="Show ndp, nvl and vcor, as for an associator.")
@click.option(
    "--all", "everything", is_flag=True, help="Show every pattern and unit, however many."
)
@click.option("--by", metavar="COLUMN", help="A row for each value in this column of the file.")
@average_option
@trained_options
@format_option()
@spec_options(without=OWN_KEYS)
def command(model: str, form: str, everything: bool, measures: bool, **options: Any) -> None:
    """Show what a net does with each pattern, with no learning.

    MODEL is a saved run or a spec.

    \b
    Examples:
      pdpsim test xor-hand-folded
      pdpsim test xor --train --noise 0.2 --repeats 500
    """
    column = options["by"]
    if column and (options["average"] or everything or measures):
        message = "it gives a row per group, so --average, --all and --measures do not go with it."
        raise PdpsimError(message, "--by")

    def tested(run: Run, repeats: int | None) -> tuple[TestResult, dict[str, TestResult]]:
        result = run.test(repeats=repeats, **test_arguments(options))
        return result, result.by(column) if column else {}

    run = open_trained(model, options, form, rehearse=lambda run: tested(run, 1))
    result, groups = tested(run, options["repeats"])
    if column:
        emit(
            form,
            lambda: weights_heading(run) + groups_page(result, column, groups),
            lambda: group_table_rows(column, groups),
            lambda: result.totals() | {"by": column, "groups": group_rows(groups)},
        )
        return
    result = result.averaged() if options["average"] else result
    emit(
        form,
        lambda: weights_heading(run) + test_page(result, everything, measures),
        lambda: test_rows(result),
        lambda: result.totals() | {"patterns": result.row_pieces()},
    )
