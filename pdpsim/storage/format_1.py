"""Converting what a saved run of format 1 holds to what format 2 would hold."""

import re
from typing import Any

import numpy as np

from pdpsim.data.coding import INPUTS, TARGETS, Coding, Field
from pdpsim.data.tables.cells import is_value
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.model.preprocessing import Preprocessing, preprocessing_content
from pdpsim.spec.overrides import PATTERN_KEYS, full_key, merged
from pdpsim.training.provenance import Options, Provenance, Stage, stage_of

STATE_OF_FORMAT_1 = ("change", "context", "previous_gradient", "ceiling")


def from_format_1(facts: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """Return the facts of a run of format 1 as format 2 has them. Format 1 had no scaling."""
    fields = fields_of(facts.get("patterns", {}))
    spec = facts["spec"] | {
        "plan": preprocessing_content(Preprocessing(Coding(tuple(fields), named=True)))
    }
    has_unequal_frequencies = np.ptp(arrays.get("frequencies", 1))
    if has_unequal_frequencies:
        spec["training"] |= {"use_frequencies": "sampled"}
    converted = dict(facts)
    for key in PATTERN_KEYS:
        if key in facts:
            converted[key] = {"target_columns": "", "unused": {}} | facts[key]
    return converted | {
        "spec": spec,
        "is_split": False,
        "since": 0,
        "earlier_sets": [],
        "state": [name for name in STATE_OF_FORMAT_1 if arrays[name].size],
    }


def fields_of(pattern_facts: dict[str, Any]) -> list[Field]:
    """Work out the fields of the training file's coding, which format 1 did not keep.

    It kept only the units' names, and notes for the user on how the targets had been read.
    """
    inputs = pattern_facts.get("input_names", [])
    targets = pattern_facts.get("target_names", [])
    notes = "; ".join(pattern_facts.get("notes", []))
    fields = [Field(INPUTS, place, heading) for place, heading in enumerate(inputs, 1)]
    first_target = len(inputs) + 1
    # Two classes that shared one unit had a note such as "yes is 1, no is 0".
    two_classes = re.search(r"(?:^|; )(?P<on>[^;]+) is 1, (?P<off>[^;]+) is 0(?:;|$)", notes)
    if two_classes or "one unit per class" in notes:
        classes = (two_classes["off"], two_classes["on"]) if two_classes else tuple(targets)
        are_words = not all(map(is_value, classes))
        fields.append(Field(TARGETS, first_target, "", are_words, classes, bool(two_classes)))
    else:
        fields += [Field(TARGETS, place, name) for place, name in enumerate(targets, first_target)]
    return fields


def provenance_of_format_1(commands: list[list[str]], model: Model) -> Provenance:
    """Return the provenance of a run of format 1, from the words of the commands that it kept.

    Each command is a source and then its options. The last command had yet to be run.
    """
    if not commands:
        return Provenance()
    *done, pending = [options_in(words) for _source, *words in commands]
    stages = [Stage(options, None, "") for options in done]
    if stages:  # the model that was saved is the last stage's, but for the pending options
        last = stage_of([Phase(model)], done[-1])
        stages[-1] = last._replace(epochs=None) if "epochs" in pending else last
    return Provenance(str(commands[0][0]), stages=tuple(stages), pending=pending)


def options_in(words: list[str]) -> Options:
    """Return the options in words such as ["--lrate", "0.5", "--set", "layers.hidden.size=3"]."""
    options: Options = {}
    for option, argument in zip(words[::2], words[1::2], strict=True):
        if option == "--set":
            key, _, value = argument.partition("=")
        else:
            key = option[len("--") :]
            value = argument
        options = merged(options, {full_key(key): str(value)})
    return options
