"""Counting a net's responses, over the repeats of a test and over its patterns."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, cycle
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Ints
from pdpsim.testing.scores import Responses, Scorer
from pdpsim.testing.tester import Scored

COMMONEST_ERRORS = 10
MOST_TALLIED = 1_000_000  # past so many different responses, the rarer half is forgotten


class WrongResponse(NamedTuple):
    """One wrong response, and how often it was given, over all the patterns and the repeats."""

    expected: Any
    response: Any  # None if the net never responded
    count: int  # type: ignore[assignment]


def tallied(batches_of_pairs: Iterable[Iterable[tuple[Any, Any]]]) -> Counter[tuple[Any, Any]]:
    """Count pairs, in memory that stops growing however many different ones there are."""
    counts: Counter[tuple[Any, Any]] = Counter()
    for pairs in batches_of_pairs:
        counts.update(pairs)
        if len(counts) > MOST_TALLIED:
            counts = Counter(dict(counts.most_common(MOST_TALLIED // 2)))
    return counts


def commonest_responses(scorer: Scorer, batches: Iterable[Responses], rows: Ints) -> list[Any]:
    """Return the response that each of these patterns got most often; in a tie, the earliest."""
    chosen = (slice(None), rows)
    by_batch = (scorer.response_texts(responses, chosen) for responses in batches)
    first = next(by_batch)
    commonest = first[: len(rows)]
    second = next(by_batch, [])
    if len(first) + len(second) == len(rows):  # there was one repeat
        return commonest
    all_texts = chain([first, second], by_batch)
    counts = tallied(zip(cycle(range(len(rows))), texts) for texts in all_texts)
    for (place, text), _ in reversed(counts.most_common()):
        commonest[place] = text
    return commonest


def commonest_errors(scorer: Scorer, batches: Iterable[Scored], rows: Ints) -> list[WrongResponse]:
    """Return the wrong responses that were given most often to these patterns."""
    expected = np.array(scorer.expected_texts(rows), dtype=object)

    def errors_in(scored: Scored) -> Iterable[tuple[Any, Any]]:
        passes, places = np.nonzero(scored.scores["correct"][:, rows] == 0)
        responses = scorer.response_texts(scored.responses, (passes, rows[places]))
        return zip(expected[places].tolist(), responses, strict=True)

    counts = tallied(map(errors_in, batches))
    return [WrongResponse(*pair, count) for pair, count in counts.most_common(COMMONEST_ERRORS)]
