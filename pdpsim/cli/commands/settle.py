"""`pdpsim settle`: a net's activations cycle by cycle, or a count of its end states."""

from typing import Any

import click

from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    Value,
    format_option,
    open_trained,
    print_result,
    set_aside_for_cascade,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.cli.testing_options import DISTORTION_KEYS, test_arguments, test_options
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
    """
    repeats = options["repeats"]
    pace = options["pace"]
    if form != "table":
        warn_of_unused(["every"], f"--format {form} gives every cycle")
    if repeats:
        warn_of_unused(["every", "watch", "pace"], "--repeats shows only end states")
    cascade = set_aside_for_cascade(model, options)
    arguments = test_arguments(options) | cascade
    run = open_trained(model, options, form, rehearse=lambda run: run.settle(**arguments))
    result = run.settle(repeats=repeats, **arguments)
    if (options["watch"] or pace) and not repeats:
        watch_settling(result, pace or FRAMES_PER_SECOND)
    print_result(
        form,
        page=lambda: weights_heading(run) + settled_page(result, every, everything),
        rows=lambda: settled_rows(result),
        content=result.to_dict,
    )
    if form == "csv":  # its rows have no place for the diagnosis
        for finding in result.diagnosis:
            notice(finding.message)
