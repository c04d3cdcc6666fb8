"""Following a 1988 .str script as far as its first training command. Nothing in it is executed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import find_file
from pdpsim.base.notation import read_number
from pdpsim.data.generators import generate
from pdpsim.importers.pdp_net import (
    BIAS,
    SIGMA,
    Net,
    built_in_net,
    read_net,
    read_patterns,
    read_weights,
)
from pdpsim.importers.pdp_words import (
    COMMANDS,
    FILES,
    LAYERED,
    OWN_COMMANDS,
    SETTLING,
    SHARED_MENUS,
    WORD_VALUES,
    meant,
    menu_of,
    variables_of,
)
from pdpsim.importers.tokens import Words

NO_PATTERNS = "No patterns came with this net. Import it again with --patterns FILE."
OTHER_NETWORK = "the patterns were loaded for another network. Load them after it."
MOST_SCRIPTS = 50


@dataclass
class Session:
    """What the program would hold by now."""

    folder: Path
    program: str = LAYERED
    net: Net | None = None
    settings: dict[str, float] = field(default_factory=dict)
    by_epoch: bool | None = None
    drawn_with: float | None = None  # wrange, when the weights were last drawn
    was_reset: bool = False
    values: dict[tuple[int, int], float] = field(default_factory=dict)  # loaded, or set by hand
    rates: dict[tuple[int, int], float] = field(default_factory=dict)  # single weights' own
    unit_names: dict[int, str] = field(default_factory=dict)
    patterns: tuple[list[str], Floats] | None = None
    training: str = ""  # strain, ptrain, or in iac and cs cycle, once one is reached
    cue: dict[int, float] = field(default_factory=dict)  # external input, by unit
    annealing: dict[int, float] = field(default_factory=dict)
    commands_obeyed: int = 0
    scripts: int = 0
    has_quit: bool = False
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def training_keys(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Those that all the programs that learn have."""
        learns, lrate = settings.get("lflag", 1), settings["lrate"]
        if not learns:
            self.notes.append(
                f"Learning was off (lflag 0), so lrate is 0. Set it to {lrate:g} to learn."
            )
        order = "shuffled" if self.training == "ptrain" else "sequential"
        return {"order": order, "lrate": lrate if learns else 0, "epochs": int(settings["nepochs"])}

    def need_net(self) -> Net:
        if self.net is None and self.program in ("aa", "cl"):
            self.net = built_in_net(self.program, self.settings)
        if self.net is None:
            raise PdpsimError("no network has been loaded. Put `get network FILE` first.")
        return self.net

    def get(self, kind: str, path: Path) -> None:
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
            self.values |= read_weights(path, self.need_net(), self.notes)

    def redraw(self, was_reset: bool) -> None:
        self.values, self.drawn_with, self.was_reset = {}, self.settings.get("wrange"), was_reset

    def assign(self, name: str, word: str) -> None:
        if name == "lgrain":
            self.by_epoch = meant(word, WORD_VALUES[name]) == "epoch"
        elif name not in ("stepsize", "cpname"):
            if (value := read_number(word)) is None:
                raise PdpsimError(f"{name} must be a number, not {quoted(word)}.")
            self.settings[name] = value
            if name == "lrate":
                self.rates = {slot: rate and value for slot, rate in self.rates.items()}


def follow(path: Path, session: Session) -> None:
    session.files.append(path)
    session.scripts += 1
    words = Words(path)
    with words.locating():
        if session.scripts > MOST_SCRIPTS:
            raise PdpsimError("the scripts call one another without end. Remove a `do`.")
        while words and not (session.training or session.has_quit):
            command = meant(
                words.take("a command"), f"{COMMANDS} {OWN_COMMANDS.get(session.program, '')}"
            )
            if command == "quit":
                session.has_quit = True
                return
            obey(command, words, session)
            session.commands_obeyed += 1
        later = set(map(str.lower, words)) & {
            "set",
            "get",
            "strain",
            "ptrain",
            "do",
            "reset",
            "newstart",
            "input",
            *["cycle", "test"] * (session.program in SETTLING),
        }
        if later:
            session.notes.append(
                f"{path.name} goes on after its first {session.training}; that part is not"
                " imported."
            )


def obey(command: str, words: Words, session: Session) -> None:
    if command == "get":
        kind = meant(words.take("what to get"), FILES[session.program])
        if kind == "unames":
            session.unit_names = dict(enumerate(until_end(words)))
        elif kind == "annealing":
            session.annealing = read_annealing(words)
        elif kind == "rpatterns":
            make_random_patterns(words, session)
        else:
            session.get(kind, named_file(words, session))
    elif command in ("set", "exam"):
        set_variable(words, session)
    elif command == "input":
        read_cue(words, session)
    elif command in (("cycle",) if session.program in SETTLING else ("strain", "ptrain")):
        session.training = command
    elif command in ("reset", "newstart") and session.program not in SETTLING:
        session.redraw(was_reset=True)
    elif command == "do":
        path = named_file(words, session)
        if words.number("how many times") > 0:
            follow(path, session)
    elif command == "run":
        line = quoted(" ".join(until_end(words)))
        session.notes.append(f"A `run` line was skipped, and not executed: {line}.")
    else:
        if command == "test" and session.program in SETTLING:
            session.notes.append(
                "The script's `test` is not imported. Use `settle --only PATTERN`."
            )
        skip_arguments(command, words, session.program)


def read_cue(words: Words, session: Session) -> None:
    session.cue = {} if meant(words.take("y or n"), "yes no") == "yes" else session.cue
    while words and not words.skip("end"):
        unit = index(words, session.unit_names, session.need_net().units)
        session.cue[unit] = words.number("a strength")


def read_annealing(words: Words) -> dict[int, float]:
    schedule = {0: words.number("a temperature")}
    while words and not words.skip("end"):
        cycle = words.whole("a cycle", max(schedule) + 1, limits.CYCLES)
        schedule[cycle] = words.number("a temperature")
    return schedule


def make_random_patterns(words: Words, session: Session) -> None:
    count, density = words.whole("how many patterns", 1), words.number("the chance of +1")
    made = generate(
        "random", size=session.need_net().units, count=count, density=density, bipolar=True
    )
    session.patterns = [f"r{k}" for k in range(count)], made.inputs
    session.notes.append("The random patterns are pdpsim's own, and not those that aa would draw.")


def skip_arguments(command: str, words: Words, program: str) -> None:
    """Of the commands that only show or write things. The next may follow on the same line."""
    count = {"save": 2, "log": 1, "disp": 1, "test": 1, "ctest": 3}.get(command, 0)
    if command == "disp" and words.peek() and "opt".startswith(words.peek()[:3]):
        words.take("opt")
        count = 2 if "standout".startswith(words.peek()) else 3
    elif (
        command == "test"
        and program == LAYERED
        and (words.peek() == "e" or words.peek().startswith(("#", "?")))
    ):
        count = 2  # pa's: an input and a target, each stored or typed up to `end`
    for _ in range(count):
        if command == "test" and words.skip("e"):
            until_end(words)
        elif words:
            words.take("an argument")


def until_end(words: Words) -> list[str]:
    found = []
    while words and not words.skip("end"):
        found.append(words.take("`end`"))
    return found


def named_file(words: Words, session: Session) -> Path:
    name = words.take("a file's name").replace("\\", "/")
    path = find_file(session.folder / name) or find_file(session.folder / name.rpartition("/")[2])
    if path is None:
        raise PdpsimError(f"there is no file {quoted(name)}. Put it beside the script.")
    return path


def set_variable(words: Words, session: Session) -> None:
    name = meant(words.take("a variable"), menu_of(session.program, ""))
    menu = name if name in SHARED_MENUS else ""
    name = meant(words.take("a variable"), menu_of(session.program, menu)) if menu else name

    def unit() -> int:
        return index(words, session.unit_names, session.need_net().units)

    if name in ("weight", "epsilon", "bias", "bepsilon", "sigma"):
        slot = (
            unit(),
            unit() if name in ("weight", "epsilon") else SIGMA if name == "sigma" else BIAS,
        )
        if read_number(words.peek()) is not None:
            (session.rates if "epsilon" in name else session.values)[slot] = words.number("a value")
    elif name == "uname":
        number = unit()
        session.unit_names[number] = words.take("a name")
    elif name in ("ipattern", "tpattern", "pname"):
        edit_pattern(name, words, session)
    elif menu == "state":
        names = {name.lower() for name in session.unit_names.values()}
        while words.peek() in names or read_number(words.peek()) is not None:
            words.take("an index or a value")
    elif has_value(name, words):
        session.assign(name, words.take("a value"))


def has_value(name: str, words: Words) -> bool:
    """With none, a variable is only examined."""
    if name not in WORD_VALUES:
        return bool(words) and not words.peek().rstrip("/").isalpha()
    begun = any(value.startswith(words.peek()) for value in WORD_VALUES[name].split())
    return bool(words) and (begun or not words.at_line_end())


def index(words: Words, names: dict[int, str], count: int) -> int:
    """A number from 0, or the beginning of a name."""
    if words.peek()[:1].isdigit():
        return words.whole("an index", 0, count - 1)
    word = words.take("an index")
    found = next((number for number, name in names.items() if name.startswith(word)), count)
    if found >= count:
        raise PdpsimError(f"nothing is named {quoted(word)}. Give its number.")
    return found


def edit_pattern(name: str, words: Words, session: Session) -> None:
    if session.patterns is None:
        raise PdpsimError("no patterns have been loaded. Put `get patterns FILE` first.")
    (names, rows), net = session.patterns, session.need_net()
    row = index(words, dict(enumerate(names)), len(names))
    if name == "pname":
        names[row] = words.take("a name")
        return
    first, count = (0, net.inputs) if name == "ipattern" else (net.inputs, net.outputs)
    column = first + index(
        words, {k - first: n for k, n in session.unit_names.items() if not first}, count
    )
    if read_number(words.peek()) is not None:
        rows[row, column] = words.number("a value")
