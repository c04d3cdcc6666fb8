"""Giving a model other settings or patterns, and keeping a trained net's as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.engine import CONTEXT
from pdpsim.model.assembly import assembled
from pdpsim.model.defaults import with_training
from pdpsim.model.model import Model
from pdpsim.model.reuse import STOPPING_KEYS, lrate_still_valid
from pdpsim.spec.document import copy_of
from pdpsim.spec.from_document import read_spec
from pdpsim.spec.overrides import full_key, overridden

# A script may change these for every epoch, so they must not cost a whole assembly.
QUICK_KEYS = STOPPING_KEYS | {"lrate", "momentum"}


def changed_model(
    model: Model, overrides: Mapping[str, Any], trained_rows: TrainedRows = NO_ROWS
) -> Model:
    """Return a model under other settings or patterns. No holdout takes any of `trained_rows`."""
    if not overrides:
        return model
    keys = set(map(full_key, overrides))
    document = overridden(model.document, overrides)
    if document.is_filled_in and keys <= QUICK_KEYS:
        lrate = lrate_still_valid(model, keys)
        spec = read_spec(document)
        changed = Model(document, spec, model.data, lrate, experiment=model.experiment)
        return changed.with_network_of(model)
    return assembled(document, keys, model, trained_rows)


def with_settings(model: Model, **settings: Any) -> Model:
    """Return a model with other values, already checked, for keys such as `seed` and `epochs`.

    It is quicker than `changed_model`, as the net, the patterns and the lrate stay as they are.
    """
    document = model.document.with_training(**settings)
    spec = with_training(model.spec, **settings)
    changed = replace(model, document=document, spec=spec, known_lrate=model.lrate)
    return changed.with_network_of(model)


def filled_in(model: Model) -> Model:
    """Return the model with every default written into its document, as a trained net has it.

    A later change of rule or of patterns then leaves the net and its preprocessing alone.
    """
    content = copy_of(model.content() | model.experiment.content(model.scaling))
    document = replace(model.document, content=content, origins={}, is_filled_in=True)
    return replace(model, document=document).with_network_of(model)


def holdout_to_take(model: Model) -> dict[str, float | str]:
    """Return the override that splits a trained net's new patterns, if its holdout is still due.

    New patterns are kept whole for a test, but training holds out its share of them.
    """
    if model.training.holdout and not model.data.is_split:
        return {"holdout": model.training.holdout}
    return {}


def check_same_shape(old: Model, new: Model, remedy: str) -> None:
    """Check that the weights and the context of a net trained under `old` would suit `new`."""
    if new.network.blocks != old.network.blocks or context_units(new) != context_units(old):
        message = "the layers and connections of a trained net cannot change."
        raise PdpsimError(f"{message} {remedy}", new.name)


def context_units(model: Model) -> int:
    return sum(layer.size for layer in model.spec.having(CONTEXT))
