"""What `analyze` prints: similarities, clusters and principal components, as pages and as CSV."""

from pdpsim.analysis.representations import Clusters, Components, Similarity
from pdpsim.display.formats import NamedRows, Rows, row_slices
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


def left_out_notice(pattern_count: int) -> Page:
    """Return a notice that only some patterns are shown, or an empty page if they all are."""
    if pattern_count <= MOST_SHOWN_PATTERNS:
        return []
    notice = (
        f"Only the first {MOST_SHOWN_PATTERNS} of {pattern_count:,} patterns are shown:"
        " --format csv has them all."
    )
    return [Paragraph(notice, QUIET)]


def similarity_page(similarity: Similarity) -> Page:
    """Return a table of how alike each pair of patterns is in a layer."""
    names = similarity.names[:MOST_SHOWN_PATTERNS]
    matrix = similarity.matrix[:MOST_SHOWN_PATTERNS, :MOST_SHOWN_PATTERNS]
    kind = "number" if similarity.measure == "distance" else "signed"
    columns = [text_column("", names), *matrix_columns(names, matrix, "", most=2, kind=kind)]
    title = f"{similarity.measure.capitalize()} between patterns, in layer {similarity.layer}"
    return [Table(title, columns), *left_out_notice(len(similarity.names))]


def similarity_rows(similarity: Similarity) -> Rows:
    """Yield the whole matrix for CSV, with a row and a column for each pattern."""
    yield ["name", *similarity.names]
    for rows in row_slices(len(similarity.names)):
        yield NamedRows(similarity.names[rows], similarity.matrix[rows])


def cluster_rows(clusters: Clusters) -> Rows:
    """Yield a CSV row for each merge of two clusters. A cluster of one pattern has its name."""

    def name(cluster: int) -> str:
        # The single patterns are numbered first, and the merged clusters after them.
        return clusters.names[cluster] if cluster < len(clusters.names) else ""

    merges = clusters.merge_rows()
    yield [*merges[0].keys(), "left_name", "right_name"]
    for merge in merges:
        yield [*merge.values(), name(merge["left"]), name(merge["right"])]


def component_names(components: Components) -> list[str]:
    return [f"PC{k + 1}" for k in range(len(components.explained))]


def pca_page(components: Components) -> Page:
    """Return two tables: the variance that each component explains, and the patterns' scores."""
    names = component_names(components)[:MOST_SHOWN_COMPONENTS]
    percents = 100 * components.explained[:MOST_SHOWN_COMPONENTS]
    variance_columns = [
        text_column("component", names),
        Column("% of variance", fixed_point(percents, 1)),
        Column("in all", fixed_point(percents.cumsum(), 1)),
    ]
    scores = components.scores[:MOST_SHOWN_PATTERNS, : len(names)]
    score_columns = [
        text_column("pattern", components.names[:MOST_SHOWN_PATTERNS]),
        *matrix_columns(names, scores, "", kind="signed"),
    ]
    return [
        Table(f"Principal components of layer {components.layer}", variance_columns),
        Table("Scores", score_columns),
        *left_out_notice(len(components.names)),
    ]


def pca_rows(components: Components) -> Rows:
    """Yield a CSV row for each pattern, with its score on every component."""
    yield ["name", *component_names(components)]
    for rows in row_slices(len(components.names)):
        yield NamedRows(components.names[rows], components.scores[rows])
