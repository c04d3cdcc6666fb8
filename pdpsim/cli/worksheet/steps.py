"""A worksheet's *steps*, which are files to write and commands to run, and their outcomes."""

from typing import NamedTuple


class File(NamedTuple):
    """A block with a title, which is written to the file of that name."""

    line: int  # in the worksheet, from 1
    name: str
    text: str


class Typed(NamedTuple):
    """A command, as it follows its prompt."""

    line: int
    is_for_shell: bool  # its prompt is that of pdpsim's shell
    text: str
    shown: list[str]  # the lines below it, which claim to be what it prints


class Unclosed(NamedTuple):
    """A block that lacks its closing fence, and so has swallowed what follows. It always fails."""

    line: int


Step = File | Typed | Unclosed


class Outcome(NamedTuple):
    """What came of one step."""

    status: int  # a command's exit status
    printed: str  # on stdout and stderr, in order
    figures: dict[str, bytes] = {}  # by the name of each file that it drew

    @property
    def has_failed(self) -> bool:
        """True if the step was begun, and then failed or was stopped."""
        return bool(self.status) and self != NOT_RUN

    @property
    def error_message(self) -> str:
        """The error that a step failed with, or else its exit status."""
        errors = [line for line in self.printed.splitlines() if line.startswith("Error: ")]
        return errors[-1].removeprefix("Error: ") if errors else f"it exited with {self.status}."


STOPPED = 1  # the status of a step that was stopped, or never begun
NOT_RUN = Outcome(STOPPED, "Not run, as the worksheet was stopped.")
