"""`Run`, the class through which Python users train, test and look into one network.

Methods import the larger modules that they need only when called, to keep start-up quick.
"""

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
from pdpsim.data.patterns import Patterns
from pdpsim.data.trained_rows import TrainedRows
from pdpsim.engine import GCOR_SERIES, HELD_OUT_SERIES, TSS_SERIES
from pdpsim.model.changing import filled_in
from pdpsim.model.curriculum import epoch_limit
from pdpsim.model.editing import check_can_be_added, with_named_weights
from pdpsim.model.model import Model
from pdpsim.spec import values
from pdpsim.spec.overrides import full_key
from pdpsim.spec.schema import SETTLING_KEYS
from pdpsim.testing.guessing import predicts_table
from pdpsim.testing.probes import chosen_patterns, patterns_to_settle
from pdpsim.testing.procedure import Procedure, cascade_settings_for, one_or_more, procedure_for
from pdpsim.testing.results import TestResult
from pdpsim.testing.testing import can_be_scored, needs_diagnosis, test_net, warn_of_dropped_rows
from pdpsim.training.progress import INTERRUPTED, LIMIT, UNTRAINED, Progress
from pdpsim.training.provenance import Provenance
from pdpsim.training.run_state import RunState
from pdpsim.training.single_run import judged
from pdpsim.training.unused_keys import idle_keys, warn_of_idle_keys, warn_of_idle_strengths

if TYPE_CHECKING:
    from pdpsim.analysis.diagnosis.finding import Finding
    from pdpsim.analysis.facts import Description
    from pdpsim.analysis.representations import Representations
    from pdpsim.analysis.surfaces import Surface
    from pdpsim.testing.listed_tests import TestResults
    from pdpsim.testing.predictions import Predictions
    from pdpsim.testing.settle import SettleResult
    from pdpsim.testing.trace_cycle import Cycle
    from pdpsim.training.trace import Trace


@dataclass(frozen=True, eq=False, repr=False)
class Run(RunState, Shown):
    """A network, with its patterns, its weights, and the record of its training so far.

    Get one from `pdpsim.train` or `pdpsim.load`:

        run = pdpsim.train("xor")
        run.status            # "solved"
        run.tss               # the error in each epoch
        run.test().outputs    # what the net gives for each pattern

    A run never changes. Methods such as `train` return a new run and leave this one as it was, so
    write `run = run.train()` to keep the result.
    """

    def __repr__(self) -> str:
        return f"<Run of {self.model.name}: {self.status}, epoch {self.epochs}>"

    @property
    def status(self) -> str:
        """How training has ended, in one word.

        It is "solved" if the net meets its criterion, "limit" if the epochs ran out first,
        "diverged" if the error grew out of control, "interrupted" or "untrained".
        """
        return self._judged.status

    @cached_property
    def _judged(self) -> Progress:
        """The progress, with its status worked out for the present weights and patterns."""
        return judged(self.model, self.progress)

    @property
    def epochs(self) -> int:
        """The number of epochs that the net has been trained for, in all."""
        return self.progress.epochs

    @property
    def seed(self) -> int:
        """The seed of the random numbers. The same seed always gives the same run."""
        return self.model.training.seed

    @property
    def settings(self) -> dict[str, Any]:
        """Every training key, such as "lrate", with the value that is used."""
        return self.model.settings

    @property
    def tss(self) -> Floats:
        """The total sum of squared errors in each epoch, as an array. `tss[0]` is for epoch 1."""
        return self.progress.history[:, TSS_SERIES]

    @property
    def test_tss(self) -> Any:
        """The tss after each epoch on held-out patterns, which are tested but not trained on.

        It is an array; or a dict of arrays, if there are named sets; or None, if there are none.
        """
        return self.progress.named_series or self.progress.series(HELD_OUT_SERIES)

    @property
    def phases(self) -> list[dict[str, Any]]:
        """A dict for each phase that has been run: its "name", its own "epochs", its "status"."""
        return [
            {"name": phase.name, "epochs": phase.epochs, "status": phase.status}
            for phase in self.progress.phases
        ]

    @property
    def gcor(self) -> Floats | None:
        """The correlation of each epoch's last gradient with the one before, as an array.

        It is None unless the net was trained with `gcor=True`.
        """
        return self.progress.series(GCOR_SERIES)

    @cached_property
    def final_tss(self) -> float:
        """The tss of the present weights on the training patterns, with no learning or noise.

        It can differ from the last of `tss`, which was summed while the weights were changing.
        """
        known = self._judged.final_tss
        return self.test().tss if known is None else known

    @property
    def scores(self) -> dict[str, dict[str, Any]]:
        """The totals of a test on the "training" patterns of a table, and on any "held_out" ones.

        It is empty for a lab problem, and for a run that has diverged.
        """
        model = self.model
        if self.status == "diverged" or not (predicts_table(model) and can_be_scored(model)):
            return {}
        scores = {"training": self.test().totals()}
        if model.held_out:
            scores["held_out"] = self.test(held_out=True).totals()
        return scores

    @property
    def weights(self) -> dict[str, Floats]:
        """The weights of each connection, as in `weights["input->hidden"]`.

        Each array has a row for each receiving unit, and a column for each sending unit.
        """
        return self.model.network.weights(self.progress.weights)

    @property
    def biases(self) -> dict[str, Floats]:
        """The biases of each layer that has any, as in `biases["hidden"]`: one for each unit."""
        return self.model.network.biases(self.progress.weights)

    @property
    def best_epoch(self) -> int | None:
        """The epoch whose weights were kept under `keep: best`; None without that setting."""
        return self.progress.best.epoch if self.progress.best else None

    @property
    def scaling(self) -> dict[str, dict[str, Floats]]:
        """How the "inputs" and the "targets" are scaled, with an entry for each that is.

        An entry has "centres" and "spreads", by unit. The net sees (value - centre) / spread.
        """
        return self.model.scaling.scales()

    @property
    def snapshots(self) -> list[int]:
        """The epochs that `at` can go back to."""
        return sorted({*self.progress.snapshots, self.epochs})

    @property
    def is_set_by_hand(self) -> bool:
        """True if the net is untrained, but its weights were given rather than drawn at random.

        Either the spec gives every weight, or some have been set since.
        """
        if self.status != UNTRAINED:
            return False
        some_were_drawn = np.isnan(self.model.network.start).any()
        is_unchanged = np.array_equal(self.progress.weights, self.progress.snapshots[0])
        return not (some_were_drawn and is_unchanged)

    def check_trained(self) -> None:
        """Raise a `PdpsimError` if the net still has its random start weights."""
        if self.status == UNTRAINED and not self.is_set_by_hand:
            raise PdpsimError(
                "this net is untrained, so the result would be of its start weights. Add --train,"
                " or name a run from `pdpsim train --save`; --at 0 looks at the start on purpose.",
                self.model.name,
            )

    @cached_property
    def diagnosis(self) -> "list[Finding]":
        """Why the run is not solved, or why being solved means little, and what to try.

        It is a list of findings, each with a `code` and a `message`, and is empty if all is well.
        """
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
        """Train for up to `epochs` more epochs, and return the result as a new run.

        For example, `run = run.train(epochs=100, lrate=0.1)`. The arguments are those of
        `pdpsim.train`, but for `restart`. Ctrl-C raises `Interrupted`, whose `run` has the epochs
        that were finished.
        """
        given = self.changed(set, **settings)
        start = given.with_holdout_taken()
        snapshots = values.checked("snapshots", values.whole(0), snapshots)
        watch_every = values.checked("watch_every", values.whole(0), watch_every)
        check_training(start, snapshots)
        warn_of_idle_keys([idle_keys(given)])
        # This is what Ctrl-C leaves, until the first chunk of epochs is done.
        latest = replace(start, progress=replace(start.progress, status=INTERRUPTED))

        def done_of_total(run: Run) -> tuple[int, int, str]:
            return run.epochs - start.epochs, epoch_limit(start.phases_ahead), "epochs"

        def after_chunk(run: Run) -> None:
            nonlocal latest
            latest = run
            if watch:
                watch(run)
            else:
                show_progress(run)

        try:
            with progress_in_notebook(done_of_total) as show_progress:
                train_and_save(start, snapshots, gcor, save, after_chunk, watch_every)
        except KeyboardInterrupt:
            raise Interrupted(latest) from None
        return latest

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
        **settings: Any,
    ) -> TestResult:
        """Put patterns through the net with no learning, and return its outputs and scores.

        The training patterns are used, unless one of these chooses others:

            patterns    other patterns, such as a file's path or (inputs, targets)
            inputs      inputs with no targets, such as "0 1" or [[0, 1], [1, 1]]
            held_out    True for the held-out patterns, or the name of one set of them
            only        the names of the patterns to keep in the result, such as "dog" or "d*"

        These make the test harder, and do not change the run:

            noise       the standard deviation of Gaussian noise that is added to each input
            flip        the chance that each input is flipped
            blank       the names of inputs to leave at 0
            lesion      units or weights to remove, such as "h1", "i1->h2" or "hidden:25%"

        With `noise`, `flip` or the lesion of a random share, the test is run `repeats` times (100
        unless given), and the results are means. `settings` are keys such as `reaches=0.6`. A
        settling key, such as `cycles=100`, puts a net that has no `settling` block in cascade.
        """
        if settings:
            settles = not SETTLING_KEYS.keys().isdisjoint(map(full_key, settings))
            run = self.in_cascade(**settings) if settles else self._for_test(settings)
            return run.test(
                patterns,
                inputs=inputs,
                only=only,
                held_out=held_out,
                noise=noise,
                flip=flip,
                lesion=lesion,
                blank=blank,
                repeats=repeats,
            )
        has_options = only or noise or lesion or repeats or flip or blank
        if patterns is None and inputs is None and not has_options and isinstance(held_out, bool):
            return self._held_out_pass if held_out else self._clean_pass
        model = self.model
        if patterns is not None:
            # The weights suit the present columns and scaling, so new patterns must not alter them.
            without_phases = Run(filled_in(model) if model.patterns else model, self.progress)
            model = without_phases.changed(patterns=patterns).model
            warn_of_dropped_rows(model.need_patterns())
        damage = {"noise": noise, "flip": flip, "lesion": lesion, "blank": blank}
        procedure = procedure_for(model, damage | {"repeats": repeats})
        result = self._tested(procedure, chosen_patterns(model, inputs, held_out))
        return result.only(one_or_more(only)) if only else result

    def _tested(self, procedure: Procedure, patterns: Patterns) -> TestResult:
        """Test the present weights, and tell the result what they were trained on."""
        return test_net(procedure, self.progress.weights, patterns, self._as_trained)

    @property
    def _as_trained(self) -> Model:
        """The model that has the patterns that the net was last trained on."""
        stretches = self.progress.stretches
        return (stretches[-1].model if stretches else None) or self.model

    @cached_property
    def _clean_pass(self) -> TestResult:
        """The plain test on the training patterns, which verdicts, tables and figures all share."""
        return self._tested(Procedure(self.model), self.model.need_patterns())

    @cached_property
    def _held_out_pass(self) -> TestResult:
        """The plain test on all the held-out patterns."""
        patterns = chosen_patterns(self.model, None, held_out=True)
        return self._tested(Procedure(self.model), patterns)

    def tests(self, names: str | Sequence[str] = (), repeats: int | None = None) -> "TestResults":
        """Run the spec's `tests`, or those that `names` chooses, and return a result for each.

        For example, `run.tests()["mild"].percent_correct`. If the spec has no tests, there is one
        for the training patterns, and one for each held-out set. `repeats` replaces their own.
        """
        from pdpsim.testing.listed_tests import chosen_tests, run_tests

        chosen = chosen_tests(self.model, self.curriculum, one_or_more(names))
        return run_tests(self.model, self.progress.weights, self._as_trained, chosen, repeats)

    def predict(self, rows: Any) -> "Predictions":
        """Return the class or the amount that the net gives for each row, in the file's units.

        `rows` is a file's path, a DataFrame or an array, with the training file's input columns.
        Targets and other columns are passed over. For example, `run.predict("new.csv").responses`.
        """
        from pdpsim.testing.predictions import predict

        return predict(self.model, self.progress.weights, rows)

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
        then: Any = (),
        choice: str | Sequence[str] = (),
        **settings: Any,
    ) -> "SettleResult":
        """Let the net settle on each pattern, and return its activations cycle by cycle.

        With `repeats`, it settles that many times on each. The result then has the states that it
        ended in, and how often. The other named arguments are those of `test`, and `settings` are
        keys such as `cycles=100`. A net whose spec has no `settling` block runs in cascade mode, in
        which activations build up gradually.

        `then={16: "0 0"}` gives another input from cycle 16 on. `choice=["e2", "o2"]` gives each
        pattern a `forced_choice` between two units.
        """
        from pdpsim.analysis.diagnosis.unrest import unrest
        from pdpsim.testing.settle import settle_net
        from pdpsim.testing.settle_arguments import later_inputs, units_to_choose

        if patterns is not None:
            settings["patterns"] = patterns
        if choice and repeats:
            raise PdpsimError("a choice is given by cycle. Leave out --repeats.", "--choice")
        run = self.in_cascade(**settings)
        model = run.model
        warn_of_idle_strengths(model)
        damage = {"noise": noise, "flip": flip, "lesion": lesion, "blank": blank}
        procedure = procedure_for(model, damage | {"repeats": repeats})
        result = settle_net(
            replace(procedure, later_inputs=later_inputs(model, then)),
            run.progress.weights,
            patterns_to_settle(model, inputs, held_out),
            one_or_more(only),
            units_to_choose(model, choice),
            self._as_trained,
        )
        return replace(result, diagnosis=unrest(result))

    def in_cascade(self, **settings: Any) -> "Run":
        """Return the run under these settings, and in cascade mode if it has no settling block."""
        return self._for_test({**cascade_settings_for(self.model), **settings})

    def _for_test(self, settings: Mapping[str, Any]) -> "Run":
        """Return the run under these settings. Any phases that it has yet to run are left out."""
        without_phases = self if self.progress.is_as_drawn else Run(self.model, self.progress)
        return without_phases.changed(settings)

    def trace(self, steps: int | None = None) -> "Trace":
        """Return the arithmetic of the next `steps` patterns that training would present.

        Each step has every layer's net inputs, activations, errors and deltas, so that you can
        check them by hand. The run itself is not trained.
        """
        from pdpsim.training.trace import trace_net

        if steps is not None:
            steps = values.checked("steps", values.whole(1), steps)
        start = self.with_holdout_taken()
        return trace_net(start.phases_ahead[0], start.progress, steps)

    def trace_cycle(
        self, cycle: int | None = None, inputs: Any = None, only: str | None = None, **settings: Any
    ) -> "Cycle":
        """Return the arithmetic of one cycle of settling, unit by unit.

        By default it is the second cycle, for the first pattern. `only` names another pattern, or
        `inputs` gives one. `settings` are as for `settle`.
        """
        from pdpsim.testing.trace_cycle import trace_cycle

        run = self.in_cascade(**settings)
        if cycle is not None:
            cycle = values.checked("cycle", values.whole(1), cycle)
        warn_of_idle_strengths(run.model)
        patterns = patterns_to_settle(run.model, inputs, held_out=False)
        return trace_cycle(run.model, run.progress.weights, patterns, only, cycle)

    def describe(self) -> "Description":
        """Return the net's layers, connections and settings, and facts about its patterns."""
        from pdpsim.analysis.facts import describe

        return describe(self.model, self.phases_ahead)

    def representations(
        self,
        layer: str | None = None,
        average: bool = False,
        held_out: bool | str = False,
        by: str | Sequence[str] = (),
    ) -> "Representations":
        """Return one layer's activations for each pattern, ready to be compared.

        The result has the methods `similarity()`, `cluster()` and `pca()`. By default the layer is
        the first hidden one, or else the output. `average=True` gives a single mean for patterns
        that share a name, as "dog.1" and "dog.2" do, and `by` for those that share these
        conditions. `held_out` is as for `test`.
        """
        from pdpsim.analysis.representations import representations

        tested = self.test(held_out=held_out)
        if average or by:
            tested = tested.averaged(one_or_more(by))
        return representations(tested, layer)

    def surface(
        self, weights: Sequence[str] = (), points: int | None = None, span: float | None = None
    ) -> "Surface":
        """Return the error surface: the tss at many values of one or two weights.

        `weights` names them, as in ["i1->h1", "bias->o1"]. By default they are the two that
        training has changed most. All the others stay as they are. `points` is the number of values
        to try for each, and `span` is how far those reach either side of its present value.
        """
        from pdpsim.analysis.surfaces import error_surface

        return error_surface(self.model, self.progress, weights, points, span)

    def with_weights(self, weights: Mapping[str, float]) -> "Run":
        """Return a run with some weights set by hand, as in {"i1->h1": 0.5, "bias->o1": -1}."""
        return self.with_vector(with_named_weights(self.model, self.progress.weights, weights))

    def plus(self, other: "Run") -> "Run":
        """Return two nets of the same shape superposed: each weight is the sum of theirs."""
        check_can_be_added(self.model, other.model)
        total = self.with_vector(self.progress.weights + other.progress.weights)
        rows = TrainedRows(self.progress.trained_rows.sets + other.progress.trained_rows.sets)
        return replace(total, progress=replace(total.progress, trained_rows=rows))

    def with_vector(self, weights: Floats) -> "Run":
        """Return a run with all its weights replaced, from a flat array in the engine's order.

        Its status and final tss are worked out again when they are asked for.
        """
        status = UNTRAINED if self.status == UNTRAINED else LIMIT
        own = weights.copy()  # the caller may go on to change its array
        progress = replace(self.progress, weights=own, status=status, final_tss=None, best=None)
        return replace(self, progress=progress, provenance=Provenance())

    def to_dict(self) -> dict[str, Any]:
        """Return what `pdpsim train --format json` prints, as plain numbers and lists."""
        content = {
            "status": self.status,
            "epochs": self.epochs,
            "seed": self.seed,
            "tss": self.tss,
            "final_tss": self.final_tss,
            "weights": self.weights,
            "biases": self.biases,
            "settings": self.settings,
            "test_tss": self.test_tss,
            "gcor": self.gcor,
            "best_epoch": self.best_epoch,
            "scores": self.scores or None,
            "scaling": self.scaling or None,
            "phases": self.phases or None,
            "diagnosis": [finding._asdict() for finding in self.diagnosis],
        }
        return jsonable({key: value for key, value in content.items() if value is not None})

    def to_frame(self) -> Any:
        """Return the tss by epoch as a pandas DataFrame, like `pdpsim train --format csv`."""
        return frame_of(self)

    def to_spec(self) -> str:
        """Return the YAML text of a spec that has the patterns, and starts from these weights."""
        from pdpsim.storage.export import spec_with_weights

        intact = self.progress.state.get("intact")
        return spec_with_weights(self.phases_ahead, self.progress.weights, intact, self.epochs)

    def save(self, path: PathLike) -> None:
        """Write the run to an .npz file, which `pdpsim.load` can open.

        A run that has diverged is written beside a good run of another net, and not over it. It
        cannot be saved over the run that it came from.
        """
        from pdpsim.storage.checkpoints import check_saving, path_to_save_to
        from pdpsim.storage.npz import save_run

        check_saving(Path(path), self)
        place = path_to_save_to(self, Path(path), start=self)
        if place is None:
            raise PdpsimError(
                "this run diverged, and came from that one. Choose another name.", path
            )
        save_run(place, replace(self, progress=self._judged))


class Interrupted(KeyboardInterrupt):
    """The error that Ctrl-C raises during training. Its `run` has all the finished epochs."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
