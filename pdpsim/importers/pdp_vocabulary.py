"""The commands and variables that each of the 1988 programs knew, and their abbreviations.

A script does not name its program, so it is taken to be for one that knows all its words.
Each list of words here is one string, with spaces between them.
"""

import re
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.base.files import read_text

LAYERED = "bp or pa"  # their scripts cannot be told apart by their words alone
SETTLING = ("iac", "cs")
COMMANDS = (
    "strain ptrain tall test cycle reset newstart get save set exam do log disp clear run quit ?"
)
OWN_COMMANDS = {"iac": "input", "cs": "input", "aa": "ctest"}
# These are the things that `get` can load.
GETTABLE = {
    LAYERED: "network patterns weights unames",
    "iac": "network patterns weights unames",
    "cs": "network patterns weights unames annealing",
    "aa": "patterns weights unames rpatterns",
    "cl": "patterns weights unames",
}
# `set` and `exam` reach a variable through menus: `set param lrate`. The top menu is named "".
SHARED_MENUS = {
    "": "seed single stepsize dlevel slevel weight bias ncycles param mode config env state",
    "param": "",
    "mode": "",
    "config": "nunits ninputs noutputs uname",
    "env": "npatterns maxpatterns pname ipattern tpattern",
    "state": "epochno patno cpname tss pss netinput error target cycleno gcor activation delta bed"
    " dbias wed dweight ndp nvl vcor input output",
}
OWN_MENUS = {
    LAYERED: {
        "": "nepochs ecrit lflag",
        "param": "lrate momentum tmax wrange mu crate noise temp",
        "mode": "lgrain follow cascade linear lt cs hebb",
        "config": "epsilon bepsilon",
    },
    "iac": {"param": "max min rest decay estr alpha gamma", "mode": "gb", "state": "extinput"},
    "cs": {
        "": "nupdates sigma",
        "param": "istr estr kappa",
        "mode": "boltzmann harmony clamp",
        "state": "extinput goodness temperature",
    },
    "aa": {
        "": "nepochs ecrit lflag nunits",
        "param": "estr istr decay lrate pflip",
        "mode": "linear bsb hebb selfconnect",
    },
    "cl": {"": "nepochs lflag ninputs noutputs", "param": "lrate"},
}
# These variables take a word, and all the others a number.
WORD_VALUES = {
    "lgrain": "epoch pattern",
    "stepsize": "update cycle ncycles pattern epoch nepochs default",
}
COMMANDS_WITH_MENUS = ("get", "set", "save", "disp", "exam")
MOST_CHOICES_LISTED = 20
MOST_CHARACTERS_SEARCHED = 100_000
# No program but ia has these commands and parameters.
IA_WORDS = re.compile(
    r"(?im)^\s*(trial|fcspec)\b|^\s*se\w*\s.*\b([flw]->[lw]|[wf]gain|oscale|orate|fprob|comprp|[wl]thresh)\b"
)


def menu_of(program: str, menu: str) -> str:
    """Return the words that one of a program's menus offers."""
    return f"{SHARED_MENUS[menu]} {OWN_MENUS[program].get(menu, '')}"


def variables_of(program: str) -> set[str]:
    """Return the words of all a program's menus."""
    return {name for menu in SHARED_MENUS for name in menu_of(program, menu).split()}


def full_word(word: str, choices: str) -> str:
    """Return the choice that a word of a script stands for, or raise an error.

    A word may be cut short, so long as it begins only one choice. The name of a menu may also
    have more letters or a `/` after it.
    """
    names = choices.split()
    typed = word.lower()
    found = [name for name in names if name == typed.partition("/")[0]]
    if not found:
        found = [name for name in names if name.startswith(typed.rstrip("/"))]
    if not found:
        menus = (*SHARED_MENUS, *COMMANDS_WITH_MENUS)
        found = [name for name in names if name in menus and typed.startswith(name)]
    if len(found) != 1:
        trouble = "is ambiguous" if found else "is not known here"
        options = listed(found or names, "or", MOST_CHOICES_LISTED)
        raise PdpsimError(f"{quoted(word)} {trouble}. Write {options}.")
    return found[0]


def is_for_ia(path: Path) -> bool:
    """True if a script loads no net, and either has ia's name or uses ia's commands."""
    text = read_text(path, limits.IMPORT_BYTES)[:MOST_CHARACTERS_SEARCHED]
    loads_net = re.search(r"(?i)\bg\w*/?\s+n", text)  # `get network`, however it is cut short
    return not loads_net and (path.stem.lower() == "ia" or bool(IA_WORDS.search(text)))
