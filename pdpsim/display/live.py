"""What is shown while work goes on: a progress bar, or the live screen of `train --watch`."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pdpsim.api.run import Run
from pdpsim.display.heading import settings_line, title
from pdpsim.display.page import STRONG, Page, Paragraph, Table, text_column, tss_text
from pdpsim.display.terminal import console, page_lines
from pdpsim.model.curriculum import epoch_limit

if TYPE_CHECKING:
    from pdpsim.testing.settle import SettleResult

PATIENCE_SECONDS = 0.6  # a job that ends sooner shows no bar
FRAMES_PER_SECOND = 10
USUAL_WATCH_SECONDS = 60


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """Gives a function of (done, total, note). The bar is on stderr, and only on a terminal."""
    began, shown = time.monotonic(), list[Any]()
    with ExitStack() as stack:

        def update(done: int, total: int, note: str) -> None:
            if not shown and sys.stderr.isatty() and time.monotonic() > began + PATIENCE_SECONDS:
                from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

                columns = BarColumn(25), TextColumn("{task.description}"), TimeRemainingColumn()
                bar = Progress(
                    *columns, console=console(stderr=True), transient=True, redirect_stdout=False
                )
                shown.extend([stack.enter_context(bar), bar.add_task(note)])
            if shown:
                shown[0].update(shown[1], completed=done, total=total, description=note)

        yield update


@contextmanager
def training_bar(start: Run) -> Iterator[Callable[[Run], None]]:
    def watch(run: Run) -> None:
        note = f"epoch {run.epochs:,}, tss {tss_text(run.tss[-1] if run.epochs else None)}"
        update(run.epochs - start.epochs, epoch_limit(start.phases_ahead), note)

    with progress_bar() as update:
        yield watch


def usual_pace(run: Run) -> float:
    """Epochs a second: slow enough for a class to follow, and done within a minute or so."""
    return (
        2.0
        if run.model.training.rule in ("hebb", "perceptron")
        else max(2.0, run.model.training.epochs / USUAL_WATCH_SECONDS)
    )


def frame(run: Run, width: int, height: int) -> tuple[Page, Page, Page]:
    """The top lines, and below them two halves: tss and activations, and the weights."""
    from pdpsim.display.plots.charts import chart_text
    from pdpsim.display.plots.error import error_chart
    from pdpsim.display.testing import layer_columns
    from pdpsim.display.training import held_out_series
    from pdpsim.display.weights import weights_page
    from pdpsim.engine import HIDDEN, OUTPUT

    now = f"epoch {run.epochs:,}   tss {tss_text(run.tss[-1] if run.epochs else None)}"
    now += "".join(
        f"   {title} {tss_text(values[-1])}" for title, values in held_out_series(run).items()
    )
    top: Page = [title(run.model), settings_line(run.model), Paragraph(now, STRONG)]
    left: Page = []
    if run.epochs and run.status != "diverged":
        curves = error_chart([run])
        left += chart_text(curves._replace(curves=curves.curves[:1]), width, max(3, height // 6))[
            1:
        ]
    tested = run.test()
    shown = tested.part(list(range(min(len(tested.patterns), max(4, height * 2 // 3 - 12)))))
    hidden, outputs = (layer_columns(shown, (role,), math.inf) for role in (HIDDEN, OUTPUT))
    room = max(2, (width - 12) // 7)
    outputs = outputs[: max(room // 2, room - len(hidden))]
    names = text_column("pattern", (name[:10] for name in shown.names))
    left.append(Table("", [names, *hidden[: room - len(outputs)], *outputs]))
    return top, left, weights_page(run.model, run.progress.weights, most=width * height // 12)


@contextmanager
def live_screen(pace: float) -> Iterator[Callable[[Run], None]]:
    """Redraws the net after each chunk of epochs, and holds training to `pace` epochs a second."""
    from rich.console import Group
    from rich.live import Live
    from rich.table import Table as Grid
    from rich.text import Text

    screen, last = console(stderr=True), list[tuple[int, float]]()

    def watch(run: Run) -> None:
        top, left, right = frame(run, screen.width // 2 - 1, screen.height)
        halves = Grid.grid(padding=(0, 2))
        halves.add_row(drawn(left, screen.width // 2 - 1), drawn(right, screen.width // 2 - 1))
        live.update(Group(drawn(top, screen.width), Text(), halves), refresh=True)
        epoch, then = last[-1] if last else (run.epochs - 1, time.monotonic())
        time.sleep(max(0.0, then + (run.epochs - epoch) / pace - time.monotonic()))
        last[:] = [(run.epochs, time.monotonic())]

    with Live(console=screen, transient=True, auto_refresh=False, vertical_overflow="crop") as live:
        yield watch


def watch_settling(settled: "SettleResult", pace: float) -> None:
    """Plays each pattern's cycles, at `pace` of them a second."""
    from rich.live import Live

    from pdpsim.display.settling import live_frame

    screen, every = console(stderr=True), max(1, round(pace / FRAMES_PER_SECOND))
    with Live(console=screen, transient=True, auto_refresh=False, vertical_overflow="crop") as live:
        for course in settled.patterns if screen.is_terminal else ():
            count = course.cycle_count
            for cycle in range((count - 1) % every, count, every):
                page = live_frame(settled.model, course, cycle, screen.width)
                live.update(drawn(page, screen.width), refresh=True)
                time.sleep(every / pace)


def drawn(page: Page, width: int) -> Any:
    from rich.console import Group
    from rich.text import Text

    lines = page_lines(page, width, styled=True)
    return Group(*(Text(line, no_wrap=True) if isinstance(line, str) else line for line in lines))
