"""The words that each of the 1988 programs knew. A script is for a program that can follow it."""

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
FILES = {
    LAYERED: "network patterns weights unames",
    "iac": "network patterns weights unames",
    "cs": "network patterns weights unames annealing",
    "aa": "patterns weights unames rpatterns",
    "cl": "patterns weights unames",
}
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
WORD_VALUES = {
    "lgrain": "epoch pattern",
    "stepsize": "update cycle ncycles pattern epoch nepochs default",
}
# No other program has these commands and parameters.
IA_WORDS = re.compile(
    r"(?im)^\s*(trial|fcspec)\b|^\s*se\w*\s.*\b([flw]->[lw]|[wf]gain|oscale|orate|fprob|comprp|[wl]thresh)\b"
)


def menu_of(program: str, menu: str) -> str:
    return f"{SHARED_MENUS[menu]} {OWN_MENUS[program].get(menu, '')}"


def variables_of(program: str) -> set[str]:
    return {name for menu in SHARED_MENUS for name in menu_of(program, menu).split()}


def meant(word: str, choices: str) -> str:
    """A word stands for the one choice that it begins, and a menu's name may have a tail."""
    names, said = choices.split(), word.lower()
    found = [name for name in names if name == said.partition("/")[0]]
    found = found or [name for name in names if name.startswith(said.rstrip("/"))]
    found = found or [
        name
        for name in names
        if name in (*SHARED_MENUS, "get", "set", "save", "disp", "exam") and said.startswith(name)
    ]
    if len(found) != 1:
        kind = "is ambiguous" if found else "is not known here"
        raise PdpsimError(f"{quoted(word)} {kind}. Write {listed(found or names, 'or', 20)}.")
    return found[0]


def is_for_ia(path: Path) -> bool:
    """Does the script load no net, and either bear ia's name or use its commands?"""
    text = read_text(path, limits.IMPORT_BYTES)[:100_000]
    loads_net = re.search(r"(?i)\bg\w*/?\s+n", text)
    return not loads_net and (path.stem.lower() == "ia" or bool(IA_WORDS.search(text)))
