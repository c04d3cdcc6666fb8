"""What a 1988 program has been told so far: its net, its patterns and its variables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import read_number
from pdpsim.importers.pdp_calls import Scripts
from pdpsim.importers.pdp_net import (
    Net,
    built_in_net,
    read_net,
    read_patterns,
    read_weights,
)
from pdpsim.importers.pdp_vocabulary import (
    LAYERED,
    WORD_VALUES,
    full_word,
    variables_of,
)

NO_PATTERNS = "No patterns came with this net. Import it again with --patterns FILE."
OTHER_NETWORK = "the patterns were loaded for another network. Load them after it."


@dataclass
class ScriptState(Scripts):
    """The state that a 1988 program would be in, after the commands that have been followed."""

    program: str = LAYERED
    net: Net | None = None
    settings: dict[str, float] = field(default_factory=dict)  # the variables that have been set
    by_epoch: bool | None = None  # whether lgrain is `epoch`; None until it is set
    drawn_wrange: float | None = None  # wrange, when the weights were last drawn
    was_reset: bool = False  # `reset` or `newstart` has come since the net was loaded
    # These two are by (receiver, sender): weights that were loaded or set, and their own lrates.
    weights: dict[tuple[int, int], float] = field(default_factory=dict)
    rates: dict[tuple[int, int], float] = field(default_factory=dict)
    unit_names: dict[int, str] = field(default_factory=dict)
    patterns: tuple[list[str], Floats] | None = None  # names, and rows of inputs and then targets
    final_command: str = ""  # strain, ptrain, or in iac and cs cycle, once one is reached
    cue: dict[int, float] = field(default_factory=dict)  # external input, by unit
    annealing: dict[int, float] = field(default_factory=dict)  # temperature, by cycle
    commands_obeyed: int = 0
    has_quit: bool = False

    def training_keys(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Return the spec's training keys that every program that learns has."""
        lrate = settings["lrate"]
        if not settings.get("lflag", 1):
            self.notes.append(
                f"Learning was off (lflag 0), so lrate is 0. Set it to {lrate:g} to learn."
            )
            lrate = 0
        order = "shuffled" if self.final_command == "ptrain" else "sequential"
        return {"order": order, "lrate": lrate, "epochs": int(settings["nepochs"])}

    def need_net(self) -> Net:
        """Return the net, or raise an error if there is none. aa and cl make theirs when asked."""
        if self.net is None and self.program in ("aa", "cl"):
            self.net = built_in_net(self.program, self.settings)
        if self.net is None:
            raise PdpsimError("no network has been loaded. Put `get network FILE` first.")
        return self.net

    def load(self, kind: str, path: Path) -> None:
        """Load a file, whose kind is "network", "patterns" or "weights"."""
        self.files.append(path)
        if kind == "network":
            self.net = read_net(path, is_layered=self.program == LAYERED)
            for name, value in self.net.definitions.items():
                if name not in variables_of(self.program):
                    raise PdpsimError(
                        f"unknown variable {quoted(name)} in definitions. Mend or remove it.", path
                    )
                self.assign(name, value)
            self.redraw(was_reset=False)
        elif kind == "patterns":
            self.patterns = read_patterns(path, self.need_net())
        else:
            self.weights |= read_weights(path, self.need_net(), self.notes)

    def redraw(self, was_reset: bool) -> None:
        """Forget the weights that were loaded or set, as the program would draw new ones here."""
        self.weights = {}
        self.drawn_wrange = self.settings.get("wrange")
        self.was_reset = was_reset

    def assign(self, name: str, word: str) -> None:
        """Give a variable the value that a word says."""
        if name in ("stepsize", "cpname"):  # these affect only the display
            return
        if name == "lgrain":
            self.by_epoch = full_word(word, WORD_VALUES[name]) == "epoch"
            return
        value = read_number(word)
        if value is None:
            raise PdpsimError(f"{name} must be a number, not {quoted(word)}.")
        self.settings[name] = value
        if name == "lrate":  # a new lrate replaces each weight's own rate, unless that is 0
            self.rates = {slot: value if rate else 0.0 for slot, rate in self.rates.items()}
