"""`pdpsim trace`: the arithmetic of each presentation in training, or of one cycle of settling."""

from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    at_option,
    format_option,
    open_model,
    print_result,
    set_aside_for_cascade,
    spec_options,
    warn_of_unused,
)
from pdpsim.display.heading import heading, title
from pdpsim.display.page import Page, Paragraph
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
    cycle_options = {key: options[key] for key in ("cycle", "inputs", "only")}
    asks_for_cycle = any(cycle_options.values())
    cascade = set_aside_for_cascade(model, options) if asks_for_cycle else {}
    run = open_model(model, options, form, has_heading=True)
    if options["at"] is not None:
        run = run.at(options["at"])
    if asks_for_cycle or not run.model.can_learn:
        warn_of_unused(["steps"], "this is a trace of one cycle. --cycle says which")
        if options["cycles"] and not options["cycle"]:
            notice("--cycles is the length of settling. To choose the one shown, use --cycle.")
        print_cycle(run, cycle_options | cascade, form)
    else:
        print_presentations(run, steps, form)


def print_cycle(run: Run, arguments: dict[str, Any], form: str) -> None:
    """Print the arithmetic of one cycle of settling. `arguments` are for `Run.trace_cycle`."""
    cycle = run.trace_cycle(**arguments)
    print_result(
        form,
        page=lambda: [title(run.model), *cycle_page(cycle)],
        rows=lambda: cycle_rows(cycle),
        content=cycle.to_dict,
    )


def print_presentations(run: Run, steps: int | None, form: str) -> None:
    """Print the arithmetic of the next `steps` presentations that training would make."""
    trace = run.trace(steps)

    def page() -> Page:
        return [
            *heading(run.model),
            Paragraph(""),
            conventions(run.model),
            *scaling_page(run.model),
            *trace_page(trace),
        ]

    print_result(form, page=page, rows=lambda: trace_rows(trace), content=trace.to_dict)
