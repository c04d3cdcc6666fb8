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

# The settings line has a phrase of its own for each WORDED key, and does not name those that are
# UNSHOWN. Any other training key is shown with its value, if that is not the default.
WORDED = ("rule", "optimizer", "update", "lrate", "momentum", "ecrit", "tolerance", "seed", "scale")
UNSHOWN = ("epochs", "init_range", "use_frequencies", "through_time")


def heading(*models: Model, without: tuple[str, ...] = ()) -> Page:
    """Return the top of a page: the title, the settings, and the patterns.

    Given several models, it says only what is true of them all. Settings whose keys are in
    `without` are left out.
    """
    page: Page = [title(models[0]), settings_line(*models, without=without)]
    training = [what_was_read(model.patterns) if model.patterns else "" for model in models]
    held_out = [what_is_held_out(model) if model.held_out else "" for model in models]
    for texts in (training, held_out):
        if texts[0] and len(set(texts)) == 1:
            page.append(Paragraph(texts[0], QUIET))
    return page


def title(model: Model) -> Paragraph:
    """Return the line that has the model's name, and its description if it has one."""
    name = f"{model.name} (bundled example)" if model.document.bundled else model.name
    return Paragraph(": ".join(filter(None, [name, model.spec.description])), STRONG)


def settings_line(*models: Model, without: tuple[str, ...] = ()) -> Paragraph:
    """Return a line of the settings that all the models share, but for the keys in `without`."""
    first, *others = [settings_in_words(model) for model in models]
    phrases = []
    for key, phrase in first.items():
        if key not in without and all(other.get(key) == phrase for other in others):
            phrases.append(phrase)
    if all(model.is_of_measurements and model.can_learn for model in models):
        phrases += ranges_in_words(models, without)
    return Paragraph(", ".join(phrases), QUIET)


def ranges_in_words(models: tuple[Model, ...], without: tuple[str, ...]) -> list[str]:
    """Return the range of each setting that follows a table's patterns, if the models differ."""
    settings = {
        "lrate": [model.lrate for model in models],
        "weight_decay": [model.training.weight_decay for model in models],
    }
    return [
        f"{key} {min(values):g} to {max(values):g}"
        for key, values in settings.items()
        if key not in without and min(values) != max(values)
    ]


def settings_in_words(model: Model) -> dict[str, str]:
    """Return the phrases of the settings line, in order, each under the key that it is about."""
    phrases = {"shape": shape_text(model), **settling_in_words(model)}
    if not model.can_learn:
        return phrases
    training = model.training
    phrases |= training_in_words(model)
    if training.scale != "none" or model.is_of_measurements:
        phrases["scale"] = f"scale {training.scale}"
    if model.patterns and model.patterns.relative_frequencies is not None:
        phrases["use_frequencies"] = frequencies_text(training)
    if outputs := unusual_outputs_text(model):
        phrases["outputs"] = outputs
    criterion_key = "ecrit" if training.tolerance is None else "tolerance"
    phrases[criterion_key] = criterion_text(training)
    phrases["seed"] = f"seed {training.seed}"
    return phrases


def shape_text(model: Model) -> str:
    """Return the sizes of the layers, such as "2-2-1". Two input layers give "(12+4)-12-8"."""
    spec = model.spec
    levels = [spec.having(INPUT), *([layer] for layer in spec.having(HIDDEN)), spec.having(OUTPUT)]
    sizes = []
    for layers in levels:
        if len(layers) == 1:
            sizes.append(str(layers[0].size))
        elif layers:
            sizes.append("(" + "+".join(str(layer.size) for layer in layers) + ")")
    shape = "-".join(sizes)
    return f"{shape} with context" if spec.having(CONTEXT) else shape


def training_in_words(model: Model) -> dict[str, str]:
    """Return phrases, by key, for the rule, its rates, and settings that are not the default."""
    training = model.training
    phrases = {"rule": rule_text(training), "lrate": f"lrate {model.lrate:g}"}
    if training.optimizer != Training.optimizer:
        phrases["optimizer"] = training.optimizer
    if "momentum" in OPTIMIZERS[training.optimizer].defaults and not model.spec.map_layers:
        phrases["momentum"] = f"momentum {training.momentum:g}"
    for key in TRAINING_KEYS:
        if key not in WORDED + UNSHOWN and getattr(training, key) != getattr(Training, key):
            value = getattr(training, key)
            phrases[key] = f"{key} {flow(plain(value)) if isinstance(value, dict) else value}"
    return phrases


def rule_text(training: Training) -> str:
    """Name the learning rule and how often it updates, such as "backprop by epoch"."""
    rule = f"{training.rule} through time" if training.through_time else training.rule
    if isinstance(training.update, str):
        return f"{rule} by {training.update}"
    return f"{rule} every {counted(training.update, 'pattern')}"


def frequencies_text(training: Training) -> str:
    """Say what training does with the patterns' frequencies."""
    if not training.heeds_frequencies:
        return "frequencies unused"
    return "drawn by frequency" if training.order == "sampled" else "weighted by frequency"


def criterion_text(training: Training) -> str:
    """Name the criterion by which a run is solved, such as "ecrit 0.04" or "tolerance 0.1"."""
    if training.tolerance is None:
        return f"ecrit {training.ecrit:g}"
    return f"tolerance {training.tolerance:g}"


def settling_values(model: Model) -> dict[str, Any]:
    """Return the settings of settling by their options' keys; empty if the net does not settle."""
    settling = model.spec.settling
    if not settling:
        return {}
    return {key: getattr(settling, field.name) for key, field in SETTLING_KEYS.items()}


def settling_in_words(model: Model) -> dict[str, str]:
    """Return a phrase, by key, for each setting of settling that is not the default."""
    phrases = {}
    for key, value in settling_values(model).items():
        if value != SETTLING_KEYS[key].default:
            phrases[key] = key if value is True else f"{key} {flow(plain(value))}"
    return phrases


def unusual_outputs_text(model: Model) -> str:
    """Describe the output units, if the targets have called for other than the rule's usual ones.

    The text is empty if they have not.
    """
    usual = RULES[model.training.rule].activation
    for layer in model.spec.having(OUTPUT):
        if layer.range:
            low, high = layer.range
            return f"outputs {low:g} or {high:g}"
        is_users_choice = f"{layer.name}.activation" in model.spec.given_keys
        if layer.activation != usual and (model.scaling.targets.is_used or not is_users_choice):
            return f"{layer.activation} outputs"
    return ""


def what_was_read(patterns: Patterns) -> str:
    """Say how many patterns there are, where they came from, and how many values each has."""
    input_count = patterns.inputs.shape[1]
    if patterns.is_sentences:
        words = counted(len(patterns), "word")
        sentences = counted(patterns.sequence_count, "sentence")
        details = "; ".join([f"a vocabulary of {input_count:,}", *patterns.notes])
        return f"{words} in {sentences} from {patterns.source} ({details})"

    count = counted(len(patterns), "pattern")
    if patterns.resets.any():
        count += f" in {counted(patterns.sequence_count, 'sequence')}"
    targets = counted(patterns.targets.shape[1], "target") if patterns.has_targets else "no targets"
    sizes = listed([counted(input_count, "input"), targets])
    details = "; ".join([sizes, *patterns.notes])
    text = f"{count} from {patterns.source} ({details})"
    if columns := patterns.target_columns:
        noun = "targets" if columns.startswith("columns") else "target"
        text += f", {noun} in {columns}"
    return text


def what_is_held_out(model: Model) -> str:
    """Say how many held-out patterns there are, and where they came from.

    Named sets are not called held out, as a phase may well train on one.
    """
    held_out = model.held_out
    assert held_out
    if held_out.sets:
        sets = listed(f"{each.name} ({each.size:,} from {each.source})" for each in held_out.sets)
        return "; ".join([f"test sets: {sets}", *held_out.notes])
    if not model.data.is_split:
        return f"held out: {what_was_read(held_out)}"
    count = counted(len(held_out), "more word" if held_out.is_sentences else "more pattern")
    return f"held out: {count} from {held_out.source}"


def weights_heading(run: Run) -> Page:
    """Return the title, and a line that says how far the weights have been trained.

    This is the top of the page for commands that look at a net as it stands.
    """
    if run.status == "untrained":
        line = Paragraph(untrained_notice(run), QUIET if run.is_set_by_hand else BAD)
    else:
        line = Paragraph(f"Weights {epoch_of_weights_text(run)}{status_suffix(run)}.", QUIET)
    return [title(run.model), line]


def epoch_of_weights_text(run: Run) -> str:
    """Say which epoch the weights are from: "after 30 epochs", or "of epoch 7, the best of 30"."""
    if best := run.progress.best:
        among = f"the last {run.epochs - best.since:,}" if best.since else f"{run.epochs:,}"
        text = f"of epoch {best.epoch:,}, the best of {among}"
    else:
        text = f"after {counted(run.epochs, 'epoch')}"
    phases = run.progress.phases
    if phases and phases[-1].until == run.epochs:
        text += f" (phase {phases[-1].name})"
    return text


def status_suffix(run: Run) -> str:
    """Return ", solved", ", not solved" or ", diverged"; or nothing, if none of them applies."""
    if run.status in ("solved", "diverged"):
        return f", {run.status}"
    model = run.model
    has_criterion = model.training.ecrit != 0 or model.training.tolerance is not None
    is_judged_by_it = not model.is_judged_by_fit and model.has_error(model.patterns)
    was_to_be_solved = has_criterion and is_judged_by_it
    return ", not solved" if run.status == "limit" and was_to_be_solved else ""


def untrained_notice(run: Run) -> str:
    """Say that the weights have not been trained, and offer --train if it would do anything."""
    can_train = run.model.training.epochs and run.model.can_learn
    offer = " Add --train to train first." if can_train else ""
    if run.is_set_by_hand:
        return f"Weights as they were set, with no training.{offer}"
    return f"Untrained: these are the start weights (seed {run.seed}).{offer}"
