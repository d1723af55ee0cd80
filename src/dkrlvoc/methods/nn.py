"""Tax's nearest neighbour data description."""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent
from dkrlvoc.methods.parameterless import TRAINING_OUTLIER_CHECKS, Parameterless
from dkrlvoc.selection.detector import State


def _spacing(distances: Array, X: Array) -> Array:
    """Each row's smallest distance that is not 0: a duplicate says nothing about how far apart rows lie."""
    spacing = distances.min(axis=1, where=distances > 0, initial=np.inf)
    return np.where(np.isfinite(spacing), spacing, measure_extent(X)["spread"])


class NearestNeighbour(Parameterless):
    """The distance to the nearest training row, over that row's distance to its own nearest neighbour."""

    max_rows = 10_000
    expected_failed_checks = TRAINING_OUTLIER_CHECKS

    def learn(self, X: Array) -> State:
        return {"rows": X, "spacing": _spacing(squareform(pdist(X)), X)}

    def anomaly(self, state: State, X: Array) -> Array:
        distances = cdist(X, state["rows"])
        return distances.min(axis=1) / state["spacing"][distances.argmin(axis=1)]

    def training_scores(self, state: State, X: Array) -> Array:
        """Each row's score with itself left out, also from its neighbour's neighbours."""
        if len(X) == 1:
            return np.zeros(1)
        distances = squareform(pdist(X))
        np.fill_diagonal(distances, np.inf)
        from_nearest = distances[distances.argmin(axis=1)]
        np.fill_diagonal(from_nearest, np.inf)
        return distances.min(axis=1) / _spacing(from_nearest, X)
