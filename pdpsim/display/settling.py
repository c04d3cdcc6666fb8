"""What `settle` prints: activations by cycle, or the shares of end states.

Arrays count cycles from 0. Where a function takes `first`, that is the number to print for the
first of them: it is 1, unless the shell is going on from earlier cycles.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import counted
from pdpsim.display.formats import Rows
from pdpsim.display.glances import bars, image_lines, is_strip, strip, units_on
from pdpsim.display.heading import settling_in_words
from pdpsim.display.page import (
    QUIET,
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    Verbatim,
    fixed_point,
    text_column,
)
from pdpsim.display.scores import response_text
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.settle import Course, Ends, SettleResult

MOST_WHOLE_UNITS = 20  # in a larger net, only the units that become active have a row
MOST_ACTIVE_UNITS = 30
ACTIVE_RISE = 0.1  # a unit is active if it rises this far above both rest and 0
MOST_COURSES = 6  # more patterns than this get only a line each
MOST_SHOWN_PATTERNS = 50
MOST_SHOWN_STATES = 10
USUAL_CYCLES = 5

# Widths, in characters.
STRIP_WIDTH = 64
IMAGES_WIDTH = 80

Unit = tuple[LayerSpec, int]  # a layer, and an index within it


def settled_page(settled: SettleResult, every: int | None = None, everything: bool = False) -> Page:
    """Return the page of `settle`: each pattern's time course, or its end states over repeats."""
    model = settled.model
    procedure = settled.tester.procedure
    phrases = [*settling_in_words(model).values(), *procedure.labels]
    if procedure.is_random:
        phrases.append(f"seed {model.training.seed}")
    page: Page = [Paragraph(f"Settling with {', '.join(phrases)}", QUIET)]

    shown = settled.patterns if everything else settled.patterns[:MOST_SHOWN_PATTERNS]
    if settled.repeats:
        for ends in shown:
            page += ends_page(settled, ends, everything) + answer_page(model, ends)
    elif len(settled.patterns) <= MOST_COURSES or everything:
        for course in shown:
            page += course_page(model, course, every, everything) + answer_page(model, course)
    else:
        page += [Paragraph(""), *(course_summary(model, course) for course in shown)]
        page.append(Paragraph("--only PATTERN or --all shows them cycle by cycle.", QUIET))
    if left_out := len(settled.patterns) - len(shown):
        page.append(Paragraph(f"--all shows the other {left_out:,}.", QUIET))
    page += [Paragraph(f"{finding.message} [{finding.code}]") for finding in settled.diagnosis]
    return page


def outcome_text(course: Course, first: int = 1) -> str:
    """Say at which cycle the net settled, or that it was still moving in the last."""
    if course.settled_at is None:
        last = first - 1 + course.cycle_count
        return f"still moving in cycle {last:,}"
    return f"settled at cycle {course.settled_at:,}"


def course_summary(model: Model, course: Course) -> Paragraph:
    """Return one line on a pattern: whether the net settled, and which units ended up on."""
    last_acts = {layer: acts[-1] for layer, acts in course.activations.items()}
    outcome = outcome_text(course)
    if course.goodness is not None:
        outcome += f", goodness {course.goodness[-1]:z.3f}"
    if model.spec.has_responses:
        return Paragraph(f"{course.name} ({outcome}): {answer_text(model, course)}")
    return Paragraph(f"{course.name} ({outcome}): {units_on(model, last_acts)}")


def answer_text(model: Model, pattern: Course | Ends) -> str:
    """Say what the net said to a pattern, when, and whether that was right."""
    is_mean = isinstance(pattern, Ends)
    parts = ["no response"]
    if pattern.response is not None:
        parts = [f"response {response_text(pattern.response)}"]
    if is_mean:
        parts = [f"most often {parts[0]}"]
    if pattern.rt is not None:
        parts.append(f"mean rt {pattern.rt:.1f}" if is_mean else f"rt {pattern.rt:,}")
    elif model.spec.has_reaction_times and model.spec.settling:
        parts[0] += f" in {model.spec.settling.cycles:,} cycles"
    if pattern.correct is not None and is_mean:
        parts.append(f"{100 * pattern.correct:.1f}% correct")
    elif pattern.correct is not None:
        parts.append("correct" if pattern.correct else f"not {response_text(pattern.expected)}")
    if isinstance(pattern, Course) and pattern.forced_choice is not None:
        parts.append(f"forced choice at best {pattern.forced_choice.max():.3f}")
    return ", ".join(parts)


def answer_page(model: Model, pattern: Course | Ends) -> Page:
    """Return a line on a pattern's response, if the spec says how the net responds."""
    if not model.spec.has_responses:
        return []
    text = answer_text(model, pattern)
    return [Paragraph(f"{text[0].upper()}{text[1:]}.")]


def course_page(
    model: Model, course: Course, every: int | None = None, everything: bool = False, first: int = 1
) -> Page:
    """Return one pattern's time course: strips for wide layers, and a table for the others.

    If `everything` is true, every unit has a row in the table, and there are no strips.
    """
    cycles = shown_cycles(course.cycle_count, every)
    outcome = f"{course.name}: {outcome_text(course, first)}"
    page: Page = [Paragraph(""), Paragraph(outcome, STRONG)]
    table_layers = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        if is_strip(model, layer) and not everything:
            page.append(Verbatim(list(strip_lines(layer, course, cycles, first))))
        else:
            table_layers.append(layer)

    units = [(layer, k) for layer in table_layers for k in range(layer.size)]
    if everything or len(units) <= MOST_WHOLE_UNITS:
        shown = units
    else:
        shown = [units[index] for index in most_active(course, table_layers)]
    if shown or series_of(course):
        page.append(course_table(model, course, shown, cycles, first))
    if len(shown) < len(units):
        others = counted(len(units) - len(shown), "less active unit")
        page.append(Paragraph(f"Left out: {others}, which --all shows.", QUIET))
    return page


def series_of(course: Course) -> dict[str, Floats]:
    """Return, by name, whichever figures a course has for each cycle besides its activations."""
    series = {"goodness": course.goodness, "forced choice": course.forced_choice}
    return {name: values for name, values in series.items() if values is not None}


def shown_cycles(count: int, every: int | None) -> Ints:
    """Return the indices of the cycles to show: the first, the last, and multiples of `every`.

    By default `every` is the least round number that gives only a few.
    """
    if not every:
        round_numbers = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
        every = next(step for step in round_numbers if count / step <= USUAL_CYCLES + 1)
    return np.array(sorted({0, *range(every - 1, count, every), count - 1}))


def most_active(course: Course, layers: list[LayerSpec]) -> list[int]:
    """Return the indices, in order, of the units that become most active in these layers.

    An index counts through the units of all the layers, one layer after another.
    """
    rises_by_layer = []
    for layer in layers:
        acts = np.nan_to_num(course.activations[layer.name])
        rises = acts.max(axis=0) - np.maximum(0, layer.resting_act)
        if layer.name in course.external:  # a unit that is driven below 0 is a part of the cue too
            is_driven_down = course.external[layer.name] < 0
            rises = np.maximum(rises, np.where(is_driven_down, -acts.min(axis=0), 0.0))
        rises_by_layer.append(rises)
    rises = np.hstack(rises_by_layer)
    highest = np.argsort(-rises, kind="stable")[:MOST_ACTIVE_UNITS]
    return [index for index in sorted(highest) if rises[index] > ACTIVE_RISE]


def strip_lines(layer: LayerSpec, course: Course, cycles: Ints, first: int) -> Iterator[str]:
    """Draw a layer at each of these cycles, after any external input: as images, or as strips."""
    strips = {}
    if layer.external:
        strips["input"] = strip(layer, course.external[layer.name])
    for cycle in cycles.tolist():
        strips[str(cycle + first)] = strip(layer, course.activations[layer.name][cycle])

    if layer.shape:
        yield f"{layer.name}, by cycle"
        yield from image_lines(list(strips), list(strips.values()), layer.shape[1], IMAGES_WIDTH)
        return
    yield f"cycle  {layer.name}"
    for label, shades in strips.items():
        for start in range(0, len(shades), STRIP_WIDTH):
            margin = label if start == 0 else ""
            yield f"{margin:>5}  {shades[start : start + STRIP_WIDTH]}"


def course_table(
    model: Model, course: Course, units: list[Unit], cycles: Ints, first: int
) -> Table:
    """Return a table with a row for each unit, and a column for each of these cycles.

    A row ends with a bar for the unit's last activation. Any other series have the last rows.
    """
    last_bars = {
        layer.name: bars(layer, course.activations[layer.name][-1])
        for layer in model.spec.having(HIDDEN, OUTPUT)
    }
    layer_cells = []
    previous_layer = None
    for layer, _ in units:
        layer_cells.append("" if layer is previous_layer else layer.name)
        previous_layer = layer
    unit_cells = [model.unit_names[layer.name][k] for layer, k in units]
    rows = [course.activations[layer.name][cycles, k] for layer, k in units]
    bar_cells = [last_bars[layer.name][k] for layer, k in units]
    for name, by_cycle in series_of(course).items():
        layer_cells.append(name)
        unit_cells.append("")
        rows.append(by_cycle[cycles])
        bar_cells.append("")

    columns = [text_column("layer", layer_cells), text_column("unit", unit_cells)]
    for cycle, values in zip(cycles.tolist(), np.transpose(rows), strict=True):
        columns.append(Column(str(cycle + first), fixed_point(values, 2), "cycle", "signed"))
    columns.append(text_column("", bar_cells, "cycle"))
    return Table("", columns, fixed=2)


def ends_page(settled: SettleResult, ends: Ends, everything: bool) -> Page:
    """List the states in which one pattern's repeats ended, each with its share and goodness."""
    states = ends.states if everything else ends.states[:MOST_SHOWN_STATES]
    has_goodness = states[0].goodness is not None
    state_count = counted(len(ends.states), "end state")
    repeat_count = counted(settled.repeats or 0, "repeat")
    headings = " share  goodness  " if has_goodness else " share  "
    page: Page = [
        Paragraph(""),
        Paragraph(f"{ends.name}: {state_count} in {repeat_count}", STRONG),
        Paragraph("units that are on", QUIET, hanging=headings),
    ]
    for state in states:
        goodness = f"{fixed_point([state.goodness], 3)[0]:>10}" if has_goodness else ""
        figures = f"{100 * state.share:5.1f}%{goodness}  "
        page.append(Paragraph(units_on(settled.model, state.activations), hanging=figures))
    if others := ends.states[len(states) :]:
        percent = 100 * sum(state.share for state in others)
        notice = f"{percent:5.1f}% end in {len(others):,} others, which --all shows."
        page.append(Paragraph(notice, QUIET))
    return page


def settled_rows(settled: SettleResult) -> Rows:
    """Return the CSV of `settle`: a row for each cycle, or with repeats, for each end state."""
    return end_state_rows(settled) if settled.repeats else cycle_rows(settled)


def cycle_rows(settled: SettleResult) -> Rows:
    """Yield a CSV row for each cycle of each pattern, with the activation of every unit."""
    model = settled.model
    first = settled.patterns[0]
    with_probabilities = [model.spec.layers[name] for name in first.probabilities]
    yield [
        *("name", "cycle", *unit_headings(model, list(model.spec.layers.values())), "goodness"),
        *(f"probability.{unit}" for unit in unit_headings(model, with_probabilities)),
        *([] if first.forced_choice is None else ["forced_choice"]),
        *answer_cells(model, first),
    ]
    for course in settled.patterns:
        goodness = (
            np.full(course.cycle_count, np.nan) if course.goodness is None else course.goodness
        )
        arrays = [*course.activations.values(), goodness, *course.probabilities.values()]
        if course.forced_choice is not None:
            arrays.append(course.forced_choice)
        answer = answer_cells(model, course).values()
        for cycle, figures in enumerate(np.column_stack(arrays).tolist(), 1):
            yield [course.name, cycle, *figures, *answer]


def answer_cells(model: Model, pattern: Course | Ends) -> dict[str, Any]:
    """Return, by heading, the cells of CSV for a response that the spec has asked for."""
    headings = ["expected", "response", "correct"] if model.spec.has_responses else []
    if model.spec.has_reaction_times:
        headings.append("rt")
    return {heading: getattr(pattern, heading) for heading in headings}


def end_state_rows(settled: SettleResult) -> Rows:
    """Yield a CSV row for each end state of each pattern, with its hidden and output units."""
    model = settled.model
    units = unit_headings(model, model.spec.having(HIDDEN, OUTPUT))
    yield ["name", "share", *units, "goodness", *answer_cells(model, settled.patterns[0])]
    for ends in settled.patterns:
        for state in ends.states:
            acts = np.hstack(list(state.activations.values())).tolist()
            yield [
                ends.name,
                state.share,
                *acts,
                state.goodness,
                *answer_cells(model, ends).values(),
            ]


def unit_headings(model: Model, layers: list[LayerSpec]) -> list[str]:
    return [f"{layer.name}.{unit}" for layer in layers for unit in model.unit_names[layer.name]]
