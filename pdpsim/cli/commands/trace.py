from typing import Any

import click

from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    at_option,
    emit,
    format_option,
    open_model,
    set_aside_for_cascade,
    spec_options,
    warn_of_unused,
)
from pdpsim.display.heading import heading, title
from pdpsim.display.page import Paragraph
from pdpsim.display.scaling import scaling_page
from pdpsim.display.trace.conventions import conventions
from pdpsim.display.trace.cycle import cycle_page, cycle_rows
from pdpsim.display.trace.pages import trace_page, trace_rows


@click.command("trace", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option(
    "--steps", type=COUNT, help="Presentations to show; by default one epoch, or its first 16."
)
@click.option("--cycle", type=COUNT, help="Show this one cycle of settling instead.")
@click.option("--only", metavar="PATTERN", help="For a cycle: the pattern; by default the first.")
@click.option("--input", "inputs", metavar="VALUES", help="For a cycle: a probe.")
@at_option
@format_option()
@spec_options()
def command(model: str, steps: int | None, form: str, **options: Any) -> None:
    """Show the arithmetic of each presentation, as training would do it next.

    For a net that only settles, or with --cycle, it shows one cycle.

    \b
    Examples:
      pdpsim trace or --steps 8
      pdpsim trace backprop-step
      pdpsim trace animals --input wren --cycle 5
    """
    of_cycle = {key: options[key] for key in ("cycle", "inputs", "only")}
    cascade = set_aside_for_cascade(model, options) if any(of_cycle.values()) else {}
    run = open_model(model, options, form)
    run = run if options["at"] is None else run.at(options["at"])
    if any(of_cycle.values()) or not run.model.can_learn:
        warn_of_unused(["steps"], "this is a trace of one cycle. --cycle says which")
        if options["cycles"] and not options["cycle"]:
            notice("--cycles is the length of settling. To choose the one shown, use --cycle.")
        cycle = run.trace_cycle(**of_cycle, **cascade)
        emit(
            form,
            lambda: [title(run.model), *cycle_page(cycle)],
            lambda: cycle_rows(cycle),
            cycle.to_dict,
        )
        return
    trace = run.trace(steps)
    emit(
        form,
        lambda: [
            *heading(run.model),
            Paragraph(""),
            conventions(run.model),
            *scaling_page(run.model),
            *trace_page(trace),
        ],
        lambda: trace_rows(trace),
        trace.to_dict,
    )
