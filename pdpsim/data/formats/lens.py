"""LENS examples as patterns: each event is a pattern, and an example of several is a sequence."""

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, listed, quoted, warn
from pdpsim.data.coding import Expected, Side
from pdpsim.data.formats.lens_syntax import INPUT_SIDE, TARGET_SIDE, Event, Example, Parser, Range
from pdpsim.data.patterns import Patterns, make_patterns

NO_GROUP = ""  # A range that names no group counts its units through all the layers of its side.


def read_lens(text: str, expected: Expected, source: str) -> Patterns:
    """Return the patterns of a LENS .ex file."""
    parser = Parser(text, source)
    examples = parser.read_examples()
    if not examples:
        raise PdpsimError(
            "there are no examples here. Each looks like `I: 0 1 T: 1;`.", f"{source}:1"
        )
    events = [event for example in examples for event in example.events]
    inputs = values_of(events, INPUT_SIDE, expected.inputs, parser)
    targets = values_of(events, TARGET_SIDE, expected.outputs, parser)
    if not any(TARGET_SIDE in event.ranges for event in events):
        targets[:] = np.nan
    if parser.timing_options:
        warn_of_timing(parser.timing_options, source)
    cannot_be_free = np.isnan(inputs) & ~expected.inputs.may_be_free(inputs.shape[1])
    if cannot_be_free.any():
        remedy = "To leave it free, give its layer `external: hold`."
        warn(f"{source}: LENS leaves an input of - unclamped; here it is 0. {remedy}")
    lengths = [len(example.events) for example in examples]
    resets = np.zeros(len(events), dtype=bool)
    if expected.has_memory or len(events) > len(examples):
        resets[np.cumsum([0, *lengths[:-1]])] = True
    return make_patterns(
        np.where(cannot_be_free, 0.0, inputs),
        targets,
        resets,
        np.repeat([example.frequency for example in examples], lengths),
        given_names=[name for example in examples for name in event_names(example)],
        source=source,
        notes=("Tcl in proc: skipped",) if parser.skipped_tcl else (),
    )


def warn_of_timing(options: set[str], source: str) -> None:
    words = listed(f"`{option}:`" for option in sorted(options))
    remedy = "Every event lasts for the spec's `cycles`, and has targets in its `scored_cycles`."
    warn(f"{source}: the timing in {words} has no effect here. {remedy}")


def event_names(example: Example) -> list[str]:
    """Return a name for each event: the example's, followed by .1, .2, ... if there are several."""
    count = len(example.events)
    if count == 1 or not example.name:
        return [example.name] * count
    return [f"{example.name}.{number}" for number in range(1, count + 1)]


def values_of(events: list[Event], letter: str, side: Side, parser: Parser) -> Floats:
    """Return the inputs or the targets, as `letter` says, shaped (event, unit)."""
    ranges = [each for event in events for each in event.ranges.get(letter, ())]
    if side.is_auto:
        side = with_auto_sized(side, ranges, parser)
    limits.check(len(events) * side.size, limits.PATTERN_VALUES, "values", parser.source)
    groups = group_slices(ranges, side)
    warn_of_unknown_groups(ranges, groups, side, parser.source)
    values = np.empty((len(events), side.size))
    for row, event in zip(values, events, strict=True):
        row[:] = event.options[f"def{letter}"]
        for each in event.ranges.get(letter, ()):
            if (place := groups.get(each.group.casefold())) is not None:
                write_range(row[place], each, letter, parser)
    return values


def write_range(units: Floats, given: Range, letter: str, parser: Parser) -> None:
    """Write a range's values into the units of its group. Refuse a range that goes beyond them."""
    if given.spans:
        spans = [span or (0, len(units) - 1) for span in given.spans]
    else:
        spans = [(given.first, dense_end(given) - 1)]
    needed = 1 + max(last for _, last in spans)
    if needed > len(units):
        kind = "inputs" if letter == INPUT_SIDE else "targets"
        message = f"this example has {needed} {kind} where the net has {len(units)}."
        raise parser.error(f"{message} Mend the layer sizes.", given.position)
    for first, last in spans:
        units[first : last + 1] = given.values or given.value


def warn_of_unknown_groups(
    ranges: list[Range], groups: dict[str, slice], side: Side, source: str
) -> None:
    """Warn if any of the ranges name a group that has no place in the net."""
    unknown = dict.fromkeys(each.group for each in ranges if each.group.casefold() not in groups)
    if unknown:
        remedy = f"Name the layers as the groups are named; they are now {listed(side.layers)}."
        warn(
            f"{source}: as in LENS, values for the unknown groups {listed(map(quoted, unknown))}"
            f" are dropped. {remedy}"
        )


def with_auto_sized(side: Side, ranges: list[Range], parser: Parser) -> Side:
    """Return a side of the net with its `auto` layer as large as the ranges need."""
    needed: dict[str, int] = {}  # units, by group
    for each in ranges:
        group = each.group.casefold()
        sparse_ends = [span[1] + 1 for span in each.spans or () if span]
        needed[group] = max(needed.get(group, 0), dense_end(each), *sparse_ends)
    without_group = needed.pop(NO_GROUP, 0)
    size = max(without_group, sum(needed.values())) - side.size
    if size < 1:
        raise parser.error("this file does not show the size of a layer. Give it in the spec.", 0)
    return side._replace(layers={name: given or size for name, given in side.layers.items()})


def dense_end(given: Range) -> int:
    """Return the number of the unit after a dense range's last; or 0 for a sparse range."""
    return given.first + len(given.values or ())


def group_slices(ranges: list[Range], side: Side) -> dict[str, slice]:
    """Return where each group's units lie among those of a side, by its name in lower case.

    The groups are the side's layers. But if the file names none of those, and its own groups fill
    the side exactly, then they lie in it in order.
    """
    sizes = {name.casefold(): size for name, size in side.layers.items()}
    in_file: dict[str, int] = {}
    for each in ranges:
        group = each.group.casefold()
        in_file[group] = max(in_file.get(group, 0), dense_end(each))
    if in_file.keys().isdisjoint([NO_GROUP, *sizes]) and sum(in_file.values()) == side.size:
        sizes = in_file
    slices = {}
    start = 0
    for name, size in sizes.items():
        slices[name] = slice(start, start + size)
        start += size
    slices[NO_GROUP] = slice(None)
    return slices
