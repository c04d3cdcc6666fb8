"""`pdpsim weights`: print or export a net's weights, or the sum of several nets' weights."""

import math
from typing import Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    MORE_OPTIONS,
    format_option,
    open_trained,
    print_data,
    print_result,
    spec_options,
    trained_options,
)
from pdpsim.display.heading import title, weights_heading
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.scaling import scaling_sentence
from pdpsim.display.weights import MOST_SHOWN_WEIGHTS, weight_rows, weights_page


@click.command("weights", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option("--add", multiple=True, metavar="OTHER", help="Add another net's weights to these.")
@click.option("--all", "everything", is_flag=True, help="Show every weight of a large net.")
@trained_options
@format_option("yaml")
@spec_options()
def command(model: str, add: tuple[str, ...], everything: bool, form: str, **options: Any) -> None:
    """Print a net's weights: a row per receiver, a column per sender.

    MODEL is a saved run or a spec. --format yaml gives a spec that holds the weights.

    \b
    Examples:
      pdpsim weights xor --train
      pdpsim weights hebb-first --add hebb-second --train
    """
    rehearse = Run.to_spec if form == "yaml" else None
    runs = [open_trained(name, options, form, rehearse=rehearse) for name in (model, *add)]
    total = runs[0]
    for other in runs[1:]:
        total = total.plus(other)
    if form == "yaml":
        print_data([total.to_spec()])
        return

    content: dict[str, Any] = {"weights": total.weights, "biases": total.biases}
    if total.scaling:
        content["scaling"] = total.scaling
        if form == "csv":
            notice(f"{scaling_sentence(total.model)} --format json has those too.")
    print_result(
        form,
        page=lambda: page_of_runs(runs, total, everything),
        rows=lambda: weight_rows(total.model, total.progress.weights),
        content=lambda: content,
    )


def page_of_runs(runs: list[Run], total: Run, everything: bool) -> Page:
    """Return a page of each run's weights and then, if there are several runs, of their `total`."""
    most_shown = math.inf if everything else MOST_SHOWN_WEIGHTS
    page: Page = []
    for run in runs:
        if page:
            page.append(Paragraph(""))
        page += weights_heading(run)
        page += weights_page(run.model, run.progress.weights, most_shown)
    if len(runs) > 1:
        superposed = title(total.model)._replace(text="Superposed: the sum of the above")
        page += [Paragraph(""), superposed]
        page += weights_page(total.model, total.progress.weights, most_shown)
    return page
