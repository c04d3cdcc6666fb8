from typing import Any

import click

from pdpsim.cli.main import Command
from pdpsim.cli.options import COUNT, MORE_OPTIONS, emit, format_option, open_model, spec_options
from pdpsim.display.heading import heading
from pdpsim.display.page import Paragraph
from pdpsim.display.scaling import scaling_page
from pdpsim.display.trace.conventions import conventions
from pdpsim.display.trace.pages import trace_page, trace_rows


@click.command("trace", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option(
    "--steps", type=COUNT, help="Presentations to show; by default one epoch, or its first 16."
)
@format_option()
@spec_options()
def command(model: str, steps: int | None, form: str, **options: Any) -> None:
    """Show the arithmetic of each presentation, as training would do it next.

    \b
    Examples:
      pdpsim trace or --steps 8
      pdpsim trace backprop-step
    """
    run = open_model(model, options, form)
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
