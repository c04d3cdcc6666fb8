"""LENS examples as patterns: each event is a pattern, and an example of several is a sequence."""

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, listed, quoted, warn
from pdpsim.data.formats.lens_syntax import Event, Parser, Range
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.data.plan import Expected, Side


def read_lens(text: str, expected: Expected, source: str) -> Patterns:
    parser = Parser(text, source)
    examples = parser.examples()
    if not examples:
        raise PdpsimError(
            "there are no examples here. Each looks like `I: 0 1 T: 1;`.", f"{source}:1"
        )
    steps = [(example, k, event) for example in examples for k, event in enumerate(example.events)]
    events = [event for _, _, event in steps]
    inputs = values_of(events, "i", expected.inputs, parser)
    targets = values_of(events, "t", expected.outputs, parser)
    if not any("t" in event.ranges for event in events):
        targets[:] = np.nan
    restarts = expected.has_memory or len(steps) > len(examples)
    if parser.timing:
        remedy = (
            "Every event lasts for the spec's `cycles`, and has targets in its `scored_cycles`."
        )
        words = listed(f"`{word}:`" for word in sorted(parser.timing))
        warn(f"{source}: the timing in {words} has no effect here. {remedy}")
    if np.isnan(inputs).any():
        warn(f"{source}: LENS leaves an input of - unclamped; here it is 0.")
    return make_patterns(
        np.nan_to_num(inputs),
        targets,
        np.array([k == 0 and restarts for _, k, _ in steps]),
        np.array([example.frequency for example, _, _ in steps]),
        given_names=[e.name + f".{k + 1}" * bool(e.name and e.events[1:]) for e, k, _ in steps],
        source=source,
        notes=("Tcl in proc: skipped",) * parser.skipped_tcl,
    )


def values_of(events: list[Event], letter: str, side: Side, parser: Parser) -> Floats:
    ranges = [each for event in events for each in event.ranges.get(letter, ())]
    side = sized(side, ranges, parser) if side.is_auto else side
    limits.check(len(events) * side.size, limits.PATTERN_CELLS, "values", parser.source)
    groups = places_of(ranges, side)
    if strays := dict.fromkeys(
        each.group for each in ranges if each.group.casefold() not in groups
    ):
        remedy = f"Name the layers as the groups are named; they are now {listed(side.layers)}."
        warn(
            f"{parser.source}: as in LENS, values for the unknown groups"
            f" {listed(map(quoted, strays))} are dropped. {remedy}"
        )
    table = np.empty((len(events), side.size))
    for row, event in zip(table, events, strict=True):
        row[:] = event.options[f"def{letter}"]
        for each in event.ranges.get(letter, ()):
            if (place := groups.get(each.group.casefold())) is None:
                continue
            units = row[place]
            spans = [
                span or (0, len(units) - 1)
                for span in each.spans or [(each.first, extent(each) - 1)]
            ]
            if (needed := 1 + max(last for _, last in spans)) > len(units):
                kind = "inputs" if letter == "i" else "targets"
                message = f"this example has {needed} {kind} where the net has {len(units)}."
                raise parser.fault(f"{message} Mend the layer sizes.", each.position)
            for first, last in spans:
                units[first : last + 1] = each.values or each.value
    return table


def sized(side: Side, ranges: list[Range], parser: Parser) -> Side:
    """With its `auto` layer as large as the file needs."""
    reach: dict[str, int] = {}
    for each in ranges:
        last = max([extent(each), *(span[1] + 1 for span in each.spans or () if span)])
        reach[each.group.casefold()] = max(reach.get(each.group.casefold(), 0), last)
    whole = reach.pop("", 0)
    size = max(whole, sum(reach.values())) - side.size
    if size < 1:
        raise parser.fault("this file does not show the size of a layer. Give it in the spec.", 0)
    return side._replace(layers={name: given or size for name, given in side.layers.items()})


def extent(each: Range) -> int:
    return each.first + len(each.values or ())


def places_of(ranges: list[Range], side: Side) -> dict[str, slice]:
    """Groups are layers. Unknown ones that fill the side exactly lie in it in order."""
    sizes = {name.casefold(): size for name, size in side.layers.items()}
    used: dict[str, int] = {}
    for each in ranges:
        used[each.group.casefold()] = max(used.get(each.group.casefold(), 0), extent(each))
    if not used.keys() & {"", *sizes} and sum(used.values()) == side.size:
        sizes = used
    ends = np.cumsum(list(sizes.values()))
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)} | {
        "": slice(None)
    }
