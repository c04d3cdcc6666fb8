"""The look that all figures share. matplotlib is slow to import, so it is imported on first use."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pdpsim.base.notation import visible

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under colour blindness; shape and dash vary too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
MARKERS = "os^DvP*X<>"
POSITIVE, NEGATIVE = COLOURS[:2]  # the colours of weights, by their sign
DARK_GREY = "#555555"  # for captions, and for marks that are not data
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a unit may be named $x$
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "pdpsim",  # so that the same figure gives the same bytes
}
LONGEST_LABEL = 28
MOST_TICKS = 12
MOST_LEGEND_ENTRIES = 24
LEGEND_CHARACTERS_PER_INCH = 11
LEGEND_SYMBOL_WIDTH = 7  # in characters: an entry's line or marker, and the gaps beside it


@contextmanager
def styled() -> Iterator[None]:
    """Apply our matplotlib settings within a `with` block, and leave the user's as they were."""
    import matplotlib

    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Return `text` as a label: with control characters made visible, and shortened if long."""
    text = visible(text)
    if len(text) > longest:
        text = f"{text[: longest - 3]}…{text[-2:]}"
    if text.startswith("_"):  # a legend would leave out a label that begins with an underscore
        return f" {text}"
    return text


def add_legend(figure: "Figure", *panels: Any) -> None:
    """Add one legend for all the panels, below them, unless it would have too many entries."""
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if not entries or len(entries) > MOST_LEGEND_ENTRIES:
        return
    figure_width = int(LEGEND_CHARACTERS_PER_INCH * figure.get_figwidth())
    entry_width = LEGEND_SYMBOL_WIDTH + max(map(len, entries))
    columns = max(1, min(len(entries), figure_width // entry_width))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def rendered(figure: "Figure", kind: str) -> bytes:
    """Return the bytes of a figure's file, whose `kind` is "png", "svg" or "pdf"."""
    data = io.BytesIO()
    metadata = {"Date": None} if kind == "svg" else None
    with styled():
        figure.savefig(data, format=kind, metadata=metadata)
    return data.getvalue()


def name_ticks(axis: Any, names: list[str], most: int, rotation: int) -> None:
    """Label an axis with at most `most` of the names, evenly spaced.

    The last name is always shown, because among a unit's senders it is the bias.
    """
    last = len(names) - 1
    step = 1 + max(0, last) // most
    positions = list(range(last, -1, -step))
    labels = [label(names[position], 14) for position in positions]
    axis.set_ticks(positions, labels, rotation=rotation, fontsize=8)


def spaced_out(ranks: Any, step: int) -> list[int]:
    """Return places to label that are at least `step` apart, and among them the highest ranked."""
    is_free = [True] * len(ranks)
    places = []
    for place in sorted(range(len(ranks)), key=lambda place: -ranks[place]):
        if is_free[place]:
            places.append(place)
            for near in range(max(0, place - step + 1), min(len(ranks), place + step)):
                is_free[near] = False
    return sorted(places)


def name_values(axes: Any, heading: str, values: list[str], most_upright_characters: int) -> None:
    """Label the x axis with some values that stand at 0, 1, 2 and so on, or every so many."""
    count = len(values)
    step = 1 + (count - 1) // MOST_TICKS
    ticks = [label(value) for value in values[::step]]
    is_crowded = len(ticks) * (1 + max(map(len, ticks))) > most_upright_characters
    slant = {"rotation": 45, "ha": "right"} if is_crowded else {}
    axes.set_xticks(range(0, count, step), ticks, **slant)
    axes.set(xlabel=label(heading), xlim=(-0.5, count - 0.5))


def use_whole_ticks(axis: Any) -> None:
    """Put an axis's ticks at a few round whole numbers, as suits epochs and cycles."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
