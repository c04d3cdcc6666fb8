"""Reading the 1988 programs' nets (.net), weights (.wts) and patterns (.pat).

A .net file gives each weight a letter, or a dot if there is no weight. The letter's *constraint*
says how the weight starts. A weight with a capital letter does not learn.
"""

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

# A slot is a (receiver, sender). These stand for the sender in the slots of a unit's bias and of
# its sigma, which is its strength in cs's harmony mode.
BIAS = -1
SIGMA = -2
ATTRIBUTES = ("random", "positive", "negative", "linked")
SHORTHANDS = {"+": 1.0, "-": -1.0, "−": -1.0, ".": 0.0}  # for values in a .pat file


class Constraint(NamedTuple):
    """What a letter of a .net file means for the weights that have it."""

    start: float = 0.0  # NaN means random
    sign: int = 0  # 1 if they must stay positive, and -1 if negative
    linked: bool = False  # they all share one value


BUILT_IN = {"r": Constraint(math.nan), "p": Constraint(math.nan, 1), "n": Constraint(math.nan, -1)}


@dataclass
class Net:
    """What a .net file says."""

    definitions: dict[str, str] = field(default_factory=dict)  # variables other than the sizes
    constraints: dict[str, Constraint] = field(default_factory=lambda: dict(BUILT_IN))  # by letter
    # Each receiver's row is its first sender, and a letter for each sender from there on.
    rows: dict[int, tuple[int, str]] = field(default_factory=dict)
    biases: dict[int, str] = field(default_factory=dict)  # a letter, by unit
    sigmas: dict[int, str] = field(default_factory=dict)
    is_layered: bool = True  # it is for bp or pa
    units: int = 0  # how many there are
    inputs: int = 0
    outputs: int = 0

    @property
    def has_hidden_units(self) -> bool:
        return self.units > self.inputs + self.outputs

    def constraint_of(self, letter: str) -> Constraint:
        """Return what a letter means. A dot, or a letter that is not defined, starts at 0."""
        return self.constraints.get(letter.lower(), Constraint())

    def slots(self) -> dict[tuple[int, int], str]:
        """Return the letter of each (receiver, sender), in the order of a .wts file."""
        slots = {}
        for receiver, (first_sender, letters) in sorted(self.rows.items()):
            for sender, letter in enumerate(letters, first_sender):
                slots[receiver, sender] = letter
        # bp and pa list a bias for every unit, even if the net has none.
        if self.biases or self.is_layered:
            slots |= {(unit, BIAS): self.biases.get(unit, ".") for unit in range(self.units)}
        if self.sigmas and not self.is_layered:
            slots |= {(unit, SIGMA): self.sigmas.get(unit, ".") for unit in range(self.units)}
        return slots


def built_in_net(program: str, settings: dict[str, float]) -> Net:
    """Return the net of aa or cl, which have no .net file and take its size from the script."""
    needed = ("nunits",) if program == "aa" else ("ninputs", "noutputs")
    sizes = [int(settings.get(name, 0)) for name in needed]
    if min(sizes) < 1:
        lines = " and ".join(f"`set config {name} N`" for name in needed)
        raise PdpsimError(f"{program} has not been given the net's size. Put {lines} first.")
    senders, receivers = sizes[0], sizes[-1]  # in aa these are the same units
    limits.check(senders * receivers, MOST_LINKS, "weights to import")
    units = sum(sizes)
    letter = "." if program == "aa" else "r"  # aa's weights start at 0, and cl's at random
    rows = dict.fromkeys(range(units - receivers, units), (0, letter * senders))
    return Net(rows=rows, is_layered=False, units=units, inputs=senders)


def read_net(path: Path, is_layered: bool = True) -> Net:
    """Read the sections of a .net file. `is_layered` says whether it is for bp or pa."""
    words = Words(path)
    net = Net(is_layered=is_layered)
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
            if section == "network:":
                net.rows = read_weight_letters(words, net.units)
            elif section == "biases:":
                net.biases = read_unit_letters(words, net.units)
            else:
                net.sigmas = read_unit_letters(words, net.units)
        elif section != "end":
            raise words.fault(
                f"expected a section such as `network:`, but found {quoted(word)}. Mend or remove"
                " it."
            )
    if not net.rows:
        raise words.fault("there is no `network:` section with connections. Is this a .net file?")
    return net


def read_definitions(words: Words, net: Net) -> None:
    """Read the `definitions:` section into the net: its sizes, and any other variables."""
    while not words.skip("end"):
        name = words.take("`end`").lower()
        if name in ("nunits", "ninputs", "noutputs"):
            setattr(net, name.removeprefix("n"), words.whole(name, 1))
        else:
            net.definitions[name] = words.take(f"a value for {name}")
    if not net.is_layered:
        net.inputs = min(net.inputs or net.units, net.units)
        net.outputs = 0
    elif not (net.inputs and net.outputs and net.inputs + net.outputs <= net.units):
        raise words.fault("define ninputs, noutputs, and an nunits that is at least their sum.")


def read_constraints(words: Words, net: Net) -> None:
    """Read the `constraints:` section into the net. Each line is a letter and its attributes."""
    while not words.skip("end"):
        letter = words.take("`end`").lower()
        if len(letter) != 1 or not letter.isalpha():
            raise words.fault(
                f"a constraint begins with one letter, not {quoted(letter)}. Is `end` missing?"
            )
        net.constraints[letter] = read_constraint(words)


def read_constraint(words: Words) -> Constraint:
    """Read the rest of a line, which may have a start value and attributes, perhaps cut short."""
    start = 0.0
    attributes = set()
    for word in words.rest_of_line():
        number = read_number(word)
        matches = [attribute for attribute in ATTRIBUTES if attribute.startswith(word.lower())]
        if number is not None:
            start = number
        elif matches:
            attributes.update(matches)
        else:
            raise words.fault(
                f"unknown attribute {quoted(word)}. Use a number, or {', '.join(ATTRIBUTES)}."
            )
    linked = "linked" in attributes
    if "random" not in attributes:  # as in the original, a sign then has no effect
        return Constraint(start, 0, linked)
    if "positive" in attributes:
        return Constraint(math.nan, 1, linked)
    if "negative" in attributes:
        return Constraint(math.nan, -1, linked)
    return Constraint(math.nan, 0, linked)


def read_weight_letters(words: Words, units: int) -> dict[int, tuple[int, str]]:
    """Read the `network:` section. Return each receiver's first sender and its row of letters.

    A later block replaces what an earlier one gave the same receiver.
    """
    rows: dict[int, tuple[int, str]] = {}
    total = 0
    while not words.skip("end"):
        fill, (receivers, senders) = read_block_header(words, units, axes=2, is_first=not rows)
        total += len(receivers) * len(senders)
        limits.check(total, MOST_LINKS, "weights to import", words.where())
        for receiver in receivers:
            rows[receiver] = (senders.start, read_letters(words, len(senders), fill))
    return rows


def read_unit_letters(words: Words, units: int) -> dict[int, str]:
    """Read the `biases:` or the `sigmas:` section, and return each unit's letter."""
    letters: dict[int, str] = {}
    total = 0
    while not words.skip("end"):
        fill, (span,) = read_block_header(words, units, axes=1, is_first=not letters)
        total += len(span)
        limits.check(total, MOST_LINKS, "weights to import", words.where())
        letters.update(zip(span, read_letters(words, len(span), fill), strict=True))
    return letters


def read_block_header(
    words: Words, units: int, axes: int, is_first: bool
) -> tuple[str, list[range]]:
    """Read a header such as `%r 2 2 0 2`. Return its letter or "", and the units along each axis.

    The first block of a section may have no header, and then it covers all the units.
    """
    if words.peek().startswith("%"):
        fill = words.take("%")[1:2]
        return fill, [read_span(words, units) for _ in range(axes)]
    if not is_first:
        raise words.fault(
            f"expected a % block or `end`, but found {quoted(words.take('`end`'))}. Check the"
            " counts."
        )
    return "", [range(units)] * axes


def read_span(words: Words, units: int) -> range:
    """Read a first unit and a count, and return the numbers of those units."""
    first = words.whole("a block's first unit", 0, units - 1)
    count = words.whole("a block's count of units", 1, units - first)
    return range(first, first + count)


def read_letters(words: Words, count: int, fill: str) -> str:
    """Return a row of `count` letters: all `fill` if there is one, and otherwise the next word."""
    letters = fill * count if fill else words.take("a row of letters")[:count]
    are_valid = all(letter == "." or (letter.isascii() and letter.isalpha()) for letter in letters)
    if len(letters) < count or not are_valid:
        raise words.fault(
            f"expected {count} letters or dots, but found {quoted(letters)}. Mend the row."
        )
    return letters


def read_weights(path: Path, net: Net, notes: list[str]) -> dict[tuple[int, int], float]:
    """Return the values of a .wts file, by (receiver, sender)."""
    words = Words(path)
    values = []
    while words:
        values.append(words.number("a weight"))
    slots = net.slots()
    expected_counts = [len(slots)]
    if net.sigmas and net.is_layered:  # the file may end with sigmas, which bp and pa do not use
        expected_counts.append(len(slots) + net.units)
    if len(values) not in expected_counts:
        if len(values) < len(slots):
            rest = "the rest keep their start values"
        else:
            rest = "the rest are unused"
        notes.append(
            f"{path.name} has {len(values)} numbers for {len(slots)} places; as in 1988, {rest}."
        )
    return dict(zip(slots, values, strict=False))


def read_patterns(path: Path, net: Net) -> tuple[list[str], Floats]:
    """Return a .pat file's names, and its rows of inputs and then targets, as they are written."""
    words = Words(path)
    names = []
    rows = []
    for name in words:
        what = f"one of the {net.inputs} inputs and {net.outputs} targets of {quoted(name)}"
        names.append(name)
        rows.append([words.number(what, SHORTHANDS) for _ in range(net.inputs + net.outputs)])
    if not rows:
        raise words.fault("there are no patterns here. Each is a name, its inputs and its targets.")
    return names, np.array(rows)
