"""The table of a test on sentences: each word, and what the net expected to come next."""

import numpy as np

from pdpsim.base.jsonable import jsonable
from pdpsim.display.formats import Rows
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, fixed_point, text_column
from pdpsim.display.scores import rt_columns, scores_line
from pdpsim.testing.result_tables import response_figures, row_figures, row_texts
from pdpsim.testing.sentences import LIKELIEST, SentencesResult

MOST_SHOWN_WORDS = 200
USUAL_SHOWN_WORDS = 20


def first_sentences(result: SentencesResult) -> SentencesResult:
    """Return the part of a test that has its first few sentences.

    It ends with a sentence, if one ends between half and twice the usual count of words.
    """
    starts = np.flatnonzero(result.patterns.resets[: 2 * USUAL_SHOWN_WORDS])
    late_starts = starts[starts >= USUAL_SHOWN_WORDS // 2]
    count = late_starts[0] if len(late_starts) else USUAL_SHOWN_WORDS
    return result.part(np.arange(min(len(result.patterns), count)))


def words_table(result: SentencesResult, title: str) -> Table:
    """Return a table with a row for each word: the next word, its surprisal, and the likeliest."""
    columns = [text_column("word", result.names)]
    # A row that is a mean over all the uses of a word has no one next word.
    if not result.unaveraged:
        columns.append(text_column("next", result.next_words))
    columns.append(Column("surprisal", fixed_point(result.surprisal, 2)))
    columns += rt_columns(result)
    guesses_by_row = []
    for piece in result.pieces():
        for likeliest in piece.likeliest:
            guesses_by_row.append([f"{word} {probability:.2f}" for word, probability in likeliest])
    for guesses_of_one_rank in zip(*guesses_by_row, strict=True):
        columns.append(text_column("", guesses_of_one_rank, "likeliest next words"))
    return Table(title, columns)


def words_page(result: SentencesResult, title: str, everything: bool) -> Page:
    """Return the page of a test on sentences. A long one is cut short, unless `everything`."""
    shown = result
    note = "Surprisal is that of the next word, in bits."
    if len(result.patterns) > MOST_SHOWN_WORDS and not everything:
        shown = first_sentences(result)
        note += f" These are the first of {len(result.patterns):,} rows: --all shows them."
    return [words_table(shown, title), Paragraph(scores_line(result)), Paragraph(note, QUIET)]


def words_rows(result: SentencesResult) -> Rows:
    """Yield a CSV row for each word, with its scores, and the likeliest next words.

    A row that is a mean over all the uses of a word has no sentence's number and no next word.
    """
    header = ["sentence", "name", "next", *row_figures(result)]
    vocabulary_size = result.targets.shape[1]
    for rank in range(1, 1 + min(LIKELIEST, vocabulary_size)):
        header += [f"likeliest{rank}", f"probability{rank}"]
    later_columns = {**response_figures(result), **row_texts(result)}
    yield [*header, *later_columns]
    later_cells = zip(*map(jsonable, later_columns.values()), strict=True)

    sentence_numbers = iter(np.cumsum(result.scorer.patterns.resets)[result.scorer_rows].tolist())
    for piece in result.pieces():
        score_columns = [values.tolist() for values in row_figures(piece).values()]
        score_rows = zip(*score_columns, strict=True)
        for word, next_word, scores, likeliest in zip(
            piece.names, piece.next_words, score_rows, piece.likeliest, strict=True
        ):
            if result.unaveraged:
                row = ["", word, "", *scores]
            else:
                row = [next(sentence_numbers), word, next_word, *scores]
            for guess, probability in likeliest:
                row += [guess, probability]
            yield [*row, *next(later_cells)]
