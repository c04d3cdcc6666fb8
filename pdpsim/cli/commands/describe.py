"""`pdpsim describe`: a net's layers and settings, and facts about its patterns."""

from typing import Any

import click

from pdpsim.cli.base import Command
from pdpsim.cli.options import MORE_OPTIONS, format_option, open_model, print_result, spec_options
from pdpsim.display.description import description_page, description_rows


@click.command("describe", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@format_option()
@spec_options()
def command(model: str, form: str, **options: Any) -> None:
    """Show a net's layers, its settings, and facts about its patterns.

    The facts are the overlaps of the inputs, whether they are orthogonal or linearly independent,
    and whether each output is linearly separable.

    \b
    Example:
      pdpsim describe and
    """
    description = open_model(model, options, form, has_heading=True).describe()
    print_result(
        form,
        page=lambda: description_page(description),
        rows=lambda: description_rows(description),
        content=description.to_dict,
    )
