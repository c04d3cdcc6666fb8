"""Plain text: a line is a sequence of words, and each word's target is the next."""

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
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, TARGETS, Expected, Field, Plan

END = "<end>"
PUNCTUATION = ".,;:!?\"'“”„‘’«»()[]…¿¡。，、！？；：「」『』（）।॥؟،"
FULL_STOP = re.compile(r"[.!?…。！？।]+")
PAUSE = re.compile(r"(?<=\w)(—|--|…|\.\.\.)(?=\w)")  # between two words, with no space
RUNS_ON = re.compile(r"(?m)^(?!# ).*?\b[a-z]{3,}[.!?] +[A-Z]")


def sentences_in(text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """By line number. A mark that stands alone is a word, unless it is the sentence's end."""
    for number, line in enumerate(normalize("NFC", text).replace("’", "'").split("\n"), first_line):
        words = [word.strip(PUNCTUATION) or word for word in PAUSE.sub(" ", line).split()]
        if words and (words[-1] == END or FULL_STOP.fullmatch(words[-1])):
            words.pop()
        if words and not line.startswith("# ") and line.strip() not in ("#", "---"):
            yield number, words


def vocabulary_of(words: Iterable[str]) -> tuple[str, ...]:
    """In alphabetical order. `The` and `the` are one word, but symbols such as A and a are two."""
    counts = Counter(words)
    if any(len(word) > 1 for word in counts):
        in_rising_favour = sorted(counts, key=lambda word: (word.islower(), counts[word]))
        counts = Counter({word.casefold(): word for word in in_rising_favour}.values())
    return tuple(sorted(counts, key=lambda word: (word.casefold(), word)))


def read_sentences(text: str, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """With a `first_line` of 0, the text is in no file, and errors give no line."""
    limits.check(len(text), limits.TEXT_CHARACTERS, "characters", source, "Split the file.")
    sentences = list(sentences_in(text, first_line))
    if not sentences:
        where = f"{source}:{first_line}" if first_line else source
        raise PdpsimError("there are no words here. Write a sentence on each line.", where)
    if first_line and (found := RUNS_ON.search(text)):
        line = first_line + text.count("\n", 0, found.start())
        warn(f"{source}:{line}: a line is one sentence, but this seems to hold more. Split it.")
    own_words = (word for _, words in sentences for word in words)
    plan = expected.plan or plan_for(vocabulary_of(chain(own_words, expected.later_words)))
    check_fits(plan, expected, source)
    vocabulary = plan.fields[0].classes
    units = {word.casefold(): k for k, word in enumerate(vocabulary)}
    units |= {word: k for k, word in enumerate(vocabulary)}
    numbers = []
    for line, words in sentences:
        for word in words:
            if (unit := units.get(word, units.get(word.casefold()))) is None:
                remedy = "The net knows only the words that it was trained on."
                where = f"{source}:{line}" if first_line else source
                raise PdpsimError(f"{unknown('word', word, vocabulary)} {remedy}", where)
            numbers.append(unit)
    resets = np.zeros(len(numbers), dtype=bool)
    resets[np.cumsum([0, *(len(words) for _, words in sentences[:-1])])] = True
    return text_patterns(np.array(numbers), resets, plan, source)


def plan_for(vocabulary: tuple[str, ...]) -> Plan:
    fields = (
        Field(INPUTS, 1, "", True, vocabulary),
        Field(TARGETS, 2, "", True, (*vocabulary, END)),
    )
    return Plan(fields, is_text=True)


def check_fits(plan: Plan, expected: Expected, source: str) -> None:
    if not plan.is_text:
        raise PdpsimError(
            "this net was not trained on sentences. Give it patterns like its own.", source
        )
    size = len(plan.fields[0].classes)
    for side, needed, name in (
        (expected.inputs, size, "input"),
        (expected.outputs, size + 1, "output"),
    ):
        if len(side.layers) != 1 or not side.takes(needed):
            message = f"{counted(size, 'word')} need one {name} layer of {needed:,} units"
            end = ", with the end mark" * (needed > size)
            raise PdpsimError(f"{message}{end}. Write `auto` for its size.", source)


def text_patterns(words: Ints, resets: Any, plan: Plan, source: str) -> Patterns:
    vocabulary = plan.fields[0].classes
    following = np.where(np.append(resets[1:], True), len(vocabulary), np.roll(words, -1))
    inputs: Any = OneHot(words, len(vocabulary))
    targets: Any = OneHot(following, len(vocabulary) + 1)
    names = np.array(vocabulary, dtype=object)[words].tolist()
    return Patterns(inputs, targets, resets, np.ones(len(words)), names, source, plan=plan)


def as_lines(patterns: Patterns) -> str:
    """Text that reads back as these patterns."""
    sentences = np.split(
        np.array(patterns.given_names, dtype=object), np.flatnonzero(patterns.resets)[1:]
    )
    return "".join(f"{' '.join(words)} {END}\n" for words in sentences)
