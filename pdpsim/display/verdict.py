"""The verdict on a run: whether it met its criterion, or how well it does; and what to try."""

import re
from typing import TYPE_CHECKING

from pdpsim.api.run import Run
from pdpsim.base.errors import counted
from pdpsim.display.heading import criterion_text
from pdpsim.display.page import BAD, GOOD, QUIET, STRONG, Page, Paragraph, tss_text
from pdpsim.display.scores import guessing_page, headline
from pdpsim.engine import CONTEXT
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS
from pdpsim.spec.overrides import OPTION_KEYS, option_for
from pdpsim.testing.guessing import predicts_table
from pdpsim.testing.results import TestResult
from pdpsim.testing.testing import can_be_scored

if TYPE_CHECKING:
    from pdpsim.analysis.diagnosis.finding import Finding

ADVISED_SETTING = re.compile(r"`(\w+): ([\w.-]+)`")
NEED_A_NEW_LAYER = ("not-separable", "not-linear")  # so no one option mends these findings
FLATTERED = (
    "That epoch was picked for its held-out score, so the score is a little too good. For a fair"
    " one, test on patterns that had no part in training."
)


def verdict(run: Run, diagnose: bool = True) -> Page:
    """Say how a run ended, and give its diagnosis if that is asked for or the run diverged."""
    if not run.model.has_error(run.model.need_patterns()):
        return [Paragraph("These patterns have no targets, so there is nothing to judge it by.")]
    findings = run.diagnosis if diagnose or run.status == "diverged" else []
    is_only_contradictory = [finding.code for finding in findings] == ["contradictory-patterns"]
    page = outcome_lines(run, is_at_floor=is_only_contradictory and is_near_least_tss(run))
    if run.epochs > 0 and run.epochs == run.progress.since:
        page.append(Paragraph("Its training so far was on other patterns."))
    if best := run.progress.best:
        since = f" since epoch {best.since:,}" if best.since else ""
        reason = f"where held-out tss was least{since}"
        page.append(Paragraph(f"The weights are those of epoch {best.epoch:,}, {reason}."))
        page.append(Paragraph(FLATTERED))
    page += [Paragraph(f"{finding.message} [{finding.code}]") for finding in findings]
    return page + how_to_try(run, findings)


def how_to_try(run: Run, findings: "list[Finding]") -> Page:
    """Say how to type the first setting that is advised, or how to get a bundled spec to edit."""
    is_saved_run = run.model.name.lower().endswith(".npz")  # which would need --restart too
    if not findings or "`" not in findings[0].message or is_saved_run:
        return []
    setting = ADVISED_SETTING.search(findings[0].message)
    if setting and findings[0].code not in NEED_A_NEW_LAYER:
        key, value = setting.groups()
        if option := option_that_sets(run, key, value):
            return [Paragraph(f"To try `{key}: {value}`, add {option} to the command.", QUIET)]
    if not run.model.document.bundled:
        return []
    return [Paragraph("For a copy of this spec to edit: pdpsim examples --copy examples", QUIET)]


def option_that_sets(run: Run, key: str, value: str) -> str | None:
    """Return the option for a training key or for a layer's size, or None for any other key."""
    if key in OPTION_KEYS:
        return f"{option_for(key)} {value}"
    if key in run.model.spec.layers:
        return f"--set layers.{key}.size={value}"
    return None


def is_near_least_tss(run: Run) -> bool:
    """True if a run's tss is about as low as its patterns allow."""
    from pdpsim.analysis.diagnosis.findings import is_near_floor

    return is_near_floor(run.model, run.progress, run.test())


def outcome_lines(run: Run, is_at_floor: bool) -> Page:
    """Say how a run stands against its criterion.

    Where meeting the criterion is not the point, or is out of reach, the score comes first.
    """
    model = run.model
    if run.status not in ("solved", "limit") or not can_be_scored(model):
        return [criterion_line(run)]
    is_judged_by_recall = model.spec.associates and not model.training.ecrit
    is_excused = model.is_judged_by_fit or is_judged_by_recall or is_at_floor
    if not (is_excused or is_unsolved_prediction(run) or predicts_table(model)):
        return [criterion_line(run)]
    scores = scores_text(run)
    if not scores:
        return [criterion_line(run)]

    page: Page = [Paragraph(f"After {counted(run.epochs, 'epoch')}: {scores}.", STRONG)]
    page += guessing_page(*chief_tests(run).values())
    if is_excused and run.status == "limit":
        return [*page, excused_line(run, is_at_floor)]
    return [*page, criterion_line(run)]


def is_unsolved_prediction(run: Run) -> bool:
    """True if a net with context has not reached its ecrit on a large set of patterns.

    That is to be expected, since what comes next in a sequence can seldom be foretold exactly.
    """
    model = run.model
    if not model.spec.having(CONTEXT) or run.status != "limit" or not model.training.ecrit:
        return False
    return len(model.need_patterns()) >= LEAST_TABLE_PATTERNS


def chief_tests(run: Run) -> dict[str, TestResult]:
    """Return the tests of the training and any held-out patterns, under the words for each.

    Named test sets are left out, since each has a line of its own further down the page.
    """
    tests = {"the training patterns": run.test()}
    held_out = run.model.held_out
    if held_out and not held_out.sets:
        tests["the held-out ones"] = run.test(held_out=True)
    return tests


def scores_text(run: Run) -> str:
    """Give the chief score on the training patterns, and on any held-out ones; empty if none."""
    if not headline(run.test()):
        return ""
    scores = {words: headline(tested) for words, tested in chief_tests(run).items()}
    return ", and ".join(f"{score} on {words}" for words, score in scores.items() if score)


def excused_line(run: Run, is_at_floor: bool) -> Paragraph:
    """Give the final tss of a run that is not solved, and say why that is no failure."""
    training = run.model.training
    tss = f"Final tss is {tss_text(run.final_tss)}"
    if training.tolerance is None and not training.ecrit:
        return Paragraph(f"{tss}.")
    if is_at_floor:
        return Paragraph(
            f"{tss}, near the least possible: {criterion_text(training)} cannot be met."
        )
    if run.model.need_patterns().is_sentences:
        reason = "The next word is seldom certain"
    else:
        reason = "Measurements can seldom be fitted exactly"
    return Paragraph(f"{tss}. {reason}, so go by the score, and not by {criterion_text(training)}.")


def criterion_line(run: Run) -> Paragraph:
    """Say whether a run was solved, diverged or stopped short, and give its final tss."""
    training = run.model.training
    after = f"after {counted(run.epochs, 'epoch')}"
    tss = f"final tss {tss_text(run.final_tss)}"
    if run.status == "solved":
        relation = "below" if training.tolerance is None else "with every output within"
        when = f"in epoch {run.epochs:,}" if run.epochs else "with no training"
        return Paragraph(f"Solved {when}: {tss}, {relation} {criterion_text(training)}.", GOOD)
    if run.status == "diverged":
        return Paragraph(f"Diverged in epoch {run.epochs:,}.", BAD)
    if run.status != "limit":
        return Paragraph(f"{run.status.capitalize()} {after}: {tss}.", BAD)
    if run.model.spec.competes:
        verdict = f"Finished {after}: {tss}, between the patterns and their winners' weights."
        if training.widths is not None and run.epochs < len(training.widths):
            verdict += (
                f" The neighbourhood is still {training.width_in(run.epochs or 1):.2g} wide. It"
                f" reaches its last width in epoch {len(training.widths):,}, so train on."
            )
        return Paragraph(verdict)
    if training.tolerance is None and training.ecrit == 0:
        return Paragraph(f"Finished {after}: {tss}. Its ecrit is 0, so it runs every epoch.")
    relation = "not below" if training.tolerance is None else "with some outputs outside"
    return Paragraph(f"Not solved {after}: {tss}, {relation} {criterion_text(training)}.", BAD)
