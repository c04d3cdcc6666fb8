"""`pdpsim test`: a net's responses and scores for each pattern, group of patterns, or test."""

from typing import TYPE_CHECKING, Any

import click

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, quiet
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    average_option,
    by_option,
    format_option,
    items_option,
    load_model,
    open_trained,
    overrides_from,
    print_result,
    set_aside_for_cascade,
    spec_options,
    trained_options,
)
from pdpsim.cli.testing_options import (
    DISTORTION_KEYS,
    check_items,
    print_groups,
    test_arguments,
    test_options,
    write_items,
)
from pdpsim.display.heading import weights_heading
from pdpsim.display.testing import test_page, test_rows
from pdpsim.testing.results import TestResult

if TYPE_CHECKING:
    from pdpsim.testing.listed_tests import TestResults

BY_PATTERN_OPTIONS = ("average", "everything", "measures")


@click.command("test", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@test_options
@click.option(
    "--repeats", type=COUNT, help="Tests to average, for noise or a random lesion; by default 100."
)
@click.option("--measures", is_flag=True, help="Show ndp, nvl and vcor, as for an associator.")
@click.option(
    "--all", "everything", is_flag=True, help="Show every pattern and unit, however many."
)
@click.option("--test", "test_name", metavar="NAME", help="Show this one of the spec's tests.")
@by_option
@items_option
@average_option
@trained_options
@format_option()
@spec_options(without=DISTORTION_KEYS)
def command(model: str, form: str, **options: Any) -> None:
    """Show what a net does with each pattern, with no learning.

    MODEL is a saved run or a spec. If it has `tests`, they are run, unless an option chooses
    patterns or damage.

    \b
    Examples:
      pdpsim test xor-hand-folded
      pdpsim test xor --train --noise 0.2 --repeats 500
      pdpsim test attractor --train --by frequency,regularity --items items.csv
    """
    check_options_agree(options)
    cascade = cascade_for_reaction_times(model, options)
    by = options["by"]

    def as_tested(run: Run) -> Run:
        return run.in_cascade(**cascade) if cascade else run

    def rehearse(run: Run) -> None:
        run = as_tested(run)
        if options["items"]:
            check_items_to_come(run, options)
        if runs_every_test(run, options):
            run.tests(repeats=1).headings_for(by)
            return
        tested_once = one_result(run, options | {"repeats": 1})
        if by:
            tested_once.by(*by)

    run = open_trained(model, options, form, rehearse=rehearse)
    if runs_every_test(run, options):
        print_tests(run, as_tested(run).tests(repeats=options["repeats"]), form, options)
        return
    result = one_result(as_tested(run), options)
    if by:
        print_groups(run, result, by, form)
    else:
        print_patterns(run, result.averaged() if options["average"] else result, form, options)
    if options["items"]:
        write_items(options["items"], item_sets(as_tested(run), result, options))


def chooses_patterns_or_damage(options: dict[str, Any]) -> bool:
    with quiet():
        names_file = "patterns" in overrides_from(options)
    return any(test_arguments(options).values()) or names_file


def runs_every_test(run: Run, options: dict[str, Any]) -> bool:
    """True if the spec has tests, and no option asks for one test, or for a row by pattern."""
    if not run.model.experiment.tests or options["test_name"]:
        return False
    return not (chooses_patterns_or_damage(options) or any(map(options.get, BY_PATTERN_OPTIONS)))


def check_options_agree(options: dict[str, Any]) -> None:
    if options["by"] and any(map(options.get, BY_PATTERN_OPTIONS)):
        message = "it gives a row per group, so --average, --all and --measures do not go with it."
        raise PdpsimError(message, "--by")
    if options["test_name"] and any(test_arguments(options | {"only": ()}).values()):
        message = "a test has its own patterns and damage. Of those options, keep only --only."
        raise PdpsimError(message, "--test")


def cascade_for_reaction_times(model: str, options: dict[str, Any]) -> dict[str, Any]:
    """Take the settling keys from `options`, if they are for a plain net that has reaction times.

    Such a net responds in cascade, so `--cycles` must change that, as it does for `settle`.
    """
    others = dict(options)
    cascade = set_aside_for_cascade(model, others)
    if not cascade:
        return {}
    with quiet():
        if not load_model(model, others, "table").model.spec.has_reaction_times:
            return {}
    options.update(others)
    return cascade


def one_result(run: Run, options: dict[str, Any]) -> TestResult:
    """Make the one test that the options choose."""
    if not options["test_name"]:
        return run.test(repeats=options["repeats"], **test_arguments(options))
    (result,) = run.tests(options["test_name"], options["repeats"]).results.values()
    return result.only(options["only"]) if options["only"] else result


def item_sets(run: Run, result: TestResult, options: dict[str, Any]) -> list[Any]:
    """Return the items of a test; or if no option chose it, those of every set or listed test."""
    if options["test_name"] or chooses_patterns_or_damage(options):
        return result.item_sets()
    with quiet():
        return run.tests(repeats=options["repeats"]).item_sets()


def check_items_to_come(run: Run, options: dict[str, Any]) -> None:
    """Refuse items that could not be written, before any test is made in full."""
    from pdpsim.testing.items import check_item_count
    from pdpsim.testing.listed_tests import chosen_tests, ready

    repeats = options["repeats"]
    with quiet():
        if options["test_name"]:
            (test,) = chosen_tests(run.model, run.curriculum, [options["test_name"]])
            repeats = repeats or test.damage.get("repeats")
        if options["test_name"] or chooses_patterns_or_damage(options):
            check_items(one_result(run, options | {"repeats": 1}), repeats)
            return
        tests = chosen_tests(run.model, run.curriculum, ())
        check_item_count(sum(ready(test, run.model, repeats=repeats).item_count for test in tests))


def print_patterns(run: Run, result: TestResult, form: str, options: dict[str, Any]) -> None:
    everything, measures = options["everything"], options["measures"]
    print_result(
        form,
        page=lambda: weights_heading(run) + test_page(result, everything, measures),
        rows=lambda: test_rows(result),
        content=lambda: result.summary() | {"patterns": result.row_pieces()},
    )


def print_tests(run: Run, tests: "TestResults", form: str, options: dict[str, Any]) -> None:
    """Print a row for each of a spec's tests, or for each group in each, and write any items."""
    from pdpsim.display.groups import group_rows, groups_of_tests, tests_content, tests_page

    groups = groups_of_tests(tests, options["by"])
    print_result(
        form,
        page=lambda: weights_heading(run) + tests_page(tests, groups),
        rows=lambda: group_rows(groups),
        content=lambda: tests_content(tests, groups),
    )
    if options["items"]:
        write_items(options["items"], tests.item_sets())
