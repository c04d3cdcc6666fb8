"""The lines that say which net, which settings and which patterns a page is about."""

from typing import Any

from pdpsim.api.run import Run
from pdpsim.base.errors import counted, listed
from pdpsim.data.patterns import Patterns
from pdpsim.display.page import BAD, QUIET, STRONG, Page, Paragraph
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OPTIMIZERS, OUTPUT, RULES
from pdpsim.model.model import Model
from pdpsim.spec.schema import SETTLING_KEYS, TRAINING_KEYS, Training
from pdpsim.spec.to_yaml import flow, plain

# These have words of their own on the settings line. Any other is shown if it is not the default.
WORDED = ("rule", "optimizer", "update", "lrate", "momentum", "ecrit", "tolerance", "seed", "scale")
UNSHOWN = ("epochs", "init_range", "use_frequencies", "through_time")


def title(model: Model) -> Paragraph:
    name = f"{model.name} (bundled example)" if model.document.bundled else model.name
    return Paragraph(": ".join(filter(None, [name, model.spec.description])), STRONG)


def shape(model: Model) -> str:
    spec = model.spec
    groups = [spec.having(INPUT), *([layer] for layer in spec.having(HIDDEN)), spec.having(OUTPUT)]
    sums = ["+".join(str(layer.size) for layer in group) for group in groups if group]
    sizes = "-".join(f"({each})" if "+" in each else each for each in sums)
    return f"{sizes} with context" if model.spec.having(CONTEXT) else sizes


def criterion(training: Training) -> str:
    has_tolerance = training.tolerance is not None
    return f"tolerance {training.tolerance:g}" if has_tolerance else f"ecrit {training.ecrit:g}"


def settings_line(*models: Model, without: tuple[str, ...] = ()) -> Paragraph:
    """Of several models, the settings that they share."""
    first, *others = map(settings_in_words, models)
    shared = (key for key in first if all(other.get(key) == first[key] for other in others))
    return Paragraph(", ".join(first[key] for key in shared if key not in without), QUIET)


def settings_in_words(model: Model) -> dict[str, str]:
    t = model.training
    update = (
        f"by {t.update}" if isinstance(t.update, str) else f"every {counted(t.update, 'pattern')}"
    )
    parts = {"shape": shape(model), **settling_in_words(model)}
    if not model.can_learn:
        return parts
    parts["rule"] = f"{t.rule}{' through time' * t.through_time} {update}"
    parts["lrate"] = f"lrate {model.lrate:g}"
    parts |= {"optimizer": t.optimizer} if t.optimizer != Training.optimizer else {}
    if "momentum" in OPTIMIZERS[t.optimizer].defaults:
        parts["momentum"] = f"momentum {t.momentum:g}"
    parts |= {
        key: f"{key} {getattr(t, key)}"
        for key in TRAINING_KEYS
        if key not in WORDED + UNSHOWN and getattr(t, key) != getattr(Training, key)
    }
    parts |= {"scale": f"scale {t.scale}"} if t.scale != "none" or model.is_of_measurements else {}
    if model.patterns and model.patterns.relative_frequencies is not None:
        use = "drawn" if t.order == "sampled" else "weighted"
        parts["use_frequencies"] = (
            f"{use} by frequency" if t.heeds_frequencies else "frequencies unused"
        )
    parts |= {"outputs": outputs} if (outputs := chosen_outputs(model)) else {}
    parts |= {
        "ecrit" if t.tolerance is None else "tolerance": criterion(t),
        "seed": f"seed {t.seed}",
    }
    return parts


def settling_values(model: Model) -> dict[str, Any]:
    """By the keys that options have; empty if the net does not settle."""
    settling = model.spec.settling
    return {key: getattr(settling, field.name) for key, field in SETTLING_KEYS.items() if settling}


def settling_in_words(model: Model) -> dict[str, str]:
    values = settling_values(model)
    given = {key: value for key, value in values.items() if value != SETTLING_KEYS[key].default}
    return {
        key: key if value is True else f"{key} {flow(plain(value))}" for key, value in given.items()
    }


def chosen_outputs(model: Model) -> str:
    """Where the targets have called for other units than the rule's usual ones."""
    usual = RULES[model.training.rule].activation
    for layer in model.spec.having(OUTPUT):
        is_chosen = (
            f"{layer.name}.activation" not in model.spec.given_keys or model.scaling.targets.is_used
        )
        if layer.range:
            return "outputs {:g} or {:g}".format(*layer.range)
        if layer.activation != usual and is_chosen:
            return f"{layer.activation} outputs"
    return ""


def what_was_read(patterns: Patterns) -> str:
    if patterns.is_sentences:
        words = (
            f"{counted(len(patterns), 'word')} in {counted(patterns.sequence_count, 'sentence')}"
        )
        return f"{words} from {patterns.source} (a vocabulary of {patterns.inputs.shape[1]:,})"
    count = counted(len(patterns), "pattern")
    if patterns.resets.any():
        count += f" in {counted(patterns.sequence_count, 'sequence')}"
    targets = counted(patterns.targets.shape[1], "target") if patterns.has_targets else "no targets"
    sizes = listed([counted(patterns.inputs.shape[1], "input"), targets])
    columns, plural = patterns.target_columns, "s" * patterns.target_columns.startswith("columns")
    where = f", target{plural} in {columns}" if columns else ""
    return f"{count} from {patterns.source} ({'; '.join([sizes, *patterns.notes])}){where}"


def what_is_held_out(model: Model) -> str:
    held_out = model.held_out
    assert held_out
    if held_out.sets:
        return listed(f"{each.name} ({each.size:,} from {each.source})" for each in held_out.sets)
    if not model.data.is_split:
        return what_was_read(held_out)
    more = counted(len(held_out), "more word" if held_out.is_sentences else "more pattern")
    return f"{more} from {held_out.source}"


def heading(*models: Model, without: tuple[str, ...] = ()) -> Page:
    """Of several models, what holds for them all."""
    page: Page = [title(models[0]), settings_line(*models, without=without)]
    trained = {what_was_read(m.patterns) if m.patterns else "" for m in models}
    held_out = {f"held out: {what_is_held_out(m)}" if m.held_out else "" for m in models}
    shared = (texts.pop() for texts in (trained, held_out) if len(texts) == 1)
    return page + [Paragraph(text, QUIET) for text in shared if text]


def state(run: Run) -> Page:
    """For commands that look at a net as it stands."""
    if run.status == "untrained":
        line = Paragraph(untrained_notice(run), QUIET if run.is_set_by_hand else BAD)
    else:
        ending = {"solved": ", solved", "limit": ", not solved", "diverged": ", diverged"}
        has_targets = run.model.has_error(run.model.patterns)
        if run.model.training.ecrit == 0 or run.model.is_judged_by_fit or not has_targets:
            del ending["limit"]
        when = f"after {counted(run.epochs, 'epoch')}"
        if best := run.progress.best:
            among = f"the last {run.epochs - best.since:,}" if best.since else f"{run.epochs:,}"
            when = f"of epoch {best.epoch:,}, the best of {among}"
        phases = run.progress.phases
        if phases and phases[-1].until == run.epochs:
            when += f" (phase {phases[-1].name})"
        line = Paragraph(f"Weights {when}{ending.get(run.status, '')}.", QUIET)
    return [title(run.model), line]


def untrained_notice(run: Run) -> str:
    offer = (
        " Add --train to train first." if run.model.training.epochs and run.model.can_learn else ""
    )
    if run.is_set_by_hand:
        return f"Weights as they were set, with no training.{offer}"
    return f"Untrained: these are the start weights (seed {run.seed}).{offer}"
