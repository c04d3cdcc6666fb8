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
    layer: str
    names: list[str]
    measure: str
    matrix: Floats

    def to_dict(self) -> dict[str, Any]:
        return jsonable(vars(self))


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Shown):
    """Patterns are clusters 0 to n - 1, and each merge makes the next."""

    layer: str
    names: list[str]
    linkage: str
    merges: Floats  # (n - 1, 4): left, right, distance, size
    order: list[int]  # of the patterns, so that no branches cross

    def merge_rows(self) -> list[dict[str, Any]]:
        return [
            {"cluster": number, "left": int(a), "right": int(b), "distance": d, "size": int(size)}
            for number, (a, b, d, size) in enumerate(self.merges.tolist(), len(self.names))
        ]

    def to_dict(self) -> dict[str, Any]:
        return jsonable(vars(self) | {"merges": self.merge_rows()})


@dataclass(frozen=True, eq=False, repr=False)
class Components(Shown):
    layer: str
    names: list[str]
    explained: Floats  # each component's share of the variance
    components: Floats  # (component, unit)
    scores: Floats  # (pattern, component)

    def to_dict(self) -> dict[str, Any]:
        return jsonable(vars(self))


@dataclass(frozen=True, eq=False, repr=False)
class Representations(Shown):
    layer: str
    names: list[str]
    activations: Floats  # (pattern, unit)

    def similarity(self, measure: str = "cosine") -> Similarity:
        measure, rows = find_name("measure", measure, MEASURES), self.comparable()
        if measure == "distance":
            from scipy.spatial.distance import cdist

            return Similarity(self.layer, self.names, measure, cdist(rows, rows))
        rows = rows - rows.mean(axis=1, keepdims=True) if measure == "correlation" else rows
        return Similarity(self.layer, self.names, measure, cosines(rows))

    def cluster(self, linkage: str = "average") -> Clusters:
        """By Euclidean distance."""
        from scipy.cluster import hierarchy
        from scipy.spatial.distance import pdist

        linkage = find_name("linkage", linkage, LINKAGES)
        merges = hierarchy.linkage(pdist(self.comparable()), linkage)
        return Clusters(
            self.layer, self.names, linkage, merges, hierarchy.leaves_list(merges).tolist()
        )

    def pca(self, count: int | None = None) -> Components:
        count = count if count is None else values.checked("count", values.whole(1), count)
        centred = self.activations - self.activations.mean(axis=0)
        tall = np.linalg.qr(centred, mode="r") if len(centred) > centred.shape[1] else centred
        _, lengths, directions = np.linalg.svd(tall, full_matrices=False)
        directions = directions[:count]
        largest = directions[np.arange(len(directions)), abs(directions).argmax(axis=1)]
        directions = directions * np.sign(largest)[:, None]  # else the sign is the library's whim
        explained = (lengths**2 / max((lengths**2).sum(), 1e-300))[:count]
        return Components(self.layer, self.names, explained, directions, centred @ directions.T)

    def comparable(self) -> Floats:
        remedy = "Give a smaller --patterns file, or --average those that share a name."
        limits.check(
            len(self.names), limits.COMPARED_PATTERNS, "patterns to compare", remedy=remedy
        )
        return self.activations


def representations(tested: TestResult, layer: str | None) -> Representations:
    model = tested.model
    layer = find_name("layer", layer or usual_layer(model), model.spec.layers, "--layer")
    names, activations = tested.names, tested.activations[layer]
    check_activations(model, [activations])
    if len(names) < 2:
        raise PdpsimError("it takes two patterns or more to compare them.", model.name)
    return Representations(layer, names, activations)


def usual_layer(model: Model) -> str:
    """Return the layer to analyse if none is named: the first hidden one, or else the output."""
    return (model.spec.having(HIDDEN) or model.spec.having(OUTPUT))[0].name
