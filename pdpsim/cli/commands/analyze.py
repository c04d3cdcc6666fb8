"""`pdpsim analyze`: the similarities, clusters or principal components of a layer's activations."""

from typing import Any

import click

from pdpsim.analysis.representations import LINKAGES, MEASURES
from pdpsim.api.run import Run
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    format_option,
    held_out_option,
    layer_options,
    open_trained,
    print_result,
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

# Each kind of analysis has one option that the others do not use.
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

    def rehearse(run: Run) -> None:
        representations = run.representations(layer, average, options["held_out"], options["by"])
        if kind != "pca":
            representations.comparable()  # this refuses too many patterns to compare in pairs

    run = open_trained(model, options, form, refuse_untrained=True, rehearse=rehearse)
    representations = run.representations(layer, average, options["held_out"], options["by"])
    width = console().width
    top: Page = [*weights_heading(run), Paragraph("")]
    if kind == "similarity":
        similarity = representations.similarity(options["measure"])
        print_result(
            form,
            page=lambda: weights_heading(run) + analysis.similarity_page(similarity),
            rows=lambda: analysis.similarity_rows(similarity),
            content=similarity.to_dict,
        )
    elif kind == "cluster":
        tree = representations.cluster(options["linkage"])
        print_result(
            form,
            page=lambda: top + tree_text(tree, width),
            rows=lambda: analysis.cluster_rows(tree),
            content=tree.to_dict,
        )
    else:
        pca = representations.pca(options["components"])
        print_result(
            form,
            page=lambda: top + space_text(space_of_components(pca), width) + analysis.pca_page(pca),
            rows=lambda: analysis.pca_rows(pca),
            content=pca.to_dict,
        )
