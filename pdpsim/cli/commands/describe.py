from typing import Any

import click

from pdpsim.cli.base import Command
from pdpsim.cli.options import MORE_OPTIONS, emit, format_option, open_model, spec_options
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
    found = open_model(model, options, form).describe()
    emit(form, lambda: description_page(found), lambda: description_rows(found), found.to_dict)
