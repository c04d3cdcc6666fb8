from typing import Any

import click

from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    Value,
    emit,
    format_option,
    open_trained,
    set_aside_for_cascade,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.cli.testing_options import OWN_KEYS, test_arguments, test_options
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
@spec_options(without=OWN_KEYS)
def command(model: str, form: str, every: int | None, everything: bool, **options: Any) -> None:
    """Show a net's activations cycle by cycle, with goodness.

    A net with no settling block runs in cascade: 50 cycles in layer order, with dt 0.05.

    \b
    Examples:
      pdpsim settle animals --input wren
      pdpsim settle necker --repeats 1000
      pdpsim settle xor-hand-folded --only p01 --cycles 20
    """
    repeats, pace = options["repeats"], options["pace"]
    warn_of_unused(["every"] * (form != "table"), f"--format {form} gives every cycle")
    warn_of_unused(["every", "watch", "pace"] * bool(repeats), "--repeats shows only end states")
    cascade, arguments = set_aside_for_cascade(model, options), test_arguments(options)
    run = open_trained(
        model, options, form, rehearse=lambda run: run.settle(**arguments, **cascade)
    )
    settled = run.settle(repeats=repeats, **arguments, **cascade)
    if (options["watch"] or pace) and not repeats:
        watch_settling(settled, pace or FRAMES_PER_SECOND)
    emit(
        form,
        lambda: weights_heading(run) + settled_page(settled, every, everything),
        lambda: settled_rows(settled),
        settled.to_dict,
    )
    for finding in settled.diagnosis if form == "csv" else ():
        notice(finding.message)
