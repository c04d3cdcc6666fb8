"""Importing a script for the 1988 `ia` program, the model of word perception.

Its net is fixed, so a script only sets parameters. The words are in WORD.LIS, beside the script.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import find_file
from pdpsim.data.word_list import add_level, check_word_count, is_spelt_in_font
from pdpsim.data.words_spec import Parameters, word_net
from pdpsim.importers.graph import Project
from pdpsim.importers.pdp_calls import Scripts
from pdpsim.importers.pdp_vocabulary import full_word
from pdpsim.importers.tokens import Words

WORD_LIST = "WORD.LIS"
WORD_LENGTH = 4
PATHS = "f->l l->w w->l w->w l->l"
# By the program's name for each parameter, ours.
UNIT_KEYS = {
    "beta": "leak",
    "decay": "leak",
    "max": "max",
    "min": "min",
    "rest": "rest",
    "oscale": "scale",
}
NET_KEYS = {"fgain": "frequency_gain", "orate": "response_rate"}
NEUTRAL_VALUES = {"thresh": 0.0, "estr": 1.0, "fprob": 1.0}  # at which these change nothing
PARAMETERS = " ".join(["alpha", "gamma", *UNIT_KEYS, *NET_KEYS, *NEUTRAL_VALUES])
ONLY_FOR_DISPLAY = ("dlevel", "slevel", "single", "stepsize", "seed")


@dataclass
class Script(Scripts):
    """What a script, and those that it calls, have set so far."""

    parameters: Parameters = Parameters()


def read_project(path: Path) -> tuple[Project, list[Path]]:
    """Read a script and its word list. Return the project and the files that it came from."""
    script = Script(path.parent)
    follow(path, script)
    word_list = find_file(path.parent / WORD_LIST)
    if word_list is None:
        remedy = "Put it beside the script, or use `pdpsim generate words --list FILE`."
        raise PdpsimError(
            f"`ia` takes its words from {WORD_LIST}, which is missing. {remedy}", path
        )
    content = word_net(read_levels(word_list), script.parameters)
    description = f"Imported from the 1988 ia program's {path.name}"
    return Project(description, {}, {}, None, script.notes, content), [*script.files, word_list]


def read_levels(path: Path) -> dict[str, float]:
    """Return the level of each word in a list that has a word and its level on each line."""
    words = Words(path)
    levels: dict[str, float] = {}
    while words:
        word = words.take("a word").lower()
        if len(word) != WORD_LENGTH or not is_spelt_in_font(word):
            raise words.fault(f"expected a word of four letters, but found {quoted(word)}.")
        add_level(levels, word, words.number("the word's level"), words.where())
    check_word_count(levels, path)
    return levels


def follow(path: Path, script: Script) -> None:
    """Obey a script's `set` and `do` lines, and note each other line that it has."""
    with script.reading(path) as words:
        while words:
            command = words.take("a command")
            if command.lower() == "do":
                if called := script.called_script(words):
                    follow(called, script)
            elif command.lower().rstrip("/") in ("se", "set"):
                obey_set(words, script)
            else:
                note_skipped([command, *words.rest_of_line()], script)


def note_skipped(line: list[str], script: Script) -> None:
    remedy = "`settle` has --input, --then and --choice for a trial."
    script.notes.append(f"The line {quoted(' '.join(line))} is not imported. {remedy}")


def obey_set(words: Words, script: Script) -> None:
    """Follow `set`, for a parameter or for the number of cycles."""
    name = words.take("a variable").lower().rstrip("/")
    if "parameters".startswith(name):
        set_parameter(full_word(words.take("a parameter"), PARAMETERS), words, script)
    elif len(name) > 1 and "ncycles".startswith(name):
        cycles = words.whole("a number of cycles", 1, limits.CYCLES)
        script.parameters = script.parameters._replace(cycles=cycles)
    elif any(each.startswith(name) for each in ONLY_FOR_DISPLAY):
        words.take("a value")
    else:
        note_skipped(["set", name, *words.rest_of_line()], script)


def set_parameter(name: str, words: Words, script: Script) -> None:
    """Take the path or the level that a parameter is for, if it needs one, and then its value."""
    parameters = script.parameters
    changes: dict[str, Any] = {}
    if name in NET_KEYS:
        changes[NET_KEYS[name]] = words.number("a value")
    elif name in UNIT_KEYS:
        level = full_word(words.take("word or letter"), "word letter")
        value = {UNIT_KEYS[name]: words.number("a value")}
        changes[level] = getattr(parameters, level)._replace(**value)
    elif name in NEUTRAL_VALUES:
        part = words.take("a path or a position")
        if words.number("a value") != NEUTRAL_VALUES[name]:
            script.notes.append(f"`{name} {part}` has no equivalent, and is left out.")
    else:
        path = full_word(words.take("a path"), PATHS)
        strengths = getattr(parameters, name)
        strength = words.number("a value")
        if path in strengths:
            changes[name] = {**strengths, path: strength}
        elif strength:
            script.notes.append(f"`{name} {path}` has no equivalent, and is left out.")
    script.parameters = parameters._replace(**changes)
