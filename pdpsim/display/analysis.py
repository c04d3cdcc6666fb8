"""What `analyze` prints."""

from pdpsim.analysis.representations import Clusters, Components, Similarity
from pdpsim.display.formats import NamedRows, Rows, pieces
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

MOST_SHOWN_PATTERNS = 64
MOST_SHOWN_COMPONENTS = 6


def left_out(count: int) -> Page:
    notice = (
        f"Only the first {MOST_SHOWN_PATTERNS} of {count:,} patterns are shown: --format csv has"
        " them all."
    )
    return [Paragraph(notice, QUIET)] if count > MOST_SHOWN_PATTERNS else []


def similarity_page(found: Similarity) -> Page:
    names, matrix = (
        found.names[:MOST_SHOWN_PATTERNS],
        found.matrix[:MOST_SHOWN_PATTERNS, :MOST_SHOWN_PATTERNS],
    )
    columns = matrix_columns(
        names, matrix, "", most=2, kind="number" if found.measure == "distance" else "signed"
    )
    title = f"{found.measure.capitalize()} between patterns, in layer {found.layer}"
    return [Table(title, [text_column("", names), *columns]), *left_out(len(found.names))]


def similarity_rows(found: Similarity) -> Rows:
    yield ["name", *found.names]
    yield from (NamedRows(found.names[p], found.matrix[p]) for p in pieces(len(found.names)))


def cluster_rows(found: Clusters) -> Rows:
    def name(number: int) -> str:
        return found.names[number] if number < len(found.names) else ""

    merges = found.merge_rows()
    yield [*merges[0], "left_name", "right_name"]
    yield from ([*merge.values(), name(merge["left"]), name(merge["right"])] for merge in merges)


def component_names(found: Components) -> list[str]:
    return [f"PC{k + 1}" for k in range(len(found.explained))]


def pca_page(found: Components) -> Page:
    names, shares = (
        component_names(found)[:MOST_SHOWN_COMPONENTS],
        100 * found.explained[:MOST_SHOWN_COMPONENTS],
    )
    variance = [
        Column("% of variance", fixed_point(shares, 1)),
        Column("in all", fixed_point(shares.cumsum(), 1)),
    ]
    scores = matrix_columns(
        names, found.scores[:MOST_SHOWN_PATTERNS, : len(names)], "", kind="signed"
    )
    return [
        Table(
            f"Principal components of layer {found.layer}",
            [text_column("component", names), *variance],
        ),
        Table("Scores", [text_column("pattern", found.names[:MOST_SHOWN_PATTERNS]), *scores]),
        *left_out(len(found.names)),
    ]


def pca_rows(found: Components) -> Rows:
    yield ["name", *component_names(found)]
    yield from (NamedRows(found.names[p], found.scores[p]) for p in pieces(len(found.names)))
