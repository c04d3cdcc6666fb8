"""Letting a net that predicts words say sentences of its own."""

from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, counted, warn
from pdpsim.base.one_hot import stored
from pdpsim.data.formats.sentences import sentence_patterns
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OUTPUT, branch, uniform
from pdpsim.model.model import Model
from pdpsim.model.overflow import check_activations
from pdpsim.testing.passes import Presentation, one_net
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.tester import VALUES_AT_ONCE
from pdpsim.testing.word_scores import probabilities

SOURCE = "sampled sentences"
LEAST_LIMIT = 50  # of a sentence's words. It is twice the longest in training, if that is more
MOST_WORDS = 1000
MOST_SENTENCES = 1_000_000
SENTENCES_AT_ONCE = 20_000


def sampled_sentences(model: Model, weights: Floats, count: int, seed: int) -> Patterns:
    """Return sentences in which each word is drawn by the net's probabilities after those before.

    Nothing predicts a first word, so it is that of a training sentence, drawn at random.
    """
    if not (model.coding.is_sentences and model.patterns):
        remedy = "Name a run that was trained on `patterns: {sentences: FILE}`."
        raise PdpsimError(f"this net does not predict words. {remedy}", model.name)
    limits.check(count, MOST_SENTENCES, "sentences", "--count")
    starts = np.flatnonzero(model.patterns.resets)
    longest = np.diff(starts, append=len(model.patterns)).max(initial=0)
    most_words = int(np.clip(2 * longest, LEAST_LIMIT, MOST_WORDS))
    first_words = stored(model.patterns.inputs)[starts]
    step = min(SENTENCES_AT_ONCE, 1 + VALUES_AT_ONCE // model.spec.having(OUTPUT)[0].size)
    sentences: list[list[int]] = []
    for first in range(0, count, step):
        # A sentence's draws depend only on its number, so a larger count begins with the same ones.
        numbers = np.arange(first, min(first + step, count), dtype=np.uint64)
        keys = branch(branch(seed, 0), numbers)
        beginnings = first_words[(uniform(keys, 0) * len(first_words)).astype(int)]
        sentences += continued(model, weights, beginnings, keys, most_words)
    if cut_off := sum(len(sentence) == most_words for sentence in sentences):
        warn(f"{counted(cut_off, 'sentence')} reached the limit of {most_words} words.")
    return as_patterns(model, sentences)


def continued(
    model: Model, weights: Floats, first_words: Ints, keys: Any, most_words: int
) -> list[list[int]]:
    """Add a word to all the sentences at once, until each has drawn the mark of its end."""
    end = model.spec.having(OUTPUT)[0].size - 1
    sentences: list[list[int]] = [[] for _ in first_words]
    going_on = np.arange(len(first_words))
    words = first_words[:, None]  # (sentence that goes on, word)
    while going_on.size:
        length = words.shape[1]
        totals = next_word_chances(model, weights, words).cumsum(axis=1)
        drawn = (totals <= uniform(keys[going_on], length)[:, None]).sum(axis=1).clip(max=end)
        has_ended = (drawn == end) | (length == most_words)
        for number, sentence in zip(going_on[has_ended], words[has_ended].tolist(), strict=True):
            sentences[number] = sentence
        going_on = going_on[~has_ended]
        words = np.column_stack([words, drawn])[~has_ended]
    return sentences


def next_word_chances(model: Model, weights: Floats, words: Ints) -> Floats:
    """Return the probability of each word after each of these beginnings, which are equally long.

    A test keeps no context for the next, so each beginning is given from its first word again.
    """
    count, length = words.shape
    resets = np.arange(words.size) % length == 0
    patterns = sentence_patterns(words.ravel(), resets, model.coding, SOURCE)
    layer = model.spec.having(OUTPUT)[0].name
    last_rows = np.arange(1, count + 1) * length - 1
    nets = one_net(model, weights)
    (tested,) = Presentation(Procedure(model), nets, patterns, [layer], rows=last_rows).passes(
        range(1)
    )
    check_activations(model, [tested.activations[layer]])
    return probabilities(tested.activations[layer][0])


def as_patterns(model: Model, sentences: list[list[int]]) -> Patterns:
    words = np.concatenate(sentences)
    resets = np.zeros(len(words), dtype=bool)
    resets[np.cumsum([0, *map(len, sentences[:-1])])] = True
    return sentence_patterns(words, resets, model.coding, SOURCE)
