"""What a layer makes of the patterns: their similarity, their clusters, their main directions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim.analysis.separability import cosines
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.model.overflow import check_activations
from pdpsim.spec import values
from pdpsim.testing.results import TestResult

MEASURES = ("cosine", "correlation", "distance")
LINKAGES = ("average", "single", "complete", "ward")


@dataclass(frozen=True, eq=False, repr=False)
class Similarity(Shown):
    """How alike every two patterns are in one layer.

    `matrix` has a row and a column for each pattern, in the order of `names`.
    """

    layer: str
    names: list[str]
    measure: str
    matrix: Floats

    def to_dict(self) -> dict[str, Any]:
        """Return every field, as plain numbers and lists."""
        return jsonable(vars(self))


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Shown):
    """A tree of the patterns, made by merging the two nearest clusters until one is left.

    The n patterns are clusters 0 to n - 1, and each merge makes the cluster with the next number.
    `merges` has a row for each merge: the two clusters, their distance, and the count of patterns
    in the new one. `order` lists the patterns so that no branches of the tree cross.
    """

    layer: str
    names: list[str]
    linkage: str
    merges: Floats
    order: list[int]

    def merge_rows(self) -> list[dict[str, Any]]:
        """Return a dict for each merge, with the number of the cluster that it makes."""
        numbered_merges = enumerate(self.merges.tolist(), start=len(self.names))
        return [
            {
                "cluster": number,
                "left": int(left),
                "right": int(right),
                "distance": distance,
                "size": int(size),
            }
            for number, (left, right, distance, size) in numbered_merges
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return every field, as plain numbers and lists."""
        return jsonable(vars(self) | {"merges": self.merge_rows()})


@dataclass(frozen=True, eq=False, repr=False)
class Components(Shown):
    """A layer's principal components: the directions in which its activations vary most.

    `components` has a row for each direction, the most important first, and a column for each unit.
    `explained` has each one's share of the variance. `scores` tells where the patterns lie along
    them, with a row for each pattern and a column for each component.
    """

    layer: str
    names: list[str]
    explained: Floats
    components: Floats
    scores: Floats

    def to_dict(self) -> dict[str, Any]:
        """Return every field, as plain numbers and lists."""
        return jsonable(vars(self))


@dataclass(frozen=True, eq=False, repr=False)
class Representations(Shown):
    """One layer's activations for each pattern. `Run.representations` returns this.

    `activations` has a row for each pattern, in the order of `names`, and a column for each unit.
    """

    layer: str
    names: list[str]
    activations: Floats

    def similarity(self, measure: str = "cosine") -> Similarity:
        """Compare every two patterns, by their "cosine", "correlation" or "distance"."""
        measure = find_name("measure", measure, MEASURES)
        rows = self.comparable()
        if measure == "distance":
            from scipy.spatial.distance import cdist

            matrix = cdist(rows, rows)
        elif measure == "correlation":
            matrix = cosines(rows - rows.mean(axis=1, keepdims=True))
        else:
            matrix = cosines(rows)
        return Similarity(self.layer, self.names, measure, matrix)

    def cluster(self, linkage: str = "average") -> Clusters:
        """Group the patterns into a tree, by the Euclidean distances between them.

        `linkage` says how far apart two clusters are: by the "average" distance of their patterns,
        by the least ("single"), by the greatest ("complete"), or by Ward's method ("ward").
        """
        from scipy.cluster import hierarchy
        from scipy.spatial.distance import pdist

        linkage = find_name("linkage", linkage, LINKAGES)
        merges = hierarchy.linkage(pdist(self.comparable()), linkage)
        order = hierarchy.leaves_list(merges).tolist()
        return Clusters(self.layer, self.names, linkage, merges, order)

    def pca(self, count: int | None = None) -> Components:
        """Find the first `count` principal components of the activations, or else all of them."""
        if count is not None:
            count = values.checked("count", values.whole(1), count)
        centred = self.activations - self.activations.mean(axis=0)
        patterns, units = centred.shape
        # The R of a QR decomposition has the same components, but no more rows than columns.
        reduced = np.linalg.qr(centred, mode="r") if patterns > units else centred
        _, singular_values, directions = np.linalg.svd(reduced, full_matrices=False)
        directions = directions[:count]
        # A direction's sign is arbitrary, so it is chosen to make the largest entry positive.
        largest = directions[np.arange(len(directions)), abs(directions).argmax(axis=1)]
        directions = directions * np.sign(largest)[:, None]
        variances = singular_values**2
        total = max(variances.sum(), 1e-300)  # the activations may not vary at all
        explained = (variances / total)[:count]
        return Components(self.layer, self.names, explained, directions, centred @ directions.T)

    def comparable(self) -> Floats:
        """Return the activations, after checking that there are not too many to compare."""
        remedy = "Give a smaller --patterns file, or --average those that share a name."
        limits.check(
            len(self.names), limits.COMPARED_PATTERNS, "patterns to compare", remedy=remedy
        )
        return self.activations


def representations(tested: TestResult, layer: str | None) -> Representations:
    """Take one layer's activations from a test: by default, those of the first hidden layer."""
    model = tested.model
    layer = find_name("layer", layer or usual_layer(model), model.spec.layers, "--layer")
    names = tested.names
    activations = tested.activations[layer]
    check_activations(model, [activations])
    if len(names) < 2:
        raise PdpsimError("it takes two patterns or more to compare them.", model.name)
    return Representations(layer, names, activations)


def usual_layer(model: Model) -> str:
    """Return the layer to analyse if none is named: the first hidden one, or else the output."""
    return (model.spec.having(HIDDEN) or model.spec.having(OUTPUT))[0].name
