"""`pdpsim.load` and `pdpsim.train`: from whatever names a network, to a Run."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike, is_file
from pdpsim.model.phase_models import from_spec
from pdpsim.model.sources import open_spec
from pdpsim.spec.document import Document, from_mapping
from pdpsim.training.progress import fresh_start
from pdpsim.training.provenance import Provenance
from pdpsim.training.run_state import by_full_key

Source = PathLike | Mapping[str, Any] | Run


def load(
    source: Source, *, restart: bool = False, set: Mapping[str, Any] | None = None, **settings: Any
) -> Run:
    """A saved run; or from a spec (a path, a bundled name or a dict), its untrained net.

    With `restart`, a run gives only its spec and its patterns.
    """
    overrides = by_full_key(set, settings)
    if isinstance(source, Mapping):
        return untrained(from_mapping(source), overrides, Provenance())
    if not isinstance(source, Run):
        name = os.fspath(source)
        if not name.lower().endswith(".npz"):
            return untrained(open_spec(name), overrides, Provenance(name).with_options(overrides))
        from pdpsim.storage.npz import load_run

        if not is_file(Path(name)):
            remedy = f"Check the name. To make it, add --save {name} to `pdpsim train`."
            raise PdpsimError(f"there is no such file. {remedy}", name)
        source = load_run(Path(name), name, Run)
    return source.restarted(overrides) if restart else source.changed(overrides)


def untrained(document: Document, overrides: Mapping[str, Any], provenance: Provenance) -> Run:
    model, curriculum = from_spec(document, overrides)
    return Run(model, fresh_start(model), provenance, curriculum, overrides)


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
    watch_every: int = 0,
    restart: bool = False,
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Run:
    """Train a spec, or go on with a run.

    `settings` are training keys, `patterns` and `test_patterns`; `set` reaches any key, as in
    {"layers.hidden.size": 4}. `snapshots` keeps the weights every so many epochs. `save` writes the
    run at the end, on a signal to stop, and every half minute. `watch` is called with the run as it
    grows, or every `watch_every` epochs. `restart` trains a run afresh.
    """
    return load(source, restart=restart, set=set, **settings).train(
        snapshots=snapshots, gcor=gcor, save=save, watch=watch, watch_every=watch_every
    )
