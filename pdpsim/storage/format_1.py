"""Saved runs of format 1, as format 2 would have them."""

import re
from typing import Any

import numpy as np

from pdpsim.data.plan import INPUTS, TARGETS, Field, Plan
from pdpsim.data.tables.cells import is_value
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.model.preprocessing import Preprocessing, preprocessing_content
from pdpsim.spec.overrides import PATTERN_KEYS, full_key, merged
from pdpsim.training.provenance import Options, Provenance, Stage, stage_of

STATE_OF_FORMAT_1 = ("change", "context", "previous_gradient", "ceiling")


def from_format_1(facts: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """It had no scaling, and for a plan only the units' names and notes on how they were read."""
    first = facts.get("patterns", {})
    inputs, targets = first.get("input_names", []), first.get("target_names", [])
    fields = [Field(INPUTS, place, heading) for place, heading in enumerate(inputs, 1)]
    notes = "; ".join(first.get("notes", []))
    shared = re.search(r"(?:^|; )([^;]+) is 1, ([^;]+) is 0(?:;|$)", notes)
    if shared or "one unit per class" in notes:
        classes = (shared[2], shared[1]) if shared else tuple(targets)
        words = not all(map(is_value, classes))
        fields.append(Field(TARGETS, len(inputs) + 1, "", words, classes, bool(shared)))
    else:
        fields += [
            Field(TARGETS, place, name) for place, name in enumerate(targets, len(inputs) + 1)
        ]
    spec = facts["spec"] | {
        "plan": preprocessing_content(Preprocessing(Plan(tuple(fields), named=True)))
    }
    if np.ptp(arrays.get("frequencies", 1)):
        spec["training"] |= {"use_frequencies": "sampled"}
    sets = {
        key: {"target_columns": "", "unused": {}} | facts[key]
        for key in PATTERN_KEYS
        if key in facts
    }
    return (
        facts
        | sets
        | {
            "spec": spec,
            "is_split": False,
            "since": 0,
            "earlier_sets": [],
            "state": [name for name in STATE_OF_FORMAT_1 if arrays[name].size],
        }
    )


def provenance_of_format_1(commands: list[list[str]], model: Model) -> Provenance:
    """It had the words of each command, the last of which had yet to run."""
    if not commands:
        return Provenance()
    every: list[Options] = []
    for _, *words in commands:
        every.append({})
        for option, text in zip(words[::2], words[1::2], strict=True):
            key, _, text = text.partition("=") if option == "--set" else (option[2:], "", text)
            every[-1] = merged(every[-1], {full_key(key): str(text)})
    *done, pending = every
    stages = [Stage(options, None, "") for options in done]
    if stages:  # the model that was saved is the last stage's, but for the pending options
        last = stage_of([Phase(model)], done[-1])
        stages[-1] = last._replace(epochs=None) if "epochs" in pending else last
    return Provenance(str(commands[0][0]), stages=tuple(stages), pending=pending)
