"""The options of `test` and `settle` that choose patterns, distort them, or lesion the net."""

from typing import Any

import click

from pdpsim.cli.options import AMOUNT, Value, held_out_option, stacked
from pdpsim.spec.values import chance

# The options of these names distort the test's inputs, so they cannot also set the training keys.
DISTORTION_KEYS = ("noise", "flip")

only_option = click.option(
    "--only", multiple=True, metavar="PATTERN", help="Show just this pattern; may be repeated."
)
input_option = click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="VALUES",
    help='A probe: "0 1", or the names of the inputs that are on.',
)
test_options = stacked(
    only_option,
    input_option,
    held_out_option,
    click.option(
        "--noise",
        "test_noise",
        type=AMOUNT,
        default=0,
        help="Add Gaussian noise of this sd to the inputs.",
    ),
    click.option(
        "--flip",
        "test_flip",
        type=Value("p", chance),
        default=0,
        help="Negate each input with this chance.",
    ),
    click.option(
        "--blank",
        multiple=True,
        metavar="WHAT",
        help="Leave these inputs at 0: i1,i2 or input:50%.",
    ),
    click.option(
        "--lesion",
        multiple=True,
        metavar="WHAT",
        help='Silence h1,h2 or hidden:25%; cut "i1->h1" or "input->hidden:25%".',
    ),
)


def test_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Return the keyword arguments for `Run.test` or `Run.settle` that the options ask for."""
    return {
        "only": options["only"],
        "held_out": options["held_out"],
        "lesion": options["lesion"],
        "blank": options["blank"],
        "noise": options["test_noise"],
        "flip": options["test_flip"],
        "inputs": options["inputs"] or None,
    }
