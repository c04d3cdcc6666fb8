"""The options that `test` and `settle` share: of patterns and damage, groups and items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.base.safe_writing import replacing
from pdpsim.cli.options import AMOUNT, Value, held_out_option, print_result, stacked
from pdpsim.display.heading import weights_heading
from pdpsim.spec.values import chance
from pdpsim.testing.results import TestResult

if TYPE_CHECKING:
    from pdpsim.testing.items import ItemSet

# The options of these names distort the test's inputs, so they cannot also set the training keys.
DISTORTION_KEYS = ("noise", "flip")

only_option = click.option(
    "--only",
    multiple=True,
    metavar="PATTERN",
    help='Show just this pattern, or such as "d*"; may be repeated.',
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
        help="Leave these inputs at 0: i1,i2 or i1-i8 or input:50%.",
    ),
    click.option(
        "--lesion",
        multiple=True,
        metavar="WHAT",
        help='Silence h1,h2 or h1-h8 or hidden:25%; cut "i1->h1" or "input->hidden:25%".',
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


def check_items(rehearsed: TestResult, repeats: int | None) -> None:
    """Raise what would stop the items of a test being written, once it has all its `repeats`."""
    from pdpsim.testing.items import check_item_count
    from pdpsim.testing.labels import check_have_conditions

    procedure = replace(rehearsed.tester.procedure, asked_repeats=repeats)
    check_item_count(procedure.repeats * len(rehearsed.patterns))
    check_have_conditions(rehearsed.model, rehearsed.scorer.patterns)


def write_items(path: Path, sets: "Sequence[ItemSet]") -> None:
    """Write the file of `--items`. An older one is replaced only once this one is whole."""
    from pdpsim.testing.items import items_of_one_net

    with replacing(path) as file:
        for text in items_of_one_net(sets):
            file.write(text.encode(errors="replace"))
    notice(f"Wrote {path}.")


def print_groups(run: Run, result: TestResult, by: Sequence[str], form: str) -> None:
    """Print a row of scores for each group of patterns that `--by` makes."""
    from pdpsim.display.groups import group_rows, groups_content, groups_of, groups_page

    groups = groups_of(result, by)
    print_result(
        form,
        page=lambda: weights_heading(run) + groups_page(result, groups),
        rows=lambda: group_rows(groups),
        content=lambda: groups_content(result, groups),
    )
