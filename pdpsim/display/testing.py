"""The table of a test: inputs, hidden activations, outputs and targets, by pattern."""

import numpy as np

from pdpsim.base.errors import counted, listed
from pdpsim.base.notation import visible
from pdpsim.data.formats.sentences import as_lines
from pdpsim.display.formats import NamedRows, Rows, pieces
from pdpsim.display.glances import strip
from pdpsim.display.page import (
    QUIET,
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    matrix_columns,
    text_column,
)
from pdpsim.display.scores import details_page, held_out_lines, score, tested_on
from pdpsim.display.sentences import words_page, words_rows
from pdpsim.display.terminal import drawable
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.measures import is_one_of_n
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import SentencesResult

MOST_SHOWN_UNITS = 16  # of one layer
MOST_SHOWN_PATTERNS = 200
WORST_SHOWN, WORST_SEARCHED = 10, 5000
MOST_NAMED_UNITS, MOST_NAME_WIDTH = 12, 24


def output_columns(result: TestResult, most_units: float) -> list[Column]:
    """Outputs beside targets; for a wide layer of which one unit should be on, just that unit."""
    names, has_targets = result.model.units_having(OUTPUT), result.has_targets
    if result.model.spec.competes:
        return winner_columns(result)
    if not names:
        return []
    if len(names) <= most_units:
        scaled = result.model.scaling.targets.is_used
        columns = matrix_columns(names, result.outputs, "output", measured=scaled)
        targets = matrix_columns(names, result.targets, "target", missing="*", measured=scaled)
        return columns + targets * has_targets
    if result.model.spec.associates:
        return [
            text_column(
                u.name,
                (drawable(strip(u, acts)) for acts in result.activations[u.name]),
                "recalled",
            )
            for u in result.model.spec.side(OUTPUT)
        ]
    known = (
        result.scorer.targets
        if has_targets or not result.model.patterns
        else result.model.patterns.targets
    )
    if not is_one_of_n(known):
        return []
    columns = [
        text_column(
            "unit", (names[k] for k in result.outputs.argmax(axis=1)), "most active output"
        ),
        Column("act", fixed_point(result.outputs.max(axis=1), 3), "most active output"),
    ]
    wanted = (
        names[int(np.nanargmax(row))] if not np.isnan(row).all() else "*" for row in result.targets
    )
    return columns + [text_column("target", wanted)] * has_targets


def winner_columns(result: TestResult) -> list[Column]:
    """In a mean, the unit that wins most often."""
    columns = []
    for layer in result.model.spec.having(OUTPUT):
        names, acts = result.model.unit_names[layer.name], result.activations[layer.name]
        winners = (names[row.argmax()] if row.any() else "none" for row in acts)
        columns.append(text_column(layer.name, winners, "winner"))
    return columns


def idle_winners(result: TestResult) -> Page:
    model = result.model
    if (
        not model.spec.competes
        or result.conditions
        or result.before_averaging.patterns is not model.patterns
    ):
        return []
    never = np.array(model.units_having(OUTPUT))[~result.outputs.any(axis=0)]
    reason = "Only a winner learns, so a unit that starts far from every pattern stays there."
    return [Paragraph(f"Never the winner: {listed(never)}. {reason}")] * bool(len(never))


def outputs_page(
    result: TestResult,
    title: str,
    others: list[Column],
    most_units: float,
    inputs_first: bool = True,
) -> Page:
    """`others` are of the inputs and the hidden units. A wide output is read by name."""
    columns = output_columns(result, most_units)
    by_name = not columns and bool(result.model.spec.side(OUTPUT))
    if by_name and not others and result.settled_at is None and not result.is_mean:
        return [Paragraph(""), Paragraph(title, STRONG), *reading_lines(result, with_pss=True)]
    if result.model.has_error(result.patterns):
        columns.append(Column("pss", fixed_point(result.pss, 4)))
    if result.settled_at is not None:
        columns.append(
            Column("settled at", fixed_point(result.settled_at, int(result.is_mean), "not yet"))
        )
        if (shares := result.scores["settled"]).min() < 1 and result.is_mean:
            columns.append(Column("% settled", fixed_point(100 * shares, 1)))
    if result.correct is not None and result.is_mean:
        columns.append(Column("% correct", fixed_point(100 * result.correct, 1, "-")))
    beside = [column._replace(together="outputs and targets") for column in columns]
    ordered = [*others, *beside] if inputs_first else [*beside, *others]
    table = Table("" if by_name else title, [text_column("pattern", result.names), *ordered])
    return (
        [Paragraph(""), Paragraph(title, STRONG), *reading_lines(result), table]
        if by_name
        else [table]
    )


def reading_lines(result: TestResult, with_pss: bool = False) -> Page:
    width, lines = min(MOST_NAME_WIDTH, max(map(len, result.names))), Page()
    for name, pss, reading in zip(result.names, result.pss, result.readings, strict=True):
        on = [f"{unit} {act:.2f}".replace(" 0.", " .") for unit, act in reading.on.items()]
        parts = [some(on) or "none is on"]
        parts += [
            f"{key}: {some(units)}"
            for key in ("missed", "extra")
            if (units := getattr(reading, key))
        ]
        parts += [f"nearest target: {reading.nearest}"] * bool(reading.nearest)
        parts += [f"pss {pss:.4f}"] * (with_pss and result.has_targets)
        lines.append(Paragraph("; ".join(parts), hanging=f"{visible(name) + ':':{width + 1}} "))
    return lines


def some(words: list[str]) -> str:
    others = len(words) - MOST_NAMED_UNITS
    return ", ".join(words[:MOST_NAMED_UNITS]) + f" and {others} more" * (others > 0)


def measures_table(result: TestResult) -> Table:
    columns = [Column(name, fixed_point(values, 3)) for name, values in result.measures.items()]
    title = "Normalised dot product, normalised length, and vector correlation"
    return Table(title, [text_column("pattern", result.names), *columns])


def layer_columns(result: TestResult, roles: tuple[int, ...], most_units: float) -> list[Column]:
    names, values = result.model.unit_names, result.in_file_units()
    scaled, answers = result.model.scaling.inputs.is_used, result.model.spec.side(OUTPUT)
    return [
        column
        for layer in result.model.spec.having(*roles)
        if layer.size <= most_units and (OUTPUT in roles or layer not in answers)
        for column in matrix_columns(
            names[layer.name],
            values[layer.name],
            layer.name,
            measured=scaled and layer.role == INPUT,
        )
    ]


def patterns_table(model: Model) -> Table:
    every = model.need_patterns()
    shown = every.part(list(range(min(len(every), MOST_SHOWN_PATTERNS))))
    columns = [text_column("pattern", shown.names)]
    if every.is_sentences:
        return Table("", [text_column("sentence", as_lines(shown).splitlines())])
    for role, group, values in ((INPUT, "input", shown.inputs), (OUTPUT, "target", shown.targets))[
        : 1 + bool(shown.targets.size)
    ]:
        columns += matrix_columns(model.units_having(role), values, group, missing="*")[
            : 4 * MOST_SHOWN_UNITS
        ]
    return Table("" if len(shown) == len(every) else f"The first {len(shown)}", columns)


def worst(result: TestResult) -> tuple[TestResult, str]:
    """The worst first. Of patterns with the same input and target, only the worst is taken."""
    order, firsts = (
        np.argsort(-result.pss, kind="stable")[:WORST_SEARCHED].tolist(),
        dict[bytes, int](),
    )
    for row in order:
        if len(firsts) < WORST_SHOWN:
            firsts.setdefault(result.inputs[row].tobytes() + result.targets[row].tobytes(), row)
    rows, count = list(firsts.values()), f"of {len(result.patterns):,}"
    if not result.model.has_error(result.patterns):
        return result.part(rows), f"The first {counted(len(rows), 'pattern')}, {count}"
    repeats = ", leaving out repeats" * (rows != order[: len(rows)] or len(rows) < WORST_SHOWN)
    return result.part(
        rows
    ), f"The {counted(len(rows), 'pattern')} with most error, {count}{repeats}"


AUTO_ASSOCIATION = (
    "tss is of the input as it was given, but the other scores are of the intact pattern. With no"
    " --flip or --blank, the input alone can earn those, even in an untrained net."
)


def test_page(result: TestResult, everything: bool = False, measures: bool = False) -> Page:
    model, most_units = result.model, np.inf if everything else MOST_SHOWN_UNITS
    shown, title = result, f"Test on {tested_on(result)}"
    conditions = f", with {listed(result.conditions)}" if result.conditions else ""
    if isinstance(result, SentencesResult):
        return words_page(result, title + conditions, everything)
    if len(result.patterns) > MOST_SHOWN_PATTERNS and not everything:
        shown, title = worst(result)
    title += conditions
    before = layer_columns(shown, (INPUT, CONTEXT, HIDDEN), most_units)
    is_associator = model.training.rule in ("hebb", "delta") and len(model.units_having(OUTPUT)) > 1
    measures |= is_associator and result.has_targets
    page = outputs_page(shown, title, before, most_units, inputs_first=shown is result)
    page += [measures_table(shown)] if measures else []
    page += details_page(result)
    page += idle_winners(result)
    if model.has_error(result.patterns):
        page.append(Paragraph(score(result)))
        page += held_out_lines(result) if result.patterns.sets else []
        page += [Paragraph(AUTO_ASSOCIATION, QUIET)] * model.spec.associates
    elif not model.spec.side(OUTPUT):
        page.append(Paragraph("`pdpsim settle` shows this net cycle by cycle.", QUIET))
    if shown is not result or any(layer.size > most_units for layer in model.spec.layers.values()):
        page.append(
            Paragraph("Some patterns or wide layers are left out: --all shows them.", QUIET)
        )
    return page


def test_rows(result: TestResult) -> Rows:
    if isinstance(result, SentencesResult):
        yield from words_rows(result)
        return
    model, columns = result.model, result.columns()
    groups = [(name, model.unit_names[name], acts) for name, acts in result.in_file_units().items()]
    groups.append(("target", model.units_having(OUTPUT), result.targets))
    figures = [key for key, values in columns.items() if values.ndim == 1]
    yield ["name", *(f"{group}.{unit}" for group, units, _ in groups for unit in units), *figures]
    tables = [values for _, _, values in groups] + [columns[key] for key in figures]
    for piece in pieces(len(result.patterns)):
        names = map(result.patterns.name, range(len(result.patterns))[piece])
        yield NamedRows(names, np.column_stack([table[piece] for table in tables]))
