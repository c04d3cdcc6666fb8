"""The record of one thing that a diagnosis has found."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One thing that is wrong with a run.

    `code` is a short fixed name for the fault, such as "plateau". `message` says what is wrong, and
    what to try.
    """

    code: str
    message: str
