"""The `pdpsim train` commands that would make a run again."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pdpsim.spec.overrides import as_options

BETWEEN_STAGES = "run.npz"


@dataclass(frozen=True)
class Recipe:
    """A source and its options, for each stage of training. The last stage has yet to run.

    It has no stages if the run was made in a way that no command could repeat.
    """

    stages: tuple[tuple[str, ...], ...] = ()

    def with_options(self, overrides: Mapping[str, Any]) -> "Recipe":
        options = as_options(overrides)
        if options is None or not self.stages:
            return Recipe()
        return Recipe((*self.stages[:-1], self.stages[-1] + options))

    def trained(self, limit: int, stopped_after: int | None) -> "Recipe":
        """`stopped_after` is for a stage that was interrupted before its limit of epochs."""
        if not self.stages:
            return self
        if stopped_after is None:
            return Recipe((*self.stages, (BETWEEN_STAGES,)))
        return (
            self.with_options({"epochs": stopped_after})
            .trained(limit, None)
            .with_options({"epochs": limit})
        )

    def next_command(self) -> str | None:
        """For a run that has not begun."""
        return command_for(self.stages[0]) if len(self.stages) == 1 else None

    def commands(self) -> list[str]:
        done = [command_for(words) for words in self.stages[:-1] or self.stages]
        return [f"{command} --save {BETWEEN_STAGES}" for command in done[:-1]] + done[-1:]


def command_for(words: tuple[str, ...]) -> str:
    return f"pdpsim train {shlex.join(words)}"
