"""`pdpsim.generate`: a standard set of patterns, a spec, or a trained net's own sentences."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError, find_name, listed
from pdpsim.data.generators import MAKERS
from pdpsim.data.memory_spec import memory
from pdpsim.data.patterns import Patterns
from pdpsim.data.words_spec import words
from pdpsim.spec import values


def sentences(source: Any = None, count: int = 10, seed: int = 1) -> Patterns:
    """Sentences that a trained net makes up, a word at a time."""
    from pdpsim.api.loading import load_trained
    from pdpsim.testing.sampling import sampled_sentences

    if source is None:
        raise PdpsimError("sentences come from a trained net. Name its run with --from.")
    run = load_trained(source)
    return sampled_sentences(run.model, run.progress.weights, count, seed)


KINDS: dict[str, Any] = {
    maker.__name__.rstrip("_").replace("_", "-"): maker
    for maker in (*MAKERS, memory, words, sentences)
}
SPEC_KINDS = ("memory", "words")  # these make a spec, and not patterns
OPTION_READERS = {
    "size": values.whole(1),
    "count": values.whole(1),
    "outputs": values.whole(1),
    "instances": values.whole(1),
    "density": values.between(0, 1),
    "flip": values.between(0, 1),
    "seed": values.whole(0),
}


def generate(kind: str, *, bipolar: bool = False, **options: Any) -> Any:
    """Return a standard set of patterns, as in `generate("parity", size=4)`.

    `bipolar` writes -1 in place of 0. The kinds "memory" and "words" return a spec, from a `table`
    and a `word_list`. The kind "sentences" takes a trained run as its `source`.
    """
    kind = find_name("kind", kind, KINDS)
    accepted = inspect.signature(KINDS[kind]).parameters
    for name, value in options.items():
        if name not in accepted:
            raise PdpsimError(f"{kind} has no {name}. It takes {listed(accepted)}.")
        if read := OPTION_READERS.get(name):
            options[name] = values.checked(name, read, value)
    if kind in (*SPEC_KINDS, "sentences"):
        return KINDS[kind](**options)
    patterns = replace(KINDS[kind](**options), source=kind)
    if bipolar:
        inputs = np.where(patterns.inputs == 0, -1.0, patterns.inputs)
        targets = np.where(patterns.targets == 0, -1.0, patterns.targets)
        return replace(patterns, inputs=inputs, targets=targets)
    return patterns
