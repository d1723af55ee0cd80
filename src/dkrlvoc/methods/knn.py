"""Distance to the k-th nearest neighbour."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Grid, Params, State, in_chunks, parameters


def neighbour_distances(rows: Array, X: Array, ks: Sequence[int], skip: int = 0) -> Array:
    """A row for each k: the distance from each of X to its k-th nearest in `rows`, after the `skip` nearest."""
    # A training row has only N - 1 neighbours, and new rows must be measured by the same k.
    ranks = np.clip(np.minimum(ks, len(rows) - 1) - 1 + skip, 0, len(rows) - 1)
    return in_chunks(lambda part: np.partition(cdist(part, rows), ranks, axis=1)[:, ranks], X).T


@parameters
class KNearestNeighbours(Detector):
    """The distance to training row number `n_neighbors` in order of nearness; fewer, if there are too few rows."""

    default_grid: ClassVar[Grid] = {"n_neighbors": (5, 3, 1)}
    max_rows = 20_000
    count_params = ("n_neighbors",)

    n_neighbors: int = 5
    reject: float = 0.1
    threshold: str = "calibrated"

    def complexity(self) -> float:
        return 1 / self.n_neighbors

    def learn(self, X: Array) -> State:
        return {"rows": X, "k": int(self.n_neighbors)}

    def anomaly(self, state: State, X: Array) -> Array:
        return neighbour_distances(state["rows"], X, [state["k"]])[0]

    def training_scores(self, state: State, X: Array) -> Array:
        return neighbour_distances(X, X, [state["k"]], skip=1)[0]

    def grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        ks = [self.with_params(params).n_neighbors for params in candidates]
        return neighbour_distances(X, X, ks, skip=1), neighbour_distances(X, X_new, ks)
