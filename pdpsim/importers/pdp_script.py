"""Following a 1988 .str script as far as its first command to train or to settle.

Nothing in the script is executed. Its commands only change a ScriptState.
"""

from pathlib import Path

from pdpsim.api.generating import generate
from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import read_number
from pdpsim.importers.pdp_net import (
    BIAS,
    SIGMA,
)
from pdpsim.importers.pdp_session import ScriptState
from pdpsim.importers.pdp_vocabulary import (
    COMMANDS,
    GETTABLE,
    LAYERED,
    OWN_COMMANDS,
    SETTLING,
    SHARED_MENUS,
    WORD_VALUES,
    full_word,
    menu_of,
)
from pdpsim.importers.tokens import Words

# Where a script goes on with any of these after the import has stopped, a note says so.
CHANGING_COMMANDS = {"set", "get", "strain", "ptrain", "do", "reset", "newstart", "input"}
ARGUMENT_COUNTS = {"save": 2, "log": 1, "disp": 1, "test": 1, "ctest": 3}


def follow(path: Path, session: ScriptState) -> None:
    """Obey a script's commands until it ends, quits, or begins to train or to settle."""
    commands = f"{COMMANDS} {OWN_COMMANDS.get(session.program, '')}"
    with session.reading(path) as words:
        while words and not (session.final_command or session.has_quit):
            command = full_word(words.take("a command"), commands)
            if command == "quit":
                session.has_quit = True
                return
            obey(command, words, session)
            session.commands_obeyed += 1
    if session.final_command and has_more_to_do(words, session.program):
        session.notes.append(
            f"{path.name} goes on after its first {session.final_command}; that part is not"
            " imported."
        )


def has_more_to_do(words: Words, program: str) -> bool:
    """Take the rest of a script, and return whether it has a command that changes anything."""
    rest = {word.lower() for word in words}
    if program in SETTLING and rest & {"cycle", "test"}:
        return True
    return bool(rest & CHANGING_COMMANDS)


def obey(command: str, words: Words, session: ScriptState) -> None:
    """Take a command's arguments, and change the session as the program would."""
    settles = session.program in SETTLING
    final_commands = ("cycle",) if settles else ("strain", "ptrain")
    if command == "get":
        obey_get(words, session)
    elif command in ("set", "exam"):
        obey_set(words, session)
    elif command == "input":
        obey_input(words, session)
    elif command in final_commands:
        session.final_command = command
    elif command in ("reset", "newstart") and not settles:
        session.redraw(was_reset=True)
    elif command == "do":
        if path := session.called_script(words):
            follow(path, session)
    elif command == "run":
        line = quoted(" ".join(until_end(words)))
        session.notes.append(f"A `run` line was skipped, and not executed: {line}.")
    else:
        if command == "test" and settles:
            session.notes.append(
                "The script's `test` is not imported. Use `settle --only PATTERN`."
            )
        skip_arguments(command, words, session.program)


def obey_get(words: Words, session: ScriptState) -> None:
    """Follow `get`, which loads a file or takes a list from the script itself."""
    kind = full_word(words.take("what to get"), GETTABLE[session.program])
    if kind == "unames":
        session.unit_names = dict(enumerate(until_end(words)))
    elif kind == "annealing":
        session.annealing = read_annealing(words)
    elif kind == "rpatterns":
        make_random_patterns(words, session)
    else:
        session.load(kind, session.named_file(words))


def obey_input(words: Words, session: ScriptState) -> None:
    """Follow `input`: whether to clear the external input, and then units and their strengths."""
    if full_word(words.take("y or n"), "yes no") == "yes":
        session.cue = {}
    while words and not words.skip("end"):
        unit = read_unit(words, session)
        session.cue[unit] = words.number("a strength")


def read_annealing(words: Words) -> dict[int, float]:
    """Read a first temperature and then pairs of cycle and temperature. Return them by cycle."""
    schedule = {0: words.number("a temperature")}
    while words and not words.skip("end"):
        cycle = words.whole("a cycle", max(schedule) + 1, limits.CYCLES)
        schedule[cycle] = words.number("a temperature")
    return schedule


def make_random_patterns(words: Words, session: ScriptState) -> None:
    """Follow aa's `get rpatterns`, which draws patterns of +1 and -1."""
    count = words.whole("how many patterns", 1)
    density = words.number("the chance of +1")
    patterns = generate(
        "random", size=session.need_net().units, count=count, density=density, bipolar=True
    )
    names = [f"r{k}" for k in range(count)]
    session.patterns = (names, patterns.inputs)
    session.notes.append("The random patterns are pdpsim's own, and not those that aa would draw.")


def skip_arguments(command: str, words: Words, program: str) -> None:
    """Pass over the arguments of a command that only shows or writes things.

    They must be counted, as the next command may follow on the same line.
    """
    count = ARGUMENT_COUNTS.get(command, 0)
    first = words.peek()
    if command == "disp" and first and "opt".startswith(first[:3]):
        words.take("opt")
        count = 2 if "standout".startswith(words.peek()) else 3
    elif (
        command == "test" and program == LAYERED and (first == "e" or first.startswith(("#", "?")))
    ):
        count = 2  # pa takes an input and a target, each stored (# or ?) or typed from `e` to `end`
    for _ in range(count):
        if command == "test" and words.skip("e"):
            until_end(words)
        elif words:
            words.take("an argument")


def until_end(words: Words) -> list[str]:
    """Take the words as far as `end`, and return those before it."""
    found = []
    while words and not words.skip("end"):
        found.append(words.take("`end`"))
    return found


def obey_set(words: Words, session: ScriptState) -> None:
    """Follow `set` or `exam`. Either one sets a variable if a value follows, and else shows it."""
    menu = ""
    name = full_word(words.take("a variable"), menu_of(session.program, menu))
    if name in SHARED_MENUS:
        menu = name
        name = full_word(words.take("a variable"), menu_of(session.program, menu))
    if name in ("weight", "epsilon", "bias", "bepsilon", "sigma"):
        set_slot(name, words, session)
    elif name == "uname":
        unit = read_unit(words, session)
        session.unit_names[unit] = words.take("a name")
    elif name in ("ipattern", "tpattern", "pname"):
        edit_pattern(name, words, session)
    elif menu == "state":  # a spec has no place for activations and the like
        unit_names = {each.lower() for each in session.unit_names.values()}
        while words.peek() in unit_names or is_number_next(words):
            words.take("an index or a value")
    elif has_value(name, words):
        session.assign(name, words.take("a value"))


def set_slot(name: str, words: Words, session: ScriptState) -> None:
    """Set one weight, bias or sigma; or the lrate of one weight (epsilon) or bias (bepsilon)."""
    receiver = read_unit(words, session)
    if name in ("weight", "epsilon"):
        sender = read_unit(words, session)
    elif name == "sigma":
        sender = SIGMA
    else:
        sender = BIAS
    if is_number_next(words):
        table = session.rates if name in ("epsilon", "bepsilon") else session.weights
        table[receiver, sender] = words.number("a value")


def is_number_next(words: Words) -> bool:
    return read_number(words.peek()) is not None


def has_value(name: str, words: Words) -> bool:
    """True if the next word is a value for this variable, and not the next command."""
    if not words:
        return False
    if name not in WORD_VALUES:
        return not words.peek().rstrip("/").isalpha()
    begins_a_value = any(value.startswith(words.peek()) for value in WORD_VALUES[name].split())
    return begins_a_value or not words.at_line_end()


def read_unit(words: Words, session: ScriptState) -> int:
    """Take a unit's number or the beginning of its name, and return its number."""
    return read_index(words, session.unit_names, session.need_net().units)


def read_index(words: Words, names: dict[int, str], count: int) -> int:
    """Take a number from 0 or the beginning of a name, and return that index, below `count`."""
    if words.peek()[:1].isdigit():
        return words.whole("an index", 0, count - 1)
    word = words.take("an index")
    matches = [index for index, name in names.items() if name.startswith(word)]
    if not matches or matches[0] >= count:
        raise PdpsimError(f"nothing is named {quoted(word)}. Give its number.")
    return matches[0]


def edit_pattern(variable: str, words: Words, session: ScriptState) -> None:
    """Set a pattern's name (pname), one of its inputs (ipattern) or a target (tpattern)."""
    if session.patterns is None:
        raise PdpsimError("no patterns have been loaded. Put `get patterns FILE` first.")
    names, rows = session.patterns
    net = session.need_net()
    row = read_index(words, dict(enumerate(names)), len(names))
    if variable == "pname":
        names[row] = words.take("a name")
        return
    if variable == "ipattern":
        column = read_index(words, session.unit_names, net.inputs)
    else:
        column = net.inputs + read_index(words, {}, net.outputs)
    if is_number_next(words):
        rows[row, column] = words.number("a value")
