"""Patterns from sentences: each is a sequence of words, and each word's target is the next."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, counted, listed, quoted, unknown, warn
from pdpsim.base.one_hot import OneHot
from pdpsim.data.coding import INPUTS, STOPS, TARGETS, Coding, Expected, Field
from pdpsim.data.patterns import Patterns

END = "<end>"  # the target of a sentence's last word
PUNCTUATION = ".,;:!?\"'“”„‘’«»()[]…¿¡。，、！？；：「」『』（）।॥؟،"
FULL_STOP = re.compile(r"[.!?…。！？।]+")
PAUSE = re.compile(r"(?<=\w)(—|--|…|\.\.\.)(?=\w)")  # between two words, with no space
# These three are compiled only when they are used, as every start of pdpsim imports this file.
ENDS_IN_STOP = r"[.!?…。！？।][\"'”»)\]」』）]*$"
TWO_SENTENCES = r"(?m)^(?!# ).*?\b[a-z]{3,}[.!?][\"'”’]? +[\"'“‘]?[A-Za-z]"  # on one line
WRAPPED = r"(?m)^(?!# ).*[\w,][ \t]*\n[ \t]*[a-z].*[.!?][\"'”’]?[ \t]*$"  # one sentence, two lines
ABBREVIATIONS = ("mr.", "mrs.", "ms.", "dr.", "prof.", "e.g.", "i.e.")  # These end no sentence.
MOST_LISTED = 5

Sentence = list[tuple[int, list[str]]]  # the number and the words of each line that it is on


def written_lines(text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number, and its words with their punctuation. A comment is left out."""
    lines = normalize("NFC", text).replace("’", "'").split("\n")
    for number, line in enumerate(lines, first_line):
        if line.strip() == "---":
            yield number, []
        elif not line.startswith("# ") and line.strip() != "#":
            yield number, PAUSE.sub(" ", line).split()


def sentences_by_line(text: str, first_line: int) -> Iterator[Sentence]:
    """Yield a sentence for each line.

    Punctuation is stripped from words. A mark that stands alone is a word, unless it ends the line.
    """
    for number, written in written_lines(text, first_line):
        words = [word.strip(PUNCTUATION) or word for word in written]
        if words and (words[-1] == END or FULL_STOP.fullmatch(words[-1])):
            words.pop()
        if words:
            yield [(number, words)]


def sentences_by_stops(text: str, first_line: int) -> Iterator[Sentence]:
    """Yield the sentences of prose. Each ends at a stop, at END, or at a blank line."""
    stop = re.compile(ENDS_IN_STOP)
    sentence: Sentence = []
    for number, written in written_lines(text, first_line):
        for token in written or [END]:
            word = token.strip(PUNCTUATION)
            if word and word != END:
                if not sentence or sentence[-1][0] != number:
                    sentence.append((number, []))
                sentence[-1][1].append(word)
            has_stop = stop.search(token) and token.lstrip(PUNCTUATION).lower() not in ABBREVIATIONS
            if sentence and (has_stop or word == END):
                yield sentence
                sentence = []
    if sentence:
        yield sentence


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


def read_sentences(
    text: str, expected: Expected, source: str, first_line: int = 1, split: str = ""
) -> Patterns:
    """Return a pattern for each word of a text, with a sequence for each sentence.

    `split` says where a sentence ends, if not as in the training text. A `first_line` of 0 means
    that the text is typed: errors then give no line, and a word that the net lacks is one.
    """
    limits.check(len(text), limits.TEXT_CHARACTERS, "characters", source, "Split the file.")
    where = f"{source}:{first_line}" if first_line else source
    if expected.coding and not split:
        split = expected.coding.split
    cut = sentences_by_stops if split == STOPS else sentences_by_line
    sentences = list(cut(text, first_line))
    if not sentences:
        raise PdpsimError("there are no words here. Write a sentence on each line.", where)
    if first_line and not split:
        warn_of_prose(text, source, first_line)
    coding = expected.coding
    if not coding:
        own_words = (word for sentence in sentences for _, words in sentence for word in words)
        coding = coding_for(vocabulary_of(chain(own_words, expected.later_words)), split)
    check_takes_sentences(coding, expected, source)
    vocabulary = coding.fields[0].classes
    units, new_words = units_of(sentences, vocabulary)
    if new_words and not (first_line and units):
        remedy = "The net knows only the words that it was trained on."
        raise PdpsimError(f"{unknown('word', new_words[0][1], vocabulary)} {remedy}", where)
    lengths = [len(sentence) for sentence in units]
    resets = np.zeros(sum(lengths), dtype=bool)
    resets[np.cumsum([0, *lengths[:-1]])] = True
    patterns = sentence_patterns(np.array(list(chain(*units))), resets, coding, source)
    return replace(patterns, notes=(new_words_note(new_words),) if new_words else ())


def warn_of_prose(text: str, source: str, first_line: int) -> None:
    """Warn if a text that is cut at its lines seems to be prose."""
    for sign, seems in ((TWO_SENTENCES, "hold more"), (WRAPPED, "run on to the next")):
        if found := re.search(sign, text):
            line = first_line + text.count("\n", 0, found.start())
            warn(
                f"{source}:{line}: a line is one sentence, but this seems to {seems}. For prose,"
                " write `{sentences: FILE, split: stops}`; or else `split: lines`."
            )
            return


def units_of(
    sentences: list[Sentence], vocabulary: tuple[str, ...]
) -> tuple[list[list[int]], list[tuple[int, str]]]:
    """Return the units of each sentence's known words, and the other words with their lines."""
    # A word is looked up by its own spelling first, and then whatever its letter case.
    unit_of = {word.casefold(): unit for unit, word in enumerate(vocabulary)}
    unit_of |= {word: unit for unit, word in enumerate(vocabulary)}
    units = []
    new_words = []
    for sentence in sentences:
        known = []
        for line, words in sentence:
            for word in words:
                unit = unit_of.get(word, unit_of.get(word.casefold()))
                if unit is None:
                    new_words.append((line, word))
                else:
                    known.append(unit)
        if known:
            units.append(known)
    return units, new_words


def new_words_note(new_words: list[tuple[int, str]]) -> str:
    """Return the note that counts the words that were passed over, and names the first few."""
    distinct = dict.fromkeys(word for _, word in new_words)
    examples = listed(map(quoted, distinct), most=MOST_LISTED)
    first_line, _ = new_words[0]
    count = counted(len(new_words), "word")
    return f"passed over {count} that the net lacks, from line {first_line}: {examples}"


def coding_for(vocabulary: tuple[str, ...], split: str) -> Coding:
    """Return the coding that gives each word an input and an output, and END an output too."""
    fields = (
        Field(INPUTS, place=1, words=True, classes=vocabulary),
        Field(TARGETS, place=2, words=True, classes=(*vocabulary, END)),
    )
    return Coding(fields, is_sentences=True, split=split)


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
