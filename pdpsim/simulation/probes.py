"""Which patterns a test is to use: the model's own, its held-out set, or a typed probe."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.data.cells import is_value
from pdpsim.data.patterns import Patterns, from_arrays
from pdpsim.data.reading import read_given
from pdpsim.engine.records import INPUT
from pdpsim.errors import PdpsimError, find_name
from pdpsim.simulation.model import Model, expected_by


def chosen_patterns(model: Model, inputs: Any, held_out: bool) -> Patterns:
    if inputs is not None:
        return probes(model, inputs)
    if held_out and model.test_patterns is None:
        remedy = "Add `test_patterns: FILE` to the spec, or give --test-patterns FILE."
        raise PdpsimError(f"there are no held-out patterns. {remedy}", model.name)
    return model.test_patterns if held_out and model.test_patterns else model.need_patterns()


def probes(model: Model, inputs: Any) -> Patterns:
    """An array; or typed rows, each of values or of the names of the units that are on."""
    expected = expected_by(model.spec)
    typed = [inputs] if isinstance(inputs, str) else inputs
    if not (isinstance(typed, list | tuple) and typed and isinstance(typed[0], str)):
        return from_arrays({"inputs": inputs}, expected, "inputs")
    units, rows = model.units_having(INPUT), []
    for text in typed:
        words = re.findall(r"[^\s,;\[\]]+", text)
        if words and not any(map(is_value, words)):
            on = [find_name("input unit", word, units, "--input") for word in words]
            rows.append(np.isin(units, on).astype(float))
        elif len(words) < len(units):
            raise PdpsimError(f"the net has {len(units)} inputs, not {len(words)}.", "--input")
        else:
            probe = read_given(text.strip("[] "), expected, "--input")
            if probe.has_targets:
                raise PdpsimError(f"the net has {len(units)} inputs, not {len(words)}.", "--input")
            rows.append(probe.inputs[0])
    patterns = from_arrays({"inputs": rows}, expected, "typed input")
    return replace(patterns, given_names=[f"probe{k + 1}" for k in range(len(rows))])
