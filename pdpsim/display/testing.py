"""What `test` prints: inputs, hidden activations, outputs and targets, by pattern."""

import numpy as np

from pdpsim.base.errors import counted
from pdpsim.data.formats.sentences import as_lines
from pdpsim.display.formats import NamedRows, Rows, row_slices
from pdpsim.display.outputs import never_winners_notice, outputs_page
from pdpsim.display.page import (
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    matrix_columns,
    text_column,
)
from pdpsim.display.scores import (
    details_page,
    guessing_page,
    held_out_lines,
    scores_line,
    tested_on,
    with_damage,
)
from pdpsim.display.sentences import words_page, words_rows
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.result_tables import pattern_columns, row_texts
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import SentencesResult

MOST_SHOWN_UNITS = 16  # of one layer
MOST_SHOWN_PATTERNS = 200
MOST_PATTERN_COLUMNS = 64  # of inputs, and again of targets, in a table of patterns alone
WORST_SHOWN = 10
WORST_SEARCHED = 5000  # how far down the ranking to look for patterns that are not repeats

AUTO_ASSOCIATION = (
    "The net tries to give back its input, and tss is its error in that. The other scores compare"
    " its activations with the undamaged pattern. An undamaged input scores well even in an"
    " untrained net, so test the memory with --flip 0.2 or --blank."
)


def test_page(result: TestResult, everything: bool = False, measures: bool = False) -> Page:
    """Return the page of a test: a table by pattern, and then the scores.

    Unless `everything` is true, wide layers are left out, and of many patterns only the worst are
    shown. `measures` asks for ndp, nvl and vcor, which a pattern associator always gets.
    """
    model = result.model
    title = f"Test on {tested_on(result)}"
    damage = with_damage(result)
    if isinstance(result, SentencesResult):
        return words_page(result, title + damage, everything)

    shown = result
    shows_worst = len(result.patterns) > MOST_SHOWN_PATTERNS and not everything
    if shows_worst:
        shown, title = worst_patterns(result)
    most_units = np.inf if everything else MOST_SHOWN_UNITS
    others = layer_columns(shown, (INPUT, CONTEXT, HIDDEN), most_units)
    page = outputs_page(shown, title + damage, others, most_units, outputs_first=shows_worst)

    is_associator = model.training.rule in ("hebb", "delta") and len(model.units_having(OUTPUT)) > 1
    if measures or (is_associator and result.has_targets):
        page.append(measures_table(shown))
    page += details_page(result)
    page += never_winners_notice(result)
    page += score_lines(result)
    if shows_worst or any(layer.size > most_units for layer in model.spec.layers.values()):
        notice = "Some patterns or wide layers are left out: --all shows them."
        page.append(Paragraph(notice, QUIET))
    return page


def score_lines(result: TestResult) -> Page:
    """Return the overall scores of a test; or for a net with no outputs, a pointer to `settle`."""
    model = result.model
    page: Page = []
    if model.has_error(result.patterns):
        page.append(Paragraph(scores_line(result)))
        page += guessing_page(result)
        if result.patterns.sets:
            page += held_out_lines(result)
        if model.spec.associates:
            page.append(Paragraph(AUTO_ASSOCIATION, QUIET))
    elif not model.spec.side(OUTPUT):
        page.append(Paragraph("`pdpsim settle` shows this net cycle by cycle.", QUIET))
    return page


def measures_table(result: TestResult) -> Table:
    columns = [Column(name, fixed_point(values, 3)) for name, values in result.measures.items()]
    title = "Match to the target (ndp), strength (nvl), and cosine with the target (vcor)"
    return Table(title, [text_column("pattern", result.names), *columns])


def layer_columns(result: TestResult, roles: tuple[int, ...], most_units: float) -> list[Column]:
    """Return a column of activations, in the file's units, for each unit that has such a role.

    A layer of more than `most_units` is left out. So is one that also gives the net's answers,
    as an auto-associator's does, unless OUTPUT is among the roles.
    """
    model = result.model
    acts = result.in_file_units()
    layers = [layer for layer in model.spec.having(*roles) if layer.size <= most_units]
    if OUTPUT not in roles:
        layers = [layer for layer in layers if layer not in model.spec.side(OUTPUT)]
    columns = []
    for layer in layers:
        names = model.unit_names[layer.name]
        is_scaled = layer.role == INPUT and model.scaling.inputs.is_used
        columns += matrix_columns(names, acts[layer.name], layer.name, measured=is_scaled)
    return columns


def worst_patterns(result: TestResult) -> tuple[TestResult, str]:
    """Return the part of a test that has the patterns with most error, worst first, and its title.

    Of patterns that have the same input and target, only the worst is taken.
    """
    ranking = np.argsort(-result.pss, kind="stable")[:WORST_SEARCHED].tolist()
    rows = []
    seen = set()
    for row in ranking:
        pattern = result.inputs[row].tobytes() + result.targets[row].tobytes()
        if pattern not in seen:
            seen.add(pattern)
            rows.append(row)
        if len(rows) == WORST_SHOWN:
            break

    count = counted(len(rows), "pattern")
    if result.model.has_error(result.patterns):
        title = f"The {count} with most error, of {len(result.patterns):,}"
        if len(rows) < WORST_SHOWN or rows != ranking[:WORST_SHOWN]:
            title += ", with no pattern shown twice"
    else:
        title = f"The first {count}, of {len(result.patterns):,}"
    return result.part(rows), title


def patterns_table(model: Model) -> Table:
    """Return a table of the first training patterns themselves: inputs and targets, or text."""
    patterns = model.need_patterns()
    shown = patterns.part(list(range(min(len(patterns), MOST_SHOWN_PATTERNS))))
    if patterns.is_sentences:
        return Table("", [text_column("sentence", as_lines(shown).splitlines())])
    columns = [text_column("pattern", shown.names)]
    inputs = matrix_columns(model.units_having(INPUT), shown.inputs, "input", missing="*")
    columns += inputs[:MOST_PATTERN_COLUMNS]
    if shown.targets.size:
        targets = matrix_columns(model.units_having(OUTPUT), shown.targets, "target", missing="*")
        columns += targets[:MOST_PATTERN_COLUMNS]
    return Table("" if len(shown) == len(patterns) else f"The first {len(shown)}", columns)


def test_rows(result: TestResult) -> Rows:
    """Yield the CSV of a test: for each pattern, every activation, the targets, and the scores."""
    if isinstance(result, SentencesResult):
        yield from words_rows(result)
        return
    model = result.model
    header = ["name"]
    arrays = []  # each has a row for each pattern
    for layer, acts in result.in_file_units().items():
        header += [f"{layer}.{unit}" for unit in model.unit_names[layer]]
        arrays.append(acts)
    header += [f"target.{unit}" for unit in model.units_having(OUTPUT)]
    arrays.append(result.targets)
    for name, values in pattern_columns(result).items():
        if values.ndim == 1:  # the others are the inputs, outputs and targets again
            header.append(name)
            arrays.append(values)
    texts = row_texts(result)
    yield [*header, *texts]

    all_rows = range(len(result.patterns))
    for rows in row_slices(len(all_rows)):
        names = map(result.patterns.name, all_rows[rows])
        numbers = np.column_stack([array[rows] for array in arrays])
        yield NamedRows(names, numbers, [column[rows] for column in texts.values()])
