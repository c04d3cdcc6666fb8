"""The 1988 programs' .net, .wts and .pat files."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import read_number
from pdpsim.importers.graph import MOST_LINKS
from pdpsim.importers.tokens import Words

BIAS, SIGMA = -1, -2  # as senders
ATTRIBUTES = ("random", "positive", "negative", "linked")
SHORTHANDS = {"+": 1.0, "-": -1.0, "−": -1.0, ".": 0.0}


class Constraint(NamedTuple):
    start: float = 0.0  # NaN: random
    sign: int = 0
    linked: bool = False


BUILT_IN = {"r": Constraint(math.nan), "p": Constraint(math.nan, 1), "n": Constraint(math.nan, -1)}


@dataclass
class Net:
    definitions: dict[str, str] = field(default_factory=dict)
    constraints: dict[str, Constraint] = field(default_factory=lambda: dict(BUILT_IN))
    rows: dict[int, tuple[int, str]] = field(default_factory=dict)  # first sender, and letters
    biases: dict[int, str] = field(default_factory=dict)
    sigmas: dict[int, str] = field(default_factory=dict)
    is_layered: bool = True  # bp and pa list a bias for every unit, even if the net has none
    units: int = 0
    inputs: int = 0
    outputs: int = 0

    def slots(self) -> dict[tuple[int, int], str]:
        """The letter of each (receiver, sender), in the order of a .wts file."""
        weights = {
            (receiver, first + k): letter
            for receiver, (first, letters) in sorted(self.rows.items())
            for k, letter in enumerate(letters)
        }
        for kind, letters in ((BIAS, self.biases), (SIGMA, self.sigmas)):
            if kind == BIAS if self.is_layered else letters:
                weights |= {(unit, kind): letters.get(unit, ".") for unit in range(self.units)}
        return weights


def built_in_net(program: str, settings: dict[str, float]) -> Net:
    """aa and cl have no .net file."""
    needed = ("nunits",) if program == "aa" else ("ninputs", "noutputs")
    sizes = [int(settings.get(name, 0)) for name in needed]
    if min(sizes) < 1:
        lines = " and ".join(f"`set config {name} N`" for name in needed)
        raise PdpsimError(f"{program} has not been given the net's size. Put {lines} first.")
    limits.check(sizes[0] * sizes[-1], MOST_LINKS, "weights to import")
    units, letter = sum(sizes), "." if program == "aa" else "r"
    rows = dict.fromkeys(range(units - sizes[-1], units), (0, letter * sizes[0]))
    return Net(rows=rows, is_layered=False, units=units, inputs=sizes[0])


def read_net(path: Path, is_layered: bool = True) -> Net:
    words, net = Words(path), Net(is_layered=is_layered)
    for word in words:
        section = word.lower()
        if section == "definitions:":
            read_definitions(words, net)
        elif section == "constraints:":
            read_constraints(words, net)
        elif section in ("network:", "biases:", "sigmas:"):
            if not net.units:
                raise words.fault(
                    "`definitions:` with nunits, ninputs and noutputs must come first."
                )
            rows = read_blocks(words, net.units, has_senders=section == "network:")
            if section == "network:":
                net.rows = rows
            else:
                setattr(net, section[:-1], {unit: letter for unit, (_, letter) in rows.items()})
        elif section != "end":
            raise words.fault(
                f"expected a section such as `network:`, but found {quoted(word)}. Mend or remove"
                " it."
            )
    if not net.rows:
        raise words.fault("there is no `network:` section with connections. Is this a .net file?")
    return net


def read_definitions(words: Words, net: Net) -> None:
    while not words.skip("end"):
        name = words.take("`end`").lower()
        if name in ("nunits", "ninputs", "noutputs"):
            setattr(net, name[1:], words.whole(name, 1))
        else:
            net.definitions[name] = words.take(f"a value for {name}")
    if not net.is_layered:
        net.inputs, net.outputs = min(net.inputs or net.units, net.units), 0
    elif not (net.inputs and net.outputs and net.inputs + net.outputs <= net.units):
        raise words.fault("define ninputs, noutputs, and an nunits that is at least their sum.")


def read_constraints(words: Words, net: Net) -> None:
    while not words.skip("end"):
        letter, said, start = words.take("`end`").lower(), set(), 0.0
        if len(letter) != 1 or not letter.isalpha():
            raise words.fault(
                f"a constraint begins with one letter, not {quoted(letter)}. Is `end` missing?"
            )
        for word in words.rest_of_line():
            meant = [attribute for attribute in ATTRIBUTES if attribute.startswith(word.lower())]
            if (number := read_number(word)) is not None:
                start = number
            elif not meant:
                raise words.fault(
                    f"unknown attribute {quoted(word)}. Use a number, or {', '.join(ATTRIBUTES)}."
                )
            said.update(meant)
        # As in the original, a sign has no effect without `random`.
        sign = ("positive" in said or -("negative" in said)) * ("random" in said)
        net.constraints[letter] = Constraint(
            math.nan if "random" in said else start, sign, "linked" in said
        )


def read_blocks(words: Words, units: int, has_senders: bool) -> dict[int, tuple[int, str]]:
    """By receiver. A later block replaces what an earlier one gave the same receiver."""
    rows: dict[int, tuple[int, str]] = {}
    total = 0
    while not words.skip("end"):
        fill, spans = "", [(0, units), (0, units)]
        if words.peek().startswith("%"):
            fill = words.take("%")[1:]
            spans = [read_span(words, units) for _ in range(1 + has_senders)]
        elif rows:
            raise words.fault(
                f"expected a % block or `end`, but found {quoted(words.take('`end`'))}. Check the"
                " counts."
            )
        (first, count), (sender, senders) = spans[0], spans[-1]
        total += count * senders if has_senders else count
        limits.check(total, MOST_LINKS, "weights to import", words.where())
        for receiver in range(first, first + count) if has_senders else [first]:
            letters = fill[:1] * senders or words.take("a row of letters")[:senders]
            if len(letters) < senders or not all(
                c == "." or (c.isascii() and c.isalpha()) for c in letters
            ):
                raise words.fault(
                    f"expected {senders} letters or dots, but found {quoted(letters)}. Mend the"
                    " row."
                )
            rows |= (
                {receiver: (sender, letters)}
                if has_senders
                else {first + k: (BIAS, c) for k, c in enumerate(letters)}
            )
    return rows


def read_span(words: Words, units: int) -> tuple[int, int]:
    first = words.whole("a block's first unit", 0, units - 1)
    return first, words.whole("a block's count of units", 1, units - first)


def read_weights(path: Path, net: Net, notes: list[str]) -> dict[tuple[int, int], float]:
    words, slots, values = Words(path), net.slots(), []
    while words:
        values.append(words.number("a weight"))
    if len(values) not in (
        len(slots),
        len(slots) + net.units * bool(net.sigmas and net.is_layered),
    ):
        rest = (
            "the rest keep their start values"
            if len(values) < len(slots)
            else "the rest are unused"
        )
        notes.append(
            f"{path.name} has {len(values)} numbers for {len(slots)} places; as in 1988, {rest}."
        )
    return dict(zip(slots, values, strict=False))


def read_patterns(path: Path, net: Net) -> tuple[list[str], Floats]:
    """Names, and rows of inputs and then targets, as they are written."""
    words, names, rows = Words(path), [], []
    for name in words:
        what = f"one of the {net.inputs} inputs and {net.outputs} targets of {quoted(name)}"
        names.append(name)
        rows.append([words.number(what, SHORTHANDS) for _ in range(net.inputs + net.outputs)])
    if not rows:
        raise words.fault("there are no patterns here. Each is a name, its inputs and its targets.")
    return names, np.array(rows)
