"""The one exception, warnings and notices, and help with wording them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

OPTION = re.compile(
    r"`pdpsim [^`]*`|'[^']*'|(?<![\w-])--(set|vary) ([^\s:=]+)|(?<![\w-])--([a-z][a-z-]*)"
)
KEYWORDS = {
    "train": "train()",
    "at": "at()",
    "input": "inputs=",
    "weight": "weights=",
    "by": "by()",
    "average": "averaged()",
}


class PdpsimError(Exception):
    """Bad input. The message says where, what is wrong, and what to do about it.

    Messages are written for the command line, which prints `message`. In Python they name keywords.
    """

    def __init__(self, complaint: str, where: object = None) -> None:
        self.complaint, self.where = complaint, where
        self.message = f"{where}: {complaint}" if where else complaint
        place = in_keywords(str(where)) if str(where).startswith("--") else where
        super().__init__(f"{place}: {in_keywords(complaint)}" if where else in_keywords(complaint))


class SaveError(PdpsimError):
    """Training ended, but its run could not be saved. `run` has it."""

    run: Any


def in_keywords(message: str) -> str:
    """`--init-range` becomes `init_range=`. Commands and users' own text stay as they are."""

    def keyword(match: re.Match[str]) -> str:
        if match[1]:
            return f'{match[1]}={{"{match[2]}": ...}}'
        return KEYWORDS.get(match[3], f"{match[3].replace('-', '_')}=") if match[3] else match[0]

    return re.sub(r"(?<=\w=) (?=[A-Z]+\b|[\d.]+\b)", "", OPTION.sub(keyword, message))


def warn(message: str) -> None:
    log("WARNING", message)


def notice(message: str) -> None:
    log("INFO", message)


def log(level: str, message: str) -> None:
    import logging  # not before it is needed, as `pdpsim --help` imports this module

    logger = logging.getLogger("pdpsim")
    logger.log(getattr(logging, level), in_keywords(message), extra={"with_options": message})


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back warnings and notices, during work that will be done again or has been before."""
    import logging

    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(level)


def warn_unused(option: str, reason: str) -> None:
    warn(f"{option} has no effect, as {reason}.")


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[object], last: str = "and", most: int = 12) -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """`unknown key 'lrat'. Did you mean 'lrate'?`"""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in known}
    close = get_close_matches(str(name)[:100].casefold(), by_folded, n=1)
    if close:
        return f"unknown {kind} {quoted(name)}. Did you mean {quoted(by_folded[close[0]])}?"
    choices = (
        f"Choose from {listed(by_folded.values(), 'or', 20)}" if by_folded else "There is none"
    )
    return f"unknown {kind} {quoted(name)}. {choices}."


def find_name(kind: str, name: str, known: Iterable[str], where: object = None) -> str:
    """The known name that is meant: letter case matters only where it tells two names apart."""
    names = list(known)
    if name in names:
        return name
    alike = [choice for choice in names if choice.casefold() == name.casefold()]
    if len(alike) != 1:
        raise PdpsimError(unknown(kind, name, names), where)
    return alike[0]
