from typing import Any

import click

from pdpsim.analysis.representations import LINKAGES, MEASURES
from pdpsim.api.run import Run
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    emit,
    format_option,
    held_out_option,
    layer_options,
    open_trained,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.display import analysis
from pdpsim.display.heading import weights_heading
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.plots.cluster import tree_text
from pdpsim.display.plots.space_drawing import space_text
from pdpsim.display.plots.spaces import space_of_components
from pdpsim.display.terminal import console

OWN_OPTIONS = {"similarity": "measure", "cluster": "linkage", "pca": "components"}


@click.command("analyze", cls=Command, epilog=MORE_OPTIONS)
@click.argument("kind", type=click.Choice(list(OWN_OPTIONS), case_sensitive=False))
@click.argument("model")
@layer_options
@click.option("--measure", type=click.Choice(MEASURES), default="cosine", help="For similarity.")
@click.option("--linkage", type=click.Choice(LINKAGES), default="average", help="For cluster.")
@click.option("--components", type=COUNT, help="For pca: how many to keep; by default, all.")
@held_out_option
@trained_options
@format_option()
@spec_options()
def command(
    kind: str, model: str, layer: str | None, average: bool, form: str, **options: Any
) -> None:
    """Compare what a layer makes of the patterns.

    MODEL is a saved run, or a spec with --train.

    \b
    Examples:
      pdpsim analyze similarity encoder-424 --train
      pdpsim analyze cluster xor --train --linkage ward
    """
    warn_of_unused(set(OWN_OPTIONS.values()) - {OWN_OPTIONS[kind]}, f"it is not for {kind}")

    def rehearse(run: Run) -> object:
        found = run.representations(layer, average, options["held_out"])
        return found if kind == "pca" else found.comparable()

    run = open_trained(model, options, form, insist=True, rehearse=rehearse)
    found, width = run.representations(layer, average, options["held_out"]), console().width
    top: Page = [*weights_heading(run), Paragraph("")]
    if kind == "similarity":
        alike = found.similarity(options["measure"])
        emit(
            form,
            lambda: weights_heading(run) + analysis.similarity_page(alike),
            lambda: analysis.similarity_rows(alike),
            alike.to_dict,
        )
    elif kind == "cluster":
        tree = found.cluster(options["linkage"])
        emit(
            form,
            lambda: top + tree_text(tree, width),
            lambda: analysis.cluster_rows(tree),
            tree.to_dict,
        )
    else:
        axes = found.pca(options["components"])
        emit(
            form,
            lambda: [*top, *space_text(space_of_components(axes), width), *analysis.pca_page(axes)],
            lambda: analysis.pca_rows(axes),
            axes.to_dict,
        )
