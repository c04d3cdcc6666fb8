"""What `settle` prints: activations by cycle, or the shares of end states."""

from collections.abc import Iterator

import numpy as np

from pdpsim.base.array_types import Ints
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
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.settle import Course, Ends, SettleResult

MOST_WHOLE_UNITS = 20  # in a larger net, only the units that become active have a row
MOST_ACTIVE_UNITS = 30
MOST_COURSES, MOST_SUMMARIES, MOST_STATES = 6, 50, 10
USUAL_CYCLES = 5
ACTIVE = 0.1  # above both rest and 0
STRIP = 64


def settled_page(settled: SettleResult, every: int | None = None, everything: bool = False) -> Page:
    model, patterns = settled.model, settled.patterns
    seed = [f"seed {model.training.seed}"] * settled.is_random
    words = [*settling_in_words(model).values(), *settled.conditions, *seed]
    page: Page = [Paragraph(f"Settling with {', '.join(words)}", QUIET)]
    shown = patterns if everything else patterns[:MOST_SUMMARIES]
    if settled.repeats:
        page += [part for each in shown for part in ends_page(settled, each, everything)]
    elif len(patterns) <= MOST_COURSES or everything:
        page += [part for each in shown for part in course_page(model, each, every, everything)]
    else:
        page += [Paragraph(""), *(summary(model, course) for course in shown)]
        page.append(Paragraph("--only PATTERN or --all shows them cycle by cycle.", QUIET))
    if len(shown) < len(patterns):
        page.append(Paragraph(f"--all shows the other {len(patterns) - len(shown):,}.", QUIET))
    return page + [Paragraph(f"{each.message} [{each.code}]") for each in settled.diagnosis]


def outcome(course: Course, first: int = 1) -> str:
    last = first - 1 + course.cycle_count
    if course.settled_at is None:
        return f"still moving in cycle {last:,}"
    return f"settled at cycle {course.settled_at:,}"


def summary(model: Model, course: Course) -> Paragraph:
    ends = {name: cycles[-1] for name, cycles in course.activations.items()}
    goodness = "" if course.goodness is None else f", goodness {course.goodness[-1]:z.3f}"
    return Paragraph(f"{course.name} ({outcome(course)}{goodness}): {units_on(model, ends)}")


def shown_cycles(count: int, every: int | None) -> Ints:
    """From 0: the first, the last, and round numbers between."""
    steps = (m * 10**power for power in range(7) for m in (1, 2, 5))
    every = every or next(step for step in steps if count / step <= USUAL_CYCLES + 1)
    return np.array(sorted({0, *range(every - 1, count, every), count - 1}))


def active_units(course: Course, layers: list[LayerSpec], most: int) -> list[tuple[LayerSpec, int]]:
    """In the net's order."""
    units = [(layer, k) for layer in layers for k in range(layer.size)]
    if len(units) <= MOST_WHOLE_UNITS:
        return units
    rises = np.hstack(
        [
            np.nan_to_num(course.activations[u.name]).max(axis=0) - max(0, u.resting_act)
            for u in layers
        ]
    )
    chosen = np.argsort(-rises, kind="stable")[:most]
    return [units[k] for k in sorted(chosen) if rises[k] > ACTIVE]


def course_page(
    model: Model, course: Course, every: int | None = None, everything: bool = False, first: int = 1
) -> Page:
    layers = model.spec.having(HIDDEN, OUTPUT)
    strips = [layer for layer in layers if is_strip(model, layer) and not everything]
    layers = [layer for layer in layers if layer not in strips]
    cycles = shown_cycles(course.cycle_count, every)
    units = [(layer, k) for layer in layers for k in range(layer.size)]
    shown = units if everything else active_units(course, layers, MOST_ACTIVE_UNITS)
    page: Page = [Paragraph(""), Paragraph(f"{course.name}: {outcome(course, first)}", STRONG)]
    page += [Verbatim(list(strip_lines(layer, course, cycles, first))) for layer in strips]
    page += (
        [course_table(model, course, shown, cycles, first)]
        if shown or course.goodness is not None
        else []
    )
    if len(shown) < len(units):
        others = counted(len(units) - len(shown), "less active unit")
        page.append(Paragraph(f"Left out: {others}, which --all shows.", QUIET))
    return page


def strip_lines(layer: LayerSpec, course: Course, cycles: Ints, first: int) -> Iterator[str]:
    yield f"{'' if layer.shape else 'cycle  '}{layer.name}{', by cycle' if layer.shape else ''}"
    rows = {"input": course.external[layer.name]} if layer.external else {}
    rows |= {str(cycle + first): course.activations[layer.name][cycle] for cycle in cycles.tolist()}
    if layer.shape:
        yield from image_lines(
            list(rows), [strip(layer, acts) for acts in rows.values()], layer.shape[1], 80
        )
    for label, acts in () if layer.shape else rows.items():
        text = strip(layer, acts)
        for start in range(0, len(text), STRIP):
            yield f"{'' if start else label:>5}  {text[start : start + STRIP]}"


def course_table(
    model: Model, course: Course, units: list[tuple[LayerSpec, int]], cycles: Ints, first: int
) -> Table:
    rows = [course.activations[layer.name][cycles, k] for layer, k in units]
    begins = [not row or layer is not units[row - 1][0] for row, (layer, _) in enumerate(units)]
    pools = [layer.name * begun for (layer, _), begun in zip(units, begins, strict=True)]
    names = [model.unit_names[layer.name][k] for layer, k in units]
    ends = {
        u.name: bars(u, course.activations[u.name][-1]) for u in model.spec.having(HIDDEN, OUTPUT)
    }
    drawn = [ends[layer.name][k] for layer, k in units]
    if course.goodness is not None:
        rows, pools = [*rows, course.goodness[cycles]], [*pools, "goodness"]
        names, drawn = [*names, ""], [*drawn, ""]
    numbers = [
        Column(str(cycle + first), fixed_point(values, 2), "cycle", "signed")
        for cycle, values in zip(cycles.tolist(), np.transpose(rows), strict=True)
    ]
    leading = [text_column("layer", pools), text_column("unit", names)]
    return Table("", [*leading, *numbers, text_column("", drawn, "cycle")], fixed=2)


def ends_page(settled: SettleResult, ends: Ends, everything: bool) -> Page:
    states = ends.states if everything else ends.states[:MOST_STATES]
    found = f"{counted(len(ends.states), 'end state')} in {counted(settled.repeats or 0, 'repeat')}"
    has_goodness = states[0].goodness is not None
    page: Page = [Paragraph(""), Paragraph(f"{ends.name}: {found}", STRONG)]
    page.append(Paragraph("units that are on", QUIET, f" share{'  goodness' * has_goodness}  "))
    for state in states:
        goodness = f"{fixed_point([state.goodness], 3)[0]:>10}" if has_goodness else ""
        figures = f"{100 * state.share:5.1f}%{goodness}  "
        page.append(Paragraph(units_on(settled.model, state.activations), hanging=figures))
    if others := ends.states[len(states) :]:
        share = 100 * sum(state.share for state in others)
        page.append(
            Paragraph(f"{share:5.1f}% end in {len(others):,} others, which --all shows.", QUIET)
        )
    return page


def settled_rows(settled: SettleResult) -> Rows:
    model = settled.model
    layers = model.spec.having(HIDDEN, OUTPUT) if settled.repeats else model.spec.layers.values()
    units = [f"{u.name}.{unit}" for u in layers for unit in model.unit_names[u.name]]
    yield ["name", "share" if settled.repeats else "cycle", *units, "goodness"]
    for each in settled.patterns:
        for state in each.states if settled.repeats else ():
            acts = np.hstack(list(state.activations.values())).tolist()
            yield [each.name, state.share, *acts, state.goodness]
        for cycle, acts in enumerate(
            () if settled.repeats else np.hstack(list(each.activations.values())).tolist()
        ):
            yield [
                each.name,
                cycle + 1,
                *acts,
                None if each.goodness is None else float(each.goodness[cycle]),
            ]


def live_frame(model: Model, course: Course, cycle: int, width: int) -> Page:
    """Every unit as a bar, with the layers one below another."""
    goodness = "" if course.goodness is None else f"   goodness {course.goodness[cycle]:z.3f}"
    lines = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        acts = course.activations[layer.name][cycle]
        pairs = zip(model.unit_names[layer.name], bars(layer, acts, 5), strict=True)
        cells = (
            list(strip(layer, acts))
            if is_strip(model, layer)
            else [f"{n[:9]:>9} {b:6}" for n, b in pairs]
        )
        across = max(1, (width - 11) // len(cells[0]))
        for start in range(0, len(cells), across):
            lines.append(
                f"{'' if start else layer.name[:10]:10} " + "".join(cells[start : start + across])
            )
    return [Paragraph(f"{course.name}: cycle {cycle + 1:,}{goodness}", STRONG), Verbatim(lines)]
