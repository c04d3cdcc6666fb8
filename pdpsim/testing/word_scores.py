"""The error of a net that predicts the next word. Its targets are never written out in full."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.one_hot import stored
from pdpsim.engine import OUTPUT
from pdpsim.testing.scores import LEAST_PROBABILITY, Rows, Scorer, Scores


def probabilities(outputs: Floats) -> Floats:
    """Return each output's share of their sum, so that any outputs can be read as probabilities."""
    positive = np.maximum(outputs, LEAST_PROBABILITY)
    return positive / positive.sum(axis=-1, keepdims=True)


class WordScorer(Scorer):
    """A scorer of sentences, which gives each word a `surprisal` too."""

    @np.errstate(all="ignore")
    def error_scores(self, net_outputs: Floats, rows: Rows) -> Scores:
        outputs = net_outputs
        next_words = stored(self.targets.values)[rows]
        is_next = (slice(None), np.arange(len(next_words)), next_words)
        right_output = outputs[is_next]
        positive = np.maximum(outputs, LEAST_PROBABILITY)
        scores = {"surprisal": np.log2(positive.sum(axis=2)) - np.log2(positive[is_next])}

        # For a moment, this leaves just the other words' outputs, whose targets are 0.
        outputs[is_next] = 0
        scores["pss"] = np.einsum("nru,nru->nr", outputs, outputs) + (1 - right_output) ** 2
        if self.has_cross_entropy:
            cross_entropy = -np.log(np.maximum(right_output, LEAST_PROBABILITY))
            if not self.model.spec.having(OUTPUT)[0].kind.is_normalised:  # each other unit counts
                cross_entropy -= np.log(np.maximum(1 - outputs, LEAST_PROBABILITY)).sum(axis=2)
            scores["cross_entropy"] = cross_entropy
        outputs[is_next] = right_output
        return scores
