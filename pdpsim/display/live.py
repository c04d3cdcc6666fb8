"""What is shown while work goes on: a progress bar, or the live screen of `--watch`."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pdpsim.api.run import Run
from pdpsim.display.heading import settings_line, title
from pdpsim.display.page import STRONG, Page, Paragraph, Table, Verbatim, text_column, tss_text
from pdpsim.display.terminal import console, drawable, page_lines
from pdpsim.model.curriculum import epoch_limit

if TYPE_CHECKING:
    from pdpsim.testing.settle import Course, SettleResult

PATIENCE_SECONDS = 0.6  # a job that ends sooner shows no bar
BAR_WIDTH = 25
FRAMES_PER_SECOND = 10
USUAL_WATCH_SECONDS = 60
SLOWEST_PACE = 2.0  # epochs a second

# What the parts of the live screen take up, in characters.
NAME_WIDTH = 10
NAME_COLUMN_WIDTH = 12
UNIT_COLUMN_WIDTH = 7
LEAST_STRIP_WIDTH = 6
STRIP_GAP = 2
AREA_PER_WEIGHT = 12
LINES_BESIDE_PATTERNS = 12  # allowed for headings, and the axis of the chart


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """Give a function of (done, total, note) that moves a progress bar.

    The bar is on stderr, and only on a terminal. It appears once the work has lasted a moment.
    """
    began = time.monotonic()
    bar: Any = None
    task: Any = None

    def update(done: int, total: int, note: str) -> None:
        nonlocal bar, task
        if bar is None:
            if not sys.stderr.isatty() or time.monotonic() <= began + PATIENCE_SECONDS:
                return
            bar = stack.enter_context(new_bar())
            task = bar.add_task(note)
        bar.update(task, completed=done, total=total, description=note)

    with ExitStack() as stack:
        yield update


def new_bar() -> Any:
    """Return a rich progress bar, with a note and the time left, that vanishes when it ends."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = BarColumn(BAR_WIDTH), TextColumn("{task.description}"), TimeRemainingColumn()
    return Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def training_bar(start: Run) -> Iterator[Callable[[Run], None]]:
    """Give a function that shows on a progress bar how far a run has come since `start`."""

    def watch(run: Run) -> None:
        note = f"epoch {run.epochs:,}, tss {latest_tss_text(run)}"
        update(run.epochs - start.epochs, epoch_limit(start.phases_ahead), note)

    with progress_bar() as update:
        yield watch


def latest_tss_text(run: Run) -> str:
    return tss_text(run.tss[-1] if run.epochs else None)


def usual_pace(run: Run) -> float:
    """Return the epochs a second at which training is watched, unless a pace is given.

    That is slow enough for a class to follow, and done within a minute or so.
    """
    training = run.model.training
    if training.rule in ("hebb", "perceptron"):
        return SLOWEST_PACE
    return max(SLOWEST_PACE, training.epochs / USUAL_WATCH_SECONDS)


def frame(run: Run, width: int, height: int) -> tuple[Page, Page, Page]:
    """Return the three parts of the live screen, whose halves are each `width` wide.

    They are the top lines; the left half, with tss and activations; and the right, with weights.
    If the weights are too many to show, the right half is empty, and the left takes its room.
    """
    from pdpsim.display.training import held_out_series
    from pdpsim.display.weights import weights_page

    status = f"epoch {run.epochs:,}   tss {latest_tss_text(run)}"
    for name, values in held_out_series(run).items():
        status += f"   {name} {tss_text(values[-1])}"
    top: Page = [title(run.model), settings_line(run.model), Paragraph(status, STRONG)]
    has_room_for_weights = len(run.progress.weights) <= width * height // AREA_PER_WEIGHT
    right = weights_page(run.model, run.progress.weights) if has_room_for_weights else []
    if not right:
        width *= 2
    return top, [*tss_chart(run, width, height), activations_table(run, width, height)], right


def tss_chart(run: Run, width: int, height: int) -> Page:
    """Draw the training patterns' tss by epoch, in a sixth of the screen's height."""
    from pdpsim.display.plots.charts import chart_text
    from pdpsim.display.plots.error import error_chart

    if not run.epochs or run.status == "diverged":
        return []
    chart = error_chart([run])
    training_only = chart._replace(curves=chart.curves[:1])
    _title, *drawing = chart_text(training_only, width, max(3, height // 6))
    return drawing


def activations_table(run: Run, width: int, height: int) -> Table:
    """Return a table of hidden and output activations, for the patterns and units that have room.

    If there are too many units for their numbers, each layer is a strip of shades, outputs first.
    """
    from pdpsim.display.glances import strip
    from pdpsim.display.testing import layer_columns
    from pdpsim.engine import HIDDEN, OUTPUT

    most_rows = max(4, height * 2 // 3 - LINES_BESIDE_PATTERNS)
    most_columns = max(2, (width - NAME_COLUMN_WIDTH) // UNIT_COLUMN_WIDTH)
    result = run.test()
    shown = result.part(list(range(min(len(result.patterns), most_rows))))
    names = text_column("pattern", (name[:NAME_WIDTH] for name in shown.names))
    numbers = layer_columns(shown, (HIDDEN, OUTPUT), math.inf)
    if len(numbers) <= most_columns:
        return Table("", [names, *numbers])
    columns = [names]
    room = width - NAME_COLUMN_WIDTH
    for layer in reversed(run.model.spec.having(HIDDEN, OUTPUT)):
        if room >= LEAST_STRIP_WIDTH:
            strips = [strip(layer, acts)[:room] for acts in shown.activations[layer.name]]
            heading = layer.name if layer.size <= room else f"{layer.name}, first {room}"
            columns.append(text_column(heading[:room], map(drawable, strips)))
            room -= max(layer.size, len(layer.name)) + STRIP_GAP
    return Table("", columns)


@contextmanager
def live_screen(pace: float) -> Iterator[Callable[[Run], None]]:
    """Give a function that redraws a run, and then waits, to keep to `pace` epochs a second.

    Training calls that function after each chunk of epochs.
    """
    from rich.console import Group
    from rich.live import Live
    from rich.table import Table as Grid
    from rich.text import Text

    screen = console(stderr=True)
    previous: tuple[int, float] | None = None  # the last frame's epoch, and the time that it ended

    def watch(run: Run) -> None:
        nonlocal previous
        if not screen.is_terminal:  # as in a worksheet: there is nothing to see, or to wait for
            return
        half_width = screen.width // 2 - 1
        top, left, right = frame(run, half_width, screen.height)
        halves = Grid.grid(padding=(0, 2))
        left_width = half_width if right else 2 * half_width
        halves.add_row(renderable(left, left_width), renderable(right, half_width))
        live.update(Group(renderable(top, screen.width), Text(), halves), refresh=True)

        previous_epoch, previous_time = previous or (run.epochs - 1, time.monotonic())
        due = previous_time + (run.epochs - previous_epoch) / pace
        time.sleep(max(0.0, due - time.monotonic()))
        previous = (run.epochs, time.monotonic())

    with Live(console=screen, transient=True, auto_refresh=False, vertical_overflow="crop") as live:
        yield watch


def cycle_frame(
    settled: "SettleResult", course: "Course", cycle: int, width: int, height: int
) -> Page:
    """Draw one cycle for `settle --watch`, on a screen of this size."""
    from pdpsim.display.unit_pictures import units_lines

    status = f"{course.name}: cycle {cycle + 1:,}"
    if course.goodness is not None:
        status += f"   goodness {course.goodness[cycle]:z.3f}"
    acts = {name: cycles[cycle] for name, cycles in course.activations.items()}
    lines = units_lines(settled.model, settled.tester.nets.weights[0], acts, width, height - 2)
    return [Paragraph(status, STRONG), Verbatim(lines)]


def watch_settling(settled: "SettleResult", pace: float) -> None:
    """Play each pattern's cycles on the terminal, at `pace` cycles a second."""
    from rich.live import Live

    screen = console(stderr=True)
    cycles_per_frame = max(1, round(pace / FRAMES_PER_SECOND))
    with Live(console=screen, transient=True, auto_refresh=False, vertical_overflow="crop") as live:
        if not screen.is_terminal:
            return
        for course in settled.patterns:
            # The first frame is chosen so that the last one shows the last cycle.
            first = (course.cycle_count - 1) % cycles_per_frame
            for cycle in range(first, course.cycle_count, cycles_per_frame):
                page = cycle_frame(settled, course, cycle, screen.width, screen.height)
                live.update(renderable(page, screen.width), refresh=True)
                time.sleep(cycles_per_frame / pace)


def renderable(page: Page, width: int) -> Any:
    """Return a page as an object that rich can draw on a live screen."""
    from rich.console import Group
    from rich.text import Text

    lines = page_lines(page, width, styled=True)
    return Group(*(Text(line, no_wrap=True) if isinstance(line, str) else line for line in lines))
