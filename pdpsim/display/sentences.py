"""The table of a test on sentences: each word, and what the net expected to come next."""

import numpy as np

from pdpsim.display.formats import Rows
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, fixed_point, text_column
from pdpsim.display.scores import score
from pdpsim.testing.sentences import LIKELIEST, SentencesResult

MOST_SHOWN_WORDS = 200
USUAL_SHOWN_WORDS = 20


def first_sentences(result: SentencesResult) -> SentencesResult:
    starts = np.flatnonzero(result.patterns.resets[: 2 * USUAL_SHOWN_WORDS])
    later = starts[starts >= USUAL_SHOWN_WORDS // 2]
    return result.part(
        np.arange(min(len(result.patterns), later[0] if len(later) else USUAL_SHOWN_WORDS))
    )


def words_table(result: SentencesResult, title: str) -> Table:
    likeliest = (row for piece in result.pieces() for row in piece.likeliest)
    expected = [[f"{word} {share:.2f}" for word, share in row] for row in likeliest]
    columns = [text_column("word", result.names)]
    columns += [] if result.unaveraged else [text_column("next", result.next_words)]
    columns.append(Column("surprisal", fixed_point(result.surprisal, 2)))
    columns += [
        text_column("", cells, "likeliest next words") for cells in zip(*expected, strict=True)
    ]
    return Table(title, columns)


def words_page(result: SentencesResult, title: str, everything: bool) -> Page:
    is_whole = everything or len(result.patterns) <= MOST_SHOWN_WORDS
    page: Page = [
        words_table(result if is_whole else first_sentences(result), title),
        Paragraph(score(result)),
    ]
    note = "Surprisal is that of the next word, in bits."
    note += (
        ""
        if is_whole
        else f" These are the first of {len(result.patterns):,} rows: --all shows them."
    )
    return [*page, Paragraph(note, QUIET)]


def words_rows(result: SentencesResult) -> Rows:
    ranks = range(1, 1 + min(LIKELIEST, result.targets.shape[1]))
    guesses = [f"{what}{rank}" for rank in ranks for what in ("likeliest", "probability")]
    yield ["sentence", "name", "next", *result.row_figures(), *guesses]
    sentences = iter(np.cumsum(result.scorer.patterns.resets)[result.scorer_rows].tolist())
    for piece in result.pieces():
        figures = zip(*(values.tolist() for values in piece.row_figures().values()), strict=True)
        for word, after, scores, best in zip(
            piece.names, piece.next_words, figures, piece.likeliest, strict=True
        ):
            place = ["", word, ""] if result.unaveraged else [next(sentences), word, after]
            yield [*place, *scores, *(part for pair in best for part in pair)]
