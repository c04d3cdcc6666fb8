"""The verdict on a run: whether it met its criterion, or how well it does; and what to try."""

from pdpsim.api.run import Run
from pdpsim.base.errors import counted
from pdpsim.display.heading import criterion
from pdpsim.display.page import BAD, GOOD, STRONG, Page, Paragraph, tss_text
from pdpsim.display.scores import headline
from pdpsim.engine import CONTEXT
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS
from pdpsim.testing.testing import can_be_scored


def verdict(run: Run, diagnose: bool = True) -> Page:
    if not run.model.has_error(run.model.need_patterns()):
        return [Paragraph("These patterns have no targets, so there is nothing to judge it by.")]
    findings = run.diagnosis if diagnose or run.status == "diverged" else []
    is_at_floor = [finding.code for finding in findings] == ["contradictory-patterns"]
    lines = fit_lines(run, is_at_floor) or [criterion_line(run)]
    if run.epochs == run.progress.since > 0:
        lines.append(Paragraph("Its training so far was on other patterns."))
    if best := run.progress.best:
        least = "held-out tss was least" + f" since epoch {best.since:,}" * bool(best.since)
        lines.append(Paragraph(f"The weights are those of epoch {best.epoch:,}, where {least}."))
    return [*lines, *(Paragraph(f"{finding.message} [{finding.code}]") for finding in findings)]


def fit_lines(run: Run, is_at_floor: bool) -> list[Paragraph]:
    """Where meeting the criterion is not the point, or is out of reach, the score comes first."""
    model = run.model
    if run.status not in ("solved", "limit") or not can_be_scored(model):
        return []
    # What comes next in a sequence can seldom be foretold exactly.
    predicts = model.spec.having(CONTEXT) and run.status == "limit" and model.training.ecrit
    is_large = len(model.need_patterns()) >= LEAST_TABLE_PATTERNS
    recalls = model.spec.associates and not model.training.ecrit
    if not (model.is_judged_by_fit or is_at_floor or recalls or (predicts and is_large)):
        return []
    if not (own := headline(run.test())):
        return []
    held_out = model.held_out
    other = headline(run.test(held_out=True)) if held_out and not held_out.sets else ""
    scores = f"{own} on the training patterns" + f", and {other} on the held-out ones" * bool(other)
    lead = Paragraph(f"After {counted(run.epochs, 'epoch')}: {scores}.", STRONG)
    tss, training = f"Final tss is {tss_text(run.final_tss)}", model.training
    if run.status == "solved" or not (is_at_floor or recalls or model.is_judged_by_fit):
        return [lead, criterion_line(run)]
    if training.tolerance is None and not training.ecrit:
        return [lead, Paragraph(f"{tss}.")]
    if is_at_floor:
        return [
            lead,
            Paragraph(f"{tss}, near the least possible: {criterion(training)} cannot be met."),
        ]
    reason = "on measurements, it is the score that counts"
    reason = "the next word is seldom certain" if model.need_patterns().is_sentences else reason
    return [lead, Paragraph(f"{tss}, and {criterion(training)} need not be met: {reason}.")]


def criterion_line(run: Run) -> Paragraph:
    training = run.model.training
    after, tss = f"after {counted(run.epochs, 'epoch')}", f"final tss {tss_text(run.final_tss)}"
    if run.status == "solved":
        below = "below" if training.tolerance is None else "with every output within"
        when = f"in epoch {run.epochs:,}" if run.epochs else "with no training"
        return Paragraph(f"Solved {when}: {tss}, {below} {criterion(training)}.", GOOD)
    if run.status == "diverged":
        return Paragraph(f"Diverged in epoch {run.epochs:,}.", BAD)
    if run.status != "limit":
        return Paragraph(f"{run.status.capitalize()} {after}: {tss}.", BAD)
    if run.model.spec.competes:
        return Paragraph(
            f"Finished {after}: {tss}, between the patterns and their winners' weights."
        )
    if training.tolerance is None and training.ecrit == 0:
        return Paragraph(f"Finished {after}: {tss}. With ecrit 0, no run counts as solved.")
    short = "not below" if training.tolerance is None else "with some outputs outside"
    return Paragraph(f"Not solved {after}: {tss}, {short} {criterion(training)}.", BAD)
