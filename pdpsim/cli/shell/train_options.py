"""The options of the shell's `train`: reading them, and undoing them once it has trained."""

from dataclasses import replace
from typing import Any

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, warn_unused
from pdpsim.cli.commands import find_command
from pdpsim.cli.options import IN_MEMORY
from pdpsim.model.changing import changed_model, filled_in
from pdpsim.model.model import Model
from pdpsim.spec.schema import SETTLING_KEYS

# These settings are not undone, as the weights that training leaves depend on them.
LASTING_KEYS = ("scale", "holdout", "holdout_seed", "keep")


def read_train_options(words: list[str]) -> dict[str, Any]:
    """Parse words as the options of `pdpsim train`. A bare first word is the number of epochs."""
    if words and not words[0].startswith("--"):
        words = ["--epochs", *words]
    return find_command("train").make_context("train", [*words, IN_MEMORY]).params


def check_train_options(options: dict[str, Any]) -> None:
    """Refuse the options of `pdpsim train` that the shell does not take, and warn of --check."""
    refused = ("set", "patterns", "test_patterns", "restart", *SETTLING_KEYS)
    if any(options[key] for key in refused) or options["form"] != "table":
        raise PdpsimError(
            "in the shell, use `set`, `patterns` and `reset` for that, and then `train`."
        )
    if options["check"]:
        warn_unused("--check", "the shell goes on either way")


def with_settings_back(run: Run, earlier: Run, keys: list[str]) -> Run:
    """Return a trained run with the settings `keys` as `earlier` had them, in every phase.

    Its snapshots keep the settings that they were trained under.
    """
    phases = []
    for phase, earlier_phase in zip(run.curriculum.phases, earlier.curriculum.phases, strict=True):
        overrides = overrides_to_restore(phase.model, earlier_phase.model, keys)
        phases.append(phase._replace(model=changed_model(filled_in(phase.model), overrides)))

    earlier_model = earlier.model
    if earlier.phases_ahead[0].name:  # it was in a spec's phases, and may have reached a later one
        present_phase = min(run.curriculum.finished, len(phases) - 1)
        earlier_model = earlier.curriculum.phases[present_phase].model
    without_phases = Run(run.model, run.progress, run.provenance)
    restored = without_phases.changed(overrides_to_restore(run.model, earlier_model, keys))

    # A phase that was given more epochs may have been stopped beyond its own limit.
    epochs_done = min(run.curriculum.epochs_done, restored.model.training.epochs)
    curriculum = replace(
        run.curriculum, phases=tuple(phases), epochs_done=epochs_done, written=None
    )
    return replace(restored, curriculum=curriculum, overrides={})


def overrides_to_restore(model: Model, earlier: Model, keys: list[str]) -> dict[str, Any]:
    """Return the `earlier` model's values of all these training keys, or none if none differs."""
    old = vars(earlier.training)
    new = vars(model.training)
    if all(old[key] == new[key] for key in keys):
        return {}
    return {key: old[key] for key in keys}
