"""The one exception, warnings and notices, and help with wording them."""

from collections.abc import Iterable


class PdpsimError(Exception):
    """Bad input. The message says where, what is wrong, and what to do about it."""

    def __init__(self, message: str, where: object = None) -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.where = where


def warn(message: str) -> None:
    import logging  # not before it is needed, as `pdpsim --help` imports this module

    logging.getLogger("pdpsim").warning(message)


def notice(message: str) -> None:
    import logging

    logging.getLogger("pdpsim").info(message)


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
