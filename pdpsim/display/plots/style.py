"""The look that all figures share. matplotlib is slow to import, so it waits until it is used."""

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
POSITIVE, NEGATIVE = COLOURS[:2]
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a unit may be named $x$
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "pdpsim",
}
LONGEST_LABEL = 28
MOST_LEGEND_ENTRIES = 24


@contextmanager
def styled() -> Iterator[None]:
    import matplotlib

    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Safe and short. A legend would leave out a label that begins with an underscore."""
    text = visible(text)
    text = text if len(text) <= longest else f"{text[: longest - 3]}…{text[-2:]}"
    return f" {text}" if text.startswith("_") else text


def add_legend(figure: "Figure", *panels: Any) -> None:
    """Below the panels, where it hides nothing."""
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if 0 < len(entries) <= MOST_LEGEND_ENTRIES:
        fitting = int(11 * figure.get_figwidth()) // (7 + max(map(len, entries)))
        columns = max(1, min(len(entries), fitting))
        figure.legend(
            list(entries.values()), list(entries), loc="outside lower center", ncols=columns
        )


def rendered(figure: "Figure", kind: str) -> bytes:
    data = io.BytesIO()
    with styled():
        figure.savefig(data, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return data.getvalue()


def name_ticks(axis: Any, names: list[str], most: int, rotation: int) -> None:
    """At most `most` of them, and always the last, which among senders is the bias."""
    places = range(len(names) - 1, -1, -(1 + max(0, len(names) - 1) // most))
    axis.set_ticks(
        list(places), [label(names[k], 14) for k in places], rotation=rotation, fontsize=8
    )
