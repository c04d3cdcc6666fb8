"""Answering new rows: a response for every one, whether or not it has a target."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, counted, listed, warn
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, data_frame
from pdpsim.data.coding import INPUTS, TO_ANSWER
from pdpsim.data.formats.arrays import from_arrays, is_pandas
from pdpsim.data.patterns import Patterns
from pdpsim.data.reading import is_inputs_and_targets, read_file, read_given
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.dataset import filled
from pdpsim.model.model import Model
from pdpsim.model.sources import as_stream_if_asked, find_patterns, is_rows
from pdpsim.spec.document import OPTION, Origin
from pdpsim.testing.passes import one_net
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.responses import Amount, Readout
from pdpsim.testing.scores import Responses, Scorer
from pdpsim.testing.targets import Targets
from pdpsim.testing.tester import Tester
from pdpsim.testing.testing import warn_of_far_inputs

SOURCE = "rows"  # what messages call rows that are in no file
ROWS_AT_ONCE = 2000
MOST_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Shown):
    """A net's answer to each row of a file, in the file's order. `Run.predict` returns this.

    `responses` has each row's class, or its amount. `outputs` has the output units that they were
    read from, with a row for each of `names`. Both are in the units of the training file.
    """

    model: Model
    patterns: Patterns
    outputs: Floats  # (row, output unit); NaN in a row that could not be answered
    readouts: list[Readout]  # how the outputs were read: one for each part of a response
    by_readout: list[Any]  # for each of those, an array of every row's response

    @property
    def names(self) -> list[str]:
        """The name of each row: its own, or else one such as p7, from its place in the file."""
        return self.patterns.names

    @cached_property
    def responses(self) -> list[Any]:
        """Each row's class (as text) or amount; or a list of them, for several target columns.

        It is None for a row that could not be answered.
        """
        columns = [
            jsonable(responses) if isinstance(readout, Amount) else responses.tolist()
            for readout, responses in zip(self.readouts, self.by_readout, strict=True)
        ]
        if len(columns) == 1:
            return columns[0]
        return [None if None in row else list(row) for row in zip(*columns, strict=True)]

    def columns(self) -> list[tuple[str, Any]]:
        """Return the heading and the cells of each column that the CSV has."""
        responses = [f"response.{readout.name}" for readout in self.readouts]
        if len(responses) == 1:
            responses = ["response"]
        units = [
            f"{layer.name}.{unit}"
            for layer in self.model.spec.side(OUTPUT)
            for unit in self.model.unit_names[layer.name]
        ]
        cells = [self.names, *self.by_readout, *self.outputs.T]
        return list(zip(["name", *responses, *units], cells, strict=True))

    def row_pieces(self) -> Iterator[list[dict[str, Any]]]:
        """Yield a dict for each row, in lists of a few thousand."""
        names = self.names
        for first in range(0, len(names), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            parts = zip(names[rows], self.responses[rows], self.outputs[rows].tolist(), strict=True)
            yield [
                {"name": name, "response": response, "output": output}
                for name, response, output in parts
            ]

    def to_dict(self) -> dict[str, Any]:
        """Return what `pdpsim predict --format json` prints, as plain numbers and lists."""
        return {"patterns": jsonable([row for piece in self.row_pieces() for row in piece])}

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with the columns of `pdpsim predict --format csv`."""
        headings, cells = zip(*self.columns(), strict=True)
        return data_frame(dict(enumerate(cells))).set_axis(list(headings), axis="columns")


def predict(model: Model, weights: Floats, given: Any) -> Predictions:
    """Answer each row of a file, a DataFrame or an array."""
    check_can_answer(model)
    patterns = as_stream_if_asked(rows_to_answer(model, given), model.expected)
    if model.spec.columns.missing == "mean":
        patterns = filled(patterns, model.scaling)
    needed = patterns.inputs
    if model.spec.holds_inputs:  # a unit that is left free is no gap
        needed = needed[:, ~np.isnan(model.no_input)]
    has_gap = rows_with_nan(needed)
    rows = np.flatnonzero(~has_gap)
    # As in a test, a sequence goes on without the rows that have gaps.
    whole = patterns.part(rows) if has_gap.any() and rows.size else patterns
    scorer = Scorer(Targets(model, whole), by_column=True)
    outputs = np.full((len(patterns), len(model.units_having(OUTPUT))), np.nan)
    is_answered = np.zeros(len(patterns), dtype=bool)
    by_readout = [no_responses(readout, len(patterns)) for readout in scorer.readouts]
    if rows.size:
        outputs[rows], responses = answers_of(scorer, weights)
        (is_given,) = responses.is_given
        is_answered[rows] = is_given
        for readout, (codes,), column in zip(
            scorer.readouts, responses.codes, by_readout, strict=True
        ):
            column[is_answered] = readout.responses(codes[is_given])

    remedy = "Fill it in, or write `columns: {missing: mean}` in the spec."
    warn_of_unanswered(patterns, has_gap, f"an input is missing. {remedy}")
    overflows = ~np.isfinite(outputs).all(axis=1) & ~has_gap
    warn_of_unanswered(patterns, overflows, "the outputs overflow. Train with a lower --lrate.")
    is_late = ~(is_answered | has_gap | overflows)
    warn_of_unanswered(patterns, is_late, "the net did not respond in time. Give more --cycles.")
    return Predictions(model, patterns, outputs, scorer.readouts, by_readout)


def no_responses(readout: Readout, count: int) -> Any:
    """Return a column in which no row has a response: NaN for amounts, and otherwise None."""
    return np.full(count, np.nan if isinstance(readout, Amount) else None)


def check_can_answer(model: Model) -> None:
    """Refuse a net that gives no class or amount for a row."""
    if model.coding.is_sentences:
        raise PdpsimError(
            "this net reads sentences, and not rows. For the likeliest next words, use"
            " `pdpsim test` with --patterns FILE.",
            model.name,
        )
    if not model.spec.side(OUTPUT):
        raise PdpsimError(
            "this net has no outputs to answer with. To see all its units, use `pdpsim settle`"
            " with --patterns FILE.",
            model.name,
        )


def rows_to_answer(model: Model, given: Any) -> Patterns:
    """Read every row by the training file's coding, with NaN for a missing input."""
    expected = model.expected._replace(purpose=TO_ANSWER)
    if expected.columns.missing == "error":  # A gap costs only its own row's answer.
        expected = expected._replace(columns=replace(expected.columns, missing="drop"))
    if isinstance(given, str | os.PathLike) and not is_rows(given):
        name = os.fspath(given)
        path = find_patterns(name, model.document, Origin(OPTION, ""))
        return read_file(path, expected, name)
    if isinstance(given, np.ndarray) and not given.size:
        raise PdpsimError("this array is empty. Give it a row for each pattern.", SOURCE)
    inputs = inputs_in(model, given)
    if inputs is not None:
        return from_arrays({INPUTS: inputs}, expected, SOURCE)
    return read_given(given, expected, SOURCE)


def inputs_in(model: Model, given: Any) -> Any:
    """Return an array or a Series as rows of inputs, if it has nothing else; otherwise None."""
    widths = (len(model.coding.having(INPUTS)), len(model.units_having(INPUT)))
    if is_pandas(given):
        is_one_row = given.ndim == 1 and 1 not in widths
        return given.to_frame().T.infer_objects() if is_one_row else None
    if not is_array_of_cells(given):
        return None
    array = given if isinstance(given, np.ndarray) else np.array(given, dtype=object)
    if array.ndim == 1 and 1 not in widths:  # A flat array is a column only for a single input.
        array = array[None]
    array = array.reshape(
        len(array), array[0].size if array.ndim > 1 else 1
    )  # An image becomes one row.
    is_ragged = array.dtype == object and any(np.ndim(cell) for cell in array[0])
    return array if array.shape[1] in widths and not is_ragged else None


def is_array_of_cells(given: Any) -> bool:
    """True for an array or a list, unless it is rows of text or the pair (inputs, targets)."""
    if not isinstance(given, list | tuple | np.ndarray) or not np.iterable(given):
        return False
    if is_inputs_and_targets(given):
        return False
    return not all(isinstance(row, str | dict) for row in given)


def rows_with_nan(values: Floats) -> Flags:
    """Return, for each row, whether any of its values is NaN."""
    has_nan = np.zeros(len(values), dtype=bool)
    # This is quicker than `any`, which is slow along short rows.
    has_nan[np.flatnonzero(np.isnan(values)) // values.shape[1]] = True
    return has_nan


def answers_of(scorer: Scorer, weights: Floats) -> tuple[Floats, Responses]:
    """Return the outputs, in the file's units, and the responses that a test would have."""
    model, patterns = scorer.model, scorer.patterns
    layers = [layer.name for layer in model.spec.side(OUTPUT)]
    (scored,) = Tester(Procedure(model), scorer, one_net(model, weights), range(1)).scored(layers)
    warn_of_far_inputs(model, patterns, model.scaling.inputs.to_net(patterns.inputs))
    net_outputs = np.hstack([scored.activations[name][0] for name in layers])
    return model.scaling.targets.to_file(net_outputs), scored.responses


def warn_of_unanswered(patterns: Patterns, is_unanswered: Flags, reason: str) -> None:
    """Warn of the rows that have no response for one reason, if there are any."""
    rows = np.flatnonzero(is_unanswered).tolist()
    if rows:
        names = listed(map(patterns.name, rows), most=MOST_LISTED)
        count = counted(len(rows), "row")
        warn(f"There is no response for {count} of {patterns.source} ({names}), as {reason}")
