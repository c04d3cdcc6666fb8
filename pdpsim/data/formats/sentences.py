"""Patterns from sentences: a line is a sequence of words, and each word's target is the next."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, counted, unknown, warn
from pdpsim.base.one_hot import OneHot
from pdpsim.data.coding import INPUTS, TARGETS, Coding, Expected, Field
from pdpsim.data.patterns import Patterns

END = "<end>"  # the target of a sentence's last word
PUNCTUATION = ".,;:!?\"'“”„‘’«»()[]…¿¡。，、！？；：「」『』（）।॥؟،"
FULL_STOP = re.compile(r"[.!?…。！？।]+")
PAUSE = re.compile(r"(?<=\w)(—|--|…|\.\.\.)(?=\w)")  # between two words, with no space
TWO_SENTENCES = re.compile(r"(?m)^(?!# ).*?\b[a-z]{3,}[.!?] +[A-Z]")  # on one line


def sentences_in(text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the words of each sentence.

    Punctuation is stripped from words. A mark that stands alone is a word, unless it ends the line.
    """
    lines = normalize("NFC", text).replace("’", "'").split("\n")
    for number, line in enumerate(lines, first_line):
        if line.startswith("# ") or line.strip() in ("#", "---"):
            continue
        words = [word.strip(PUNCTUATION) or word for word in PAUSE.sub(" ", line).split()]
        if words and (words[-1] == END or FULL_STOP.fullmatch(words[-1])):
            words.pop()
        if words:
            yield number, words


def vocabulary_of(words: Iterable[str]) -> tuple[str, ...]:
    """Return the different words, in alphabetical order.

    `The` and `the` are one word, spelled in lower case if it ever is, and else as it most often is.
    But where every word is a single symbol, A and a are two.
    """
    counts = Counter(words)
    vocabulary = list(counts)
    if any(len(word) > 1 for word in counts):
        # The preferred spelling comes last, and so replaces the others.
        preferred_last = sorted(counts, key=lambda word: (word.islower(), counts[word]))
        vocabulary = list({word.casefold(): word for word in preferred_last}.values())
    return tuple(sorted(vocabulary, key=lambda word: (word.casefold(), word)))


def read_sentences(text: str, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """Return a pattern for each word of a text, with a sequence for each line.

    A `first_line` of 0 means that the text is in no file, so that errors give no line.
    """
    limits.check(len(text), limits.TEXT_CHARACTERS, "characters", source, "Split the file.")

    def where(line: int) -> str:
        return f"{source}:{line}" if first_line else source

    sentences = list(sentences_in(text, first_line))
    if not sentences:
        message = "there are no words here. Write a sentence on each line."
        raise PdpsimError(message, where(first_line))
    if first_line and (found := TWO_SENTENCES.search(text)):
        line = first_line + text.count("\n", 0, found.start())
        warn(f"{where(line)}: a line is one sentence, but this seems to hold more. Split it.")
    own_words = (word for _, words in sentences for word in words)
    coding = expected.coding or coding_for(vocabulary_of(chain(own_words, expected.later_words)))
    check_takes_sentences(coding, expected, source)
    vocabulary = coding.fields[0].classes
    # A word is looked up by its own spelling first, and then whatever its letter case.
    unit_of = {word.casefold(): unit for unit, word in enumerate(vocabulary)}
    unit_of |= {word: unit for unit, word in enumerate(vocabulary)}
    units = []
    for line, words in sentences:
        for word in words:
            unit = unit_of.get(word, unit_of.get(word.casefold()))
            if unit is None:
                remedy = "The net knows only the words that it was trained on."
                raise PdpsimError(f"{unknown('word', word, vocabulary)} {remedy}", where(line))
            units.append(unit)
    lengths = [len(words) for _, words in sentences]
    resets = np.zeros(len(units), dtype=bool)
    resets[np.cumsum([0, *lengths[:-1]])] = True
    return sentence_patterns(np.array(units), resets, coding, source)


def coding_for(vocabulary: tuple[str, ...]) -> Coding:
    """Return the coding that gives each word an input and an output, and END an output too."""
    fields = (
        Field(INPUTS, place=1, words=True, classes=vocabulary),
        Field(TARGETS, place=2, words=True, classes=(*vocabulary, END)),
    )
    return Coding(fields, is_sentences=True)


def check_takes_sentences(coding: Coding, expected: Expected, source: str) -> None:
    """Check that a coding is for sentences, and that the net has a unit for each of its words."""
    if not coding.is_sentences:
        raise PdpsimError(
            "this net was not trained on sentences. Give it patterns like its own.", source
        )
    size = len(coding.fields[0].classes)
    for side, needs, units in (
        (expected.inputs, f"one input layer of {size:,} units", size),
        (expected.outputs, f"one output layer of {size + 1:,} units, with the end mark", size + 1),
    ):
        if len(side.layers) != 1 or not side.takes(units):
            message = f"{counted(size, 'word')} need {needs}. Write `auto` for its size."
            raise PdpsimError(message, source)


def sentence_patterns(words: Ints, resets: Any, coding: Coding, source: str) -> Patterns:
    """Return the patterns of some sentences, given the unit of each word in turn.

    Each word's target is the next word, or END at the end of its sentence.
    """
    vocabulary = coding.fields[0].classes
    end_unit = len(vocabulary)
    ends_sentence = np.append(resets[1:], True)
    following = np.where(ends_sentence, end_unit, np.roll(words, -1))
    inputs: Any = OneHot(words, len(vocabulary))
    targets: Any = OneHot(following, len(vocabulary) + 1)
    names = np.array(vocabulary, dtype=object)[words].tolist()
    return Patterns(inputs, targets, resets, np.ones(len(words)), names, source, coding=coding)


def as_lines(patterns: Patterns) -> str:
    """Return text, with a sentence on each line, that reads back as these patterns."""
    words = np.array(patterns.given_names, dtype=object)
    sentences = np.split(words, np.flatnonzero(patterns.resets)[1:])
    return "".join(f"{' '.join(sentence)} {END}\n" for sentence in sentences)
