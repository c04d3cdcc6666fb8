"""`pdpsim test`: a net's outputs and scores for each pattern, or for each group of patterns."""

from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    average_option,
    format_option,
    open_trained,
    print_result,
    spec_options,
    trained_options,
)
from pdpsim.cli.testing_options import DISTORTION_KEYS, test_arguments, test_options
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
@spec_options(without=DISTORTION_KEYS)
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

    def test_and_group(run: Run, repeats: int | None) -> tuple[TestResult, dict[str, TestResult]]:
        """Test a run. Return the whole result, and the result for each group that --by makes."""
        result = run.test(repeats=repeats, **test_arguments(options))
        groups = result.by(column) if column else {}
        return result, groups

    run = open_trained(model, options, form, rehearse=lambda run: test_and_group(run, 1))
    result, groups = test_and_group(run, options["repeats"])
    if column:
        print_result(
            form,
            page=lambda: weights_heading(run) + groups_page(result, column, groups),
            rows=lambda: group_table_rows(column, groups),
            content=lambda: result.totals() | {"by": column, "groups": group_rows(groups)},
        )
        return
    if options["average"]:
        result = result.averaged()
    print_result(
        form,
        page=lambda: weights_heading(run) + test_page(result, everything, measures),
        rows=lambda: test_rows(result),
        content=lambda: result.totals() | {"patterns": result.row_pieces()},
    )
