"""Juszczak's minimum spanning tree data description."""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from dkrlvoc.arrays import Array
from dkrlvoc.methods.parameterless import TRAINING_OUTLIER_CHECKS, Parameterless
from dkrlvoc.selection.detector import State

# A squared distance to an edge below this share of that to its end is rounding error.
ON_EDGE = 1e-12


def spanning_tree(squared: Array) -> Array:
    """Each row's parent, by Prim's algorithm; row 0 is its own. SciPy's would take duplicate rows as unconnected."""
    n = len(squared)
    parents, gaps, outside = np.zeros(n, dtype=np.intp), np.full(n, np.inf), np.ones(n, dtype=bool)
    newest = 0
    for _ in range(n - 1):
        outside[newest], gaps[newest] = False, np.inf
        closer = outside & (squared[newest] < gaps)
        parents[closer] = newest
        np.copyto(gaps, squared[newest], where=closer)
        newest = int(gaps.argmin())
    return parents


class MST(Parameterless):
    """The distance to the nearest edge of the training rows' minimum spanning tree."""

    max_rows = 10_000
    expected_failed_checks = TRAINING_OUTLIER_CHECKS

    def learn(self, X: Array) -> State:
        squared = squareform(pdist(X, "sqeuclidean"))
        parents = spanning_tree(squared)
        return {"rows": X, "parents": parents, "squared_lengths": squared[np.arange(len(X)), parents]}

    def anomaly(self, state: State, X: Array) -> Array:
        lengths = state["squared_lengths"]
        to_start = cdist(X, state["rows"], "sqeuclidean")
        # By the law of cosines, the dot product of the edge with the way from its start to the row.
        dot = (to_start + lengths - to_start[:, state["parents"]]) / 2
        along = np.clip(dot / np.where(lengths > 0, lengths, 1), 0, 1)
        to_edge = to_start - along * (2 * dot - along * lengths)
        to_edge[to_edge < ON_EDGE * to_start] = 0
        return np.sqrt(to_edge.min(axis=1))

    def training_scores(self, state: State, X: Array) -> Array:
        """The edges' lengths, since the training rows themselves lie on the tree."""
        return np.sqrt(state["squared_lengths"][1:] if len(X) > 1 else state["squared_lengths"])
