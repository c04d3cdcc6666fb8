"""The public face of one network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.train import check_training, train_and_save
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, frame_of, progress_in_notebook
from pdpsim.data.trained_rows import TrainedRows
from pdpsim.engine import GCOR_SERIES, HELD_OUT_SERIES, TSS_SERIES
from pdpsim.model.changing import filled_in
from pdpsim.model.curriculum import epoch_limit
from pdpsim.model.editing import check_can_be_added, with_named_weights
from pdpsim.spec import values
from pdpsim.testing.passes import Conditions, conditions_for, one_or_more
from pdpsim.testing.probes import chosen_patterns
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import test_any
from pdpsim.testing.testing import needs_diagnosis
from pdpsim.training.progress import INTERRUPTED, LIMIT, UNTRAINED, Progress
from pdpsim.training.provenance import Provenance
from pdpsim.training.run_state import RunState
from pdpsim.training.single_run import judged
from pdpsim.training.unused_keys import idle_keys, warn_of_idle_keys

if TYPE_CHECKING:
    from pdpsim.analysis.diagnosis.finding import Finding
    from pdpsim.analysis.facts import Description
    from pdpsim.analysis.representations import Representations
    from pdpsim.analysis.surfaces import Surface
    from pdpsim.testing.settle import Settled
    from pdpsim.testing.trace_cycle import Cycle
    from pdpsim.training.trace import Trace


@dataclass(frozen=True, eq=False, repr=False)
class Run(RunState, Shown):
    """A network and its training so far. Methods return new runs, and never change this one."""

    def __repr__(self) -> str:
        return f"<Run of {self.model.name}: {self.status}, epoch {self.epochs}>"

    @property
    def status(self) -> str:
        """solved, limit, diverged, interrupted or untrained."""
        return self._judged.status

    @cached_property
    def _judged(self) -> Progress:
        return judged(self.model, self.progress)

    @property
    def epochs(self) -> int:
        return self.progress.epochs

    @property
    def seed(self) -> int:
        return self.model.training.seed

    @property
    def settings(self) -> dict[str, Any]:
        """Every training key, with the value that is used."""
        return self.model.settings

    @property
    def tss(self) -> Floats:
        """One per epoch, from epoch 1."""
        return self.progress.history[:, TSS_SERIES]

    @property
    def test_tss(self) -> Any:
        """tss on any held-out patterns after each epoch. For named sets, it is a dict of those."""
        return self.progress.named_series or self.progress.series(HELD_OUT_SERIES)

    @property
    def phases(self) -> list[dict[str, Any]]:
        """Those that have been run: each one's `name`, own count of `epochs`, and `status`."""
        return [
            dict(zip(("name", "epochs", "status"), each, strict=False))
            for each in self.progress.phases
        ]

    @property
    def gcor(self) -> Floats | None:
        """The correlation of each epoch's last gradient with the one before, if it was tracked."""
        return self.progress.series(GCOR_SERIES)

    @cached_property
    def final_tss(self) -> float:
        """From a clean pass with the present weights."""
        return self.test().tss if self._judged.final_tss is None else self._judged.final_tss

    @property
    def weights(self) -> dict[str, Floats]:
        """By connection, such as "input->hidden": a row per receiver, a column per sender."""
        return self.model.network.weights(self.progress.weights)

    @property
    def biases(self) -> dict[str, Floats]:
        return self.model.network.biases(self.progress.weights)

    @property
    def best_epoch(self) -> int | None:
        """Under `keep: best`, the epoch whose weights these are."""
        return self.progress.best.epoch if self.progress.best else None

    @property
    def scaling(self) -> dict[str, dict[str, Floats]]:
        """For `inputs` and `targets`, if scaled: the net has (value - `centres`) / `spreads`."""
        return self.model.scaling.scales()

    @property
    def snapshots(self) -> list[int]:
        """The epochs that `at` can go back to."""
        return sorted({*self.progress.snapshots, self.epochs})

    @property
    def is_set_by_hand(self) -> bool:
        """Untrained, but not as drawn: the spec gives every weight, or some were set."""
        network, weights = self.model.network, self.progress.weights
        as_drawn = np.isnan(network.start).any() and np.array_equal(
            weights, self.progress.snapshots[0]
        )
        return self.status == UNTRAINED and not as_drawn

    def check_trained(self) -> None:
        if self.status == UNTRAINED and not self.is_set_by_hand:
            raise PdpsimError(
                "this net is untrained, so the result would be of its start weights. Add --train,"
                " or name a run from `pdpsim train --save`; --at 0 looks at the start on purpose.",
                self.model.name,
            )

    @cached_property
    def diagnosis(self) -> "list[Finding]":
        """Why the run is not solved, or why being solved means little."""
        if not needs_diagnosis(self.model, self.status):
            return []
        from pdpsim.analysis.diagnosis.findings import diagnose

        return diagnose(self.model, self._judged, self.test)

    def train(
        self,
        *,
        snapshots: int = 0,
        gcor: bool = False,
        save: PathLike | None = None,
        watch: "Callable[[Run], object] | None" = None,
        watch_every: int = 0,
        set: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> "Run":
        """Go on for up to `epochs` more. See `pdpsim.train` for the arguments."""
        given = self.changed(set, **settings)
        start = given.with_holdout_taken()
        snapshots = values.checked("snapshots", values.whole(0), snapshots)
        watch_every = values.checked("watch_every", values.whole(0), watch_every)
        check_training(start, snapshots)
        warn_of_idle_keys([idle_keys(given)])
        run = replace(start, progress=replace(start.progress, status=INTERRUPTED))

        def counted(later: Run) -> tuple[int, int, str]:
            return later.epochs - start.epochs, epoch_limit(start.phases_ahead), "epochs"

        def reached(later: Run) -> None:
            nonlocal run
            run = later
            (watch or show)(run)

        try:
            with progress_in_notebook(counted) as show:
                train_and_save(start, snapshots, gcor, save, reached, watch_every)
        except KeyboardInterrupt:
            raise Interrupted(run) from None
        return run

    def test(
        self,
        patterns: Any = None,
        *,
        inputs: Any = None,
        only: str | Sequence[str] = (),
        held_out: bool | str = False,
        noise: float = 0.0,
        lesion: str | Sequence[str] = (),
        repeats: int | None = None,
        flip: float = 0.0,
        blank: str | Sequence[str] = (),
    ) -> TestResult:
        """A clean pass through the training patterns, or others, or `inputs` with no targets.

        `only` names some of the patterns, and `blank` some inputs to leave at 0. With `noise`,
        `flip` or a `lesion` of a random share, results are means over `repeats` (100 unless given).
        """
        is_plain = not (only or noise or lesion or repeats or flip or blank)
        if patterns is None and inputs is None and is_plain and isinstance(held_out, bool):
            return self._held_out_pass if held_out else self._clean_pass
        model = self.model
        if patterns is not None:  # these weights are for the present columns and scaling
            alone = Run(filled_in(model) if model.patterns else model, self.progress)
            model = alone.changed(patterns=patterns).model
        conditions = conditions_for(model, noise, flip, lesion, repeats, blank)
        result = test_any(
            conditions, self.progress.weights, chosen_patterns(model, inputs, held_out)
        )
        return result.only(one_or_more(only)) if only else result

    @cached_property
    def _clean_pass(self) -> TestResult:
        """Verdicts, tables and figures all ask for it."""
        return test_any(Conditions(self.model), self.progress.weights, self.model.need_patterns())

    @cached_property
    def _held_out_pass(self) -> TestResult:
        patterns = chosen_patterns(self.model, None, held_out=True)
        return test_any(Conditions(self.model), self.progress.weights, patterns)

    def settle(
        self,
        patterns: Any = None,
        *,
        inputs: Any = None,
        only: str | Sequence[str] = (),
        held_out: bool | str = False,
        noise: float = 0.0,
        lesion: str | Sequence[str] = (),
        repeats: int | None = None,
        flip: float = 0.0,
        blank: str | Sequence[str] = (),
        **settings: Any,
    ) -> "Settled":
        """Each pattern's activations by cycle; or with `repeats`, the shares of its end states.

        Patterns are chosen as for `test`. Settings are such as `cycles`. A net that has no settling
        block runs in cascade.
        """
        from pdpsim.analysis.diagnosis.unrest import unrest
        from pdpsim.testing.settle import patterns_to_settle, settle_net

        settings |= {} if patterns is None else {"patterns": patterns}
        run = self._settling(settings)
        conditions = conditions_for(run.model, noise, flip, lesion, repeats, blank)
        chosen = patterns_to_settle(run.model, inputs, held_out)
        settled = settle_net(conditions, run.progress.weights, chosen, one_or_more(only))
        return replace(settled, diagnosis=unrest(settled))

    def _settling(self, settings: Mapping[str, Any]) -> "Run":
        """The net as it settles: under these settings, and in cascade if it has no other way."""
        from pdpsim.testing.settle import cascade_for

        without_phases = self if self.progress.is_as_drawn else Run(self.model, self.progress)
        return without_phases.changed({**cascade_for(self.model), **settings})

    def trace(self, steps: int | None = None) -> "Trace":
        """The arithmetic of the presentations that training would make next."""
        from pdpsim.training.trace import trace_net

        steps = steps if steps is None else values.checked("steps", values.whole(1), steps)
        start = self.with_holdout_taken()
        return trace_net(start.phases_ahead[0], start.progress, steps)

    def trace_cycle(
        self, cycle: int | None = None, inputs: Any = None, only: str | None = None, **settings: Any
    ) -> "Cycle":
        """The arithmetic of one cycle of settling: by default the second, for the first pattern."""
        from pdpsim.testing.settle import patterns_to_settle
        from pdpsim.testing.trace_cycle import trace_cycle

        run = self._settling(settings)
        cycle = cycle if cycle is None else values.checked("cycle", values.whole(1), cycle)
        patterns = patterns_to_settle(run.model, inputs, held_out=False)
        return trace_cycle(run.model, run.progress.weights, patterns, only, cycle)

    def describe(self) -> "Description":
        """The layers, the settings, and facts about the patterns."""
        from pdpsim.analysis.facts import describe

        return describe(self.model, self.phases_ahead)

    def representations(
        self, layer: str | None = None, average: bool = False, held_out: bool | str = False
    ) -> "Representations":
        """A layer's activations by pattern, with `similarity()`, `cluster()` and `pca()`."""
        from pdpsim.analysis.representations import representations

        tested = self.test(held_out=held_out)
        return representations(tested.averaged() if average else tested, layer)

    def surface(
        self, weights: Sequence[str] = (), points: int | None = None, span: float | None = None
    ) -> "Surface":
        """tss over one or two weights, such as "i1->h1", with the others held as they are."""
        from pdpsim.analysis.surfaces import error_surface

        return error_surface(self.model, self.progress, weights, points, span)

    def with_weights(self, weights: Mapping[str, float]) -> "Run":
        """With single weights set by hand: {"i1->h1": 0.5, "bias->o1": -1}."""
        return self.with_vector(with_named_weights(self.model, self.progress.weights, weights))

    def plus(self, other: "Run") -> "Run":
        """Two nets of one shape, superposed: each weight is the sum of theirs."""
        check_can_be_added(self.model, other.model)
        total = self.with_vector(self.progress.weights + other.progress.weights)
        rows = TrainedRows(self.progress.trained_rows.sets + other.progress.trained_rows.sets)
        return replace(total, progress=replace(total.progress, trained_rows=rows))

    def with_vector(self, weights: Floats) -> "Run":
        """With these weights. Its status and final tss are worked out again when asked for."""
        status = UNTRAINED if self.status == UNTRAINED else LIMIT
        progress = replace(self.progress, weights=weights, status=status, final_tss=None, best=None)
        return replace(self, progress=progress, provenance=Provenance())

    def to_dict(self) -> dict[str, Any]:
        """What `pdpsim train --format json` prints."""
        always = ("status", "epochs", "seed", "tss", "final_tss", "weights", "biases", "settings")
        found = {key: getattr(self, key) for key in (*always, "test_tss", "gcor", "best_epoch")}
        found["scaling"], found["phases"] = self.scaling or None, self.phases or None
        found["diagnosis"] = [finding._asdict() for finding in self.diagnosis]
        return jsonable({key: value for key, value in found.items() if value is not None})

    def to_frame(self) -> Any:
        """A pandas DataFrame with the columns of `pdpsim train --format csv`."""
        return frame_of(self)

    def to_spec(self) -> str:
        """YAML that holds the present weights as its start values, and the patterns too."""
        from pdpsim.storage.export import spec_with_weights

        return spec_with_weights(
            self.phases_ahead, self.progress.weights, self.progress.state.get("intact")
        )

    def save(self, path: PathLike) -> None:
        """Write an .npz file. A run that has diverged goes beside a run of another net."""
        from pdpsim.storage.checkpoints import check_saving, place_for
        from pdpsim.storage.npz import save_run

        check_saving(Path(path), self)
        if (place := place_for(self, Path(path), start=self)) is None:
            raise PdpsimError(
                "this run diverged, and came from that one. Choose another name.", path
            )
        save_run(place, replace(self, progress=self._judged))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `run` has all the epochs that were finished."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
