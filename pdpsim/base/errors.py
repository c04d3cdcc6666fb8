"""The one exception, warnings and notices, and help with wording them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

# An option in a message; or a command or a user's text in quotes, which may look like one.
OPTION = (
    r"`pdpsim [^`]*`|'[^']*'"
    r"|(?<![\w-])--(?P<mapping>set|vary) (?P<key>[^\s:=]+)"
    r"|(?<![\w-])--(?P<name>[a-z][a-z-]*)"
)
# What Python has for an option, where that is not a keyword of the same name.
KEYWORDS = {
    "train": "train()",
    "at": "at()",
    "input": "inputs=",
    "weight": "weights=",
    "by": "by()",
    "average": "averaged()",
    "from": "source=",
}


class PdpsimError(Exception):
    """Bad input. The message says where, what is wrong, and what to do about it.

    Messages are written for the command line, which prints `message`. In Python they name keywords.
    `where` is a file, a file and a line as in `xor.yaml:7`, or an option.
    """

    def __init__(self, complaint: str, where: object = None) -> None:
        self.complaint = complaint
        self.where = where
        self.message = f"{where}: {complaint}" if where else complaint
        in_python = in_keywords(complaint)
        if where:
            place = in_keywords(str(where)) if self.names_option else where
            in_python = f"{place}: {in_python}"
        super().__init__(in_python)

    @property
    def names_option(self) -> bool:
        return str(self.where).startswith("--")

    @property
    def has_exact_place(self) -> bool:
        """True if the message already shows an option or a line, and not only a file."""
        return self.names_option or bool(re.search(r":\d+$", str(self.where)))


class SaveError(PdpsimError):
    """Training ended, but its run could not be saved. `run` has it."""

    run: Any


def in_keywords(message: str) -> str:
    """Reword a message for Python, so that `--init-range` becomes `init_range=`."""

    def keyword(match: re.Match[str]) -> str:
        if match["mapping"]:
            return f'{match["mapping"]}={{"{match["key"]}": ...}}'
        if name := match["name"]:
            return KEYWORDS.get(name, f"{name.replace('-', '_')}=")
        return match[0]

    message = re.sub(OPTION, keyword, message)
    # The value follows a keyword with no space: `--epochs 5` becomes `epochs=5`.
    return re.sub(r"(?<=\w=) (?=[A-Z]+\b|[\d.]+\b)", "", message)


def warn(message: str) -> None:
    log("WARNING", message)


def notice(message: str) -> None:
    log("INFO", message)


def log(level: str, message: str) -> None:
    """Log a message as Python's users should see it, with its command-line wording beside it."""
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
    """Return a user's text in quotes, cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[object], last: str = "and", most: int = 12) -> str:
    """Join items as in "a, b and c". Beyond `most` of them, the rest are only counted."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    parts = [", ".join(words[:-1]), *words[-1:]]
    return f" {last} ".join(part for part in parts if part)


def counted(number: int, noun: str) -> str:
    """Return a phrase such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def closest(name: object, known: Iterable[str]) -> str | None:
    """Return the known name that a mistyped one is most like, or None if none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in known}
    close = get_close_matches(str(name)[:100].casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Return a message such as `unknown key 'lrat'. Did you mean 'lrate'?`"""
    choices = list(dict.fromkeys(known))
    meant = closest(name, choices)
    if meant is not None:
        help = f"Did you mean {quoted(meant)}?"
    elif choices:
        help = f"Choose from {listed(choices, 'or', 20)}."
    else:
        help = "There is none."
    return f"unknown {kind} {quoted(name)}. {help}"


def find_name(kind: str, name: str, known: Iterable[str], where: object = None) -> str:
    """Return the known name that is meant. Letter case counts only to tell two names apart."""
    names = list(known)
    if name in names:
        return name
    alike = [choice for choice in names if choice.casefold() == name.casefold()]
    if len(alike) != 1:
        raise PdpsimError(unknown(kind, name, names), where)
    return alike[0]
