"""`pdpsim.load` and `pdpsim.train`, which make a Run from a spec or from a saved run."""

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
    """Return a `Run` without training it: a saved run as it was, or the untrained net of a spec.

    `source` is the name of a bundled network such as "xor", the path of a spec, a dict in the form
    of a spec, the path of a saved run (.npz), or a `Run`.

    `settings` change training keys such as `lrate=0.1`, or `patterns` or `test_patterns`. `set`
    changes any other key, as in `set={"layers.hidden.size": 4}`. With `restart=True`, a run keeps
    only its spec and its patterns, and is untrained again.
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
    """Return the run of a spec before any training, with its start weights."""
    model, curriculum = from_spec(document, overrides)
    return Run(model, fresh_start(model), provenance, curriculum, overrides)


def load_trained(source: Source) -> Run:
    """Load a run, but refuse an untrained net, whose random weights could be taken for a result.

    A `Run` that is given as the source is accepted as it is.
    """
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
    """Train a network, and return the `Run` that results: `pdpsim.train("xor", lrate=0.3)`.

    `source` is the name of a bundled network such as "xor", the path of a spec, or a dict in the
    form of a spec. It may also be a `Run`, or the path of a saved one. Training then goes on from
    where that stopped, or begins afresh with `restart=True`.

    `settings` change training keys such as `epochs=500`, or `patterns` or `test_patterns`. `set`
    changes any other key, as in `set={"layers.hidden.size": 4}`.

    `snapshots=10` keeps the weights of every tenth epoch, for `Run.at`. `gcor=True` records how
    each epoch's gradient correlates with the one before. `save` is a file that the run is written
    to at the end, on a signal to stop, and every half minute. `watch` is a function that is called
    with the run so far: a few times a second, or else every `watch_every` epochs.
    """
    return load(source, restart=restart, set=set, **settings).train(
        snapshots=snapshots, gcor=gcor, save=save, watch=watch, watch_every=watch_every
    )
