"""`pdpsim settle`: a net's activations cycle by cycle, or a count of its end states."""

from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    Value,
    by_option,
    format_option,
    items_option,
    open_trained,
    print_result,
    set_aside_for_cascade,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.cli.testing_options import (
    DISTORTION_KEYS,
    check_items,
    print_groups,
    test_arguments,
    test_options,
    write_items,
)
from pdpsim.display.heading import weights_heading
from pdpsim.display.live import FRAMES_PER_SECOND, watch_settling
from pdpsim.display.settling import settled_page, settled_rows
from pdpsim.spec.values import between


@click.command("settle", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@test_options
@click.option("--repeats", type=COUNT, help="Settle so many times, and count the end states.")
@click.option("--every", type=COUNT, help="Show every Nth cycle; by default, about six of them.")
@click.option("--all", "everything", is_flag=True, help="Show every pattern, unit and end state.")
@click.option("--watch", is_flag=True, help="Show the units live, cycle by cycle.")
@click.option("--pace", type=Value("x", between(0.01)), help="Cycles a second, for --watch.")
@click.option(
    "--then",
    multiple=True,
    nargs=2,
    metavar="CYCLE INPUT",
    help="Give another input from this cycle on; may be repeated.",
)
@click.option("--choice", metavar="U1,U2", help="Give the forced choice between two units.")
@by_option
@items_option
@trained_options
@format_option()
@spec_options(without=DISTORTION_KEYS)
def command(model: str, form: str, every: int | None, everything: bool, **options: Any) -> None:
    """Show a net's activations cycle by cycle, with goodness.

    A net with no settling block runs in cascade: 50 cycles in layer order, with dt 0.05.

    \b
    Examples:
      pdpsim settle animals --input wren
      pdpsim settle necker --repeats 1000
      pdpsim settle xor-hand-folded --only p01 --cycles 20
      pdpsim settle stroop --reaches 0.6 --by instruction,condition
    """
    repeats = options["repeats"]
    pace = options["pace"]
    if form != "table":
        warn_of_unused(["every"], f"--format {form} gives every cycle")
    if repeats:
        warn_of_unused(["every", "watch", "pace"], "--repeats shows only end states")
    by = options["by"]
    if by:
        warn_of_unused(["every", "everything", "choice"], "--by gives a row for each group")
    cascade = set_aside_for_cascade(model, options)
    arguments = test_arguments(options) | cascade
    arguments |= {"then": options["then"], "choice": options["choice"] or ()}

    def rehearse(run: Run) -> None:
        result = run.settle(**arguments)
        if by:
            result.tested.by(*by)
        if options["items"]:
            check_items(result.tested, repeats or 1)

    run = open_trained(model, options, form, rehearse=rehearse)
    result = run.settle(repeats=repeats, **arguments)
    if (options["watch"] or pace) and not repeats:
        watch_settling(result, pace or FRAMES_PER_SECOND)
    if by:
        print_groups(run, result.tested, by, form)
    else:
        print_result(
            form,
            page=lambda: weights_heading(run) + settled_page(result, every, everything),
            rows=lambda: settled_rows(result),
            content=result.to_dict,
        )
    if by or form == "csv":  # these have no place for the diagnosis
        for finding in result.diagnosis:
            notice(finding.message)
    if options["items"]:
        write_items(options["items"], result.tested.item_sets())
