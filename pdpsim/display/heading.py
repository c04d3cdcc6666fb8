"""The lines that say which net, which settings and which patterns a page is about."""

from pdpsim.data.patterns import Patterns
from pdpsim.display.page import BAD, QUIET, STRONG, Page, Paragraph
from pdpsim.engine.records import CONTEXT
from pdpsim.errors import counted, listed
from pdpsim.run import Run
from pdpsim.simulation.model import Model
from pdpsim.spec.schema import Training

OPTIONAL_SETTINGS = ("order", "loss", "tmax", "noise", "weight_decay", "slope_offset", "precision")


def title(model: Model) -> Paragraph:
    name = f"{model.name} (bundled example)" if model.document.bundled else model.name
    return Paragraph(": ".join(filter(None, [name, model.spec.description])), STRONG)


def shape(model: Model) -> str:
    sizes = "-".join(
        str(layer.size) for layer in model.spec.layers.values() if layer.role != CONTEXT
    )
    return f"{sizes} with context" if model.spec.having(CONTEXT) else sizes


def criterion(training: Training) -> str:
    has_tolerance = training.tolerance is not None
    return f"tolerance {training.tolerance:g}" if has_tolerance else f"ecrit {training.ecrit:g}"


def settings_line(model: Model, without: tuple[str, ...] = ()) -> Paragraph:
    t = model.training
    update = (
        f"by {t.update}" if isinstance(t.update, str) else f"every {counted(t.update, 'pattern')}"
    )
    parts = {"rule": f"{shape(model)}, {t.rule} {update}", "lrate": f"lrate {model.lrate:g}"}
    parts["momentum"] = f"momentum {t.momentum:g}"
    parts |= {
        key: f"{key} {getattr(t, key)}"
        for key in OPTIONAL_SETTINGS
        if getattr(t, key) != getattr(Training, key)
    }
    parts |= {
        "ecrit" if t.tolerance is None else "tolerance": criterion(t),
        "seed": f"seed {t.seed}",
    }
    return Paragraph(", ".join(text for key, text in parts.items() if key not in without), QUIET)


def what_was_read(patterns: Patterns) -> str:
    count = counted(len(patterns), "pattern")
    if patterns.resets.any():
        count += f" in {counted(1 + int(patterns.resets[1:].sum()), 'sequence')}"
    targets = counted(patterns.targets.shape[1], "target") if patterns.has_targets else "no targets"
    sizes = listed([counted(patterns.inputs.shape[1], "input"), targets])
    return f"{count} from {patterns.source} ({'; '.join([sizes, *patterns.notes])})"


def heading(model: Model, without: tuple[str, ...] = ()) -> Page:
    page: Page = [title(model), settings_line(model, without)]
    if model.patterns:
        page.append(Paragraph(what_was_read(model.patterns), QUIET))
    if model.test_patterns:
        page.append(Paragraph(f"held out: {what_was_read(model.test_patterns)}", QUIET))
    return page


def state(run: Run) -> Page:
    """For commands that look at a net as it stands."""
    if run.status == "untrained":
        line = Paragraph(untrained_notice(run), QUIET if run.is_set_by_hand else BAD)
    else:
        ending = {"solved": ", solved", "limit": ", not solved", "diverged": ", diverged"}
        ending["limit"] *= run.model.training.ecrit > 0
        line = Paragraph(
            f"Weights after {counted(run.epochs, 'epoch')}{ending.get(run.status, '')}.", QUIET
        )
    return [title(run.model), line]


def untrained_notice(run: Run) -> str:
    offer = " Add --train to train first." if run.model.training.epochs else ""
    if run.is_set_by_hand:
        return f"Weights as they were set, with no training.{offer}"
    return f"Untrained: these are the start weights (seed {run.seed}).{offer}"
