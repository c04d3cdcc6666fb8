"""Reading tlearn's .cf file, which describes a net, and its .wts file of weights.

tlearn numbers its inputs from i1 and its other units, the *nodes*, from 1. Here all have one series
of numbers, in the order of a .wts file: the bias is 0, then come the inputs, and then the nodes.
"""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import read_text
from pdpsim.base.notation import MINUS_SIGNS, read_number
from pdpsim.importers.graph import MOST_LINKS
from pdpsim.importers.tokens import Words

BIAS = 0
SPECIAL_KINDS = ("linear", "bipolar", "binary", "delayed")
# An item of a list is a number or a range, and an `i` marks inputs: 3, 5-7, i2, i1-i4.
LIST_ITEM = re.compile(r"(i?)(\d{1,9})(?:-(i?)(\d{1,9}))?", re.ASCII)


@dataclass
class Wire:
    """One link, as tlearn's files describe it."""

    fixed: bool = False
    group: int = 0  # 0 means that it is in no group
    bounds: tuple[float, float] | None = None
    one_to_one: bool = False
    recurrent: bool = False
    start: float = math.nan  # NaN means random, until a .wts file gives a value

    @property
    def is_frozen(self) -> bool:
        """True if tlearn does not train this link."""
        return self.fixed or self.one_to_one


@dataclass
class Config:
    """What a .cf file says."""

    nodes: int = 0  # how many there are
    inputs: int = 0
    outputs: list[int] = field(default_factory=list)  # the numbers of the output nodes
    wires: dict[tuple[int, int], Wire] = field(default_factory=dict)  # by (receiver, sender)
    special: dict[str, list[int]] = field(default_factory=dict)  # the nodes of each special kind
    weight_limit: float = 1.0  # random weights start within this distance of 0


def spaced_words(path: Path) -> Words:
    """Return a file's words, with spaces put round `=` and `&`, and taken out of lists.

    People type `nodes=3` and `1, 2`, which tlearn itself would trip over.
    """
    text = read_text(path, limits.IMPORT_BYTES).translate(MINUS_SIGNS)
    text = re.sub(r"[=&]", r" \g<0> ", text)
    text = re.sub(r",[ \t]+(?=[i\d])", ",", text)
    return Words(path, text)


def read_list(words: Words, what: str, inputs: int, nodes: int) -> list[int]:
    """Read a list such as `0,i1-i4,5-7`, and return its units' numbers in rising order.

    `inputs` and `nodes` are how many there are. Nodes come after the inputs, and 0 stays 0.
    """
    word = words.take(what)
    numbers: set[int] = set()
    for item in word.lower().strip(",").split(","):
        parsed = parse_item(item)
        if parsed is None:
            raise words.fault(
                f"expected {what}, such as 1-3 or i1,i4, but found {quoted(word)}. Mend the line."
            )
        span, are_inputs = parsed
        least, most = (1, inputs) if are_inputs else (BIAS, nodes)
        if span[0] < least or span[-1] > most:
            raise words.fault(
                f"there is no {item}: check it against the counts at the top of the .cf file."
            )
        if are_inputs:
            numbers.update(span)
        else:
            numbers.update(BIAS if node == BIAS else inputs + node for node in span)
    return sorted(numbers)


def parse_item(item: str) -> tuple[range, bool] | None:
    """Return the numbers in an item of a list and whether they are inputs; None if it is faulty."""
    match = LIST_ITEM.fullmatch(item)
    if not match:
        return None
    mark, first, last_mark, last = match.groups()
    if last and last_mark != mark:
        return None
    span = range(int(first), int(last or first) + 1)
    if not span:
        return None
    return span, mark == "i"


def read_nodes(words: Words, what: str, config: Config) -> list[int]:
    """Read a list that may name only nodes, and return their numbers."""
    numbers = read_list(words, what, config.inputs, config.nodes)
    if numbers[0] <= config.inputs:
        raise words.fault(f"{what} cannot include the bias or an input. Mend the line.")
    return numbers


def read_config(path: Path) -> Config:
    """Read the three sections of a .cf file."""
    words = spaced_words(path)
    config = read_nodes_section(words)
    read_connections_section(words, config)
    read_special_section(words, config)
    return config


def read_nodes_section(words: Words) -> Config:
    """Read `NODES:`, and return a Config that has its counts and its output nodes."""
    words.expect("nodes:")
    names = ("nodes", "inputs", "outputs")
    counts: dict[str, int] = {}
    while len(counts) < len(names):
        name = words.peek()
        words.expect(*names)
        words.expect("=")
        counts[name] = words.whole(name, 1)
    config = Config(nodes=counts["nodes"], inputs=counts["inputs"])
    words.expect("output")
    words.expect("nodes", "node")
    words.expect("are", "is")
    config.outputs = read_nodes(words, "the output nodes", config)
    if len(config.outputs) != counts["outputs"]:
        raise words.fault(
            f"outputs = {counts['outputs']}, but {len(config.outputs)} are listed. Mend one."
        )
    return config


def read_connections_section(words: Words, config: Config) -> None:
    """Read `CONNECTIONS:` into the config's wires, up to and including the word `SPECIAL:`."""
    for word in ("connections:", "groups", "="):
        words.expect(word)
    group_count = words.whole("the number of groups")
    while words and not words.skip("special:"):
        if words.skip("group"):
            groups = read_list(words, "a list of groups", 0, group_count)
            words.expect("=")
            members = [wire for wire in config.wires.values() if wire.group in groups]
            add_attributes(members, read_attributes(words, group_count))
        else:
            read_connection(words, config, group_count)


def read_special_section(words: Words, config: Config) -> None:
    """Read the special nodes and the weight limit into the config, and pass over anything else."""
    for word in words:
        key = word.lower()
        has_equals = words.skip("=")
        if has_equals and key in SPECIAL_KINDS:
            nodes = read_nodes(words, f"the {key} nodes", config)
            config.special.setdefault(key, []).extend(nodes)
        elif key == "weight_limit":
            config.weight_limit = abs(words.number("the weight limit"))


def read_attributes(words: Words, group_count: int) -> Wire:
    """Read what follows an `=`, such as `1 & 1 fixed`, and return a wire with those attributes."""
    wire = Wire()
    if words.skip("group"):
        wire.group = words.whole("a group", 1, group_count)
    elif words.peek() not in ("fixed", "recurrent", "one-to-one"):
        low = words.number("fixed, group K, or MIN & MAX")
        words.expect("&")
        high = words.number("the range's maximum")
        if high < low:
            raise words.fault("the range's maximum is below its minimum. Swap them.")
        wire.bounds = (low, high)
    wire.recurrent = words.skip("recurrent")
    wire.fixed = words.skip("fixed")
    wire.one_to_one = words.skip("one-to-one")
    return wire


def add_attributes(wires: list[Wire], attributes: Wire) -> None:
    """Give each wire the attributes that are set. Naming a link again adds to what it has."""
    for name, value in vars(attributes).items():
        if value and name != "start":
            for wire in wires:
                setattr(wire, name, value)


def read_connection(words: Words, config: Config, group_count: int) -> None:
    """Read a line such as `1-2 from i1-i4 = fixed` into the config's wires."""
    receivers = read_nodes(words, "the receiving nodes", config)
    words.expect("from")
    senders = read_list(words, "the sending units", config.inputs, config.nodes)
    attributes = read_attributes(words, group_count) if words.skip("=") else Wire()
    count = len(receivers) if attributes.one_to_one else len(receivers) * len(senders)
    limits.check(len(config.wires) + count, MOST_LINKS, "weights to import", words.where())
    if attributes.one_to_one:
        last_sender = senders[0] + len(receivers) - 1
        if last_sender > config.inputs + config.nodes:
            raise words.fault("one-to-one runs past the last node. Mend the lists.")
        pairs = [(receiver, senders[0] + k) for k, receiver in enumerate(receivers)]
    else:
        pairs = [(receiver, sender) for receiver in receivers for sender in senders]
    wires = [config.wires.setdefault(pair, Wire()) for pair in pairs]
    add_attributes(wires, attributes)


def read_weights(path: Path, config: Config) -> None:
    """Give the config's wires their start values, from a .wts file.

    The file has a row for each node, with a weight from every unit, linked to it or not.
    """
    # Comments and the heading go, but their line ends stay, so that errors name the right line.
    text = re.sub(
        r"(?m)#.*|^\s*NETWORK .*", lambda match: "\n" * match[0].count("\n"), read_text(path)
    )
    words = Words(path, text)
    values = []
    for word in words:
        value = read_number(word)
        if value is None:
            raise words.fault(
                f"expected a weight, but found {quoted(word)}. Is this a tlearn .wts file?"
            )
        values.append(value)
    width = 1 + config.inputs + config.nodes
    if len(values) != config.nodes * width:
        message = f"it has {len(values)} weights, but this net needs {config.nodes * width}."
        raise PdpsimError(f"{message} Give the .wts file that goes with this .cf.", path)
    for (receiver, sender), wire in config.wires.items():
        row = receiver - config.inputs - 1
        wire.start = values[row * width + sender] or 0.0  # -0.0 becomes 0.0
