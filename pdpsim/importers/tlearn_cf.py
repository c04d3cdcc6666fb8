"""tlearn's .cf and .wts files. Units are numbered in source order: bias, inputs, then nodes."""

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

ITEM = re.compile(r"(i?)(\d{1,9})(?:-(i?)(\d{1,9}))?", re.ASCII)


@dataclass
class Wire:
    fixed: bool = False
    group: int = 0
    bounds: tuple[float, float] | None = None
    one_to_one: bool = False
    recurrent: bool = False
    start: float = math.nan


@dataclass
class Config:
    nodes: int = 0
    inputs: int = 0
    outputs: list[int] = field(default_factory=list)
    wires: dict[tuple[int, int], Wire] = field(default_factory=dict)  # by (receiver, sender)
    special: dict[str, list[int]] = field(default_factory=dict)
    weight_limit: float = 1.0


def spaced_words(path: Path) -> Words:
    """People type `nodes=3` and `1, 2`, which tlearn itself would trip over."""
    text = read_text(path, limits.IMPORT_BYTES).translate(MINUS_SIGNS)
    return Words(path, re.sub(r",[ \t]+(?=[i\d])", ",", re.sub(r"[=&]", r" \g<0> ", text)))


def number_list(words: Words, what: str, inputs: int, nodes: int) -> list[int]:
    """`0,i1-i4,5-7`. Nodes come after the inputs, and 0 stays 0."""
    word, found = words.take(what), set[int]()
    for item in word.lower().strip(",").split(","):
        match = ITEM.fullmatch(item)
        first, last = (int(match[2]), int(match[4] or match[2])) if match else (1, 0)
        if not match or first > last or (match[4] and match[1] != match[3]):
            raise words.fault(
                f"expected {what}, such as 1-3 or i1,i4, but found {quoted(word)}. Mend the line."
            )
        if last > (inputs if match[1] else nodes) or (match[1] and not first):
            raise words.fault(
                f"there is no {item}: check it against the counts at the top of the .cf file."
            )
        found.update(n if match[1] or not n else inputs + n for n in range(first, last + 1))
    return sorted(found)


def read_config(path: Path) -> Config:
    words, config, counts = spaced_words(path), Config(), dict[str, int]()

    def nodes(what: str) -> list[int]:
        found = number_list(words, what, config.inputs, config.nodes)
        if found[0] <= config.inputs:
            raise words.fault(f"{what} cannot include the bias or an input. Mend the line.")
        return found

    words.expect("nodes:")
    while len(counts) < 3:
        name = words.peek()
        words.expect("nodes", "inputs", "outputs")
        words.expect("=")
        counts[name] = words.whole(name, 1)
    config.nodes, config.inputs = counts["nodes"], counts["inputs"]
    for expected in (("output",), ("nodes", "node"), ("are", "is")):
        words.expect(*expected)
    config.outputs = nodes("the output nodes")
    if len(config.outputs) != counts["outputs"]:
        raise words.fault(
            f"outputs = {counts['outputs']}, but {len(config.outputs)} are listed. Mend one."
        )
    for word in ("connections:", "groups", "="):
        words.expect(word)
    groups = words.whole("the number of groups")
    while words and not words.skip("special:"):
        if words.skip("group"):
            chosen = number_list(words, "a list of groups", 0, groups)
            words.expect("=")
            members = [wire for wire in config.wires.values() if wire.group in chosen]
            give(members, read_attributes(words, groups))
        else:
            read_connection(words, config, nodes("the receiving nodes"), groups)
    for word in words:
        if words.skip("=") and (key := word.lower()) in ("linear", "bipolar", "binary", "delayed"):
            config.special[key] = config.special.get(key, []) + nodes(f"the {key} nodes")
        elif word.lower() == "weight_limit":
            config.weight_limit = abs(words.number("the weight limit"))
    return config


def read_attributes(words: Words, groups: int) -> Wire:
    said = Wire()
    if words.skip("group"):
        said.group = words.whole("a group", 1, groups)
    elif words.peek() not in ("fixed", "recurrent", "one-to-one"):
        low = words.number("fixed, group K, or MIN & MAX")
        words.expect("&")
        said.bounds = (low, words.number("the range's maximum"))
        if said.bounds[1] < low:
            raise words.fault("the range's maximum is below its minimum. Swap them.")
    said.recurrent, said.fixed, said.one_to_one = (
        words.skip(w) for w in ("recurrent", "fixed", "one-to-one")
    )
    return said


def give(wires: list[Wire], said: Wire) -> None:
    """Naming a link again adds to what it has."""
    for name, value in vars(said).items():
        for wire in wires if value and name != "start" else ():
            setattr(wire, name, value)


def read_connection(words: Words, config: Config, receivers: list[int], groups: int) -> None:
    words.expect("from")
    senders = number_list(words, "the sending units", config.inputs, config.nodes)
    said = read_attributes(words, groups) if words.skip("=") else Wire()
    count = len(receivers) * (1 if said.one_to_one else len(senders))
    limits.check(len(config.wires) + count, MOST_LINKS, "weights to import", words.where())
    if said.one_to_one:
        pairs = [(receiver, senders[0] + k) for k, receiver in enumerate(receivers)]
        if pairs[-1][1] > config.inputs + config.nodes:
            raise words.fault("one-to-one runs past the last node. Mend the lists.")
    else:
        pairs = [(receiver, sender) for receiver in receivers for sender in senders]
    give([config.wires.setdefault(pair, Wire()) for pair in pairs], said)


def read_weights(path: Path, config: Config) -> None:
    words = Words(
        path, re.sub(r"(?m)#.*|^\s*NETWORK .*", lambda m: "\n" * m[0].count("\n"), read_text(path))
    )
    values = []
    for word in words:
        values.append(read_number(word))
        if values[-1] is None:
            raise words.fault(
                f"expected a weight, but found {quoted(word)}. Is this a tlearn .wts file?"
            )
    width = 1 + config.inputs + config.nodes
    if len(values) != config.nodes * width:
        message = f"it has {len(values)} weights, but this net needs {config.nodes * width}."
        raise PdpsimError(f"{message} Give the .wts file that goes with this .cf.", path)
    for (receiver, sender), wire in config.wires.items():
        wire.start = values[(receiver - config.inputs - 1) * width + sender] or 0.0
