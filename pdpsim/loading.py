"""`pdpsim.load` and `pdpsim.train`: from whatever names a network, to a Run."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pdpsim.files import PathLike
from pdpsim.run import Run
from pdpsim.simulation.model import build_model
from pdpsim.simulation.progress import fresh_start
from pdpsim.simulation.recipe import Recipe
from pdpsim.simulation.sources import open_spec
from pdpsim.spec.document import from_mapping

Source = PathLike | Mapping[str, Any] | Run


def load(source: Source, *, set: Mapping[str, Any] | None = None, **settings: Any) -> Run:
    """A saved run; or from a spec (a path, a bundled name or a dict), its untrained net."""
    overrides = {**(set or {}), **settings}
    if isinstance(source, Run):
        return source.changed(overrides)
    if isinstance(source, Mapping):
        model = build_model(from_mapping(source), overrides)
        return Run(model, fresh_start(model))
    name = os.fspath(source)
    if name.lower().endswith(".npz"):
        from pdpsim.simulation.saving import load_run

        return Run(*load_run(Path(name), name)).changed(overrides)
    model = build_model(open_spec(name), overrides)
    return Run(model, fresh_start(model), Recipe(((name,),)).with_options(overrides))


def load_trained(source: Source) -> Run:
    """A Run is taken as it is, but a spec's random weights are not mistaken for a result."""
    run = load(source)
    if run is not source:
        run.check_trained()
    return run


def train(
    source: Source,
    *,
    snapshots: int = 0,
    gcor: bool = False,
    save: PathLike | None = None,
    watch: Callable[[Run], object] | None = None,
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Run:
    """Train a spec, or go on with a run.

    `settings` are training keys, `patterns` and `test_patterns`; `set` reaches any key, as in
    {"layers.hidden.size": 4}. `snapshots` keeps the weights every so many epochs. `save` writes the
    run at the end, on Ctrl-C, and every half minute. `watch` is called with the run as it grows.
    """
    return load(source, set=set, **settings).train(
        snapshots=snapshots, gcor=gcor, save=save, watch=watch
    )
